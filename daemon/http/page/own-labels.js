// Make the labels of an own scheme: add, describe, rename, move, merge and delete them.

import { whenAnswered, written } from "./answers.js";
import { ask, LONG_SECONDS } from "./api.js";
import { forgetConfirmations, inTurn, isWriting } from "./confirming.js";
import { closeDialog, openDialog } from "./dialog.js";
import { actions, aside, button, failure, field, form, html, link, note } from "./dom.js";
import { counted } from "./format.js";
import { ABOUT, isEmpty } from "./help.js";
import { complain, notify } from "./notice.js";
import { searchUrl } from "./search.js";
import { state } from "./state.js";
import { NONE_OF_THESE, ownLabels, ownTasks, someTask, taskChoice } from "./tasks.js";
import { visit } from "./visit.js";

const LONGEST_LABEL = 256;

/** `listing` is the daemon's, with the `scheme`, its `separator` and its `labels`. */
const steps = ({ separator }, label) => (separator ? label.split(separator) : [label]);
const isInBranch = ({ separator }, label, top) => label === top || (Boolean(separator) && label.startsWith(top + separator));
const namesOutside = (listing, top) =>
  listing.labels.map(({ label }) => label).filter((label) => label !== NONE_OF_THESE && !isInBranch(listing, label, top));

const change = ({ scheme }, request) => inTurn(async () => {
  await ask("page/labels", { body: { scheme, ...request }, seconds: LONG_SECONDS });
  if (["rename", "delete"].includes(request.action)) forgetConfirmations();
  written();
});

/** Ask for what a change needs. `requestOf` makes the request from the values of the dialog's fields. */
function changeDialog(listing, name, verb, requestOf, ...fields) {
  let error = null;
  const submit = (values) => isWriting() || change(listing, requestOf(values)).then(() => closeDialog(), (cause) => (error = cause));
  return openDialog(name, () => form({}, submit, fields, error && failure(error), html("button", { class: "primary", disabled: isWriting() }, verb)));
}

const options = (pairs, required = false) => html("select", { name: "to", required }, pairs.map(([value, text]) => html("option", { value }, text)));

const CHANGES = {
  Describe: (listing, { label, description }) => changeDialog(listing, `Describe ${label}`, "Save",
    (values) => ({ action: "describe", label, ...values }),
    field("Description", html("input", { name: "description", defaultValue: description ?? "" })),
    note("A few words that its patents would use. They count before it has examples.")),

  Rename: (listing, { label }) => changeDialog(listing, `Rename ${label}`, "Rename", ({ to }) => ({ action: "rename", label, to }),
    field("New name", html("input", { name: "to", defaultValue: label, required: true, maxlength: LONGEST_LABEL })),
    note("Its patents, and the labels below it, go along. A name that is in use merges the two.")),

  Move: (listing, { label }) => changeDialog(listing, `Move ${label}`, "Move",
    ({ to }) => ({ action: "rename", label, to: [to, steps(listing, label).at(-1)].filter(Boolean).join(listing.separator) }),
    field("Under", options([["", "The top level"], ...namesOutside(listing, label).map((name) => [name, name])]))),

  Merge: (listing, { label }) => changeDialog(listing, `Merge ${label}`, "Merge", ({ to }) => ({ action: "rename", label, to }),
    field("Into", options([["", "Choose a label"], ...namesOutside(listing, label).map((name) => [name, name])], true)),
    note("Its patents get the other label. This cannot be undone.")),

  Delete(listing, { label }) {
    const branch = listing.labels.filter((each) => isInBranch(listing, each.label, label));
    const given = branch.reduce((sum, each) => sum + each.confirmed, 0);
    return changeDialog(listing, `Delete ${label}`, "Delete", () => ({ action: "delete", label }),
      html("p", {}, `This deletes ${branch.length > 1 ? `it and ${counted(branch.length - 1, "label")} below it` : "the label"}, `,
        `with ${counted(given, "confirmation")}. A patent that is left with no label waits for review again. This cannot be undone.`));
  },
};

function hunt(task, label) {
  for (const [name, value] of Object.entries({ task, label, order: "likely" })) visit.set(name, value);
}

function row(listing, task, entry) {
  const { label, description, confirmed } = entry;
  const [path, hasOthers] = [steps(listing, label), namesOutside(listing, label).length > 0];
  const isOffered = (name) => (name !== "Merge" || hasOthers) && (name !== "Move" || (listing.separator && (hasOthers || path.length > 1)));
  return html("li", { key: label, "aria-label": label },
    html("div", {}, aside(path.slice(0, -1).map((step) => `${step} › `)), html("strong", {}, path.at(-1)), " ",
      aside(counted(confirmed, "patent")), html("p", {}, description)),
    html("div", { class: "row-actions" }, link(searchUrl(path.at(-1)), "Search"),
      html("a", { href: "#/review", onclick: () => hunt(task, label) }, "Find more"),
      !state.summary.read_only && Object.keys(CHANGES).filter(isOffered).map((name) => button(name, () => CHANGES[name](listing, entry), "", "quiet"))));
}

function addForm(listing) {
  async function add(values, element) {
    await change(listing, { action: "add", ...values });
    notify(`Added ${values.label}.`);
    element.reset();
    element.querySelector("input").focus();
  }
  const example = listing.separator ? `Batteries, or Energy${listing.separator}Batteries` : "Batteries";
  return form({ id: "add-label" }, (values, element) => isWriting() || add(values, element).catch(complain), actions(
    field("New label", html("input", { name: "label", required: true, maxlength: LONGEST_LABEL, placeholder: example, autocomplete: "off" })),
    field("A few words that its patents would use", html("input", { name: "description", placeholder: "lithium cell anode electrolyte", autocomplete: "off" })),
    html("button", { class: "primary" }, "Add")));
}

function contents(listing, task) {
  const labels = listing.labels.filter(({ label }) => label !== NONE_OF_THESE).sort((a, b) => a.label.localeCompare(b.label));
  return [
    state.summary.read_only ? note(`You cannot change them: ${state.summary.read_only}.`) : addForm(listing),
    html("ul", { id: "own-labels" }, labels.map((entry) => row(listing, task, entry))),
    !labels.length && note("There is no label yet. Add the topics that you want to sort the patents by; more can come at any time."),
    isEmpty() ? note(ABOUT, " Next, ", link("#/files", "add your patents"), ".")
      : labels.length > 0 && note("Next, ", link("#/review", "review"), " the patents that teach most, or search for a label's first examples."),
  ];
}

export function labelsView() {
  const task = someTask(ownTasks());
  return html("div", { id: "labels", class: "sheet narrow" }, html("header", { class: "tools" }, html("h2", {}, "Labels"), taskChoice(ownTasks())),
    whenAnswered(ownLabels(task), (listing) => contents(listing, task)));
}
