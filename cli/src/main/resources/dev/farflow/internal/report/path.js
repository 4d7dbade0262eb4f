// The critical path, and how its time divides.

const MOST_LEGS = 15;
const PATH_PARTS = [
  {label: 'Waiting', colour: 'var(--neutral)', of: leg => leg.waiting},
  {label: 'Moving inputs', colour: 'var(--ink)', of: leg => leg.moving},
  {label: 'Running', colour: 'var(--accent)', of: leg => leg.attempt.end - leg.attempt.start},
];

function pathCard(run, timeline) {
  const lengthOf = leg => sum(PATH_PARTS, part => part.of(leg));
  const total = sum(run.path, lengthOf);
  const longest = new Set([...run.path].sort((a, b) => lengthOf(b) - lengthOf(a)).slice(0, MOST_LEGS));
  const most = greatest(run.path, lengthOf);
  const parts = PATH_PARTS.map(part => ({...part, millis: sum(run.path, part.of)}));
  return run.path.length > 0 && card('path', 'Critical path',
    [`The chain of ${count(run.path.length, 'task')} that led to the last success took ${formatMillis(total)}. `,
      'Waiting is for a slot, a link or the coordinator.', longest.size < run.path.length && ` The ${MOST_LEGS} longest steps are listed.`],
    bar('div.bar.thick', total, parts.map(part => [part.millis, part.colour])),
    el('div.legend', parts.map(part => el('span', swatch(part.colour), part.label,
      el('span.muted', ` ${formatMillis(part.millis)}, ${percent(part.millis, total)}`)))),
    list(['Task', 'Node', ...PATH_PARTS.map(part => part.label), ''], run.path.filter(leg => longest.has(leg)).map(leg => [
      [button('button.link', named(leg.attempt.name), () => timeline.reveal([leg.attempt])), leg.attempt.repeat && el('span.muted', ' (repeat)')],
      [siteDot(leg.attempt.node.site.colour), named(leg.attempt.node.name)],
      ...PATH_PARTS.map(part => formatMillis(part.of(leg))),
      withStyle(bar('div.bar', most, PATH_PARTS.map(part => [part.of(leg), part.colour])), {minWidth: '18vw'})])));
}
