// The timeline's tooltip, and what it says.
/* global el, formatBytes, formatMillis, formatMoment, named, withAttributes, withStyle */
/* exported describe, Tooltip */

const TRANSFER_KINDS = {
  crossing: 'across sites',
  fetch: 'within the site',
  load: 'an input, into the store',
  upload: 'an output, to the site’s storage',
  publish: 'a result, to where it is published',
  deliver: 'a result, into the folder',
};

/** A finger never leaves an element as a mouse does, so a scroll or a press elsewhere puts the tooltip away too. */
class Tooltip {
  constructor(owner, onHide) {
    Object.assign(this, {owner, onHide, element: withAttributes(el('div.tooltip'), {hidden: '', role: 'tooltip'})});
  }

  show({clientX, clientY}, title, lines) {
    const {element} = this;
    if (element.hidden) this.listen();
    element.hidden = false;
    element.replaceChildren(el('h3', named(title)), ...lines.map(line => el('p', line)));
    withStyle(element, {left: 0});
    const {offsetWidth: width, offsetHeight: height} = element;
    withStyle(element, {
      left: `${Math.max(4, Math.min(clientX + 14, innerWidth - width - 20))}px`,
      top: `${Math.max(4, clientY + height + 22 > innerHeight ? clientY - height - 10 : clientY + 18)}px`,
    });
  }

  listen() {
    this.listening = new AbortController();
    const hideOn = (type, test) => addEventListener(type, event => test(event) && this.hide(), {capture: true, signal: this.listening.signal});
    hideOn('scroll', () => true);
    hideOn('resize', () => true);
    hideOn('pointerdown', event => event.target !== this.owner);
    hideOn('keydown', event => event.key === 'Escape');
  }

  hide() {
    this.element.hidden = true;
    this.listening?.abort();
    this.onHide();
  }
}

function describe(item, onPath) {
  const place = node => [named(node.name), ' at site ', named(node.site.name)];
  return [
    item.source ? `${formatBytes(item.bytes)}, ${TRANSFER_KINDS[item.kind]}` : ['On ', place(item.node)],
    item.maker && ['Made by ', named(item.maker.name)],
    item.source && item.source !== item.node && ['From ', place(item.source), ' to ', place(item.node)],
    `${formatMillis(item.end - item.start)}, from ${formatMoment(item.start, 1)}`,
    !item.succeeded && `Outcome: ${item.outcome}`,
    item.repeat && 'A repeat: the task had run at another site',
    onPath && 'On the critical path',
  ].filter(Boolean);
}
