// A Montage benchmark: the mosaic, and for each strategy its figures and where on the sky each site worked.
/* global bar, count, el, emulationChip, formatBytes, formatMillis, greatest, groupBy, headline, named, percent, repeatMillis,
   repeatsOf, siteDot, startOf, statusChip, sum, withAttributes, withStyle */
/* exported hasSucceeded, montageHeader, strategyCards, thriftiest */

const NOT_PROJECTED = '#39415a';

const hasSucceeded = run => run.status === 'succeeded';

/** Of those that succeeded, the run that moved the fewest bytes. */
const thriftiest = runs => runs.filter(hasSucceeded).sort((a, b) => a.crossed - b.crossed)[0];

function montageHeader(montage, runs) {
  const [first] = runs;
  const images = count(montage.images.length, montage.synthetic ? 'synthetic image' : 'image');
  return el('header',
    el('p.byline', el('span', `Montage on ${images}`), el('span', count(first.tasks, 'task')),
      el('span', `${count(first.sites.length, 'site')}, ${count(sum(first.nodes, node => node.slots), 'slot')}`),
      el('span', startOf(first)), emulationChip(first)),
    el('h1', comparison(runs)));
}

function comparison(runs) {
  const last = runs.at(-1);
  if (!hasSucceeded(last) || runs.length === 1) return [named(last.strategy), ': ', headline(last)];
  const best = thriftiest(runs);
  const others = runs.filter(run => run !== best);
  const baseline = others.find(run => run.strategy === 'random') ?? others.sort((a, b) => b.crossed - a.crossed)[0];
  return [named(best.strategy), ' moved ', el('em', formatBytes(best.crossed)), ' between sites in ', el('em', formatMillis(best.elapsed)),
    el('span.against', named(baseline.strategy), ` moved ${formatBytes(baseline.crossed)} in ${formatMillis(baseline.elapsed)}`)];
}

function strategyCards(montage, runs) {
  return [
    el('div.strategies', montage.picture && mosaicCard(montage, runs), runs.map(run => strategyCard(montage, run, runs))),
    el('div.legend.sites', el('span.muted', 'Each image has the colour of the site that projected it'
      + (runs.some(run => repeatsOf(run).length) ? ', or stripes if several did:' : ':')),
    runs[0].sites.map(site => el('span', siteDot(site.colour), named(site.name)))),
  ];
}

const skyShape = montage => ({aspectRatio: `${montage.width} / ${montage.height}`});

function mosaicCard(montage, runs) {
  const picture = withAttributes(el('img.sky'), {src: `data:image/png;base64,${montage.picture}`, alt: 'The mosaic'});
  const succeeded = runs.filter(hasSucceeded).length;
  return el('section.card.strategy', el('h3', 'The mosaic'), withStyle(picture, skyShape(montage)),
    succeeded > 1 && el('p', montage.distinctMosaics === 1
      ? el('span.chip.succeeded', `identical in all ${succeeded} runs`) : el('span.chip.failed', 'the mosaics differ')),
    el('p.muted.small', `Made by the Montage programs from ${montage.synthetic ? 'a synthetic star field' : 'the given images'}. `,
      'The figures beside it are measured', runs[0].emulated ? ', over emulated links.' : '.'));
}

function strategyCard(montage, run, runs) {
  const best = runs.length > 1 && run === thriftiest(runs);
  const remoteShare = one => one.figures.remoteReadBytes / one.figures.accessedBytes || 0;
  const measure = (label, amount, format) => el('div.measure',
    el('p', el('span.muted.small', label), el('strong', format(amount(run)))),
    bar('div.bar', greatest(runs, amount), [[amount(run), best ? 'var(--accent)' : 'var(--neutral)']]));
  return el(best ? 'section.card.strategy.best' : 'section.card.strategy',
    el('h3', named(run.strategy), !hasSucceeded(run) && statusChip(run)),
    skyMap(montage, run),
    measure('Across sites', one => one.crossed, formatBytes),
    measure('Time', one => one.elapsed, formatMillis),
    measure('Remote access', remoteShare, share => percent(share, 1)),
    runs.some(one => repeatsOf(one).length) && measure('Time in repeats', repeatMillis, millis => millis ? formatMillis(millis) : 'none'));
}

function shape(tag, attributes, children = []) {
  const element = withAttributes(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes);
  children.forEach(child => element.append(child));
  return element;
}

/** Diagonal stripes in the sites' colours. */
function siteStripes(id, sites, stripeWidth) {
  const period = stripeWidth * sites.length;
  return shape('linearGradient', {id, gradientUnits: 'userSpaceOnUse', spreadMethod: 'repeat', x1: 0, y1: 0, x2: period, y2: period},
    sites.flatMap((site, i) => [i, i + 1].map(edge => shape('stop', {offset: edge / sites.length, 'stop-color': site.colour}))));
}

function skyMap(montage, run) {
  const projections = groupBy(run.attempts.filter(attempt => attempt.succeeded), attempt => attempt.name);
  const stripes = new Map();
  const fill = sites => {
    if (sites.length < 2) return sites[0]?.colour ?? NOT_PROJECTED;
    const id = `sites-${sites.map(site => run.sites.indexOf(site)).join('-')}`;
    if (!stripes.has(id)) stripes.set(id, siteStripes(id, sites, Math.max(montage.width, montage.height) / 90));
    return `url(#${id})`;
  };
  const images = montage.images.map(([task, name, x, y, width, height]) => {
    const sites = run.sites.filter(site => projections.get(task)?.some(attempt => attempt.node.site === site));
    const title = `${name}: ${sites.length ? `projected at ${sites.map(site => site.name).join(', ')}` : 'not projected'}`;
    return shape('rect', {x, y: montage.height - y - height, width, height, fill: fill(sites)}, [shape('title', {}, [title])]);
  });
  const viewBox = `0 0 ${montage.width} ${montage.height}`;
  return withStyle(
    shape('svg', {class: 'sky', viewBox, role: 'img', 'aria-label': 'The images on the sky, coloured by site'}, [...stripes.values(), ...images]),
    skyShape(montage));
}
