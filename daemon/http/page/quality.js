// The quality report by month, source, label or unit, and its downloads.

import { answer, whenAnswered } from "./answers.js";
import { LONG_SECONDS } from "./api.js";
import { actions, aside, button, choice, field, html, link, note, symbol } from "./dom.js";
import { download } from "./download.js";
import { count } from "./format.js";
import { firstSteps, glossary, isEmpty, MEASURES } from "./help.js";
import { someTask, taskChoice, taskOf } from "./tasks.js";
import { visit } from "./visit.js";

const MOST_ROWS = 200;
// A measure of fewer patents says little, so such rows are sorted after the others.
const FEW_CASES = 10;
const GROUPINGS = { month: "Month", source: "Source", label: "Label", unit: "Unit" };
const CASES = {
  "": null,
  known: "Patents that came with known symbols",
  relative: "Patents with a labelled relative",
  family: "Patents whose earlier relative had no label yet",
  starter: "The starter's patents",
};
const share = (value) => value.toFixed(3);
const DAYS = ["days_to_label", "Days to label", (value) => value.toFixed(1)];
const COLUMNS = [
  ["cases", "Patents", count], ["map", "MAP", share], ["p_at_1", "First right", share], ["f1_micro", "F1", share],
  ["precision", "Precision", share], ["recall", "Recall", share], ["auto_share", "auto share", share],
  ["auto_precision", "auto right", share], DAYS,
];
const UNIT_COLUMNS = [
  ["arrivals", "Arrivals", count], ["confirmed", "Confirmed", count], ["backlog", "Backlog", count], DAYS,
  ["accuracy", "Unit right", share], ["moved_out", "Moved out", count], ["moved_in", "Moved in", count],
];
const HELP = {
  ...MEASURES,
  "First right": "How often the first suggestion was among the confirmed labels; auto right is the same for patents routed auto.",
  Precision: "The share of the selected labels that were confirmed.",
  Recall: "The share of the confirmed labels that were selected.",
};
const UNIT_HELP = {
  Backlog: "Arrivals that still wait for a label.",
  "Unit right": "How often a patent that was sent to this unit got one of its symbols.",
  "Moved out": "Patents sent here that belonged to another unit; moved in is the reverse.",
};

const set = (name) => (value) => visit.set(name, value);
const columnsOf = (by) => (by === "unit" ? UNIT_COLUMNS : COLUMNS);

/** Return the column's key, and 1 for the lowest first or -1 for the highest. */
function sorting(by) {
  const [key, sign] = visit.get("sort").split(" ");
  if (columnsOf(by).some(([each]) => each === key)) return [key, Number(sign)];
  return by === "month" ? ["", 1] : [columnsOf(by)[0][0], -1];
}

function sorted(rows, by) {
  const [key, sign] = sorting(by);
  const isMeasure = columnsOf(by).some(([each, , format]) => each === key && format !== count);
  const group = (row) => (typeof row[key] !== "number" ? 2 : Number(isMeasure && (row.cases ?? row.confirmed) < FEW_CASES));
  return rows.toSorted((a, b) => group(a) - group(b) || sign * (a[key] - b[key]) || 0);
}

function tableRow(row, by) {
  const confusions = (row.confusions ?? []).map(({ label, title, cases }) =>
    html("span", { class: "chip", title }, `${label} ×${count(cases)}`));
  return html("tr", { class: (row.cases ?? row.confirmed) < FEW_CASES && "few" },
    html("th", { scope: "row" }, by === "label" ? symbol(row.key) : row.key || `No ${by}`, " ", row.title,
      confusions.length > 0 && html("span", { class: "chips" }, aside("taken for"), confusions)),
    columnsOf(by).map(([key, name, format]) => html("td", { "data-name": name }, typeof row[key] === "number" ? format(row[key]) : "–")));
}

function reportTable(rows, by, caption) {
  const [sortKey, sign] = sorting(by);
  const heading = ([key, name]) => html("th", { scope: "col", "aria-sort": key !== sortKey ? "none" : sign > 0 ? "ascending" : "descending" },
    button(name, () => visit.set("sort", `${key} ${key === sortKey ? -sign : 1}`), "", "quiet"));
  return rows.length > 0 && [
    html("table", { class: "figures report" }, caption && html("caption", {}, caption),
      html("thead", {}, html("tr", {}, html("th", { scope: "col" }, GROUPINGS[by]), columnsOf(by).map(heading))),
      html("tbody", {}, sorted(rows, by).slice(0, MOST_ROWS).map((row) => tableRow(row, by)))),
    rows.length > MOST_ROWS && note(`These are ${MOST_ROWS} of ${count(rows.length)} rows; a download has them all.`),
  ];
}

function tables(rows, { by, all }) {
  if (!rows.length) {
    return note("No label met its patent in this period. ", link("#/review", "Confirm some"), all ? "." : ", or include the back-file.");
  }
  return [
    Object.entries(CASES).map(([kind, caption]) => reportTable(rows.filter((row) => (row.case ?? "") === kind), by, caption)),
    note(`Rows with fewer than ${FEW_CASES} labelled patents are faint, and come last when you sort by a measure.`),
  ];
}

function controls(asked, groupings) {
  const { levels } = taskOf(asked.task);
  const date = (name) => html("input", { type: "date", defaultValue: visit.get(name), onchange: (event) => visit.set(name, event.target.value) });
  const orders = columnsOf(asked.by).flatMap(([key, name]) => [[`${key} 1`, `${name}, lowest first`], [`${key} -1`, `${name}, highest first`]]);
  return actions(taskChoice(), levels.length > 1 && asked.by !== "unit" && choice("Level", levels, asked.level, set("level")),
    choice("By", groupings, asked.by, set("by")),
    choice("Order", asked.by === "month" ? [[" 1", "By month"], ...orders] : orders, sorting(asked.by).join(" "), set("sort")),
    field("Since", date("since")), field("Until", date("until")),
    choice("Patents", [["", "Live work"], ["true", "With the back-file"]], asked.all, set("all")));
}

export function qualityView() {
  if (isEmpty()) return firstSteps("Quality", "Once labels are confirmed, this report says how right the suggestions were.");
  const task = someTask();
  const { levels, units } = taskOf(task);
  const groupings = Object.entries(GROUPINGS).filter(([key]) => key !== "unit" || units.length);
  const by = groupings.some(([key]) => key === visit.get("by")) ? visit.get("by") : "month";
  const level = by !== "unit" && (levels.includes(visit.get("level")) ? visit.get("level") : levels.at(-1));
  const period = { task, since: visit.get("since"), until: visit.get("until") };
  const asked = { ...period, by, level, all: visit.get("all") };
  const downloads = [["csv", "CSV"], ["xlsx", "Excel"]].map(([format, kind]) => [
    button(`Report as ${kind}`, () => download("page/report", { ...asked, format }, `${task}-by-${by}`)),
    button(`Every patent as ${kind}`, () => download("page/export", { ...period, format }, `${task}-patents`)),
  ]);
  return html("div", { id: "quality", class: "sheet" }, html("h2", {}, "Quality"),
    note("Suggestions as they were made on arrival, judged by the labels that came later. ",
      taskOf(task).own && [link("#/portfolio", "Portfolio"), " has today's accuracy."]),
    controls(asked, groupings),
    whenAnswered(answer("page/report", asked, { seconds: LONG_SECONDS }), (rows) => tables(rows, asked), "Reading the journal…"),
    actions(downloads), glossary(by === "unit" ? UNIT_HELP : HELP));
}
