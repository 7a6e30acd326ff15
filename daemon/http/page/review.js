// The desk: the queue beside one patent, and the steps from a patent to the next.

import { refresh, whenAnswered } from "./answers.js";
import { confirm, inTurn, isWriting } from "./confirming.js";
import { button, html, link, note, warning } from "./dom.js";
import { dropDraft, openDraft } from "./draft.js";
import { editorPane, focusCursor, goDown, goUp, makeMain, moveTo, noneFits, pick, startWalk, toggle } from "./editor.js";
import { examiner } from "./examiner.js";
import { patentUrl } from "./format.js";
import { ABOUT, firstSteps, isEmpty } from "./help.js";
import { keyList, wasEnterLast } from "./keys.js";
import { complain, notify } from "./notice.js";
import { patentPane } from "./patent.js";
import { beside, cameFromQueue, firstWaiting, queuePane } from "./queue.js";
import { afterDrawing, redraw, state } from "./state.js";
import { undoButton, undoLast } from "./undoing.js";

// A second Enter or click this soon after a patent appears was meant for the one before.
const UNSEEN_MS = 600;

/** The `id` in the address, and what `openDraft` gave for it. */
let open = {};
/** The draft last drawn. It stays, dimmed, until the next has come. */
let shown = null;
let [hasMovedOn, isJustShown, timer] = [false, false, null];
/** Its view and ticks, which change with no edit when the daemon restarts or switches its model. */
let drawn = {};

function go(id) {
  open = {};
  location.assign(id ? patentUrl(id) : "#/review");
}

async function step(by) {
  const id = await beside(open.id, by);
  if (id) go(id);
  else notify(by > 0 ? "There is no next patent in the queue." : "This is the first patent in the queue.");
}

async function send(draft, labels, latest) {
  const { id, revision, confirmed } = draft.view;
  const source = await examiner();
  if (!source) return;
  const before = Object.fromEntries(Object.keys(labels).map((scheme) => [scheme, confirmed[scheme] ?? []]));
  const { sent, error, stored } = await confirm([{ id, revision, before, labels }], source);
  stored.catch(complain);
  if (error) return notify(`${id} is not confirmed. ${error.message}`, { bad: true });
  if (!sent.length) {
    draft.problem = "Yours is not stored.";
    return refresh(latest);
  }
  dropDraft(id);
  const symbols = Object.values(labels).flat().join(", ");
  notify(symbols ? `Confirmed ${id}: ${symbols}` : `Retracted the labels of ${id}.`, { action: undoButton });
  hasMovedOn = true;
  if (!cameFromQueue(id)) return;
  const next = (await beside(id, 1)) ?? firstWaiting();
  if (location.hash === patentUrl(id) || open.id === id) go(next);
}

const canConfirm = () => Boolean(open.draft) && !open.draft.isRanking && !isWriting() && !state.summary.read_only &&
  (!isJustShown || open.draft.isEdited);

function confirmOpen() {
  const { id, draft, latest } = open;
  if (id === null) return step(1);
  if (!canConfirm()) return null;
  if (draft.hasMissedKey) return (draft.hasMissedKey = false);
  const labels = draft.changes();
  if (Object.keys(labels).length) return inTurn(() => send(draft, labels, latest));
  if (draft.sets.some((set) => set.accepted.length)) return step(1);
  return (draft.problem = "Accept or add a label first.");
}

function holdConfirming() {
  isJustShown = true;
  clearTimeout(timer);
  timer = setTimeout(() => {
    isJustShown = false;
    redraw();
  }, UNSEEN_MS);
}

function arrive(draft) {
  if (hasMovedOn || wasEnterLast()) holdConfirming();
  [shown, hasMovedOn] = [draft, false];
  afterDrawing(() => {
    scrollTo(0, 0);
    document.querySelector("#queue [aria-current=true]")?.scrollIntoView({ block: "nearest" });
  });
  if (!document.activeElement.matches("input:not([type=checkbox]), select")) focusCursor({ scroll: false });
}

function message({ view, change, problem, isEdited }) {
  const giveUp = (text) => button(text, () => dropDraft(view.id), "", "link");
  if (change) return warning(change, " ", problem, " ", giveUp(problem ? "Show theirs" : "Show it"));
  return problem ? warning(problem) : isEdited && note("Edited, and not yet confirmed. ", giveUp("Start again"));
}

const welcome = () => html("section", { class: "welcome" }, html("h2", {}, "Review"), html("p", {}, ABOUT),
  html("p", {}, "Choose a patent, or press Enter for the first in the queue."),
  state.summary.portfolio && html("p", {}, "To start faster, ", link("#/labels", "describe your labels"), " and ",
    link("#/search", "search"), " for their first examples. ", link("#/portfolio", "Portfolio"), " says when you have read enough."),
  keyList());

function work({ id, draft, latest }) {
  if (!id) shown = null;
  if (!id) return html("div", { id: "work" }, welcome());
  if (draft) {
    const ticks = JSON.stringify(draft.changes());
    if (draft !== shown) arrive(draft);
    else if (draft.view !== drawn.view && ticks !== drawn.ticks) holdConfirming();
    drawn = { view: draft.view, ticks };
  }
  if (!draft && (latest.error || !shown)) {
    const error = latest.error?.status === 404 ? { message: `No stored patent has the id ${id}.` } : latest.error;
    return html("div", { id: "work" }, html("section", { class: "welcome" }, whenAnswered(Object.assign(latest, { error }))));
  }
  return html("div", { id: "work", inert: !draft }, patentPane(shown), editorPane(shown, message(shown), [
    button("Confirm", confirmOpen, "Enter", "primary", { disabled: Boolean(state.summary.read_only), "aria-disabled": !canConfirm() }),
    button("Skip", () => step(1), "n"),
  ]));
}

export function reviewView({ id }) {
  open = { id, ...(id && openDraft(id)) };
  if (isEmpty() && !id) return firstSteps("Review", "Those that need a label will wait here, each with its suggestions.");
  return html("div", { id: "desk", class: id && "has-patent" }, queuePane(id), work(open));
}

const editing = (action) => () => {
  const { draft } = open;
  if (!draft || isWriting()) return null;
  draft.hasMissedKey = draft.isRanking;
  return draft.isRanking ? (draft.problem = "A key came before the list, and did nothing. Check the labels.") : action(draft);
};
const [down, up] = [1, -1].map((by) => editing((draft) => moveTo(draft, draft.cursor + by)));

export const reviewKeys = {
  ...Object.fromEntries([..."123456789"].map((key, at) => [key, editing((draft) => toggle(draft, at))])),
  j: down,
  k: up,
  ArrowDown: down,
  ArrowUp: up,
  ArrowLeft: editing(goUp),
  ArrowRight: editing(goDown),
  " ": editing(toggle),
  0: editing(noneFits),
  m: editing(makeMain),
  a: editing(pick),
  w: editing(startWalk),
  Enter: confirmOpen,
  u: undoLast,
  n: () => step(1),
  p: () => step(-1),
  f: () => document.querySelector(".filters select")?.focus(),
};
