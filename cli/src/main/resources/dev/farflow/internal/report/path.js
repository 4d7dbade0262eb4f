// The critical path, and how its time divides.
/* global bar, button, card, count, el, formatMillis, greatest, list, named, percent, siteDot, sum, swatch, withStyle */
/* exported pathCard */

const MOST_LEGS = 15;
const ownTime = (...steps) => leg => steps.includes(leg.step) ? leg.own : 0;
const PATH_PARTS = [
  {label: 'Start-up', colour: 'var(--warn)', of: ownTime('STARTUP')},
  {label: 'Waiting', colour: 'var(--neutral)', of: leg => leg.waiting},
  {label: 'Moving inputs', colour: 'var(--ink)', of: leg => leg.moving},
  {label: 'Failed attempts', colour: 'var(--bad)', of: leg => leg.failed},
  {label: 'Running', colour: 'var(--accent)', of: ownTime('TASK', 'AFTER')},
  {label: 'Delivering results', colour: 'var(--good)', of: ownTime('DELIVERY')},
];

const legMillis = leg => sum(PATH_PARTS, part => part.of(leg));

function pathCard(run, timeline) {
  const longest = new Set([...run.path].sort((a, b) => legMillis(b) - legMillis(a)).slice(0, MOST_LEGS));
  const most = greatest(run.path, legMillis);
  const parts = PATH_PARTS.map(part => ({...part, millis: sum(run.path, part.of)})).filter(part => part.millis > 0);
  const rows = run.path.flatMap((leg, i) => longest.has(leg) ? [[
    [legName(leg, run.path[i - 1], timeline), el('p.muted.small', legParts(leg))],
    leg.item && [siteDot(leg.item.node.site.colour), named(leg.item.node.name)],
    formatMillis(legMillis(leg)),
    withStyle(bar('div.bar', most, PATH_PARTS.map(part => [part.of(leg), part.colour])), {minWidth: '22vw'})]] : []);
  const rest = run.path.filter(leg => !longest.has(leg));
  if (rest.length) rows.push([el('span.muted', count(rest.length, 'shorter step')), null, formatMillis(sum(rest, legMillis)), null]);
  return run.path.some(leg => leg.item) && card('path', 'Critical path',
    [`The steps that decided the run’s ${formatMillis(run.elapsed)}. Waiting is for a node, a slot, a link or the coordinator`,
      'startupSeconds' in run.figures ? '.' : [', or for an ', el('code', 'after'), ', which this run’s journal does not tell apart.']],
    bar('div.bar.thick', run.elapsed, parts.map(part => [part.millis, part.colour])),
    el('div.legend', parts.map(part => el('span', swatch(part.colour), part.label,
      el('span.muted', ` ${formatMillis(part.millis)}, ${percent(part.millis, run.elapsed)}`)))),
    list(['Step', 'Node', 'Time', ''], rows));
}

function legName({step, item}, previous, timeline) {
  if (!item) return step === 'STARTUP' ? 'Starting agents and checking files' : 'Until the run ended';
  const link = button('button.link', named(item.name), () => timeline.visit([item]));
  return step === 'DELIVERY' ? ['Delivering ', link] : [link,
    item.repeat && el('span.muted', ' (repeat)'),
    !item.succeeded && el('span.muted', ` (${item.outcome})`),
    step === 'AFTER' && el('span.muted', ' waited for ', named(previous.item.name), ' because of ', el('code', 'after'))];
}

function legParts(leg) {
  const parts = PATH_PARTS.filter(part => part.of(leg) > 0);
  return leg.step !== 'STARTUP' && leg.step !== 'DELIVERY'
    && parts.map(part => `${part.label.toLowerCase()} ${formatMillis(part.of(leg))}`).join(', ');
}
