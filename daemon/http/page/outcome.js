// What was suggested on arrival, beside what was confirmed: hits, extras and misses.

import { html, symbol } from "./dom.js";
import { taskName } from "./format.js";
import { reasonList } from "./labels.js";

const SIGNS = { hit: "✓", extra: "✗", missed: "+" };

/** Each label with its verdict, which is empty until a set is confirmed. */
function verdicts({ selected, confirmed }) {
  const judge = (label) => (confirmed.includes(label) ? "hit" : "extra");
  return [
    ...selected.map((label) => [label, confirmed.length ? judge(label) : ""]),
    ...confirmed.filter((label) => !selected.includes(label)).map((label) => [label, "missed"]),
  ];
}

const chip = (text, verdict) =>
  html("span", { class: `chip ${verdict}`, title: verdict }, verdict ? `${SIGNS[verdict]} ${text}` : text);

export const outcomeChips = (outcome) => verdicts(outcome).map(([label, verdict]) => chip(label, verdict));

export const verdictLegend = () => html("p", { class: "note" },
  chip("hit", "hit"), " suggested and confirmed. ", chip("extra", "extra"), " suggested only. ",
  chip("missed", "missed"), " confirmed only.");

export function outcomeRows(view, outcome, point = () => {}) {
  return html("ul", { class: "verdicts" }, verdicts(outcome).map(([label, verdict]) => {
    const words = view.reasons[outcome.task]?.[label] ?? [];
    return html("li", { tabindex: 0, onfocus: () => point({ words, label }), onmouseenter: () => point({ words, label }) },
      chip(verdict || "waiting", verdict),
      html("div", {}, symbol(label), " ", view.places[outcome.scheme]?.[label]?.title, reasonList(words)));
  }));
}

export function outcomeTables(view, point) {
  return view.outcomes.filter((outcome) => outcome.confirmed.length).map((outcome) =>
    html("section", { class: "outcome" },
      html("h3", {}, "Suggested on arrival, and confirmed ",
        html("span", { class: "note" }, `${taskName(outcome.task, outcome.theme)}, routed ${outcome.route}`)),
      outcomeRows(view, outcome, point)));
}
