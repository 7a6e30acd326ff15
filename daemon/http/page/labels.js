// The pieces in which a label is shown: its probability, its reasons, and its path through the scheme.

import { aside, button, html, note, symbol, warning } from "./dom.js";
import { percent, sentence } from "./format.js";

const SURE = "Steps like this one are right as often as the task's target demands.";

export const probabilityBar = (probability) => html("span", { class: "probability" },
  probability !== undefined && [html("progress", { value: probability, "aria-hidden": "true" }), percent(probability)]);

export const reasonList = (words) =>
  words.length > 0 && html("span", { class: "reasons" }, words.map((word) => html("span", {}, word)));

/** `steps` have a `label`, and may have a `title`, a `probability`, `sure`, `known`, and an `enter` action. */
export const pathList = (steps) => html("ol", { class: "path", "aria-label": "Path through the scheme" },
  steps.map(({ label, title, probability, sure, known, enter }) => html("li", {},
    enter ? button(symbol(label), enter, "", "link", { title: `Accept ${label}, and rank what lies below it` }) : symbol(label),
    html("span", {}, title, " ", sure && !known && html("span", { class: "chip hit", title: SURE }, "sure")),
    known ? aside("given") : probabilityBar(probability))));

export const unitLine = (unit) => unit?.name && note(`Unit: ${unit.name} (${percent(unit.probability)})`);

export const skippedWarning = ({ skipped }) => skipped && warning(`Nothing is suggested. ${sentence(skipped)}`);

export const guessWarning = (answer) => answer.no_known_word && answer.ranking.length > 0 &&
  warning("The model knows no word of this text, so this ranking is only a guess.");

/** H01M10/05 is below H01M and H01M10, but not below H01M1 or H01M10/0. */
export const isAtOrBelow = (own, label = "") => own === label ||
  (own.startsWith(label) && (/^[A-HY]\d\d[A-Z]$/.test(label) || own[label.length] === "/"));
