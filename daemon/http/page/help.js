// A line of help for each measure, route and learner, and for a state that is still empty.

import { html, link, note } from "./dom.js";
import { state } from "./state.js";

export const ABOUT = "patentd suggests labels for patents, and learns from each one that you confirm.";

export const ROUTES = {
  auto: "auto: sure enough to need no examiner",
  review: "review: an examiner should look",
};

export const MEASURES = {
  MAP: "Mean average precision: 1 when every confirmed label is ranked above all others.",
  F1: "How well the selected labels match the confirmed ones: 1 with no extra and none missed.",
  auto: "The route of a patent whose first label is as likely to be right as the task's target demands. All others go to review, and so does a small sample of the sure ones, as a check.",
};

export const LEARNERS = {
  ensemble: "Weighs the other learners' rankings and the most similar patents.",
  winnow: "Multiplies the weights of a patent's words after each mistake.",
  mtc: "The multi-topic classifier: corrects itself for a patent's whole set of labels at once.",
  naive_bayes: "Counts how often each word comes with each label.",
  passive_aggressive: "Changes its weights just enough to get each new patent right.",
  arow: "Like passive_aggressive, but moves rarely seen words further than well-known ones.",
  semantic: "Compares meanings, by a pretrained encoder's vectors.",
};

export const glossary = (entries) => html("dl", { class: "glossary" },
  Object.entries(entries).map(([term, line]) => [html("dt", {}, term), html("dd", {}, line)]));

export const isEmpty = () => state.summary.patents === 0;

/** What a view shows in place of its contents. `purpose` says what it will hold. */
export const firstSteps = (name, purpose) => html("section", { class: "first-steps" },
  html("h2", {}, name), html("p", {}, ABOUT), html("p", {}, "There are no patents here yet. ", purpose),
  html("p", { class: "next" }, state.summary.read_only
    ? ["To begin, run ", html("code", {}, "patentd load FILE"), " on this state, with a search export or an office's files."]
    : ["To begin, drop a search export or an office's file on this page, or ", link("#/files", "choose one"), "."]),
  !state.summary.portfolio &&
    note("With no classified patents of your own, ", html("code", {}, "patentd load --starter"), " teaches it from public ones."));
