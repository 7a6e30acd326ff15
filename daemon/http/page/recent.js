// The latest predictions beside their labels. The list holds still while it is being read.

import { answer, whenAnswered } from "./answers.js";
import { aside, byId, html, link, note, symbol } from "./dom.js";
import { patentUrl, taskName } from "./format.js";
import { outcomeChips, outcomeRows, verdictLegend } from "./outcome.js";

const opened = new Set();
let shown = [];

const keyOf = ({ id, task, theme }) => JSON.stringify([id, task, theme]);

const reasons = (outcome) => whenAnswered(answer("page/patent", { id: outcome.id }, { isOld: () => false }), (view) => [
  outcomeRows(view, outcome),
  note("The words are those that speak for each label under today's model. ", link(patentUrl(outcome.id), "Open the patent")),
]);

function row(outcome) {
  const key = keyOf(outcome);
  const route = `${taskName(outcome.task, outcome.theme)}, ${outcome.route}${outcome.confirmed.length ? "" : ", waiting"}`;
  return html("details", { key, ontoggle: (event) => (event.target.open ? opened.add(key) : opened.delete(key)) },
    html("summary", {}, aside(symbol(outcome.id)), " ", outcome.title, " ",
      html("span", { class: "chips" }, aside(route), outcomeChips(outcome))),
    html("div", {}, opened.has(key) && reasons(outcome)));
}

export function recentList(newest) {
  const list = byId("recent");
  if (!list) opened.clear();
  const isRead = list?.querySelector("details") && (opened.size > 0 || list.querySelector(":focus-visible") || list.matches(":hover"));
  if (!isRead) shown = newest ?? [];
  const isHeld = newest && JSON.stringify(shown) !== JSON.stringify(newest);
  return html("section", {},
    html("header", {}, html("h2", {}, "Recent predictions"), aside(isHeld && "held while you read; there are newer ones")), verdictLegend(),
    html("div", { id: "recent" }, shown.map(row), newest?.length === 0 && note("No patent has been ranked yet.")));
}
