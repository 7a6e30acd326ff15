// One line at the foot of the window, about the last thing that was done.

import { button, byId, html, show } from "./dom.js";

export const clearNotice = () => show(byId("notice"));

export function notify(text, { bad = false, action } = {}) {
  const line = html("p", { class: bad ? "error" : "done" },
    html("span", {}, text), action, button("Dismiss", clearNotice, "", "quiet"));
  show(byId("notice"), line);
}
