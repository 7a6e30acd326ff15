// The dialog that finds a label: by its symbol, by words of its title, or down the scheme's tree.

import { ask, newestOnly } from "./api.js";
import { button, dialog, failure, html, note, select, show, symbol } from "./dom.js";

const TYPING_PAUSE_MS = 200;

/** Resolve to the `scheme`, the `symbol` and the `places` on its path, or to null. */
export function pickLabel(schemes, scheme, parent, themes) {
  const input = html("input", {
    role: "combobox", "aria-label": "Symbol or words of a title", "aria-controls": "found", "aria-expanded": "true",
    placeholder: "A symbol, or words of a title", maxlength: 256, autocomplete: "off",
  });
  const [trail, list] = [html("div", { class: "trail" }), html("div", { class: "found" })];
  const asking = newestOnly();
  let found = null;
  let cursor = 0;
  let picked = null;
  let timer = null;
  let loaded = null;

  function load(focus) {
    clearTimeout(timer);
    timer = found = null;
    const query = { name: scheme, theme: themes, parent, query: input.value.trim() };
    loaded = asking(ask("page/scheme", { query }), (answer) => {
      found = answer;
      showFound(Boolean(query.query));
      point(answer.entries.findIndex((entry) => entry.label === focus));
    }, (error) => show(list, failure(error)));
    return loaded;
  }

  function browse(place, focus) {
    [parent, input.value] = [place, ""];
    input.focus();
    load(focus);
  }

  function take(entry) {
    if (!entry.symbol) return browse(entry.label);
    picked = { scheme, symbol: entry.symbol, places: found.places };
    return box.close();
  }

  function point(at) {
    cursor = Math.max(0, Math.min(found.entries.length - 1, at));
    list.querySelectorAll("li").forEach((row, index) => row.setAttribute("aria-selected", index === cursor));
    input.setAttribute("aria-activedescendant", `found-${cursor}`);
    list.querySelector("[aria-selected=true]")?.scrollIntoView({ block: "nearest" });
  }

  function row(entry, at, searching) {
    const { title, path } = found.places[entry.label];
    const above = path.slice(0, -1).slice(-2).map((step) => found.places[step].title).filter(Boolean);
    const open = (event) => {
      event.stopPropagation();
      browse(entry.label);
    };
    return html("li", { id: `found-${at}`, role: "option", onclick: () => take(entry) }, symbol(entry.symbol ?? entry.label),
      html("span", {}, title, entry.new && html("span", { class: "note" }, " not a known label"),
        searching && above.length > 0 && html("div", { class: "note" }, above.join(" › "))),
      entry.has_children && html("button", { type: "button", class: "quiet", tabindex: -1, "aria-label": `Open ${entry.label}`, onclick: open }, "›"));
  }

  function showFound(searching) {
    const steps = searching ? [] : found.trail.map((step) => button(step, () => browse(step), "", "quiet"));
    show(trail, button("Top", () => browse(), "", "quiet"), steps, !searching && html("span", { class: "note" }, found.places[parent]?.title));
    show(list, html("ul", { id: "found", role: "listbox" }, found.entries.map((entry, at) => row(entry, at, searching))),
      !found.entries.length && note(searching ? "No symbol or title matches." : "Nothing is listed here. Type a symbol to add it."));
  }

  const atEnd = () => input.selectionStart === input.value.length;
  const actions = {
    ArrowDown: () => point(cursor + 1),
    ArrowUp: () => point(cursor - 1),
    ArrowRight: (entry) => entry?.has_children && browse(entry.label),
    ArrowLeft: () => parent && browse(found.trail.at(-2), parent),
    Enter: (entry) => entry && take(entry),
  };

  input.addEventListener("keydown", async (event) => {
    const edits = (event.key === "ArrowLeft" && input.value) || (event.key === "ArrowRight" && !atEnd());
    if (!Object.hasOwn(actions, event.key) || edits || event.isComposing) return;
    event.preventDefault();
    // A key acts on the list for what was typed, even if that list has yet to come.
    await (timer ? load() : loaded);
    if (found) actions[event.key](found.entries[cursor]);
  });
  input.addEventListener("input", () => {
    clearTimeout(timer);
    timer = setTimeout(load, TYPING_PAUSE_MS);
  });
  const changeScheme = (name) => {
    [scheme, parent] = [name, undefined];
    load();
  };
  const box = dialog("Add a label",
    html("div", { class: "actions" }, input,
      schemes.length > 1 && select("Scheme", schemes.map((name) => [name, name]), scheme, changeScheme)),
    trail, list, note("↑ ↓ choose, → opens a branch, ← goes up, Enter adds."));
  box.id = "picker";
  load();
  return new Promise((done) => box.addEventListener("close", () => done(picked)));
}
