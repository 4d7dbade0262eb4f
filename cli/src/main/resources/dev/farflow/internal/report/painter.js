// Draws the visible part of the timeline. Items that share a pixel are drawn once, so a frame costs little at any size.
/* global AXIS_HEIGHT, distinctLabels, el, forEachBetween, formatMoment, greatest, nodeNames */
/* exported isMishap, Painter */

const TICK_STEPS = [1, 2, 5, 10, 20, 50, 100, 200, 500, ...[1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600].map(s => 1000 * s)];
const LEAST_TICK_PIXELS = 80;
const LEAST_LABEL_PIXELS = 44;
const LABEL_PIXELS_ON_A_PHONE = 100;
const INK_ON_KINDS = '#10141c';
const FONT = '11px Inter, system-ui, sans-serif';

const isMishap = item => !item.succeeded && item.outcome !== 'stopped' && item.outcome !== 'abandoned';

class Painter {
  constructor(canvas, run, layout) {
    Object.assign(this, {canvas, run, layout, pen: canvas.getContext('2d')});
    this.pen.font = FONT;
    this.names = nodeNames(run.nodes);
    this.longestLabel = greatest(this.names, name => this.pen.measureText(name).width);
    this.onPath = new Set(run.path.map(leg => leg.item));
  }

  /** The view has the times from and to, the width, height and scroll in pixels, and what is sought and selected. */
  draw(view) {
    const {canvas, pen} = this;
    const style = getComputedStyle(canvas);
    this.view = view;
    this.theme = Object.fromEntries(['card', 'ink', 'muted', 'line', 'accent', 'bad', 'neutral']
      .map(name => [name, style.getPropertyValue(`--${name}`)]));
    this.fitLabels(Math.min(this.longestLabel + 26, Math.max(view.width / 4, LABEL_PIXELS_ON_A_PHONE)));
    this.scale = (view.width - this.left) / (view.to - view.from);
    canvas.width = view.width * devicePixelRatio;
    canvas.height = view.height * devicePixelRatio;
    pen.scale(devicePixelRatio, devicePixelRatio);
    Object.assign(pen, {font: FONT, textBaseline: 'middle'});
    this.fill(this.theme.card, 0, 0, view.width, view.height);
    const ticks = this.ticks();
    ticks.forEach(({x}) => this.fill(this.theme.line, x, 0, 1, view.height));
    pen.translate(0, -view.scroll);
    this.layout.rows.filter(row => row.bottom > view.scroll && row.top < view.scroll + view.height).forEach(row => this.drawRow(row));
    pen.translate(0, view.scroll);
    this.drawAxis(ticks);
  }

  fitLabels(left) {
    if (left === this.left) return;
    this.left = left;
    const labels = distinctLabels(this.names, label => this.pen.measureText(label).width <= left - 15);
    this.labels = new Map(this.run.nodes.map((node, i) => [node, labels[i]]));
  }

  /** The node whose label is at this point. */
  nodeAt(x, y) {
    return x < this.left && y >= AXIS_HEIGHT ? this.layout.rows.find(row => y + this.view.scroll < row.bottom)?.node : null;
  }

  x(time) {
    return this.left + (time - this.view.from) * this.scale;
  }

  timeAt(x) {
    return this.view.from + (Math.max(this.left, Math.min(x, this.view.width)) - this.left) / this.scale;
  }

  itemAt(x, y) {
    const top = y + this.view.scroll;
    const lane = this.layout.rows.find(row => top < row.bottom)?.lanes.find(one => top >= one.top && top < one.top + one.height);
    if (!lane || x < this.left || y < AXIS_HEIGHT) return null;
    const time = this.timeAt(x);
    const distance = item => this.standsOut(item) ? -1 : Math.max(0, item.start - time, time - item.end);
    let nearest = null;
    forEachBetween(lane, time - 2 / this.scale, time + 2 / this.scale, item => {
      if (!nearest || distance(item) <= distance(nearest)) nearest = item;
    });
    return nearest;
  }

  ticks() {
    const least = LEAST_TICK_PIXELS / this.scale;
    const hour = TICK_STEPS.at(-1);
    const step = TICK_STEPS.find(candidate => candidate >= least) ?? Math.ceil(least / hour) * hour;
    const ticks = [];
    for (let time = Math.ceil(this.view.from / step) * step; time < this.view.to; time += step) {
      ticks.push({x: Math.round(this.x(time)), label: formatMoment(time, step)});
    }
    return ticks;
  }

  drawAxis(ticks) {
    const {view, theme} = this;
    this.fill(theme.card, 0, 0, view.width, AXIS_HEIGHT);
    this.fill(theme.line, 0, AXIS_HEIGHT, view.width, 1);
    for (const {x, label} of ticks) {
      this.fill(theme.line, x, 6, 1, AXIS_HEIGHT - 6);
      this.write(theme.muted, label, x + 5, AXIS_HEIGHT / 2, view.width - x - 5, false);
    }
    if (view.selection) {
      this.pen.globalAlpha = 0.2;
      this.fill(theme.accent, this.x(view.selection[0]), 0, (view.selection[1] - view.selection[0]) * this.scale, view.height);
    }
  }

  drawRow(row) {
    const middle = (row.top + row.bottom) / 2;
    this.fill(this.theme.line, 0, row.bottom, this.view.width, 1);
    this.fill(row.node.site.colour, 0, row.top + 4, 4, row.bottom - row.top - 7);
    this.pen.fillStyle = this.theme.ink;
    this.pen.fillText(this.labels.get(row.node), 11, middle, this.left - 15);
    for (const lane of row.lanes) {
      this.pen.globalAlpha = this.view.sought ? 0.18 : 1;
      this.drawLane(lane, () => true, item => this.drawItem(item));
      this.pen.globalAlpha = 1;
      // Again and on top, so that no neighbour in the same pixel hides them.
      this.drawLane(lane, item => item.kind === 'crossing' && !this.view.sought, item => this.drawItem(item));
      this.drawLane(lane, item => this.standsOut(item), item => this.drawItem(item, 3));
      this.drawLane(lane, item => this.onPath.has(item) && !this.view.sought, item => this.outline(item));
    }
  }

  standsOut(item) {
    return this.view.sought ? this.view.sought.has(item) : isMishap(item);
  }

  drawLane(lane, wanted, draw) {
    let covered = -1;
    forEachBetween(lane, this.view.from, this.view.to, item => {
      const right = Math.floor(this.x(item.end));
      if ((right > covered || (item.end - item.start) * this.scale > 2) && wanted(item)) {
        covered = Math.max(covered, right);
        draw(item);
      }
    });
  }

  box(item, leastWidth = 1) {
    const x = Math.floor(Math.max(this.left, this.x(item.start)));
    const width = Math.floor(Math.min(this.view.width, this.x(item.end))) - x;
    const gap = width > (item.lane.height > 5 ? 3 : 7) ? 1 : 0;
    return [Math.min(x, this.view.width - leastWidth), item.lane.top, Math.max(leastWidth, width - gap), item.lane.height - 1];
  }

  colour(item) {
    if (isMishap(item)) return this.theme.bad;
    if (!item.succeeded) return this.theme.neutral;
    if (item.source) return item.kind === 'crossing' ? this.theme.ink : this.theme.neutral;
    return this.run.kinds.get(item.kind).colour;
  }

  drawItem(item, leastWidth) {
    const [x, y, width, height] = this.box(item, leastWidth);
    this.fill(this.colour(item), x, y, width, height);
    if (item.repeat) this.fill(this.stripes ??= stripePattern(this.pen), x, y, width, height);
    if (width >= LEAST_LABEL_PIXELS && height >= 13) {
      const ink = item.succeeded ? INK_ON_KINDS : isMishap(item) ? this.theme.card : this.theme.ink;
      this.write(ink, item.name, x + 4, y + height / 2 + 0.5, width - 8);
    }
  }

  outline(item) {
    Object.assign(this.pen, {strokeStyle: this.theme.ink, lineWidth: 1.5}).strokeRect(...this.box(item));
  }

  fill(fillStyle, ...box) {
    this.pen.fillStyle = fillStyle;
    this.pen.fillRect(...box);
  }

  write(fillStyle, text, x, y, room, abridge = true) {
    const {width} = this.pen.measureText(text);
    if (width > room && !abridge) return;
    this.pen.fillStyle = fillStyle;
    this.pen.fillText(width > room ? `${text.slice(0, Math.max(1, text.length * room / width - 2))}…` : text, x, y, room);
  }
}

function stripePattern(pen) {
  const tile = Object.assign(el('canvas'), {width: 6, height: 6});
  const stripes = Object.assign(tile.getContext('2d'), {fillStyle: 'rgb(255 255 255 / 60%)'});
  for (let y = 0; y < 6; y++) [5, 6].forEach(x => stripes.fillRect((x - y) % 6, y, 1, 1));
  return pen.createPattern(tile, 'repeat');
}
