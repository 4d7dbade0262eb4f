// Why a run failed, with the end of each log.

const OPEN_FAILURES = 3;
const TERMINAL_COLOURS = /\x1b\[[0-9;]*[mK]/g;

addEventListener('beforeprint', () => document.querySelectorAll('details').forEach(details => details.open = true));

function failuresCard(run) {
  const shown = run.failures.length < run.failureCount ? `The first ${run.failures.length} are here. ` : '';
  return run.failureCount > 0 && card('failures', count(run.failureCount, 'failure'),
    [shown, 'Each has the end of its last attempt’s log; ', el('code', 'farflow logs TASK'), ' prints all of it.'],
    run.failures.map(({message, log}, i) => {
      const details = el('details', el('summary', named(message)),
        log ? el('pre', log.replace(TERMINAL_COLOURS, '')) : el('p.muted.small', 'No log is recorded.'));
      details.open = i < OPEN_FAILURES;
      return details;
    }));
}
