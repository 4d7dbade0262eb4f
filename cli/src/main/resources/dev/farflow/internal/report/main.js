// Puts the page together.

function runSections(run) {
  const timeline = run.attempts.length + run.transfers.length > 0 ? new Timeline(run) : null;
  return el('div.run', caveats(run), tiles(run), failuresCard(run), trafficCards(run), timeline?.card, pathCard(run, timeline));
}

/** One run's sections at a time, made when they are first chosen. */
function runTabs(runs, first) {
  const panel = el('div');
  const made = new Map();
  const tabs = runs.map(run => button('button', named(run.strategy), () => choose(run)));
  function choose(run) {
    if (!made.has(run)) made.set(run, runSections(run));
    panel.replaceChildren(made.get(run));
    tabs.forEach((tab, i) => tab.setAttribute('aria-pressed', runs[i] === run));
  }
  choose(first);
  return [el('nav.tabs', el('h2', 'One run in detail'), tabs), panel];
}

function page({runs: rows, words, montage}) {
  const runs = rows.map(run => readRun(run, words));
  document.title = `${runs[0].workflow} · Farflow report`;
  return montage
    ? el('main', montageHeader(montage, runs), strategyCards(montage, runs), runTabs(runs, runs.find(run => !hasSucceeded(run)) ?? thriftiest(runs)))
    : el('main', runHeader(runs[0]), runSections(runs[0]));
}

document.querySelector('main').replaceWith(page(JSON.parse(document.getElementById('data').textContent)));
