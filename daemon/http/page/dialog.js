// The one modal dialog.

import { button, html } from "./dom.js";
import { afterDrawing, redraw, state } from "./state.js";

const element = () => document.querySelector("dialog");

/** Show what `draw` returns. Resolve to the value that `closeDialog` is given. */
export function openDialog(name, draw, id) {
  closeDialog();
  afterDrawing(() => {
    element().showModal();
    element().querySelector("input, select, a")?.focus();
  });
  return new Promise((resolve) => (state.dialog = { name, draw, id, resolve }));
}

export function closeDialog(result) {
  element()?.close();
  state.dialog?.resolve(result);
  state.dialog = null;
  redraw();
}

export function dialogBox() {
  if (!state.dialog) return null;
  const { name, draw, id } = state.dialog;
  return html("dialog", { key: name, id, "aria-label": name, oncancel: () => closeDialog() },
    html("header", {}, html("h2", {}, name), button("Close", () => closeDialog(), "Esc", "quiet")), draw());
}
