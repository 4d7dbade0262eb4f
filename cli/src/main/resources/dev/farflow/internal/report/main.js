// Puts the page together.
/* global button, el, hasSucceeded, montageHeader, named, readRun, runHeader, runSections, strategyCards, thriftiest */

/** One run's sections at a time, made when they are first chosen. The address keeps the choice, for a reload or a link. */
function runTabs(runs, usual) {
  const panel = el('div');
  const made = new Map();
  const tabs = runs.map(run => button('button', named(run.strategy), () => {
    history.replaceState(null, '', `#${new URLSearchParams({strategy: run.strategy})}`);
    choose();
  }));
  function choose() {
    const run = runs.find(({strategy}) => strategy === new URLSearchParams(location.hash.slice(1)).get('strategy')) ?? usual;
    if (!made.has(run)) made.set(run, runSections(run));
    panel.replaceChildren(made.get(run));
    tabs.forEach((tab, i) => tab.setAttribute('aria-pressed', runs[i] === run));
  }
  addEventListener('hashchange', choose);
  choose();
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
