// Classify a pasted text. An answer is shown only while the text above it is the one that it is for.

import { answerOf, whenAnswered } from "./answers.js";
import { ask } from "./api.js";
import { actions, aside, field, form, html, note, symbol } from "./dom.js";
import { rankings, taskName } from "./format.js";
import { firstSteps, isEmpty, ROUTES } from "./help.js";
import { guessWarning, pathList, probabilityBar, reasonList, skippedWarning, unitLine } from "./labels.js";
import { markedText } from "./marking.js";
import { precedents } from "./precedents.js";
import { state } from "./state.js";

const typed = { title: "", abstract: "", themes: "" };
let [isAsked, pointed] = [false, null];

const wordsOf = (item) => (item.words ?? []).map(({ word }) => word);

function rankingSection(answer) {
  // More labels may be selected than the published ranking is long.
  const unranked = answer.selected.filter((label) => !answer.ranking.some((item) => item.label === label));
  const rows = [...answer.ranking, ...unranked.map((label) => ({ label }))].map((item) => {
    const selected = answer.selected.includes(item.label);
    const point = () => (pointed = item);
    return html("li", { class: selected && "accepted", tabindex: 0, onfocus: point, onmouseenter: point },
      html("span"), html("span", { title: selected ? "selected" : "" }, selected && "✓"),
      html("div", { class: "line" }, symbol(item.label), probabilityBar(item.probability)),
      html("div", { class: "about" }, html("span", { class: "title" }, item.title), reasonList(wordsOf(item))));
  });
  return html("section", {},
    html("header", {}, html("h3", {}, taskName(answer.task, answer.theme)), aside(ROUTES[answer.route])),
    guessWarning(answer), answer.path?.length > 1 && pathList(answer.path), unitLine(answer.unit), html("ol", { class: "labels" }, rows));
}

const ranked = (prediction) => rankings(prediction.tasks).filter((each) => each.ranking.length);

const sections = (prediction) => [skippedWarning(prediction), ranked(prediction).map(rankingSection),
  !ranked(prediction).length && !prediction.skipped && note("No task has learned a label in this language yet.")];

function evidence(prediction) {
  const item = pointed ?? ranked(prediction)[0]?.ranking[0];
  return item && [
    html("h3", {}, "Reasons in the text"),
    html("p", { class: "text", lang: prediction.lang }, markedText(`${typed.title}\n${typed.abstract}`.trim(), wordsOf(item))),
    precedents(prediction, item.label),
  ];
}

function control(tag, name, attributes) {
  const oninput = (event) => ([typed[name], isAsked, pointed] = [event.target.value, false, null]);
  return html(tag, { value: typed[name], oninput, ...attributes });
}

export function classifyView() {
  const body = { ...typed, themes: typed.themes.split(/[\s,、]+/).filter(Boolean) };
  const entry = isAsked && answerOf("classify", (signal) => ask("v1/classify", { body, signal }), () => false);
  return html("div", { id: "classify", class: "sheet" },
    form({}, () => (isAsked = true), html("h2", {}, "Classify a text"), note("Nothing is stored or learned."),
      field("Title", control("input", "title")),
      field("Abstract", control("textarea", "abstract", { rows: 8, placeholder: "Paste an abstract" })),
      actions(!state.summary.portfolio && field("F-term themes", control("input", "themes", { placeholder: "If any, such as 5H029" })),
        html("button", { class: "primary" }, "Classify"))),
    html("div", { id: "answer", "aria-live": "polite" }, entry ? whenAnswered(entry, sections, "Classifying…")
      : isEmpty() && firstSteps("Classify", "Until some have labels, only the labels' titles and descriptions can rank a text.")),
    html("div", { id: "evidence" }, entry.value && evidence(entry.value)));
}
