// The counts, each learner's curves, and the latest predictions.

import { ask, newestOnly } from "./api.js";
import { chart } from "./chart.js";
import { failure, html, note, select, show } from "./dom.js";
import { count } from "./format.js";
import { glossary, LEARNERS, MEASURES } from "./help.js";
import { recentList } from "./recent.js";
import { indexing, someTask, summary } from "./status.js";
import { visit } from "./visit.js";

const COUNTS = {
  patents: "patents",
  labels: "labels",
  patents_awaiting_labels: "awaiting a label",
  skipped: "taken by no task",
  dead_letters: "rejected records",
};

function learnerTable(learners, served) {
  const ranked = Object.entries(learners).sort((a, b) => b[1].map - a[1].map);
  return html("ul", { id: "legend" }, ranked.map(([name, now]) => html("li", { class: name },
    html("strong", {}, name, name === served && " (served)"),
    html("span", { class: "figures" }, `MAP ${now.map.toFixed(3)}, F1 ${now.f1_micro.toFixed(3)}`),
    html("span", { class: "note" }, LEARNERS[name]))));
}

function curvesOf({ points, one_in: oneIn }, served) {
  if (!points.length) return note("No label of this task has met its patent yet.");
  return [
    html("div", { id: "charts" }, chart("MAP", "map", points, served), chart("F1", "f1_micro", points, served)),
    note("Each patent is ranked before its label is learned. A point covers the last 1,000 labelled patents",
      oneIn > 1 ? ` of a sample of one in ${oneIn}; the final point and the figures below, the very last 1,000.` : ".",
      " Only the served learner's suggestions are published."),
    learnerTable(points.at(-1).learners, served),
  ];
}

export function learningView() {
  const [counts, chooser, curves] = [html("dl", { id: "counts" }), html("span"), html("div")];
  const [recent, asking] = [recentList(), newestOnly()];
  let complete = false;

  function load() {
    const task = someTask();
    complete = true;
    asking(ask("page/overview", { query: { task } }), (overview) => {
      complete = overview.indexed === 1;
      show(curves, indexing(overview.indexed), overview.curves && curvesOf(overview.curves, summary.tasks[task]?.served));
      recent.offer(overview.recent);
    }, (error) => {
      complete = false;
      show(curves, failure(error));
    });
  }

  function update(change) {
    show(counts, Object.entries(COUNTS).map(([key, name]) =>
      html("div", {}, html("dd", {}, count(summary[key])), html("dt", {}, name))));
    if (change.tasks) {
      show(chooser, select("Task", Object.keys(summary.tasks).map((name) => [name, name]), someTask(), (task) => {
        visit.set("task", task);
        load();
      }));
    }
    if (change.tasks || change.journal || !complete) load();
  }

  const node = html("div", { id: "learning", class: "sheet" }, counts,
    html("section", {}, html("header", {}, html("h2", {}, "Learning"), chooser), curves, glossary(MEASURES)), recent.node);
  return { node, update };
}
