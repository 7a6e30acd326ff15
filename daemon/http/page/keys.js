// Send each key to its action, and list the keys.

import { byId, dialog, html } from "./dom.js";

const KEYS = [
  ["j k", "Go down or up the labels; so do the arrows"],
  ["Space", "Accept or strike this label"],
  ["1…9", "Accept or strike the label in that row"],
  ["m", "Make this the main label"],
  ["a", "Add a label, by symbol, title or tree"],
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

const showKeys = () => dialog("Keys", keyList());
const EVERYWHERE = { "?": showKeys, "/": () => byId("number").select() };

export function listenForKeys(keysOfView) {
  byId("show-keys").addEventListener("click", showKeys);
  addEventListener("keydown", (event) => {
    const { key, target } = event;
    if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
    if (target.closest("dialog") || byId("main").hidden) return;
    if (target.matches("textarea, select, input:not([type=checkbox])")) {
      if (key === "Escape") target.blur();
      return;
    }
    if (key === "Enter" && target.matches("a, button, summary")) return;
    const action = EVERYWHERE[key] ?? keysOfView()[key];
    if (!action) return;
    event.preventDefault();
    // A key that is held down must not confirm one patent after another.
    if (!event.repeat || MAY_REPEAT.includes(key)) action();
  });
}
