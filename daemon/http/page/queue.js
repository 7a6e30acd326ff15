// The review queue: its filters, its list, and which patent comes next.

import { answerOf, refresh, whenAnswered } from "./answers.js";
import { ask } from "./api.js";
import { lastWrite } from "./confirming.js";
import { aside, button, choice, field, html, link, note, symbol } from "./dom.js";
import { isEdited } from "./draft.js";
import { age, count, moment, patentUrl, percent } from "./format.js";
import { progressLine } from "./progress.js";
import { state } from "./state.js";
import { indexing } from "./status.js";
import { chosenTask, ownLabelNames, someTask, taskNames, taskOf } from "./tasks.js";
import { visit } from "./visit.js";

const PAGE = 50;
const LARGEST_PAGE = 500;
const BY_AGE = [["oldest", "Oldest first"], ["newest", "Newest first"]];
const BY_MODEL = [
  ["informative", "Most informative"], ["likely", "Likeliest for a label"], ["uncertainty", "Least certain first"], ["random", "Random check"],
];

/** The question on show and its answer, how many patents that is to hold, and the one that is open. */
let [question, listing, wanted, openId] = ["", {}, PAGE, null];
/** Today's model reorders the queue with each label, so the next patent is its first that was not passed over. */
let passed = [];
/** Whether the open patent has waited in the list since it was opened. The list may hold one that was confirmed before. */
let hasWaited = false;

const units = () => [...new Set((chosenTask() ? [chosenTask()] : taskNames()).flatMap((task) => taskOf(task).units))];
const order = () => visit.get("order") || (state.summary.portfolio ? "informative" : "oldest");
const isOwn = () => Boolean(taskOf(chosenTask())?.own);

/** Under `likely` this is the label that is hunted, and otherwise a filter. */
function chosenLabel() {
  if (!isOwn()) return visit.get("class");
  const names = ownLabelNames(chosenTask());
  return names.includes(visit.get("label")) ? visit.get("label") : (order() === "likely" && names[0]) || "";
}

function query() {
  const unit = units().includes(visit.get("unit")) ? visit.get("unit") : "";
  if (order() !== "likely") return { task: chosenTask(), unit, order: order(), class: chosenLabel() };
  return { task: someTask(), unit, order: chosenLabel() ? "likely" : "informative", label: chosenLabel() };
}

/** The open patent keeps its place after its label has come, so that there is a next one. */
function withOpenPatent(fresh, before) {
  const at = before.findIndex((item) => item.id === openId);
  if (at < 0 || fresh.some((item) => item.id === openId)) return fresh;
  const earlier = new Set(before.slice(0, at).map((item) => item.id));
  return fresh.toSpliced(fresh.findLastIndex((item) => earlier.has(item.id)) + 1, 0, { ...before[at], gone: true });
}

async function load(asked, signal) {
  const items = new Map();
  let page = {};
  do {
    const limit = Math.min(LARGEST_PAGE, wanted - items.size);
    page = await ask("v1/review", { query: { ...asked, limit, cursor: page.next, wait: "false" }, signal });
    for (const item of page.items) items.set(item.id, item);
  } while (page.next && items.size < wanted);
  return { ...page, items: withOpenPatent([...items.values()], listing.value?.items ?? []) };
}

const items = () => listing.value?.items ?? [];

/** A patent that was confirmed here is left out, until the list is one that knows of that. */
const waits = (item) => !item.gone && lastWrite(item.id) <= listing.writes;

const isWaiting = (id) => items().some((item) => item.id === id && waits(item));

export const cameFromQueue = (id) => id === openId && hasWaited;

function showMore() {
  if (listing.value?.next) wanted += PAGE;
  return refresh(listing);
}

/** Return the id of the next or the previous patent that still waits. */
export async function beside(id, by) {
  const byModel = BY_MODEL.some(([name]) => name === order());
  if (byModel && by < 0) return passed.pop();
  if (byModel && isWaiting(id)) passed.push(id);
  const find = () => {
    if (byModel) return items().find((item) => waits(item) && item.id !== id && !passed.includes(item.id))?.id;
    const at = items().findIndex((item) => item.id === id);
    return (by > 0 ? items().slice(at + 1) : items().slice(0, Math.max(at, 0)).reverse()).find(waits)?.id;
  };
  if (by > 0 && !find()) await showMore();
  return find();
}

export const firstWaiting = () => items().find(waits)?.id;

function filters(asked) {
  const set = (name) => (value) => visit.set(name, value);
  const hunts = order() === "likely";
  const label = isOwn()
    ? choice("Label", [...(hunts ? [] : [["", "Any"]]), ...ownLabelNames(chosenTask())], chosenLabel(), set("label"))
    : field(hunts ? "Label" : "Class", html("input", {
      defaultValue: chosenLabel(), placeholder: hunts ? "A symbol" : "Any", maxlength: 256,
      onchange: (event) => visit.set("class", event.target.value.trim()),
    }));
  return html("div", { class: "filters" },
    taskNames().length > 1 && choice("Task", [["", "All"], ...taskNames()], chosenTask(), set("task")),
    choice("Order", [...BY_MODEL, ...BY_AGE], order(), set("order")),
    units().length > 0 && choice("Unit", [["", "All"], ...units()], asked.unit, set("unit")),
    label);
}

function row({ id, title, received_at: receivedAt, selected, probability, known = [], label_probability: hunted }) {
  return html("li", { key: id }, html("a", { href: patentUrl(id), "aria-current": id === openId },
    html("span", { class: "line note" }, html("span", {}, id, " ", isEdited(id) && html("span", { class: "chip missed" }, "edited")),
      !state.summary.portfolio && html("time", { title: moment(receivedAt) }, age(receivedAt))),
    html("span", { class: "title" }, title ?? "No title"),
    known.length > 0 && aside("known: ", symbol(known.join(", "))),
    typeof hunted === "number" && html("span", { class: "line" }, symbol(chosenLabel()), aside(percent(hunted))),
    typeof hunted !== "number" && probability !== null && selected.length > 0 && html("span", { class: "line" },
      html("span", {}, symbol(selected[0]), selected.length > 1 && aside(` +${selected.length - 1}`)), aside(percent(probability)))));
}

function list({ next, indexed }) {
  const listed = items().filter((item) => waits(item) || item.id === openId);
  return [indexing(indexed), html("ol", {}, listed.map(row)),
    !listed.length && note("No patent waits for review here. Try other filters, or ", link("#/files", "add a file"), "."), next && button("Show more", showMore)];
}

export function queuePane(id) {
  const asked = query();
  if (question !== (question = `queue ${JSON.stringify(asked)}`)) [wanted, passed] = [PAGE, []];
  listing = answerOf(question, (signal) => load(asked, signal));
  [hasWaited, openId] = [cameFromQueue(id) || isWaiting(id), id];
  const ahead = items().filter((item) => !item.gone && !waits(item)).length;
  return html("section", { id: "queue", "aria-label": "Review queue", class: isOwn() && "own" },
    html("header", {}, html("h2", {}, "Queue"),
      html("span", { class: "note", id: "waiting" }, listing.value && `${count(listing.value.total - ahead)} waiting`)),
    isOwn() && progressLine(chosenTask()), filters(asked), html("div", { class: "list" }, whenAnswered(listing, list)));
}
