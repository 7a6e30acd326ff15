// One line at the foot of the window, about the last thing that was done.

import { button, html } from "./dom.js";
import { redraw, state } from "./state.js";

export function clearNotice() {
  state.notice = null;
  redraw();
}

export function notify(text, { bad = false, action } = {}) {
  state.notice = { text, bad, action };
  redraw();
}

export const complain = (error) => notify(error.message, { bad: true });

export const noticeLine = ({ notice } = state) => html("div", { id: "notice", "aria-live": "polite" },
  notice && html("p", { class: notice.bad ? "error" : "done" },
    html("span", {}, notice.text), notice.action?.(), button("Dismiss", clearNotice, "", "quiet")));
