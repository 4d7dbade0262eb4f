// Turns the rows that PageData writes into objects, and works out the totals.
/* exported greatest, groupBy, readRun, siteColour, sum */

const SITE_COLOURS = ['#3f8cff', '#ff9d2e', '#22c7a0', '#ee5fa7', '#a585ff', '#d9d23f', '#4fd0f0', '#c08562'];
const KIND_COLOURS = ['#5b8fd6', '#63b59b', '#e0b252', '#9d86d1', '#dd9068', '#6dbbd4', '#a5bb62', '#cf8bb4', '#8f9bc0', '#b59d80'];
const OTHER_KINDS = '#9aa3b1';
const GOLDEN_ANGLE = 137.5;

const sum = (items, amount) => items.reduce((total, item) => total + amount(item), 0);

const greatest = (items, amount) => items.reduce((most, item) => Math.max(most, amount(item)), 0);

function groupBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(item);
  }
  return groups;
}

const siteColour = position => SITE_COLOURS[position] ?? `hsl(${position * GOLDEN_ANGLE} 65% 60%)`;

function readRun(data, words) {
  const sites = [...new Set(data.nodes.map(([site]) => site))]
    .map((name, i) => ({name, colour: siteColour(i)}));
  const nodes = data.nodes.map(([site, name, slots]) => ({site: sites.find(known => known.name === site), name, slots}));
  const attempts = data.attempts.map(([name, kind, node, start, millis, outcome, repeat]) => ({
    name, kind: words[kind], node: nodes[node], start, end: start + millis, outcome: words[outcome], repeat: repeat === 1,
    succeeded: words[outcome] === 'succeeded',
  }));
  const transfers = data.transfers.map(([path, kind, source, node, start, millis, outcome, bytes, maker]) => ({
    name: words[path], kind: words[kind], source: nodes[source], node: nodes[node], start, end: start + millis,
    outcome: words[outcome], bytes, succeeded: words[outcome] === 'verified',
    maker: typeof maker === 'string' ? {name: maker} : attempts[maker],
  }));
  const links = data.links.map(([source, target, rate, planned, bytes, wire]) => ({source, target, rate, planned, bytes, wire}));
  const span = Math.max(1, data.millis, greatest(attempts, attempt => attempt.end), greatest(transfers, move => move.end));
  return {
    ...data, sites, nodes, attempts, transfers, links, span,
    kinds: readKinds(attempts),
    crossed: sum(links, link => link.bytes),
    planned: sum(links, link => link.planned),
    emulated: data.figures.emulatedLinks === 1,
    costs: data.costs.map(([path, crossings, bytes, millis]) => ({path, crossings, bytes, millis})),
    failures: data.failures.map(([task, message, log]) => ({task, message, log})),
    skipped: data.skipped.map(([name, blockedBy]) => ({name, blockedBy: words[blockedBy]})),
    path: data.path.map(([step, item, waiting, moving, failed, own]) => ({
      step, item: (step === 'DELIVERY' ? transfers : attempts)[item], waiting, moving, failed, own,
    })),
  };
}

/** The kinds of task in the order of their first ends. Those that took the most time have colours of their own. */
function readKinds(attempts) {
  const kinds = [...groupBy(attempts.filter(attempt => attempt.succeeded), attempt => attempt.kind)]
    .map(([name, group]) => ({name, tasks: group.length, millis: sum(group, attempt => attempt.end - attempt.start)}));
  const longest = new Set([...kinds].sort((a, b) => b.millis - a.millis).slice(0, KIND_COLOURS.length));
  let next = 0;
  return new Map(kinds.map(kind => [kind.name, {...kind, colour: longest.has(kind) ? KIND_COLOURS[next++] : OTHER_KINDS}]));
}
