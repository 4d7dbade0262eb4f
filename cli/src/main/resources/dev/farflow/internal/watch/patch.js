// Brings the page up to date in place. An element that stays keeps its focus, its selected text and whether it is open.
/* global groupBy */
/* exported identity, patch, replaceKeepingSections */

const identity = node => node.nodeType === Node.TEXT_NODE ? '' : `${node.tagName} ${node.className} ${node.dataset.key}`;

/** Makes the shown node like the fresh one, from which it may take children. Listeners are not carried over. */
function patch(shown, fresh) {
  if (shown.nodeType === Node.TEXT_NODE) {
    if (shown.data !== fresh.data) shown.data = fresh.data;
    return;
  }
  patchAttributes(shown, fresh);
  const unmatched = groupBy(shown.childNodes, identity);
  const children = [...fresh.childNodes].map(child => {
    const match = unmatched.get(identity(child))?.shift();
    if (match) patch(match, child);
    return match ?? child;
  });
  [...unmatched.values()].flat().forEach(child => child.remove());
  let next = shown.firstChild;
  for (const child of children) {
    if (child === next) next = next.nextSibling; else shown.insertBefore(child, next);
  }
}

function patchAttributes(shown, fresh) {
  // The page's policy lets a script set a style, but not as an attribute.
  if (shown.style.cssText !== fresh.style.cssText) shown.style.cssText = fresh.style.cssText;
  for (const name of new Set([...shown.getAttributeNames(), ...fresh.getAttributeNames()])) {
    if (name === 'style' || name === 'open' || shown.getAttribute(name) === fresh.getAttribute(name)) continue;
    if (fresh.hasAttribute(name)) shown.setAttribute(name, fresh.getAttribute(name)); else shown.removeAttribute(name);
  }
}

/** For a page of another form, as when a run has ended. The sections that both have stay open, closed or focused. */
function replaceKeepingSections(shown, fresh) {
  const before = new Map([...shown.querySelectorAll('details')].map(details => [details.dataset.key, details]));
  const focused = document.activeElement?.closest('details');
  const top = scrollY;
  shown.replaceWith(fresh);
  for (const details of fresh.querySelectorAll('details')) {
    const earlier = before.get(details.dataset.key);
    if (earlier) details.open = earlier.open;
    if (earlier && earlier === focused) details.querySelector('summary').focus({preventScroll: true});
  }
  scrollTo(0, top);
}
