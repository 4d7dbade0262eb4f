// What crossed and how long it took.
/* global count, el, formatBytes, formatMillis, named, percent, skippedCounts, sum, whole */
/* exported caveats, emulationChip, guessesNote, headline, repeatMillis, repeatsOf, runHeader, startOf, statusChip, tile, tiles */

const ENDINGS = {failed: 'Failed after', cancelled: 'Cancelled after', killed: 'Killed after at least', running: 'Still running after at least'};

const statusChip = run => el(`span.chip.${run.status}`, run.status);

const emulationChip = run => run.emulated && el('span.chip', 'emulated links');

const startOf = run => new Date(run.started).toLocaleString('en-GB', {dateStyle: 'medium', timeStyle: 'long'});

function runHeader(run) {
  return el('header',
    el('p.byline', named(run.workflow), el('span', `run ${run.number}`), el('span', 'strategy ', named(run.strategy)),
      el('span', startOf(run)), statusChip(run), emulationChip(run)),
    el('h1', headline(run)));
}

function headline(run) {
  const time = el('em', formatMillis(run.elapsed));
  const bytes = el('em', formatBytes(run.crossed));
  const sites = count(run.sites.length, 'site');
  if (run.status !== 'succeeded') {
    return [`${ENDINGS[run.status]} `, time, run.links.length > 0 && [', with ', bytes, ` moved between ${sites}`]];
  }
  if (run.figures.ran === 0 && !run.crossed) return 'Nothing had to run';
  return run.links.length
    ? [bytes, ` crossed between ${sites} in `, time]
    : [`${count(run.figures.ran ?? run.recordedTasks, 'task')} ran ${run.detailed ? 'on one site ' : ''}in `, time];
}

function caveats(run) {
  const missing = (run.figures.ran ?? 0) - run.recordedTasks;
  return [
    !run.detailed && 'The journal has no transfers for this run: it keeps them for the latest ten runs, and format 1 had none.',
    missing > 0 && `The charts lack ${count(missing, 'task')} whose records are gone, as after a later run or farflow clean.`,
    run.figures.ran === 0 && run.status === 'succeeded' && run.number > 1
      && `Every task was reused. For the run before this one: farflow report --run ${run.number - 1}`,
    run.figures.skipped > 0 && !run.skipped.length && 'The release that made this run did not record which tasks it skipped.',
    (run.status === 'killed' || run.status === 'running') && 'Tasks and transfers that had not ended are not shown.',
  ].filter(Boolean).map(text => el('p.caveat', text));
}

const guessesNote = run => run.figures.guessedTasks > 0 && `on guesses for ${count(run.figures.guessedTasks, 'task')}`;

function tile(label, value, ...notes) {
  return el('div.card.tile', el('span.muted', label), el('strong', value), notes.filter(Boolean).map(note => el('p.muted.small', note)));
}

function tiles(run) {
  const {figures} = run;
  const wire = sum(run.links, link => link.wire);
  const others = [[figures.reused, 'reused'], [figures.failed, 'failed'], ...skippedCounts(run)]
    .filter(([number]) => number).map(([number, what]) => `${whole(number)} ${what}`);
  const predicted = guessesNote(run) ? 'predicted, on guesses' : 'predicted';
  const slots = sum(run.nodes, node => node.slots);
  return el('div.tiles',
    run.links.length > 0 && tile('Across sites', formatBytes(run.crossed), `${formatBytes(run.planned)} ${predicted}`,
      wire > 0 && formatBytes(wire) !== formatBytes(run.crossed) && `${formatBytes(wire)} on the wire`),
    tile('Time', formatMillis(run.elapsed), figures.plannedSeconds > 0 && `${formatMillis(1000 * figures.plannedSeconds)} ${predicted}`,
      !run.millis && 'until its last record', run.emulated && 'over emulated links',
      figures.sharedCores > 0 && figures.ran !== 0 && `${count(figures.sharingSlots, 'slot')} shared ${count(figures.sharedCores, 'core')}`),
    tile('Tasks that ran', whole(figures.ran ?? run.recordedTasks), `of ${whole(run.tasks)}`, ...others),
    slots > 0 && tile('Time in tasks', formatMillis(busyMillis(run.attempts)), `on ${count(slots, 'slot')} of ${count(run.nodes.length, 'node')}`),
    run.links.length > 0 && figures.accessedBytes > 0 && tile('Remote access', percent(figures.remoteReadBytes, figures.accessedBytes),
      `of ${formatBytes(figures.accessedBytes)} read and written`),
    repeatsTile(run));
}

const busyMillis = attempts => sum(attempts, attempt => attempt.end - attempt.start);

const repeatsOf = run => run.attempts.filter(attempt => attempt.repeat);

const repeatMillis = run => 1000 * run.figures.repeatSeconds || busyMillis(repeatsOf(run));

function repeatsTile(run) {
  const repeats = repeatsOf(run);
  return repeats.length > 0 && tile('Repeats', whole(repeats.length),
    `${count(new Set(repeats.map(attempt => attempt.name)).size, 'task')} ran again at further sites, for ${formatMillis(repeatMillis(run))}`);
}
