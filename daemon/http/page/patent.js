// One patent: its text, how its suggestions fared, its precedents and its history.

import { aside, html, link, note, symbol, warning } from "./dom.js";
import { count, moment, patentUrl, taskName } from "./format.js";
import { markedText } from "./marking.js";
import { outcomeTables } from "./outcome.js";
import { labelChips, precedents } from "./precedents.js";

const LONG_SECTIONS = [["claims", "Claims"], ["description", "Description"]];

const labelsText = (labels) => Object.entries(labels).map(([scheme, symbols]) =>
  (symbols.length ? `${scheme} ${symbols.join(", ")}` : `no ${scheme} label`)).join("; ");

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

const relatives = ({ relatives: all = [], places }, pointed) => all.length > 0 &&
  html("section", { id: "relatives" }, html("h3", {}, "The same invention"), html("ol", {}, all.map(({ id, title, labels }) =>
    html("li", { key: id }, link(patentUrl(id), title ?? "No title"), " ", aside(symbol(id)), labelChips(labels, places, pointed)))));

/** The reasons of the label that is pointed at are marked in the text, and it is outlined among the precedents. */
export function patentPane(draft) {
  const { view, ranked } = draft;
  const { words, label } = draft.pointed();
  const patent = view.patent ?? {};
  const marked = (tag, text, attributes = {}) => html(tag, { lang: patent.lang, ...attributes }, markedText(text, words));
  const facts = [patent.date, patent.lang, patent.applicants?.slice(0, 5).join("; "), patent.themes?.join(" ")];
  return html("article", { id: "patent", key: `patent ${view.id}`, "aria-label": "Patent" },
    html("a", { href: "#/review", class: "back" }, "← Queue"),
    html("p", { class: "note facts" }, symbol(view.id), facts.filter(Boolean).map((fact) => html("span", {}, fact))),
    patent.title && marked("h2", patent.title),
    !view.patent && warning(whyNoText(view)),
    patent.abstract && marked("p", patent.abstract, { class: "text" }),
    LONG_SECTIONS.filter(([key]) => patent[key]).map(([key, name], at) =>
      html("details", { open: !patent.abstract && !at }, html("summary", {}, name), marked("p", patent[key], { class: "text" }))),
    relatives(view, label),
    outcomeTables(view, (pointed) => (draft.hovered = pointed)),
    view.patent && precedents(ranked, label),
    history(view));
}
