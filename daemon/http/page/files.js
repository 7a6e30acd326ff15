// Files that are dropped on the page: how their columns are read, their loading, and their rejected rows.

import { answerOf, whenAnswered, written } from "./answers.js";
import { ask, LONG_SECONDS } from "./api.js";
import { actions, aside, button, choice, failure, html, link, note, select, table, warning } from "./dom.js";
import { count, counted, sentence } from "./format.js";
import { ABOUT } from "./help.js";
import { notify } from "./notice.js";
import { redrawing, state } from "./state.js";
import { ownTasks } from "./tasks.js";

const ENCODINGS = [
  ["", "Unicode"], ["cp1252", "Western European (cp1252)"], ["cp1250", "Central European (cp1250)"], ["cp1251", "Cyrillic (cp1251)"],
  ["cp932", "Japanese (cp932)"], ["gb18030", "Chinese, simplified (gb18030)"], ["cp950", "Chinese, traditional (cp950)"], ["cp949", "Korean (cp949)"],
];

/** Each has its `file` and the user's `encoding` and `columns` by field, and later its `loading`, `loaded` or `error`. */
let uploads = [];
let dropped = 0;

function add(files) {
  if (state.summary?.read_only) return notify(`You cannot add files: ${state.summary.read_only}.`, { bad: true });
  uploads = [...[...files].map((file) => ({ file, number: ++dropped, columns: new Map(), encoding: "" })), ...uploads];
  return location.assign("#/files");
}

const send = ({ file, columns, encoding }, more, signal) => ask("v1/files", {
  file, signal, seconds: LONG_SECONDS,
  query: { name: file.name, encoding, column: [...columns].map(([name, header]) => `${name}=${header}`), ...more },
});

async function load(upload, reading) {
  Object.assign(upload, { loading: { from: state.summary.patents, patents: reading.patents }, error: null });
  try {
    upload.loaded = await send(upload);
  } catch (error) {
    upload.error = error;
  }
  upload.loading = null;
  written();
}

function readAs(upload, column, name) {
  if (column.field) upload.columns.set(column.field, "");
  if (name) upload.columns.set(name, column.header);
}

const columnTable = (upload, { columns, fields }, isCurrent) => html("fieldset", { disabled: !isCurrent },
  table({ class: "columns" }, ["Column", "First value", "Read as"], columns.map((column) => [
    column.header, aside(column.sample),
    select(`Read ${column.header} as`, [["", "kept, but not read"], ...new Set([...fields, column.field].filter(Boolean))],
      column.field ?? "", (name) => readAs(upload, column, name)),
  ])));

const rejections = ({ rejected, rejections: listed }) => rejected > 0 && html("details", { class: "rejections", open: true },
  html("summary", {}, `${counted(rejected, "row")} rejected`),
  html("ul", {}, listed.map(({ where, reason }) => html("li", {}, aside(where), " ", reason.replace(/^[a-z_]+: /, "")))),
  rejected > listed.length && note(`These are the first ${listed.length}.`));

/** A search export's IPC symbols are no labels to somebody who sorts a portfolio. */
const tally = ({ patents, labels }) =>
  counted(patents, "patent") + (labels && !(patents && state.summary.portfolio) ? ` and ${counted(labels, "label")}` : "");

function preview(upload) {
  const entry = answerOf(`file ${upload.number} ${upload.encoding} ${JSON.stringify([...upload.columns])}`,
    (signal) => send(upload, { dry_run: "true" }, signal), () => false);
  // The columns stay on show while the file is read another way, and if that fails.
  const reading = (upload.reading = entry.value ?? upload.reading);
  return [
    /\.(csv|tsv|txt)$/i.test(upload.file.name) && actions(choice("Encoding", ENCODINGS, upload.encoding, (name) => (upload.encoding = name))),
    reading?.columns && [note("This is how the columns are read. Change any that is wrong."), columnTable(upload, reading, !entry.pending)],
    whenAnswered(entry, ({ problem, patents, labels }) => (problem ? warning(sentence(problem)) : [
      rejections(reading),
      actions(button(`Load ${tally(reading)}`, () => load(upload, reading), "", "primary", { disabled: !patents && !labels })),
    ]), "Reading…"),
  ];
}

function progress({ from, patents }) {
  const done = Math.min(patents, state.summary.patents - from);
  return html("p", { class: "loading" }, html("progress", done > 0 ? { key: "some", value: done, max: patents } : {}),
    ` Loading… ${count(done)} of ${count(patents)}`);
}

const outcome = (loaded) => [
  html("p", { class: "done" }, `Read ${tally(loaded)}; ${count(loaded.new)} of the patents ${loaded.new === 1 ? "is" : "are"} new.`),
  rejections(loaded),
  html("p", {}, "Next, ", ownTasks().length > 0 && [link("#/labels", "name your labels"), " or "], link("#/review", "start reviewing"), "."),
];

const card = (upload) => html("section", { key: upload.number, class: "upload", "aria-label": upload.file.name },
  html("header", { class: "tools" }, html("h3", {}, upload.file.name),
    !upload.loading && button(upload.loaded ? "Dismiss" : "Cancel", () => (uploads = uploads.filter((each) => each !== upload)), "", "quiet")),
  upload.error && failure(upload.error),
  upload.loaded ? outcome(upload.loaded) : upload.loading ? progress(upload.loading) : preview(upload));

function choose(event) {
  add(event.target.files);
  event.target.value = "";
}

export const filesView = () => html("div", { id: "files", class: "sheet narrow" }, html("h2", {}, "Files"),
  !state.summary.patents && html("p", {}, ABOUT),
  state.summary.read_only ? note(`You cannot add files here: ${state.summary.read_only}. On the daemon's machine, \`patentd load FILE\` does it.`)
    : html("label", { class: "drop" }, html("strong", {}, "Drop a file here, or choose one"),
      aside("A search export as Excel or CSV, an office's XML, or JSON. A later export adds only what is new."),
      html("input", { type: "file", multiple: true, onchange: choose })),
  uploads.map(card));

export function listenForFiles() {
  const hasFiles = (event) => event.dataTransfer.types.includes("Files");
  addEventListener("beforeunload", (event) => uploads.some((each) => each.loading) && event.preventDefault());
  addEventListener("dragover", (event) => hasFiles(event) && event.preventDefault());
  addEventListener("drop", redrawing((event) => {
    if (!hasFiles(event)) return;
    event.preventDefault();
    add(event.dataTransfer.files);
  }));
}
