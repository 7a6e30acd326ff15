// The portfolio: labels by year and by applicant, counted by invention, and the patents behind each bar.

import { answer, whenAnswered } from "./answers.js";
import { address } from "./api.js";
import { chart, COLOURS } from "./chart.js";
import { actions, aside, button, choice, html, link, note, symbol, table } from "./dom.js";
import { download } from "./download.js";
import { count, counted, patentUrl } from "./format.js";
import { firstSteps, isEmpty } from "./help.js";
import { progressSection } from "./progress.js";
import { indexing } from "./status.js";
import { NONE_OF_THESE, someTask, taskChoice } from "./tasks.js";
import { visit } from "./visit.js";

const STATUSES = ["confirmed", "suggested"];
const PALE = "59";
const MOST_BARS = 12;
// A name may take about a third of the chart's width.
const PIXELS_PER_LETTER = 21;
const PAGE = 100;
const NO_YEAR = "none";

const patentsUrl = (query) => address("#/portfolio", query);
const shortened = (text, most) => (text.length > most ? `${text.slice(0, most - 1).trim()}…` : text);
const nameOf = (key) => (key === NO_YEAR ? "no date" : String(key));

/** The figures of a chart, for the keyboard and for screen readers. */
const figuresTable = (by, rows) => html("details", {}, html("summary", {}, "As a table"),
  table({ class: "figures" }, [by, "Label", "Confirmed", "Suggested"], rows.map((row) => [
    nameOf(row[by.toLowerCase()]), row.label,
    ...STATUSES.map((status) => link(patentsUrl({ label: row.label, year: row.year, applicant: row.applicant, status }), count(row[status]))),
  ])));

/** A bar for each of `keys`, with a full and a pale piece for each label. */
function bars({ title, by, keys, rows, labels, colourOf }) {
  const [column, upright] = [by.toLowerCase(), by === "Year"];
  const shown = rows.filter((row) => labels.includes(row.label) && keys.includes(row[column]));
  const datasets = labels.flatMap((label) => STATUSES.map((status) => ({
    label, status, maxBarThickness: 44,
    backgroundColor: colourOf(label) + (status === "suggested" ? PALE : ""),
    data: keys.map((key) => shown.find((row) => row.label === label && row[column] === key)?.[status] ?? 0),
  })));
  const open = (_, [bar]) => bar &&
    location.assign(patentsUrl({ label: datasets[bar.datasetIndex].label, status: datasets[bar.datasetIndex].status, [column]: keys[bar.index] }));
  function tick(at) {
    return shortened(nameOf(keys[at]), Math.floor(this.chart.width / PIXELS_PER_LETTER));
  }
  const names = { stacked: true, grid: { display: false }, ticks: { autoSkip: upright, callback: tick } };
  const amounts = { stacked: true, ticks: { precision: 0 }, title: { display: true, text: "inventions" } };
  return shown.length > 0 && chart({
    title,
    height: upright ? 380 : Math.max(190, 140 + 20 * keys.length),
    type: "bar",
    data: { labels: keys.map(nameOf), datasets },
    options: {
      indexAxis: upright ? "x" : "y",
      scales: upright ? { x: names, y: amounts } : { x: amounts, y: names },
      onClick: open,
      onHover: (event, [bar]) => (event.native.target.style.cursor = bar ? "pointer" : ""),
      plugins: {
        subtitle: { display: true, text: "Confirmed in full colour, suggested pale", align: "start", padding: { bottom: 10 } },
        legend: { position: "bottom", onClick: null, labels: { boxWidth: 12, filter: (item) => item.datasetIndex % 2 === 0 } },
        tooltip: { callbacks: { label: ({ dataset, raw }) => `${dataset.label}: ${count(raw)} ${dataset.status}` } },
      },
    },
  }, figuresTable(by, shown));
}

/** Years with no invention keep their place on the axis. */
function yearsOf(rows) {
  const years = rows.map((row) => row.year).filter((year) => year !== NO_YEAR);
  const first = Math.min(...years);
  const all = years.length ? Array.from({ length: Math.max(...years) - first + 1 }, (_, at) => first + at) : [];
  return years.length < rows.length ? [...all, NO_YEAR] : all;
}

function charts(portfolio) {
  const all = portfolio.labels.map(({ label }) => label).filter((label) => label !== NONE_OF_THESE);
  if (!all.length) return note("The charts appear when there are labels. ", link("#/review", "Label the first patents"), ".");
  const chosen = all.includes(visit.get("chart")) ? visit.get("chart") : "";
  // In the order of their names, so that a label keeps its colour as the counts change.
  const largest = all.slice(0, COLOURS.length).sort();
  const labels = chosen ? [chosen] : largest;
  const colourOf = (label) => COLOURS[Math.max(0, largest.indexOf(label))];
  const ofLabels = (rows) => rows.filter((row) => labels.includes(row.label));
  const years = ofLabels(portfolio.years).map((row) => ({ ...row, year: row.year ?? NO_YEAR }));
  const sizes = new Map();
  for (const row of ofLabels(portfolio.applicants)) sizes.set(row.applicant, (sizes.get(row.applicant) ?? 0) + row.confirmed + row.suggested);
  const applicants = [...sizes.keys()].sort((a, b) => sizes.get(b) - sizes.get(a)).slice(0, MOST_BARS);
  const subject = chosen || "Labels";
  return [
    indexing(portfolio.indexed),
    actions(choice("Show", [["", all.length > largest.length ? `The ${largest.length} largest labels` : "All labels"], ...all], chosen, (label) => visit.set("chart", label)),
      note(`${counted(portfolio.inventions, "invention")}. A family counts once, under each of its labels. Click a bar for its patents. `,
        portfolio.ranked < 1 && html("span", { class: "chip missed" }, "still ranking by today's model"))),
    html("div", { class: "charts" },
      bars({ title: `${subject} by year`, by: "Year", keys: yearsOf(years), rows: years, labels, colourOf }),
      bars({ title: `${subject} by applicant`, by: "Applicant", keys: applicants, rows: portfolio.applicants, labels, colourOf }) ||
        note("No applicant is known for these patents.")),
  ];
}

function patentsOfBar(task, query) {
  const { label, year, applicant, status } = query;
  const offset = Number(query.offset) || 0;
  const found = answer("page/portfolio/patents", { task, label, year, applicant, status, offset, limit: PAGE });
  const turn = (by, text) => link(patentsUrl({ ...query, offset: offset + by }), text);
  return html("div", { id: "bar-patents", class: "sheet narrow" }, link("#/portfolio", "← Portfolio"),
    html("h2", {}, [label, year && nameOf(year), applicant, status].filter(Boolean).join(" · ")),
    whenAnswered(found, ({ total, items }) => [
      note(counted(total, "invention")),
      html("ol", { class: "hits" }, items.map((item) => html("li", { key: item.id }, html("div", {},
        link(patentUrl(item.id), item.title ?? "No title"),
        html("p", { class: "note facts" }, symbol(item.id), aside(item.year), aside(item.status), item.members > 1 && aside(`a family of ${item.members}`)))))),
      actions(offset > 0 && turn(-PAGE, "Previous"), offset + PAGE < total && turn(PAGE, "Next")),
    ]));
}

export function portfolioView({ query }) {
  if (isEmpty()) return firstSteps("Portfolio", "This view will chart their labels by year and by applicant, and give your sheet back with the labels in it.");
  const task = someTask();
  if (query.label) return patentsOfBar(task, query);
  const sheet = (format) => () => download("page/export", { original: "true", format }, "portfolio");
  return html("div", { id: "portfolio", class: "sheet" },
    html("header", { class: "tools" }, html("h2", {}, "Portfolio"),
      actions(taskChoice(), button("Download the sheet", sheet("xlsx"), "", "primary"), button("As CSV", sheet("csv")))),
    html("section", {}, whenAnswered(answer("page/portfolio", { task, wait: "false" }), charts)),
    html("h2", {}, "How far the work is"), progressSection(task));
}
