// The timeline's card: what is in view, the search, the tooltip and the legend.
/* global button, card, count, describe, el, formatMillis, greatest, groupBy, isMishap, layOut, listenForGestures, named, Painter, sum,
   swatch, TIMELINE_COMMANDS, Tooltip, whole, withAttributes, withStyle */
/* exported Timeline */

const TALLEST_VIEW = 760;
const TALLEST_PRINT = 4000;
const SHORTEST_VIEW_MILLIS = 10;

class Timeline {
  constructor(run) {
    this.run = run;
    this.layout = layOut(run);
    this.view = {from: 0, to: run.span, scroll: 0, width: 0, height: Math.min(this.layout.height, TALLEST_VIEW)};
    this.canvas = withAttributes(el('canvas'), {tabindex: 0, role: 'img', 'aria-label': 'Tasks and transfers on each node over time'});
    withStyle(this.canvas, {height: `${this.view.height}px`});
    this.painter = new Painter(this.canvas, run, this.layout);
    this.marker = withAttributes(el('div.marker'), {hidden: ''});
    this.choice = withAttributes(el('div.marker.chosen'), {hidden: ''});
    this.caption = withAttributes(el('p.caption.small'), {role: 'status'});
    this.viewport = withStyle(el('div.viewport', withStyle(el('div', this.canvas, this.choice, this.marker), {height: `${this.layout.height}px`})),
      {maxHeight: `${TALLEST_VIEW}px`});
    this.tooltip = new Tooltip(this.canvas, () => this.ring(this.marker, this.hovered = null));
    this.card = card('timeline', 'Timeline', ['Each node’s tasks and, in the thin lanes below them, the files that came to it.',
      this.layout.height > TALLEST_VIEW && ` Scroll within it for all of its ${count(run.nodes.length, 'node')}.`],
      this.controls(), this.caption, this.viewport, timelineLegend(run), this.tooltip.element,
      el('p.hint', 'Drag across a span, or Ctrl and scroll, to zoom. Shift and scroll moves; a double click shows all.'));
    listenForGestures(this);
    this.followSurroundings();
  }

  followSurroundings() {
    new ResizeObserver(() => this.canvas.clientWidth && this.change({width: this.canvas.clientWidth})).observe(this.canvas);
    this.viewport.addEventListener('scroll', () => this.change({scroll: this.viewport.scrollTop}));
    matchMedia('(prefers-color-scheme: dark)').addEventListener('change', () => this.change({}));
    matchMedia('print').addEventListener('change', ({matches}) => this.view.width && this.painter.draw(
      matches ? {...this.view, scroll: 0, height: Math.min(this.layout.height, TALLEST_PRINT)} : this.view));
  }

  controls() {
    const label = 'Find a task or file';
    this.search = withAttributes(el('input'), {type: 'search', placeholder: label, 'aria-label': label});
    this.found = el('output');
    this.search.addEventListener('input', () => this.find());
    this.search.addEventListener('keydown', event => event.key === 'Enter' && this.view.sought?.size && this.reveal([...this.view.sought]));
    return el('div.controls', this.search, this.found, el('span.buttons', TIMELINE_COMMANDS.map(({label: sign, title, act}) =>
      withAttributes(button('button', sign, () => act(this)), {title, 'aria-label': title}))));
  }

  /** A name matches if it holds every word. */
  find() {
    const words = this.search.value.toLowerCase().match(/\S+/g);
    const matches = ({name}) => words.every(word => name.toLowerCase().includes(word));
    const sought = words && new Set([...this.run.attempts, ...this.run.transfers].filter(matches));
    const none = () => this.run.skipped.some(matches) ? '0 found; it was skipped' : '0 found';
    this.found.textContent = !sought ? '' : sought.size ? `${whole(sought.size)} found; Enter zooms to them` : none();
    this.choose(null);
    this.change({sought});
  }

  /** Many changes before the next frame lead to one drawing. */
  change(changes) {
    Object.assign(this.view, changes);
    this.frame ||= requestAnimationFrame(() => {
      this.frame = 0;
      if (this.view.width) {
        this.painter.draw(this.view);
        this.ring(this.marker, this.hovered);
        this.ring(this.choice, this.chosen);
      }
    });
  }

  /** Rings an item with an element of its own, so that moving the mouse draws nothing anew. */
  ring(marker, item) {
    marker.hidden = !item || item.end < this.view.from || item.start > this.view.to;
    if (!marker.hidden) {
      const [left, top, width, height] = this.painter.box(item).map(pixels => `${pixels}px`);
      withStyle(marker, {left, top, width, height});
    }
  }

  /** The caption says what the tooltip would, for those who have no mouse. */
  choose(item) {
    this.chosen = item;
    this.caption.replaceChildren(...item ? [el('span', el('strong', named(item.name)), this.describe(item).map(line => [' · ', line]))] : []);
  }

  describe(item) {
    return describe(item, this.painter.onPath.has(item));
  }

  show(from, to) {
    const length = Math.min(this.run.span, Math.max(SHORTEST_VIEW_MILLIS, to - from));
    const start = Math.max(0, Math.min((from + to - length) / 2, this.run.span - length));
    this.tooltip.hide();
    this.change({from: start, to: start + length});
  }

  showAll() {
    this.show(0, this.run.span);
  }

  zoom(factor, about = (this.view.from + this.view.to) / 2) {
    this.show(about - (about - this.view.from) * factor, about + (this.view.to - about) * factor);
  }

  pan(share) {
    const shift = share * (this.view.to - this.view.from);
    this.show(this.view.from + shift, this.view.to + shift);
  }

  /** For a link from elsewhere on the page. An earlier search would fade the items, so it is dropped. */
  visit(items) {
    this.search.value = '';
    this.find();
    this.reveal(items);
    this.canvas.focus({preventScroll: true});
  }

  reveal(items) {
    const from = items.reduce((least, item) => Math.min(least, item.start), Infinity);
    const to = greatest(items, item => item.end);
    const margin = Math.min((to - from) / (items.length === 1 ? 1 : 10), from, this.run.span - to);
    this.show(from - margin, to + margin);
    this.choose(items[0]);
    this.scrollTo(items[0].lane);
  }

  /** The timeline may be taller than the window, so to have the card in view is not enough. */
  scrollTo(lane) {
    const {viewport} = this;
    viewport.scrollTop = lane.top - Math.min(this.view.height, innerHeight) / 2;
    this.card.scrollIntoView({block: this.card.offsetHeight > innerHeight ? 'start' : 'nearest'});
    const bottom = viewport.getBoundingClientRect().top + lane.top + lane.height - viewport.scrollTop;
    scrollBy(0, Math.max(0, bottom - 0.9 * innerHeight));
  }

  /** If it toggles, as a tap does, an item that has the tooltip loses it. */
  hover(event, toggles) {
    const {painter} = this;
    const item = painter.view && painter.itemAt(event.offsetX, event.offsetY);
    const node = painter.view && painter.nodeAt(event.offsetX, event.offsetY);
    if (!(item || node) || (toggles && (item || node) === this.pointedAt && !this.tooltip.element.hidden)) {
      this.tooltip.hide();
      return;
    }
    this.pointedAt = item || node;
    this.tooltip.show(event, this.pointedAt.name, item ? this.describe(item) : [['At site ', named(node.site.name)]]);
    this.ring(this.marker, this.hovered = item);
  }
}

function timelineLegend(run) {
  const entry = (mark, label, note) => el('span', mark, label, note && el('span.muted', ` ${note}`));
  const thin = colour => withStyle(swatch(colour), {height: '3px', verticalAlign: 'middle'});
  const byColour = groupBy(run.kinds.values(), kind => kind.colour);
  const items = [...run.attempts, ...run.transfers];
  return [
    el('div.legend', [...byColour].map(([colour, kinds]) => entry(swatch(colour),
      kinds.length === 1 ? named(kinds[0].name) : count(kinds.length, 'other kind'),
      `×${whole(sum(kinds, kind => kind.tasks))}, ${formatMillis(sum(kinds, kind => kind.millis))}`))),
    el('div.legend',
      run.path.some(leg => leg.item) && entry(withStyle(swatch('none'), {border: '1.5px solid var(--ink)'}), 'critical path'),
      items.some(item => item.repeat)
        && entry(swatch('repeating-linear-gradient(135deg, var(--muted) 0 2px, var(--line) 2px 4px)'), 'repeat at a further site'),
      items.some(isMishap) && entry(swatch('var(--bad)'), 'failed'),
      items.some(item => item.outcome === 'stopped') && entry(swatch('var(--neutral)'), 'stopped'),
      run.transfers.some(move => move.kind === 'crossing') && entry(thin('var(--ink)'), 'transfer across sites'),
      run.transfers.some(move => move.kind !== 'crossing') && entry(thin('var(--neutral)'), 'transfer within a site')),
  ];
}
