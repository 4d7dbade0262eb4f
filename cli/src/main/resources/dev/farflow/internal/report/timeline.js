// The timeline's card: what is in view, the search, the tooltip and the legend.

const TALLEST_VIEW = 760;
const TALLEST_PRINT = 4000;
const SHORTEST_VIEW_MILLIS = 10;
const TRANSFER_KINDS = {crossing: 'across sites', fetch: 'within the site', load: 'an input, into the store', deliver: 'a result, into the folder'};

class Timeline {
  constructor(run) {
    this.run = run;
    this.layout = layOut(run);
    this.view = {from: 0, to: run.span, scroll: 0, width: 0, height: Math.min(this.layout.height, TALLEST_VIEW)};
    this.canvas = withAttributes(el('canvas'), {tabindex: 0, role: 'img', 'aria-label': 'Tasks and transfers on each node over time'});
    withStyle(this.canvas, {height: `${this.view.height}px`});
    this.painter = new Painter(this.canvas, run, this.layout);
    this.marker = withAttributes(el('div.marker'), {hidden: ''});
    this.viewport = withStyle(el('div.viewport', withStyle(el('div', this.canvas, this.marker), {height: `${this.layout.height}px`})),
      {maxHeight: `${TALLEST_VIEW}px`});
    this.tooltip = withAttributes(el('div.tooltip'), {hidden: ''});
    this.card = card('timeline', 'Timeline', ['Each node’s tasks and, in the thin lanes below them, the files that came to it.',
      this.layout.height > TALLEST_VIEW && ` Scroll within it for all of its ${count(run.nodes.length, 'node')}.`],
      this.controls(), this.viewport, timelineLegend(run), this.tooltip,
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
    const search = withAttributes(el('input'), {type: 'search', placeholder: label, 'aria-label': label});
    const found = el('output');
    search.addEventListener('input', () => {
      const text = search.value.toLowerCase();
      const sought = text && new Set([...this.run.attempts, ...this.run.transfers].filter(item => item.name.toLowerCase().includes(text)));
      found.textContent = text && `${whole(sought.size)} found${sought.size ? '; Enter zooms to them' : ''}`;
      this.change({sought});
    });
    search.addEventListener('keydown', event => event.key === 'Enter' && this.view.sought?.size && this.reveal([...this.view.sought]));
    return el('div.controls', search, found, TIMELINE_COMMANDS.map(({label: sign, title, act}) =>
      withAttributes(button('button', sign, () => act(this)), {title, 'aria-label': title})));
  }

  /** Many changes before the next frame lead to one drawing. */
  change(changes) {
    Object.assign(this.view, changes);
    this.frame ||= requestAnimationFrame(() => {
      this.frame = 0;
      if (this.view.width) {
        this.painter.draw(this.view);
        this.mark(this.marked);
      }
    });
  }

  /** Rings an item with an element of its own, so that moving the mouse draws nothing anew. */
  mark(item) {
    this.marked = item;
    this.marker.hidden = !item;
    if (item) {
      const [left, top, width, height] = this.painter.box(item).map(pixels => `${pixels}px`);
      withStyle(this.marker, {left, top, width, height});
    }
  }

  show(from, to) {
    const length = Math.min(this.run.span, Math.max(SHORTEST_VIEW_MILLIS, to - from));
    const start = Math.max(0, Math.min((from + to - length) / 2, this.run.span - length));
    this.hover(null);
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

  reveal(items) {
    const from = items.reduce((least, item) => Math.min(least, item.start), Infinity);
    const to = greatest(items, item => item.end);
    const margin = Math.min((to - from) / (items.length === 1 ? 1 : 10), from, this.run.span - to);
    this.show(from - margin, to + margin);
    this.marked = items.length === 1 ? items[0] : null;
    this.viewport.scrollTop = items[0].lane.top - this.view.height / 2;
    this.card.scrollIntoView({block: 'nearest'});
  }

  hover(event) {
    const item = event && this.painter.view && this.painter.itemAt(event.offsetX, event.offsetY);
    this.tooltip.hidden = !item;
    if (item) {
      this.tooltip.replaceChildren(el('h3', named(item.name)), ...describe(item, this.painter.onPath.has(item)).map(line => el('p', line)));
      withStyle(this.tooltip, {left: 0});
      const {offsetWidth: width, offsetHeight: height} = this.tooltip;
      withStyle(this.tooltip, {
        left: `${Math.max(4, Math.min(event.clientX + 14, innerWidth - width - 20))}px`,
        top: `${event.clientY + height + 22 > innerHeight ? event.clientY - height - 10 : event.clientY + 18}px`,
      });
    }
    this.mark(item);
  }
}

function describe(item, onPath) {
  const place = node => [named(node.name), ' at site ', named(node.site.name)];
  return [
    item.source ? `${formatBytes(item.bytes)}, ${TRANSFER_KINDS[item.kind]}` : ['On ', place(item.node)],
    item.source && item.source !== item.node && ['From ', place(item.source), ' to ', place(item.node)],
    `${formatMillis(item.end - item.start)}, from ${formatMoment(item.start, 1)}`,
    !item.succeeded && `Outcome: ${item.outcome}`,
    item.repeat && 'A repeat: the task had run at another site',
    onPath && 'On the critical path',
  ].filter(Boolean);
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
      run.path.length > 0 && entry(withStyle(swatch('none'), {border: '1.5px solid var(--ink)'}), 'critical path'),
      items.some(item => item.repeat)
        && entry(swatch('repeating-linear-gradient(135deg, var(--muted) 0 2px, var(--line) 2px 4px)'), 'repeat at a further site'),
      items.some(isMishap) && entry(swatch('var(--bad)'), 'failed'),
      items.some(item => item.outcome === 'stopped') && entry(swatch('var(--neutral)'), 'stopped'),
      run.transfers.some(move => move.kind === 'crossing') && entry(thin('var(--ink)'), 'transfer across sites'),
      run.transfers.some(move => move.kind !== 'crossing') && entry(thin('var(--neutral)'), 'transfer within a site')),
  ];
}
