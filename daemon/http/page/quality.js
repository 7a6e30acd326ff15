// The quality report by month, source or label, and its downloads.

import { ask, askForFile, newestOnly } from "./api.js";
import { button, failure, field, html, note, select, show, symbol } from "./dom.js";
import { count } from "./format.js";
import { glossary, MEASURES } from "./help.js";
import { clearNotice, notify } from "./notice.js";
import { someTask, summary } from "./status.js";
import { visit } from "./visit.js";

const REPORT_SECONDS = 3600;
const MOST_ROWS = 200;
const GROUPINGS = [["month", "Month"], ["source", "Source"], ["label", "Label"]];
const fixed = (digits) => (value) => value.toFixed(digits);
const COLUMNS = [
  ["cases", "Patents", count],
  ["map", "MAP", fixed(3)],
  ["p_at_1", "First right", fixed(3)],
  ["f1_micro", "F1", fixed(3)],
  ["precision", "Precision", fixed(3)],
  ["recall", "Recall", fixed(3)],
  ["auto_share", "auto share", fixed(3)],
  ["auto_precision", "auto right", fixed(3)],
  ["days_to_label", "Days to label", fixed(1)],
];
const HELP = {
  ...MEASURES,
  "First right": "How often the first suggestion was among the confirmed labels; auto right is the same for patents routed auto.",
  Precision: "The share of the selected labels that were confirmed.",
  Recall: "The share of the confirmed labels that were selected.",
};

function tableRow(row, by) {
  const confusions = (row.confusions ?? []).map(({ label, title, cases }) =>
    html("span", { class: "chip", title }, `${label} ×${count(cases)}`));
  return html("tr", {},
    html("th", { scope: "row" }, by === "label" ? symbol(row.key) : row.key || "No source", " ", row.title,
      confusions.length > 0 && html("span", { class: "chips" }, html("span", { class: "note" }, "taken for"), confusions)),
    COLUMNS.map(([key, name, format]) => html("td", { "data-name": name }, typeof row[key] === "number" ? format(row[key]) : "–")));
}

/** A heading sorts by its column: the lowest first, and then the highest. */
function showTable(place, rows, by, sorted) {
  if (!rows.length) return show(place, note("No label met its patent in this period."));
  const heading = ([key, name]) => html("th", { scope: "col" }, button(name, () => {
    const sign = sorted === key ? -1 : 1;
    showTable(place, rows.toSorted((a, b) => sign * ((a[key] ?? Infinity) - (b[key] ?? Infinity))), by, sign > 0 && key);
    place.querySelectorAll("thead button")[COLUMNS.findIndex((column) => column[0] === key)].focus();
  }, "", "quiet"));
  return show(place, html("table", { id: "report" },
    html("thead", {}, html("tr", {}, html("th", { scope: "col" }, new Map(GROUPINGS).get(by)), COLUMNS.map(heading))),
    html("tbody", {}, rows.slice(0, MOST_ROWS).map((row) => tableRow(row, by)))),
  rows.length > MOST_ROWS && note(`These are ${MOST_ROWS} of ${count(rows.length)} rows; a download has them all.`));
}

export function qualityView() {
  const [controls, table] = [html("div", { class: "actions" }), html("div")];
  const asking = newestOnly();
  const levels = () => summary.tasks[someTask()].levels;
  const query = () => ({
    task: someTask(),
    by: visit.get("by") || "month",
    level: levels().includes(visit.get("level")) ? visit.get("level") : levels().at(-1),
    since: visit.get("since"),
    until: visit.get("until"),
  });
  let running = null;

  function load() {
    const asked = query();
    running?.abort();
    running = new AbortController();
    show(table, note("Reading the journal…"));
    asking(ask("page/report", { query: asked, seconds: REPORT_SECONDS, signal: running.signal }),
      (rows) => showTable(table, asked.by === "month" ? rows : rows.sort((a, b) => b.cases - a.cases), asked.by),
      (error) => show(table, failure(error)));
  }

  async function download(what, format) {
    const asked = { ...query(), format };
    notify("Preparing the download…");
    try {
      const href = URL.createObjectURL(await askForFile(`page/${what}`, { query: asked, seconds: REPORT_SECONDS }));
      html("a", { href, download: `${asked.task}-${what === "report" ? `by-${asked.by}` : "patents"}.${format}` }).click();
      setTimeout(() => URL.revokeObjectURL(href), 60_000);
      clearNotice();
    } catch (error) {
      notify(error.message, { bad: true });
    }
  }

  function update(change) {
    if (!change.tasks) return;
    const set = (name) => (value) => {
      visit.set(name, value);
      load();
    };
    const changeTask = (task) => {
      visit.set("task", task);
      update(change);
      controls.querySelector("select").focus();
    };
    const date = (name) => html("input", { type: "date", value: visit.get(name), onchange: (event) => set(name)(event.target.value) });
    show(controls,
      field("Task", select("Task", Object.keys(summary.tasks).map((name) => [name, name]), someTask(), changeTask)),
      levels().length > 1 && field("Level", select("Level", levels().map((name) => [name, name]), query().level, set("level"))),
      field("By", select("By", GROUPINGS, query().by, set("by"))), field("Since", date("since")), field("Until", date("until")),
      button("Refresh", load));
    load();
  }

  const downloads = [["report", "Report"], ["export", "Every patent"]].map(([what, name]) =>
    [["csv", "CSV"], ["xlsx", "Excel"]].map(([format, kind]) => button(`${name} as ${kind}`, () => download(what, format))));
  const node = html("div", { id: "quality", class: "sheet" }, html("h2", {}, "Quality"),
    note("Suggestions as they were made on arrival, judged by the labels that came later."),
    html("div", { class: "tools" }, controls, html("div", { class: "actions" }, downloads)), table, glossary(HELP));
  return { node, update };
}
