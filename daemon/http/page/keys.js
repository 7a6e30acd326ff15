// Send each key to its action, and list the keys.

import { openDialog } from "./dialog.js";
import { byId, html } from "./dom.js";
import { redrawing, state } from "./state.js";

const KEYS = [
  ["j k", "Go down or up the labels; so do ↓ and ↑"],
  ["Space", "Accept or strike this label"],
  ["1…9", "Accept or strike the label in that row"],
  ["0", "Say that none of your own labels fits"],
  ["m", "Make this the main label"],
  ["a", "Add a label, by symbol, title or tree"],
  ["w", "Walk down from the top level: accept a row to rank what lies below it"],
  ["← →", "Go a level up, or below this row"],
  ["Enter", "Confirm, and open the next patent"],
  ["u", "Undo the last confirmation"],
  ["n p", "Open the next or previous patent, confirming nothing"],
  ["f", "Go to the queue's filters"],
  ["/", "Look up a patent by its number"],
  ["Esc", "Leave a field or a dialog"],
];
const MAY_REPEAT = ["j", "k", "ArrowDown", "ArrowUp"];

export const keyList = () => html("dl", { class: "keys" }, KEYS.map(([keys, action]) => [
  html("dt", {}, keys.split(" ").map((key) => html("kbd", {}, key))),
  html("dd", {}, action),
]));

export const showKeys = () => openDialog("Keys", keyList);
const EVERYWHERE = { "?": showKeys, "/": () => byId("number")?.select() };

let lastKey = null;
export const wasEnterLast = () => lastKey === "Enter";

export function listenForKeys(keysOfView) {
  addEventListener("keydown", redrawing((event) => {
    const { key, target } = event;
    lastKey = key;
    if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing || event.defaultPrevented) return null;
    if (state.dialog) return null;
    if (target.matches("textarea, select, input:not([type=checkbox])")) return key === "Escape" && target.blur();
    if ((key === "Enter" && target.matches("a")) || (["Enter", " "].includes(key) && target.matches("button, summary"))) return null;
    const action = EVERYWHERE[key] ?? keysOfView()[key];
    if (!action) return null;
    event.preventDefault();
    // A key that is held down must not confirm one patent after another.
    return (!event.repeat || MAY_REPEAT.includes(key)) && action();
  }));
}
