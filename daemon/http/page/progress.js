// How far the work is. Every figure comes with its range.

import { answer, whenAnswered } from "./answers.js";
import { aside, html, link, note, table } from "./dom.js";
import { count } from "./format.js";
import { NONE_OF_THESE } from "./tasks.js";

const MOST_ROWS = 100;

const progressOf = (task) => answer("v1/progress", { task, wait: "false" });

const points = (share) => Math.round(100 * share);
const shareRange = ({ low, high }) => `${points(low)}–${points(high)}%`;
const countRange = ({ low, high }, less = 0) => `${count(Math.round(low - less))}–${count(Math.round(high - less))}`;

/** Only the patents that the queue drew at random tell how the others will turn out. */
const isKnown = ({ accuracy, sampled }) => accuracy && sampled > 0;

export function progressLine(task) {
  const { value } = progressOf(task);
  return html("p", { id: "progress-line", class: "note" }, value && link("#/portfolio", `${count(value.labelled)} labelled`),
    value && isKnown(value) && `; ${shareRange(value.accuracy)} right on the rest`);
}

const figure = (value, name) => html("div", {}, html("dd", {}, value), html("dt", {}, name));

function totals(progress) {
  const estimated = ({ total }, less) => (progress.sampled > 0 || !progress.waiting
    ? [count(Math.round(total.estimate - less)), " ", aside(`(${countRange(total, less)})`)] : "–");
  const labels = progress.labels.filter(({ label }) => label !== NONE_OF_THESE);
  return labels.length > 0 && [table({ id: "totals", class: "figures" }, ["Label", "Confirmed", "In all, estimated", "Still unfound"],
    labels.slice(0, MOST_ROWS).map((each) => [each.label, count(each.confirmed), estimated(each, 0), estimated(each, each.confirmed)])),
  labels.length > MOST_ROWS && note(`These are the largest ${MOST_ROWS} of ${count(labels.length)} labels.`)];
}

function advice(progress) {
  if (!progress.waiting) return "No patent waits for a label.";
  const narrowing = "Label in the order “Most informative” or “Random check” to narrow them.";
  return progress.sampled > 0
    ? `The ranges hold the truth 9 times in 10, and rest on ${count(progress.sampled)} patents that the queue drew at random. ${narrowing}`
    : "There is no estimate yet. Label in the order “Most informative” or “Random check” to get one.";
}

export const progressSection = (task) => html("section", { id: "progress" }, whenAnswered(progressOf(task), (progress) => [
  html("dl", { class: "counts" },
    figure(count(progress.labelled), "labelled"),
    progress.by_family > 0 && figure(count(progress.by_family), "settled by a relative"),
    figure(count(progress.waiting), "waiting"),
    isKnown(progress) && figure([`${points(progress.accuracy.estimate)}% `, aside(`(${shareRange(progress.accuracy)})`)], "of their first suggestions are right")),
  totals(progress), note(advice(progress)),
]));
