// A run under way, from what LiveJson writes.
/* global bar, card, count, el, failuresCard, formatBytes, formatMillis, greatest, groupBy, keyed, linkName, list, named, percent,
   siteColour, siteDot, startOf, statusChip, sum, tile, whole, withAttributes */
/* exported livePage */

const MOST_NODES_UNFOLDED = 8;
const MOST_NODES_LISTED = 200;

/** A site keeps its colour while its nodes come and go. */
const liveSites = [];

function liveSite(name) {
  if (!liveSites.some(site => site.name === name)) liveSites.push({name, colour: siteColour(liveSites.length)});
  return liveSites.find(site => site.name === name);
}

function livePage(live) {
  const nodes = nodesCard(live);
  return keyed(el('main.live', liveHeader(live), liveTiles(live), failuresCard(live),
    keyed(el('div.pair', nodes, liveLinksCard(live)), 'sites'),
    keyed(el('div.pair', tasksCard(live, 'running', 'Running', 'Where'), tasksCard(live, 'waiting', 'Waiting', 'Waits')), 'tasks')),
  `${live.number} ${live.started}`);
}

/** As the terminal's progress line reckons it, and no more exact than an estimate deserves. */
function timeLeft({workDone, elapsed}) {
  if (workDone <= 0 || workDone >= 1) return null;
  const seconds = Math.ceil(elapsed * (1 - workDone) / workDone / 1000);
  const minutes = Math.round(seconds / 60);
  return seconds < 90 ? `${seconds} s` : minutes < 60 ? `${minutes} min` : formatMillis(60000 * minutes);
}

function liveHeader(live) {
  const left = timeLeft(live);
  return el('header',
    el('p.byline', named(live.workflow), el('span', `run ${live.number}`), el('span', startOf(live)), statusChip({status: 'running'})),
    el('h1', live.stage ? `The run is ${live.stage}`
      : [el('em', `${whole(live.done)} of ${whole(live.total)}`), ' tasks done', left && [', about ', el('em', left), ' left']]),
    withAttributes(bar('div.bar.thick', 1, [[live.workDone, 'var(--accent)']]),
      {role: 'progressbar', 'aria-label': 'Share of the estimated work', 'aria-valuenow': Math.round(100 * live.workDone)}));
}

function liveTiles(live) {
  const present = live.nodes.filter(node => node.state !== 'queued');
  return el('div.tiles',
    tile('Time so far', formatMillis(live.elapsed), `${percent(live.workDone, 1)} of the estimated work`),
    tile('Tasks that ran', whole(live.ran), `${whole(Math.max(0, live.done - live.ran))} reused, ${count(live.failureCount, 'failure')}`),
    tile('Running', whole(live.running), `on ${count(sum(present, node => node.slots), 'slot')} of ${count(present.length, 'node')}`),
    tile('Across sites', formatBytes(sum(live.links, link => link.bytes)), `on ${count(live.links.length, 'link')}`));
}

function nodesCard({nodes}) {
  return card('nodes.words', 'Nodes', nodes.length ? 'Those that are there, and those that wait in a queue.' : 'None is there yet.',
    [...groupBy(nodes, node => node.site)].map(([name, own]) => siteSection(liveSite(name), own)));
}

function siteSection(site, nodes) {
  const queued = nodes.filter(node => node.state === 'queued');
  const present = nodes.filter(node => node.state !== 'queued');
  const details = el('details',
    el('summary', siteDot(site.colour), named(site.name), ' ', el('span.muted',
      present.length > 0 && [`${count(present.length, 'node')}, ${count(sum(present, node => node.running), 'task')} running`, queued.length > 0 && ', '],
      queued.length > 0 && el('span.queued',
        `${whole(queued.length)} queued for ${queued.length > 1 ? 'up to ' : ''}${formatMillis(greatest(queued, node => node.millis))}`))),
    list(['Node', 'State', 'Tasks', 'Slots', ''], [...queued, ...present].slice(0, MOST_NODES_LISTED).map(node => [
      named(node.name), nodeState(node), whole(node.running), whole(node.slots), bar('div.bar', node.slots, [[node.running, site.colour]])])),
    nodes.length > MOST_NODES_LISTED && el('p.muted.small', `And ${whole(nodes.length - MOST_NODES_LISTED)} more.`));
  details.open = nodes.length <= MOST_NODES_UNFOLDED;
  return keyed(details, `site ${site.name}`);
}

function nodeState({state, millis, left, reason}) {
  return state === 'queued'
    ? el('span.queued', `queued for ${formatMillis(millis)}`, reason && [': ', named(reason)])
    : el('span', state, left !== undefined && `, ${formatMillis(left)} left`, reason && `; ${reason}`);
}

function liveLinksCard({links}) {
  const most = greatest(links, link => link.bytes);
  const sites = links.flatMap(link => [liveSite(link.source), liveSite(link.target)]);
  return card('links', 'From site to site', links.length ? 'A file counts as delivered once all of it has come.' : 'No file has crossed yet.',
    links.length > 0 && list(['Link', 'On the wire', 'Delivered', ''], links.map(link => [
      linkName(link, sites), formatBytes(link.wire), formatBytes(link.bytes), bar('div.bar', most, [[link.bytes, 'var(--accent)']])])));
}

function tasksCard(live, state, title, heading) {
  const tasks = live.tasks.filter(task => task.state === state);
  return card(`${state}-tasks.words`, title,
    [count(live[state], 'task'), tasks.length < live[state] ? `, of which these are the ${tasks.length} most urgent.` : '.'],
    tasks.length > 0 && list(['Task', heading, ''], tasks.map(task => [named(task.name), named(task.reason), null])));
}
