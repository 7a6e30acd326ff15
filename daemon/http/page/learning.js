// The counts, each learner's curves, and the latest predictions.

import { answer, whenAnswered } from "./answers.js";
import { chart, COLOURS } from "./chart.js";
import { aside, html, link, note } from "./dom.js";
import { count } from "./format.js";
import { firstSteps, glossary, isEmpty, LEARNERS, MEASURES } from "./help.js";
import { recentList } from "./recent.js";
import { state } from "./state.js";
import { indexing } from "./status.js";
import { someTask, taskChoice, taskOf } from "./tasks.js";

const COUNTS = {
  patents: "patents",
  labels: "labels",
  patents_awaiting_labels: "awaiting a label",
  skipped: "taken by no task",
  dead_letters: "rejected records",
};

const colourOf = (learner) => COLOURS.at(Object.keys(LEARNERS).indexOf(learner));

const curveChart = (title, measure, points, served) => chart({
  title,
  height: 250,
  type: "line",
  data: {
    datasets: Object.keys(points.at(-1).learners).map((learner) => ({
      label: learner,
      data: points.filter((point) => point.learners[learner]).map((point) => ({ x: point.cases, y: point.learners[learner][measure] })),
      borderColor: colourOf(learner),
      backgroundColor: colourOf(learner),
      borderWidth: learner === served ? 2.6 : 1.2,
      pointRadius: points.length > 1 ? 0 : 3,
    })),
  },
  options: {
    interaction: { mode: "index", intersect: false },
    scales: { x: { type: "linear", min: 0, max: points.at(-1).cases, ticks: { precision: 0, maxRotation: 0 }, title: { display: true, text: "labelled patents" } } },
    plugins: { legend: { position: "bottom", labels: { boxWidth: 12, boxHeight: 2 } } },
  },
});

function learnerTable(learners, served) {
  const ranked = Object.entries(learners).sort((a, b) => b[1].map - a[1].map);
  return html("ul", { id: "legend" }, ranked.map(([name, now]) => html("li", { style: { color: colourOf(name) } },
    html("strong", {}, name, name === served && " (served)"),
    html("span", { class: "figures" }, `MAP ${now.map.toFixed(3)}, F1 ${now.f1_micro.toFixed(3)}`),
    aside(LEARNERS[name]))));
}

function curvesOf({ points, one_in: oneIn }, served) {
  if (!points.length) return note("The curves start when a patent that was ranked on arrival ", link("#/review", "gets a label"), ".");
  return [
    html("div", { class: "charts" }, curveChart("MAP", "map", points, served), curveChart("F1", "f1_micro", points, served)),
    note("Each patent is ranked before its label is learned. A point covers the last 1,000 labelled patents",
      oneIn > 1 ? ` of a sample of one in ${oneIn}; the final point and the figures below, the very last 1,000.` : ".",
      " Only the served learner's suggestions are published."),
    learnerTable(points.at(-1).learners, served),
  ];
}

export function learningView() {
  if (isEmpty()) return firstSteps("Learning", "As labels are confirmed, curves here show the suggestions getting better.");
  const task = someTask();
  const overview = answer("page/overview", { task });
  return html("div", { id: "learning", class: "sheet" },
    html("dl", { class: "counts" }, Object.entries(COUNTS).map(([key, name]) =>
      html("div", {}, html("dd", {}, count(state.summary[key])), html("dt", {}, name)))),
    html("section", {}, html("header", { class: "tools" }, html("h2", {}, "Learning"), taskChoice()),
      taskOf(task).own && note("These curves judge what was suggested when a patent came. ", link("#/portfolio", "Portfolio"), " has today's accuracy."),
      whenAnswered(overview, ({ indexed, curves }) => [indexing(indexed), curves && curvesOf(curves, taskOf(task).served)]),
      glossary(MEASURES)),
    recentList(overview.value?.recent));
}
