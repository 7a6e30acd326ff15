// Search the patents by words, and label several at once.

import { answer, whenAnswered } from "./answers.js";
import { address } from "./api.js";
import { confirm, inTurn, isWriting, lastWrite } from "./confirming.js";
import { actions, aside, button, field, form, html, link, note, symbol } from "./dom.js";
import { examiner } from "./examiner.js";
import { count, counted, patentUrl } from "./format.js";
import { firstSteps, isEmpty } from "./help.js";
import { complain, notify } from "./notice.js";
import { pickLabel } from "./picker.js";
import { afterDrawing, state } from "./state.js";
import { NONE_OF_THESE, someTask, taskChoice, taskOf } from "./tasks.js";
import { undoButton, undoLast } from "./undoing.js";

const PAGE = 100;

/** The question on show, and the ids that are ticked. */
let [question, ticked] = ["", new Set()];

export const searchUrl = (words) => address("#/search", { words });

function changeOf({ id, revision, labels, status }, scheme, label) {
  const before = status === "confirmed" ? labels : [];
  const after = label === NONE_OF_THESE ? [label] : [...labels.filter((each) => each !== NONE_OF_THESE && each !== label), label];
  return !before.includes(label) && { id, revision, before: { [scheme]: before }, labels: { [scheme]: after } };
}

async function labelAll(hits, scheme) {
  const picked = await pickLabel([scheme], scheme);
  const source = picked && (await examiner());
  if (!source) return;
  const changes = hits.map((hit) => changeOf(hit, scheme, picked.symbol)).filter(Boolean);
  notify(`Labelling ${counted(changes.length, "patent")}…`);
  const { sent, conflicts, error, stored } = await inTurn(() => confirm(changes, source));
  stored.catch(complain);
  ticked = new Set(changes.map(({ id }) => id).filter((id) => !sent.some((each) => each.id === id)));
  const missed = conflicts.length > 0 && `Someone else has labelled ${count(conflicts.length)} of them meanwhile; those are still ticked.`;
  notify([`Gave ${picked.symbol} to ${counted(sent.length, "patent")}.`, missed, error?.message].filter(Boolean).join(" "),
    { bad: Boolean(missed || error), action: sent.length ? undoButton : null });
}

const tick = (hits, isOn) => hits.forEach(({ id }) => (isOn ? ticked.add(id) : ticked.delete(id)));

const hitRow = (hit) => html("li", { key: hit.id },
  html("input", { type: "checkbox", "aria-label": hit.id, checked: ticked.has(hit.id), onchange: (event) => tick([hit], event.target.checked) }),
  html("div", {}, link(patentUrl(hit.id), hit.title ?? "No title"), " ", aside(symbol(hit.id)), html("p", { class: "excerpt" }, hit.excerpt),
    hit.labels.length > 0 && html("span", { class: "chips" }, hit.labels.map((label) => html("span", { class: "chip hit" }, label)),
      hit.status === "family" && aside("from a relative"))));

function hitList(found, task, query) {
  const { items, total, searched, next } = found.value;
  const chosen = items.filter(({ id }) => ticked.has(id));
  const isBehind = items.some(({ id }) => lastWrite(id) > found.writes);
  return [
    searched < 1 && note(`The newest ${Math.floor(100 * searched)}% of the patents have been searched.`),
    !items.length ? note("No patent has all of these words.") : html("div", { class: "actions ticking" },
      html("label", {}, html("input", {
        type: "checkbox", checked: chosen.length === items.length, onchange: (event) => tick(items, event.target.checked),
      }), items.length < total ? ` The first ${count(items.length)} of ${count(total)}` : ` All ${count(total)}`),
      button(chosen.length ? `Label ${counted(chosen.length, "patent")}…` : "Label the ticked ones…", () => labelAll(chosen, taskOf(task).scheme), "", "primary",
        { disabled: !chosen.length || isWriting() || isBehind || Boolean(state.summary.read_only) })),
    state.summary.read_only && note(`You cannot label: ${state.summary.read_only}.`),
    html("ol", { class: "hits" }, items.map(hitRow)),
    next && link(address("#/search", { ...query, cursor: next }), "Further hits →"),
  ];
}

export function searchView({ query }) {
  const { words = "", waiting = "", cursor } = query;
  if (isEmpty()) return firstSteps("Search", "Here you will find them by words, and label several at once.");
  const task = someTask();
  const asked = { words, waiting, cursor, task, limit: PAGE };
  if (question !== (question = JSON.stringify(asked))) ticked = new Set();
  if (!words && !document.querySelector("#search")) afterDrawing(() => document.querySelector("#search input").focus());
  const found = words && answer("page/search", asked);
  return html("div", { id: "search", key: cursor, class: "sheet narrow" }, html("h2", {}, "Search"),
    form({ key: `${words} ${waiting}` }, (values) => location.assign(address("#/search", values)), actions(
      field("Words", html("input", { name: "words", type: "search", defaultValue: words, required: true, maxlength: 256, placeholder: 'cooling "battery pack"' })),
      taskChoice(), html("button", {}, "Search"),
      html("label", {}, html("input", {
        type: "checkbox", name: "waiting", value: "true", defaultChecked: Boolean(waiting), onchange: (event) => words && event.target.form.requestSubmit(),
      }), " Only those with no label"))),
    found ? whenAnswered(found, () => hitList(found, task, query), "Searching…")
      : note("Find a label's first examples by their words. Then tick those that fit, and label them all at once."));
}

export const searchKeys = { u: undoLast };
