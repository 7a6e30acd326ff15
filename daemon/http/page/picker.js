// The dialog that finds a label: by its symbol, by words of its title, or down the scheme's tree.

import { answer, whenAnswered } from "./answers.js";
import { closeDialog, openDialog } from "./dialog.js";
import { actions, aside, button, html, note, select, symbol } from "./dom.js";
import { afterDrawing } from "./state.js";

/** Resolve to the `scheme`, the `symbol`, its `place` and the `places` on its path, and what was `typed`; or to nothing. */
export function pickLabel(schemes, scheme, parent, themes = []) {
  let typed = "";
  /** The label at the cursor; the first is if it is not listed. */
  let pointed = null;
  let asked = { query: null };
  let found = { entries: [], trail: [], places: {} };
  /** Keys act on the list for what was typed, so those that come before that list wait for it. */
  const keys = [];

  const wanted = () => ({ name: scheme, theme: themes, parent, query: typed.trim() });
  const cursor = () => Math.max(0, found.entries.findIndex((entry) => entry.label === pointed));

  function point(label) {
    pointed = label;
    afterDrawing(() => document.querySelector("#found [aria-selected=true]")?.scrollIntoView({ block: "nearest" }));
  }

  function browse(place, label = null) {
    [parent, typed, pointed] = [place, "", label];
    document.querySelector("#picker input").focus();
  }

  const take = (entry) => (entry.symbol
    ? closeDialog({ scheme, symbol: entry.symbol, place: entry.label, places: found.places, typed })
    : browse(entry.label));

  const ACTIONS = {
    ArrowDown: (entry) => point((found.entries[cursor() + 1] ?? entry)?.label),
    ArrowUp: (entry) => point((found.entries[cursor() - 1] ?? entry)?.label),
    ArrowRight: (entry) => entry?.has_children && browse(entry.label),
    ArrowLeft: () => parent && browse(found.trail.at(-2), parent),
    // A further Enter would confirm a label that has not been seen.
    Enter: (entry) => keys.splice(0) && entry && take(entry),
  };

  function onkeydown(event) {
    const atEnd = event.target.selectionStart === typed.length;
    const edits = (event.key === "ArrowLeft" && typed) || (event.key === "ArrowRight" && !atEnd);
    if (!Object.hasOwn(ACTIONS, event.key) || edits || event.isComposing) return;
    event.preventDefault();
    keys.push(event.key);
  }

  /** One request at a time: what is typed meanwhile is asked for when it has been answered. */
  function listing() {
    if (!asked.entry?.pending) asked = { query: wanted() };
    asked.entry = answer("page/scheme", asked.query, { isOld: () => false });
    if (asked.entry.error) keys.splice(0);
    return asked.entry;
  }

  function row(entry, at, searching) {
    const { title, path } = found.places[entry.label];
    const above = path.slice(0, -1).slice(-2).map((step) => found.places[step].title).filter(Boolean);
    const open = (event) => {
      event.stopPropagation();
      browse(entry.label);
    };
    return html("li", { id: `found-${at}`, role: "option", "aria-selected": at === cursor(), onclick: () => take(entry) },
      symbol(entry.symbol ?? entry.label),
      html("span", {}, title, entry.new && aside(" a new label"),
        searching && above.length > 0 && html("div", { class: "note" }, above.join(" › "))),
      entry.has_children && button("›", open, "", "quiet", { tabindex: -1, "aria-label": `Open ${entry.label}` }));
  }

  function draw() {
    // The last list stays until the next has come.
    found = asked.entry?.value ?? found;
    const entry = listing();
    if (entry.value && !entry.pending && keys.length) afterDrawing(pressNext);
    const searching = Boolean(asked.query.query);
    return [
      actions(html("input", {
        role: "combobox", "aria-label": "Symbol or words of a title", "aria-controls": "found", "aria-expanded": true,
        "aria-activedescendant": `found-${cursor()}`, placeholder: "A label, or words of its title", maxlength: 256,
        autocomplete: "off", value: typed, onkeydown, oninput: (event) => ([typed, pointed] = [event.target.value, null]),
      }), schemes.length > 1 && select("Scheme", schemes, scheme, (name) => ([scheme, parent] = [name, undefined]))),
      html("div", { class: "trail" }, button("Top", () => browse(), "", "quiet"),
        !searching && [found.trail.map((step) => button(step, () => browse(step), "", "quiet")), aside(found.places[parent]?.title)]),
      html("div", { class: "found" },
        whenAnswered(entry, () => !found.entries.length && note(searching ? "No symbol or title matches." : "Nothing is listed here. Type a label to add it."), ""),
        html("ul", { id: "found", role: "listbox", "aria-busy": !entry.value }, found.entries.map((each, at) => row(each, at, searching)))),
      note("↑ ↓ choose, → opens a branch, ← goes up, Enter adds."),
    ];
  }

  function pressNext() {
    ACTIONS[keys.shift()]?.(found.entries[cursor()]);
    point(pointed);
  }

  return openDialog("Add a label", draw, "picker");
}
