// The most similar labelled patents, and how far back the search went.

import { html, note, symbol } from "./dom.js";
import { count, patentUrl } from "./format.js";
import { indexing } from "./status.js";

function reachNote(reach) {
  if (!reach) return note("The search is out of order; the daemon's log says why.");
  const by = reach.by === "vectors" ? "the encoder's vectors" : "shared words";
  return [indexing(reach.indexed), note(`Found by ${by} among the last ${count(reach.patents)} labelled patents. ` +
    `The search reaches back at most ${count(reach.limit)}.`)];
}

export function precedents({ similar, similar_reach: reach, places = {} }) {
  const chips = (labels) => Object.entries(labels).map(([scheme, symbols], _, all) => html("span", { class: "chips" },
    all.length > 1 && html("span", { class: "note" }, scheme),
    symbols.map((label) => html("span", { class: "chip", title: places[scheme]?.[label]?.title }, label))));
  return html("section", { id: "precedents" }, html("h3", {}, "Precedents"),
    html("ol", {}, similar.map(({ id, title, similarity, labels }) => html("li", {},
      html("span", { class: "note", title: "Similarity, from 0 to 1" }, similarity.toFixed(2)),
      html("div", {}, html("a", { href: patentUrl(id) }, title ?? "No title"), " ",
        html("span", { class: "note" }, symbol(id)), chips(labels))))),
    !similar.length && note("No labelled patent is like this one."),
    reachNote(reach));
}
