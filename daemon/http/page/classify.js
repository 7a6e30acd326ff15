// Classify a pasted text. An answer is shown only while the text above it is the one that it is for.

import { ask, newestOnly } from "./api.js";
import { failure, field, html, note, show, symbol } from "./dom.js";
import { rankings, taskName } from "./format.js";
import { ROUTES } from "./help.js";
import { guessWarning, pathList, probabilityBar, reasonList, skippedWarning, unitLine } from "./labels.js";
import { markedText } from "./marking.js";
import { precedents } from "./precedents.js";

const wordsOf = (item) => (item.words ?? []).map(({ word }) => word);

function rankingSection(answer, mark) {
  // More labels may be selected than the published ranking is long.
  const unranked = answer.selected.filter((label) => !answer.ranking.some((item) => item.label === label));
  const rows = [...answer.ranking, ...unranked.map((label) => ({ label }))].map((item) => {
    const selected = answer.selected.includes(item.label);
    const point = () => mark(wordsOf(item));
    return html("li", { class: selected && "accepted", tabindex: 0, onfocus: point, onmouseenter: point },
      html("span", { title: selected && "selected" }, selected && "✓"),
      html("div", { class: "line" }, symbol(item.label), probabilityBar(item.probability)),
      html("div", { class: "about" }, html("span", { class: "title" }, item.title), reasonList(wordsOf(item))));
  });
  return html("section", {},
    html("header", {}, html("h3", {}, taskName(answer.task, answer.theme)), html("span", { class: "note" }, ROUTES[answer.route])),
    guessWarning(answer), answer.path?.length > 1 && pathList(answer.path), unitLine(answer.unit), html("ol", { class: "labels" }, rows));
}

export function classifyView() {
  const [title, themes] = [html("input"), html("input", { placeholder: "If any, such as 5H029" })];
  const abstract = html("textarea", { rows: 8, placeholder: "Paste an abstract" });
  const [evidence, answer] = [html("div", { id: "evidence" }), html("div", { id: "answer", "aria-live": "polite" })];
  const asking = newestOnly();

  function clear(...instead) {
    asking.forget();
    show(evidence);
    show(answer, instead);
  }

  function showAnswer(prediction) {
    const answers = rankings(prediction.tasks).filter((each) => each.ranking.length);
    const text = markedText(html("p", { class: "text", lang: prediction.lang }), `${title.value}\n${abstract.value}`.trim());
    show(answer, skippedWarning(prediction), answers.map((each) => rankingSection(each, text.mark)),
      !answers.length && !prediction.skipped && note("No task has learned a label in this language yet."));
    if (!answers.length) return;
    text.mark(wordsOf(answers[0].ranking[0]));
    show(evidence, html("h3", {}, "Reasons in the text"), text.node, precedents(prediction));
  }

  function classify(event) {
    event.preventDefault();
    clear(note("Classifying…"));
    const body = { title: title.value, abstract: abstract.value, themes: themes.value.split(/[\s,、]+/).filter(Boolean) };
    asking(ask("v1/classify", { body }), showAnswer, (error) => show(answer, failure(error)));
  }

  const form = html("form", { onsubmit: classify, oninput: () => clear() },
    html("h2", {}, "Classify a text"), note("Nothing is stored or learned."),
    field("Title", title), field("Abstract", abstract),
    html("div", { class: "actions" }, field("F-term themes", themes), html("button", { class: "primary" }, "Classify")));
  return { node: html("div", { id: "classify", class: "sheet" }, form, answer, evidence) };
}
