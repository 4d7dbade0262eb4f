// The tasks that neither succeeded nor failed: those that a failure blocked, apart from those that were only unfinished.
/* global button, card, count, el, groupBy, named, whole, withAttributes */
/* exported skippedCard, skippedCounts */

const NAMES_AT_FIRST = 30;
const MOST_BLOCKERS = 20;

function skippedCard(run) {
  const blocked = [...groupBy(run.skipped.filter(task => task.blockedBy !== undefined), task => task.blockedBy)];
  const others = blocked.slice(MOST_BLOCKERS).flatMap(([, tasks]) => tasks);
  const unfinished = run.skipped.filter(task => task.blockedBy === undefined);
  const stopped = new Set(run.attempts.filter(attempt => attempt.outcome === 'stopped').map(attempt => attempt.name));
  return run.skipped.length > 0 && card('skipped', `${count(run.skipped.length, 'task')} skipped`,
    ['The next run takes them up.', run.status === 'failed' && unfinished.length > 0 && run.figures.failed > 0
      && [' With ', el('code', '--keep-going'), ', a failure holds back only the tasks that depend on it.']],
    blocked.slice(0, MOST_BLOCKERS).map(([blocker, tasks]) => taskGroup('blocked', ['blocked by the failure of ', named(blocker)], tasks)),
    taskGroup('blocked', `blocked by ${count(blocked.length - MOST_BLOCKERS, 'further failure')}`, others),
    taskGroup('stopped', 'unfinished: stopped while running', unfinished.filter(task => stopped.has(task.name))),
    taskGroup('unstarted', 'unfinished: still waiting when the run ended', unfinished.filter(task => !stopped.has(task.name))));
}

function taskGroup(kind, heading, tasks) {
  const item = task => el('li', named(task.name));
  const names = withAttributes(el('ul.names', tasks.slice(0, NAMES_AT_FIRST).map(item)), {tabindex: -1});
  const more = button('button.link', `Show all ${whole(tasks.length)}`, () => {
    tasks.slice(NAMES_AT_FIRST).forEach(task => names.append(item(task)));
    names.focus({preventScroll: true});
    more.remove();
  });
  return tasks.length > 0 && el(`div.group.${kind}`, el('h3', `${whole(tasks.length)} `, heading), names, tasks.length > NAMES_AT_FIRST && more);
}

/** For the count of tasks. A journal of format 5 or before has only their sum. */
function skippedCounts(run) {
  const blocked = run.skipped.filter(task => task.blockedBy !== undefined).length;
  return run.skipped.length
    ? [[blocked, 'blocked by a failure'], [run.skipped.length - blocked, 'unfinished']]
    : [[run.figures.skipped, 'skipped']];
}
