// The site-to-site matrix, and the files that cost most.

const MOST_SITES_BESIDE_FILES = 5;

function trafficCards(run) {
  const stacked = run.sites.length > MOST_SITES_BESIDE_FILES;
  return run.links.length > 0 && el(stacked ? 'div.pair.stacked' : 'div.pair', matrixCard(run, stacked), costsCard(run));
}

function matrixCard(run, dense) {
  const most = greatest(run.links, link => link.bytes);
  const bySource = groupBy(run.links, link => link.source);
  const heading = (site, scope) => withAttributes(el('th', siteDot(site.colour), named(site.name)), {scope});
  const cell = (from, to) => from === to ? el('td.own') : linkCell(run, bySource.get(from.name).find(link => link.target === to.name), most);
  const {replans, movedTasks} = run.figures;
  return card('links', 'From site to site',
    ['Measured bytes, each with its prediction. Rows send, columns receive.',
      guessesNote(run) && ` The plan rests ${guessesNote(run)}.`,
      run.emulated && ' The links were emulated.',
      replans > 0 && ` The run was planned again ${count(replans, 'time')}; the prediction is the first plan’s.`,
      movedTasks > 0 && ` ${count(movedTasks, 'task')} ran away from the planned site.`],
    el('div.scrolls', el(dense ? 'table.matrix.dense' : 'table.matrix',
      el('tr', el('th'), run.sites.map(site => heading(site, 'col'))),
      run.sites.map(from => el('tr', heading(from, 'row'), run.sites.map(to => cell(from, to)))))));
}

function linkCell(run, link, most) {
  const cell = el(link.bytes ? 'td' : 'td.muted',
    el('strong', formatBytes(link.bytes)), el('span', `plan ${formatBytes(link.planned)}`));
  cell.title = `${link.source} to ${link.target}: ${count(link.bytes, 'byte')} measured, ${whole(link.planned)} predicted. `
    + `The link is ${run.emulated ? 'emulated' : 'planned for'} at ${formatRate(link.rate)}.`;
  return withStyle(cell, {background: `color-mix(in srgb, var(--accent) ${link.bytes ? 6 + 40 * link.bytes / most : 0}%, var(--well))`});
}

function costsCard(run) {
  const title = 'The files that cost most';
  if (!run.costs.length) return card('costs', title, 'No file crossed between sites.');
  const share = percent(sum(run.costs, cost => cost.bytes), run.crossed);
  return card('costs', title,
    `${count(run.filesCrossed, 'file')} crossed.` + (run.costs.length < run.filesCrossed ? ` These make up ${share} of the bytes.` : ''),
    list(['File', 'Crossings', 'In transit', 'Bytes', ''], run.costs.map(cost => [
      named(cost.path), whole(cost.crossings), formatMillis(cost.millis), formatBytes(cost.bytes),
      bar('div.bar', run.costs[0].bytes, [[cost.bytes, 'var(--accent)']])])));
}
