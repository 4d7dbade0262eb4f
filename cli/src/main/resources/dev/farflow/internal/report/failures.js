// Why a run failed, with the end of each log.
/* global button, card, count, el, keyed, named, terminalText */
/* exported failuresCard */

const OPEN_FAILURES = 3;

addEventListener('beforeprint', () => document.querySelectorAll('details').forEach(details => details.open = true));

/** Given a timeline, each failure leads to its task's last attempt there. */
function failuresCard({failures, failureCount, attempts = []}, timeline) {
  const shown = failures.length < failureCount ? `The first ${failures.length} are here. ` : '';
  const lastAttempts = new Map(attempts.filter(attempt => !attempt.succeeded).map(attempt => [attempt.name, attempt]));
  return failureCount > 0 && card('failures', count(failureCount, 'failure'),
    [shown, 'Each has the end of its last attempt’s log; ', el('code', 'farflow logs TASK'), ' prints all of it.'],
    failures.map(({task, message, log}, i) => {
      const text = terminalText(log).trimEnd();
      const details = el('details', el('summary', named(terminalText(message))),
        text ? el('pre', text) : el('p.muted.small', 'No log is recorded.'),
        lastAttempts.has(task) && el('p.small', button('button.link', 'Show on the timeline', () => timeline.visit([lastAttempts.get(task)]))));
      details.open = i < OPEN_FAILURES;
      return keyed(details, `failure ${task || message}`);
    }));
}
