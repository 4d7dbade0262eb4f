// The page's building blocks. Every string becomes a text node.
/* exported bar, button, card, el, keyed, list, named, siteDot, swatch, withAttributes, withStyle */

/** An element from "tag.class.class". Children may be nested in arrays, and false or null ones are left out. */
function el(selector, ...children) {
  const [tag, ...classes] = selector.split('.');
  const element = document.createElement(tag);
  element.classList.add(...classes);
  for (const child of children.flat(Infinity)) {
    if (child !== false && child != null) element.append(child);
  }
  return element;
}

function withAttributes(element, attributes) {
  for (const [key, value] of Object.entries(attributes)) element.setAttribute(key, value);
  return element;
}

function withStyle(element, style) {
  Object.assign(element.style, style);
  return element;
}

/** Names an element, so that a live page can tell it among its siblings from one update to the next. */
const keyed = (element, key) => withAttributes(element, {'data-key': key});

/** Isolates a user's text, so that its writing direction cannot reorder what surrounds it. */
const named = text => el('bdi', text);

const card = (selector, title, lead, ...body) =>
  keyed(el(`section.card.${selector}`, el('h2', title), el('p.lead', lead), body), selector);

const swatch = colour => withStyle(el('span.swatch'), {background: colour});

const siteDot = colour => withStyle(el('span.swatch.round'), {background: colour});

function button(selector, label, action) {
  const element = el(selector, label);
  element.addEventListener('click', action);
  return element;
}

/** Each part is an amount and its colour. */
function bar(selector, whole, parts) {
  return el(selector, parts.map(([amount, background]) =>
    withStyle(el('span'), {width: `${100 * amount / (whole || 1)}%`, minWidth: amount ? '1px' : 0, background})));
}

function list(headings, rows) {
  return el('div.scrolls', el('table.list',
    el('thead', el('tr', headings.map(heading => el('th', heading)))),
    el('tbody', rows.map(cells => el('tr', cells.map(cell => el('td', cell)))))));
}
