// The mouse, touch and keys on the timeline.
/* exported listenForGestures, TIMELINE_COMMANDS */

const LEAST_DRAG_PIXELS = 5;

function listenForGestures(timeline) {
  const {canvas, painter, tooltip} = timeline;
  const on = (type, listener) => canvas.addEventListener(type, listener, {passive: false});
  let pressedAt = null;
  const dragged = event => pressedAt !== null && Math.abs(event.offsetX - pressedAt) >= LEAST_DRAG_PIXELS
    ? [pressedAt, event.offsetX].map(x => painter.timeAt(x)).sort((a, b) => a - b) : null;
  const release = () => {
    pressedAt = null;
    if (timeline.view.selection) timeline.change({selection: null});
  };

  on('pointerdown', event => {
    if (event.button !== 0) return;
    pressedAt = event.offsetX;
    canvas.setPointerCapture(event.pointerId);
  });
  on('pointermove', event => {
    const selection = dragged(event);
    if (pressedAt !== null) timeline.change({selection});
    if (selection) tooltip.hide(); else if (event.pointerType !== 'touch') timeline.hover(event);
  });
  on('pointerup', event => {
    const selection = dragged(event);
    release();
    if (selection) timeline.show(...selection); else timeline.hover(event, event.pointerType === 'touch');
  });
  on('pointercancel', () => {
    release();
    tooltip.hide();
  });
  on('pointerleave', event => event.pointerType !== 'touch' && tooltip.hide());
  on('dblclick', () => timeline.showAll());
  // A plain turn of the wheel is left to scroll the page. A pinch arrives with ctrlKey set.
  on('wheel', event => {
    if (event.ctrlKey || event.metaKey) {
      timeline.zoom(Math.exp(Math.max(-50, Math.min(50, event.deltaY)) / 100), painter.timeAt(event.offsetX));
    } else if (event.shiftKey || Math.abs(event.deltaX) > Math.abs(event.deltaY)) {
      timeline.pan((event.deltaX || event.deltaY) / canvas.clientWidth);
    } else {
      return;
    }
    event.preventDefault();
  });
  on('keydown', event => {
    const command = TIMELINE_COMMANDS.find(({keys}) => keys.includes(event.key));
    if (command && !event.ctrlKey && !event.metaKey && !event.altKey) {
      command.act(timeline);
      event.preventDefault();
    }
  });
}

const TIMELINE_COMMANDS = [
  {label: '←', title: 'Earlier', keys: ['ArrowLeft'], act: timeline => timeline.pan(-0.3)},
  {label: '→', title: 'Later', keys: ['ArrowRight'], act: timeline => timeline.pan(0.3)},
  {label: '+', title: 'Zoom in', keys: ['+', '='], act: timeline => timeline.zoom(0.5)},
  {label: '−', title: 'Zoom out', keys: ['-'], act: timeline => timeline.zoom(2)},
  {label: 'All', title: 'Show all', keys: ['0'], act: timeline => timeline.showAll()},
];
