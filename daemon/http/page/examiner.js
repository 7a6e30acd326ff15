// The name that each confirmation records as its `source`.

import { byId, dialog, field, html, note } from "./dom.js";
import { summary } from "./status.js";
import { browser } from "./visit.js";

export function showExaminer() {
  const name = browser.get("name");
  Object.assign(byId("examiner"), { hidden: Boolean(summary.read_only), onclick: askName });
  byId("examiner").textContent = name ? `Confirming as ${name}` : "Set your name";
}

function askName() {
  const input = html("input", { value: browser.get("name"), maxlength: 256, required: true, pattern: ".*\\S.*" });
  const form = html("form", { method: "dialog", onsubmit: () => browser.set("name", input.value.trim()) },
    field("Your name", input),
    note("It is recorded with each label that you confirm, and this browser remembers it."),
    html("button", { class: "primary" }, "Save"));
  const box = dialog("Who is confirming?", form);
  return new Promise((done) => box.addEventListener("close", done)).then(showExaminer);
}

/** Return the name, asking for it the first time; empty if the examiner gave none. */
export async function examiner() {
  if (!browser.get("name")) await askName();
  return browser.get("name");
}
