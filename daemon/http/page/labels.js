// The pieces in which a label is shown: its probability, its reasons, and its path through the scheme.

import { html, note, symbol, warning } from "./dom.js";
import { percent, sentence } from "./format.js";

export const probabilityBar = (probability) => html("span", { class: "probability" },
  probability !== undefined && [html("progress", { value: probability, "aria-hidden": "true" }), percent(probability)]);

export const reasonList = (words) =>
  words.length > 0 && html("span", { class: "reasons" }, words.map((word) => html("span", {}, word)));

/** `steps` have a `label`, and may have a `title`, a `probability` and `sure`. */
export const pathList = (steps) => html("ol", { class: "path", "aria-label": "Path through the scheme" },
  steps.map((step) => html("li", {}, symbol(step.label), html("span", {}, step.title, step.sure && html("span", { class: "note" }, " (sure)")),
    probabilityBar(step.probability))));

export const unitLine = (unit) => unit?.name && note(`Unit: ${unit.name} (${percent(unit.probability)})`);

export const skippedWarning = ({ skipped }) => skipped && warning(`Nothing is suggested. ${sentence(skipped)}`);

export const guessWarning = (answer) => answer.no_known_word && answer.ranking.length > 0 &&
  warning("The model knows no word of this text, so this ranking is only a guess.");
