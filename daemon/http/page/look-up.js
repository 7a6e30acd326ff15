// Open a patent by its number.

import { ask } from "./api.js";
import { byId, dialog, html, symbol } from "./dom.js";
import { patentUrl } from "./format.js";
import { clearNotice, notify } from "./notice.js";

async function lookUp(number) {
  const found = await ask("v1/patents", { query: { number } });
  if (!found.length) return notify(`No stored patent has the number ${number}.`, { bad: true });
  clearNotice();
  byId("number").value = "";
  byId("number").blur();
  if (found.length === 1) return location.assign(patentUrl(found[0].id));
  const choices = dialog(`Patents numbered ${number}`, html("ul", { class: "choices" }, found.map(({ id, title }) =>
    html("li", {}, html("a", { href: patentUrl(id), onclick: () => choices.close() }, symbol(id), " ", title)))));
  return choices.querySelector("a").focus();
}

export function listenForLookUp() {
  byId("look-up").addEventListener("submit", (event) => {
    event.preventDefault();
    const number = byId("number").value.trim();
    if (number) lookUp(number).catch((error) => notify(error.message, { bad: true }));
  });
}
