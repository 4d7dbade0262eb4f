// The sections about one run, below its header.
/* global caveats, el, failuresCard, pathCard, skippedCard, tiles, Timeline, trafficCards */
/* exported runSections */

function runSections(run) {
  const timeline = run.attempts.length + run.transfers.length > 0 ? new Timeline(run) : null;
  return el('div.run', caveats(run), tiles(run), failuresCard(run, timeline), skippedCard(run), trafficCards(run, timeline),
    timeline?.card, pathCard(run, timeline));
}
