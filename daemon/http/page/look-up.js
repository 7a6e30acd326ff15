// Open a patent by its number.

import { ask } from "./api.js";
import { closeDialog, openDialog } from "./dialog.js";
import { byId, form, html, symbol } from "./dom.js";
import { patentUrl } from "./format.js";
import { clearNotice, complain, notify } from "./notice.js";

async function lookUp(number) {
  const found = await ask("v1/patents", { query: { number } });
  if (!found.length) return notify(`No stored patent has the number ${number}.`, { bad: true });
  clearNotice();
  byId("number").value = "";
  byId("number").blur();
  if (found.length === 1) return location.assign(patentUrl(found[0].id));
  return openDialog(`Patents numbered ${number}`, () => html("ul", { class: "choices" }, found.map(({ id, title }) =>
    html("li", {}, html("a", { href: patentUrl(id), onclick: () => closeDialog() }, symbol(id), " ", title)))));
}

export const lookUpForm = () => form({ id: "look-up", role: "search" }, ({ number }) => number && lookUp(number).catch(complain),
  html("input", {
    id: "number", name: "number", "aria-label": "Patent number", placeholder: "Patent number  /", maxlength: 256,
    autocomplete: "off", required: true,
  }));
