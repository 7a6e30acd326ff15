// The whole page is drawn from its state, again after every event and every answer.
// So no view keeps a copy of what the daemon said: it asks for it while it draws (answers.js).

export const state = {
  /** The daemon's last summary, when it came, and why the latest request for it failed. */
  summary: null,
  heardAt: null,
  trouble: null,
  notice: null,
  dialog: null,
};

let drawPage = null;
let isDue = false;
const afterwards = [];

export function drawWith(draw) {
  drawPage = draw;
  redraw();
}

/** Draw before the next event is handled, however many changes there were. */
export function redraw() {
  if (isDue) return;
  isDue = true;
  queueMicrotask(() => {
    isDue = false;
    drawPage();
    for (const step of afterwards.splice(0)) step();
  });
}

/** For focus and scrolling, which need the elements to be there. */
export function afterDrawing(step) {
  afterwards.push(step);
  redraw();
}

/** Wrap an event's handler, so that what it changes is drawn. */
export const redrawing = (handler) => (event) => {
  redraw();
  handler(event)?.finally?.(redraw);
};
