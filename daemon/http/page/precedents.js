// The most similar labelled patents, and how far back the search went.

import { aside, html, link, note, symbol } from "./dom.js";
import { counted, patentUrl } from "./format.js";
import { isAtOrBelow } from "./labels.js";
import { indexing } from "./status.js";

function reachNote(reach) {
  if (!reach) return note("The search is out of order; the daemon's log says why.");
  const by = reach.by === "vectors" ? "the encoder's vectors" : "shared words";
  return [indexing(reach.indexed), reach.patents > 0 && note(`Found by ${by} among ${counted(reach.patents, "labelled patent")}.`)];
}

/** `labels` are by scheme. Those at or below `pointed` are outlined. */
export const labelChips = (labels, places = {}, pointed = undefined) =>
  Object.entries(labels).map(([scheme, symbols], _, all) => html("span", { class: "chips" }, all.length > 1 && aside(scheme),
    symbols.map((label) => html("span", {
      class: isAtOrBelow(label, pointed) ? "chip pointed" : "chip", title: places[scheme]?.[label]?.title,
    }, label))));

export const precedents = ({ similar, similar_reach: reach, places }, pointed, within = []) =>
  html("section", { id: "precedents" }, html("h3", {}, "Precedents ", within.length > 0 && aside(`under ${within.join(", ")}`)),
    html("ol", {}, similar.map(({ id, title, similarity, labels }) => html("li", { key: id },
      html("span", { class: "note", title: "Similarity, from 0 to 1" }, similarity.toFixed(2)),
      html("div", {}, link(patentUrl(id), title ?? "No title"), " ", aside(symbol(id)), labelChips(labels, places, pointed))))),
    !similar.length && note("No labelled patent is like this one."),
    reachNote(reach));
