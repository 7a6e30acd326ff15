// The pane in which labels are accepted, struck and added, and the actions on a draft.

import { whenAnswered } from "./answers.js";
import { actions, aside, button, html, link, note, symbol } from "./dom.js";
import { patentUrl } from "./format.js";
import { guessWarning, pathList, probabilityBar, reasonList, skippedWarning, unitLine } from "./labels.js";
import { pickLabel } from "./picker.js";
import { afterDrawing, state } from "./state.js";
import { NONE_OF_THESE } from "./tasks.js";

const LEVEL_NAMES = { subclass: "Subclass", group: "Main group", subgroup: "Subgroup", 1: "Top level" };
const NUMBERED_ROWS = 9;

export function focusCursor({ scroll = true } = {}) {
  afterDrawing(() => {
    const row = document.querySelector("#editor .cursor");
    if (row) row.querySelector("input").focus({ preventScroll: true });
    else document.querySelector("#editor")?.focus({ preventScroll: true });
    if (scroll) row?.scrollIntoView({ block: "nearest" });
  });
}

export function moveTo(draft, at) {
  Object.assign(draft, { cursor: Math.max(0, Math.min(draft.rows().length - 1, at)), hovered: null });
  focusCursor();
}

const setAtCursor = (draft) => draft.rows()[draft.cursor]?.set ?? draft.sets[0];

/** Change a set, and put the cursor on the label, or else on the set's first row. */
function edit(draft, set, change, label) {
  change();
  Object.assign(draft, { isEdited: true, problem: null, hasMissedKey: false });
  moveTo(draft, draft.rows().findIndex((row) => row.set === set && (!label || row.label === label)));
}

const enter = (draft, set, label) => edit(draft, set, () => set.enter(label));

function atRow(draft, at, change) {
  const { set, label } = draft.rows()[at] ?? {};
  if (set?.upper) enter(draft, set, label);
  else if (set) edit(draft, set, () => change(set, label), label);
}

export const toggle = (draft, at = draft.cursor) => atRow(draft, at, (set, label) => set.toggle(label));
export const makeMain = (draft, at = draft.cursor) => atRow(draft, at, (set, label) => set.accept(label, { main: true }));
export const goDown = (draft) => setAtCursor(draft).upper && toggle(draft);

export function goUp(draft, set = setAtCursor(draft)) {
  if (set.depth > 0) edit(draft, set, () => set.showLevel(set.depth - 1));
}

export function startWalk(draft, set = setAtCursor(draft)) {
  if (set.walk.length) edit(draft, set, () => set.startWalk());
}

export function noneFits(draft) {
  const set = [setAtCursor(draft), ...draft.sets].find((each) => each.own);
  if (set) edit(draft, set, () => set.accept(NONE_OF_THESE), NONE_OF_THESE);
}

export async function pick(draft, into = setAtCursor(draft)) {
  const row = draft.rows()[draft.cursor];
  const near = row?.set === into ? into.pathOf(row.label).at(-2) : undefined;
  const picked = await pickLabel(draft.sets.map((set) => set.scheme), into.scheme, near, draft.view.patent?.themes);
  if (!picked) return focusCursor();
  const set = draft.sets.find((each) => each.scheme === picked.scheme);
  Object.assign(set.places, picked.places);
  // H01M10 asks for what lies below it, and H01M10/00 for the main group as a label.
  if (set.isShallow(picked.place) && !picked.typed.includes("/")) return enter(draft, set, picked.place);
  return edit(draft, set, () => set.accept(picked.symbol), picked.symbol);
}

function origin({ view }, set) {
  if (set.isFinished) return "confirmed; change it to correct it";
  if (set.confirmed.length) return `confirmed as far as ${set.confirmed.join(", ")}`;
  if (view.settled_by?.[set.task]) return `settled by ${view.settled_by[set.task]}, the same invention`;
  return set.answers.some((answer) => answer.ranking.length) ? "suggested by today's model" : "no suggestion yet";
}

function levelBar(draft, set) {
  const levels = set.walk.map((level, depth) => button(LEVEL_NAMES[level] ?? "Label", () => edit(draft, set, () => set.showLevel(depth)),
    depth === 0 && "w", "", { "aria-pressed": depth === set.depth }));
  return (levels.length > 0 || set.within) && html("div", { class: "levels" },
    html("span", { role: "group", "aria-label": "Level" }, levels),
    set.within && aside("under ", symbol(set.within), " ",
      button("✕", () => edit(draft, set, () => set.enter(null)), "", "link", { "aria-label": "Rank the whole scheme" })));
}

function path(draft, set) {
  const steps = set.upper || draft.isRanking ? set.within && set.pathOf(set.within) : set.accepted[0] && set.pathOf(set.accepted[0]);
  const opens = (label, at) => set.isShallow(label) || (set.own && set.walk.length > 0 && at < steps.length - 1);
  return steps?.length > (set.within ? 0 : 1) &&
    pathList(steps.map((label, at) => ({ ...set.stepOf(label), enter: opens(label, at) && (() => enter(draft, set, label)) })));
}

function row(draft, set, label, at) {
  const [accepted, main] = [set.accepted.includes(label), set.accepted[0] === label];
  const struck = !accepted && (set.isFinished ? set.confirmed : set.suggested).includes(label);
  // A subgroup's title, such as "with teeth", continues its parent's.
  const parent = !set.own && /^\W*\p{Ll}/u.test(set.titleOf(label) ?? "") && set.titleOf(set.pathOf(label).at(-2));
  const relatives = set.relativesWith(label);
  const onclick = (event) => event.target.closest("input, button, a") || moveTo(draft, at);
  return html("li", { key: label, class: [accepted && "accepted", struck && "struck", at === draft.cursor && "cursor"].filter(Boolean).join(" "), onclick },
    html("span", { class: "number", "aria-hidden": true }, label === NONE_OF_THESE ? 0 : at < NUMBERED_ROWS && at + 1),
    html("input", {
      type: "checkbox", checked: accepted, "aria-label": label, onchange: () => toggle(draft, at),
      // The row at the cursor is taller, and rows must not move between a click's press and release.
      onfocus: (event) => event.target.matches(":focus-visible") && (draft.cursor = at),
    }),
    html("div", { class: "line" }, symbol(label),
      !set.upper && label !== NONE_OF_THESE && button(main ? "main" : "make main", () => makeMain(draft, at), "", "main",
        { tabindex: -1, "aria-pressed": main, "aria-label": `Main label: ${label}` }),
      probabilityBar(set.probabilityOf(label))),
    html("div", { class: "about" },
      html("span", { class: "title" }, label === NONE_OF_THESE ? "None of these fits" : set.titleOf(label)),
      relatives.length > 0 && html("span", { class: "relative" }, "from ",
        relatives.slice(0, 3).map((id) => [link(patentUrl(id), id), ", "]), "the same invention"),
      parent && html("span", { class: "parent note" }, `under: ${parent}`),
      reasonList(set.reasonsOf(label))));
}

const setSection = (draft, set) => html("section", { key: set.scheme, "aria-label": set.scheme, class: set.own && "own" },
  html("header", {}, html("h3", {}, set.task), aside(origin(draft, set)),
    draft.sets.length > 1 && button("Add", () => pick(draft, set), "", "quiet")),
  !set.own && set.answers.map(guessWarning).find(Boolean), levelBar(draft, set), path(draft, set),
  !set.isFinished && unitLine(set.answers[0]?.unit),
  set.upper && note("Accept one to rank what lies below it.", set.accepted.length > 0 && ` Confirming now gives ${set.accepted.join(", ")}.`),
  html("ol", { class: "labels" }, draft.rows().map((each, at) => each.set === set && row(draft, set, each.label, at))),
  set.own && set.offered.length === 1 && note("Press a, and type the name of your first label."));

/** `buttons` come first in the footer, below the `message`. */
export const editorPane = (draft, message, [confirm, skip]) =>
  html("section", { id: "editor", key: `editor ${draft.view.id}`, "aria-label": "Labels", tabindex: -1 },
    html("div", { class: "sets" }, skippedWarning(draft.view.today), draft.sets.map((set) => setSection(draft, set)),
      whenAnswered(draft.ranking, () => null, "Ranking…")),
    html("footer", {}, html("div", { "aria-live": "assertive" }, message),
      state.summary.read_only && note(`You cannot confirm: ${state.summary.read_only}.`),
      actions(confirm, button("Add label", () => pick(draft), "a"), skip)));
