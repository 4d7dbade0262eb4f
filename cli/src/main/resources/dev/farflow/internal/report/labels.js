// Shortens the nodes' names so that they still differ: university-of-tsukuba-12 becomes …tsukuba-12.
/* global groupBy */
/* exported distinctLabels, nodeNames */

const WIDEST_KEPT = 24;

/** A node's name, with its site's if another site has a node of that name. */
function nodeNames(nodes) {
  const namesakes = groupBy(nodes, node => node.name);
  return nodes.map(node => namesakes.get(node.name).length > 1 ? `${node.site.name}/${node.name}` : node.name);
}

/** A name's end reads best. Where ends are alike, as in node1.example.org, other parts are kept. */
function distinctLabels(names, fits) {
  const ends = names.map(name => endOf(name, fits));
  const byEnd = groupBy(ends, end => end);
  const others = byEnd.size < ends.length ? labelsByForks(names, fits) : [];
  return ends.map((end, i) => byEnd.get(end).length > 1 ? others[i] : end);
}

/** It does not begin with the last few letters of a word. */
function endOf(name, fits) {
  if (fits(name)) return name;
  let start = 1;
  while (start < name.length - 1 && !fits(`…${name.slice(start)}`)) start++;
  return `…${name.slice(start - 1).replace(/^(?:\p{L}{0,4}[-._/](?=.)|.)/u, '')}`;
}

/** Keeps as much as fits around each place at which a name departs from another. */
function labelsByForks(names, fits) {
  const forks = forksOf(names);
  let labels = names;
  for (let reach = WIDEST_KEPT; reach > 0 && !labels.every(fits); reach--) {
    labels = names.map((name, i) => fits(name) ? name : abridged(name, forks[i], reach));
  }
  return labels;
}

/** For each name, the positions up to which it agrees with some other name, and no further. */
function forksOf(names) {
  const continuations = new Map();
  const positions = name => Array.from({length: name.length + 1}, (_, i) => i);
  for (const name of names) {
    for (const i of positions(name)) {
      const prefix = name.slice(0, i);
      continuations.set(prefix, (continuations.get(prefix) ?? new Set()).add(name[i]));
    }
  }
  return names.map(name => positions(name).filter(i => continuations.get(name.slice(0, i)).size > 1));
}

function abridged(name, forks, reach) {
  const kept = new Array(name.length).fill(false);
  for (const fork of forks.length ? forks : [0]) {
    const wordStart = name.slice(0, fork).search(/[\p{L}\p{N}]*$/u);
    kept.fill(true, Math.max(wordStart, fork - Math.floor(reach / 2)), fork + reach);
  }
  // One character is no wider than the mark that would stand for it.
  const isKept = i => kept[i] || (kept[i - 1] !== false && kept[i + 1] !== false);
  return kept.map((_, i) => isKept(i) ? name[i] : i === 0 || isKept(i - 1) ? '…' : '').join('');
}
