// One patent: its text, how its suggestions fared, its precedents and its history.

import { html, note, symbol, warning } from "./dom.js";
import { count, moment, taskName } from "./format.js";
import { markedText } from "./marking.js";
import { outcomeTables } from "./outcome.js";
import { precedents } from "./precedents.js";

const LONG_SECTIONS = [["claims", "Claims"], ["description", "Description"]];

const labelsText = (labels) => Object.entries(labels).map(([scheme, symbols]) =>
  (symbols.length ? `${scheme} ${symbols.join(", ")}` : `no ${scheme} label`)).join("; ");

/** H01M10/05 is below H01M and H01M10, but not below H01M1 or H01M10/0. */
const isAtOrBelow = (own, label = "") => own === label ||
  (own.startsWith(label) && (/^[A-HY]\d\d[A-Z]$/.test(label) || own[label.length] === "/"));

/** Say what has happened to a patent between two views of it; null if nothing. */
export function changeSince(before, now) {
  const label = now.history.findLast((event) => event.kind === "label" && event.seq > before.revision);
  if (label) return `${label.source ?? "Someone else"} confirmed ${labelsText(label.labels)} meanwhile.`;
  if (now.erased && !before.erased) return "This patent was erased meanwhile.";
  return now.last_seq === before.last_seq ? null : "A new version of this patent has come meanwhile.";
}

function whyNoText({ erased, arrived }) {
  if (erased) return "This patent was erased, and its text is gone.";
  return arrived ? "Its text has passed its retention." : "Only a label has come so far, and no text.";
}

function historyEntry(event) {
  if (event.kind === "label") {
    const verb = Object.values(event.labels).flat().length ? "confirmed" : "retracted:";
    return `${event.source ?? "An unnamed source"} ${verb} ${labelsText(event.labels)}`;
  }
  return [event.version === null ? "Received" : `Received version ${event.version}`, event.suggested.map((each) =>
    html("div", { class: "note" }, `${taskName(each.task, each.theme)} suggested ${each.selected.join(", ")}; routed ${each.route}`))];
}

function history({ history: events, events: total }) {
  return html("section", { id: "history" }, html("h3", {}, "History"),
    html("ol", { class: "events" }, events.toReversed().map((event) =>
      html("li", {}, html("time", { class: "note" }, moment(event.at)), html("div", {}, historyEntry(event))))),
    total > events.length && note(`These are the last ${events.length} of ${count(total)} events.`));
}

/** Return the pane, and `mark(words, label)`, which marks words in its text and a label in its precedents. */
export function patentPane(view) {
  const patent = view.patent ?? {};
  const texts = [];
  const marked = (tag, text, attributes = {}) => {
    texts.push(markedText(html(tag, { lang: patent.lang, ...attributes }), text));
    return texts.at(-1).node;
  };
  const mark = (words, label) => {
    for (const text of texts) text.mark(words);
    for (const chip of node.querySelectorAll("#precedents .chip")) {
      chip.classList.toggle("pointed", isAtOrBelow(chip.textContent, label));
    }
  };
  const facts = [patent.date, patent.lang, patent.applicants?.slice(0, 5).join("; "), patent.themes?.join(" ")];
  const node = html("article", { id: "patent", "aria-label": "Patent" },
    html("a", { href: "#/review", class: "back" }, "← Queue"),
    html("p", { class: "note facts" }, symbol(view.id), facts.filter(Boolean).map((fact) => html("span", {}, fact))),
    patent.title && marked("h2", patent.title),
    !view.patent && warning(whyNoText(view)),
    patent.abstract && marked("p", patent.abstract, { class: "text" }),
    LONG_SECTIONS.filter(([key]) => patent[key]).map(([key, name], at) =>
      html("details", { open: !patent.abstract && !at }, html("summary", {}, name), marked("p", patent[key], { class: "text" }))),
    outcomeTables(view, mark),
    view.patent && precedents(view),
    history(view));
  return { node, mark };
}
