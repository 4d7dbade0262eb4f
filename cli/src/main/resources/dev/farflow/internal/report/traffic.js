// The site-to-site matrix, and the files that cost most.
/* global bar, button, card, count, el, formatBytes, formatMillis, formatRate, greatest, groupBy, guessesNote, list, named, percent,
   siteDot, sum, whole, withAttributes, withStyle */
/* exported linkName, trafficCards */

const MOST_SITES_BESIDE_FILES = 5;
const LEAST_CELL_PIXELS = 64;
const PIXELS_A_LETTER = 7.5;

function trafficCards(run, timeline) {
  const stacked = run.sites.length > MOST_SITES_BESIDE_FILES;
  return run.links.length > 0 && el(stacked ? 'div.pair.stacked' : 'div.pair', linksCard(run, stacked), costsCard(run, timeline));
}

/** A matrix where its columns fit, and otherwise a list. */
function linksCard(run, dense) {
  const {replans, movedTasks} = run.figures;
  const wide = el('div', matrix(run, dense), el('p.hint', 'Rows send, columns receive.'));
  const narrow = withAttributes(linkList(run), {hidden: ''});
  const body = el('div', wide, narrow);
  const longestWord = greatest(run.sites.flatMap(site => site.name.split('-')), word => word.length);
  const cellPixels = Math.max(LEAST_CELL_PIXELS, PIXELS_A_LETTER * Math.min(longestWord + 1, 12));
  // In a frame of its own, since an observer must not resize what it observes.
  new ResizeObserver(() => requestAnimationFrame(() => {
    wide.hidden = body.clientWidth < cellPixels * (run.sites.length + 1);
    narrow.hidden = !wide.hidden;
  })).observe(body);
  return card('links', 'From site to site',
    ['Measured bytes, each with its prediction.',
      guessesNote(run) && ` The plan rests ${guessesNote(run)}.`,
      run.emulated && ' The links were emulated.',
      replans > 0 && ` The run was planned again ${count(replans, 'time')}; the prediction is the first plan’s.`,
      movedTasks > 0 && ` ${count(movedTasks, 'task')} ran away from the planned site.`],
    body);
}

function matrix(run, dense) {
  const most = greatest(run.links, link => link.bytes);
  const bySource = groupBy(run.links, link => link.source);
  const heading = (site, scope) => withAttributes(el('th', siteDot(site.colour), named(site.name)), {scope});
  const cell = (from, to) => from === to ? el('td.own') : linkCell(run, bySource.get(from.name).find(link => link.target === to.name), most);
  const table = el(dense ? 'table.matrix.dense' : 'table.matrix',
    el('tr', el('th'), run.sites.map(site => heading(site, 'col'))),
    run.sites.map(from => el('tr', heading(from, 'row'), run.sites.map(to => cell(from, to)))));
  table.classList.toggle('short-names', run.sites.every(site => site.name.length <= 3));
  return table;
}

function linkCell(run, link, most) {
  const cell = el(link.bytes ? 'td' : 'td.muted',
    el('strong', formatBytes(link.bytes)), el('span', `plan ${formatBytes(link.planned).replace(' ', '\u00a0')}`));
  cell.title = `${link.source} to ${link.target}: ${count(link.bytes, 'byte')} measured, ${whole(link.planned)} predicted. `
    + `The link is ${run.emulated ? 'emulated' : 'planned for'} at ${formatRate(link.rate)}.`;
  return withStyle(cell, {background: `color-mix(in srgb, var(--accent) ${link.bytes ? 6 + 40 * link.bytes / most : 0}%, var(--well))`});
}

function linkName(link, sites) {
  const site = name => [siteDot(sites.find(known => known.name === name)?.colour), named(name)];
  return [el('span.site', site(link.source), ' →'), ' ', el('span.site', site(link.target))];
}

function linkList(run) {
  const used = run.links.filter(link => link.bytes || link.planned).sort((a, b) => b.bytes - a.bytes);
  return used.length
    ? list(['Link', 'Plan', 'Bytes', ''], used.map(link => [linkName(link, run.sites), formatBytes(link.planned), formatBytes(link.bytes),
      bar('div.bar', used[0].bytes, [[link.bytes, 'var(--accent)']])]))
    : el('p.muted', 'No link was used.');
}

function costsCard(run, timeline) {
  const title = 'The files that cost most';
  if (!run.costs.length) return card('costs', title, 'No file crossed between sites.');
  const share = percent(sum(run.costs, cost => cost.bytes), run.crossed);
  return card('costs', title,
    `${count(run.filesCrossed, 'file')} crossed.` + (run.costs.length < run.filesCrossed ? ` These make up ${share} of the bytes.` : ''),
    list(['File', 'Crossings', 'In transit', 'Bytes', ''], run.costs.map(cost => [
      costlyFile(run.transfers.filter(move => move.name === cost.path && move.kind === 'crossing'), timeline),
      whole(cost.crossings), formatMillis(cost.millis), formatBytes(cost.bytes),
      bar('div.bar', run.costs[0].bytes, [[cost.bytes, 'var(--accent)']])])));
}

/** The file leads to its crossings, and its maker to that task. */
function costlyFile(crossings, timeline) {
  const [{name, maker}] = crossings;
  return [button('button.link', named(name), () => timeline.visit(crossings)), el('p.muted.small.maker',
    !maker ? 'an input'
      : maker.node ? ['made by ', button('button.link', named(maker.name), () => timeline.visit([maker]))]
        : ['made by ', named(maker.name), ', as recorded in another run'])];
}
