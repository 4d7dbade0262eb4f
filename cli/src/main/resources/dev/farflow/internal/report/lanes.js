// Lays the timeline out: a row for each node, with lanes for its tasks and, below them, for the files that came to it.
/* global groupBy, sum */
/* exported AXIS_HEIGHT, forEachBetween, layOut */

const AXIS_HEIGHT = 24;
const ROW_PADDING = 6;
const LEAST_ROW_HEIGHT = 22;
const TRANSFER_LANES = 3;
const HEIGHT_FOR_TASKS = 440;

/** Ends are stamped on arrival, so neighbours can seem to overlap; with no lane free, the one that frees first is used. */
function pack(items, mostLanes) {
  const lanes = [];
  const frees = lane => lane.reach.at(-1);
  for (const item of [...items].sort((a, b) => a.start - b.start)) {
    let lane = lanes.find(candidate => frees(candidate) <= item.start);
    if (!lane && lanes.length < mostLanes) lanes.push(lane = {items: [], reach: []});
    lane ??= lanes.reduce((a, b) => frees(a) <= frees(b) ? a : b);
    lane.items.push(item);
    lane.reach.push(Math.max(item.end, frees(lane) ?? 0));
    item.lane = lane;
  }
  return lanes;
}

function layOut(run) {
  const attempts = groupBy(run.attempts, attempt => attempt.node);
  const transfers = groupBy(run.transfers, move => move.node);
  const rows = run.nodes.map(node => ({
    node,
    tasks: pack(attempts.get(node) ?? [], node.slots || Infinity),
    files: pack(transfers.get(node) ?? [], TRANSFER_LANES),
  }));
  const taskHeight = Math.max(3, Math.min(20, Math.floor(HEIGHT_FOR_TASKS / sum(rows, row => row.tasks.length))));
  let y = AXIS_HEIGHT;
  for (const row of rows) {
    row.top = y;
    y += ROW_PADDING;
    row.lanes = [...row.tasks, ...row.files];
    row.lanes.forEach((lane, i) => {
      Object.assign(lane, {top: y, height: i < row.tasks.length ? taskHeight : Math.min(5, taskHeight)});
      y += lane.height;
    });
    row.bottom = y = Math.max(y + ROW_PADDING, row.top + LEAST_ROW_HEIGHT);
  }
  return {rows, height: y + 1};
}

/** Visits a lane's items that touch a span of time. */
function forEachBetween(lane, from, to, visit) {
  let low = 0;
  for (let high = lane.items.length; low < high;) {
    const middle = (low + high) >> 1;
    if (lane.reach[middle] < from) low = middle + 1; else high = middle;
  }
  for (let i = low; i < lane.items.length && lane.items[i].start <= to; i++) {
    if (lane.items[i].end >= from) visit(lane.items[i]);
  }
}
