// The name that each confirmation records as its `source`.

import { closeDialog, openDialog } from "./dialog.js";
import { button, field, form, html, note } from "./dom.js";
import { state } from "./state.js";
import { browser } from "./visit.js";

function save({ name }) {
  browser.set("name", name);
  closeDialog();
}

const askName = () => openDialog("Who is confirming?", () => form({}, save,
  field("Your name", html("input", { name: "name", defaultValue: browser.get("name"), maxlength: 256, required: true, pattern: ".*\\S.*" })),
  note("It is recorded with each label that you confirm, and this browser remembers it."),
  html("button", { class: "primary" }, "Save")));

export const examinerButton = () => !state.summary.read_only &&
  button(browser.get("name") ? `Confirming as ${browser.get("name")}` : "Set your name", askName, "", "quiet", { id: "examiner" });

/** Return the name, asking for it the first time; empty if the examiner gave none. */
export async function examiner() {
  if (!browser.get("name")) await askName();
  return browser.get("name");
}
