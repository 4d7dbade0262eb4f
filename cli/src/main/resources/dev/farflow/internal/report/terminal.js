// A program's output, without what only a terminal would act on.
/* eslint no-control-regex: off -- these patterns are about control characters */
/* exported terminalText */

// In turn: colours and cursor moves; titles and links; and the short codes, such as one that picks a character set.
const ESCAPES = /\x1b(?:\[[0-?]*[ -/]*[@-~]?|[\]PX^_][^\x07\x1b\n]*(?:\x07|\x1b\\)?|[ -/]*[0-~]?)/g;
const CONTROLS = /[\x00-\x08\x0b-\x1f\x7f-\x9f]/g;

/** Of a line that carriage returns rewrite, as a progress bar does, the last version stays. */
function terminalText(output) {
  return output.replace(ESCAPES, '').split('\n')
    .map(line => applyBackspaces(line.split('\r').findLast(version => version.trim()) ?? '').replace(CONTROLS, ''))
    .join('\n');
}

function applyBackspaces(line) {
  const kept = [];
  for (const character of line) {
    if (character === '\b') kept.pop(); else kept.push(character);
  }
  return kept.join('');
}
