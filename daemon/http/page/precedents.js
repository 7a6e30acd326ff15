// The most similar labelled patents, and how they were found.

import { aside, html, link, note, symbol } from "./dom.js";
import { counted, patentUrl } from "./format.js";
import { isAtOrBelow } from "./labels.js";

function reachNote(reach) {
  const by = reach.by === "vectors" ? "the encoder's vectors" : "shared words";
  return reach.patents > 0 && note(`Found by ${by} among ${counted(reach.patents, "patent")} with labels or symbols.`);
}

/** `labels` are by scheme. Those at or below `pointed` are outlined. */
export const labelChips = (labels, places = {}, pointed = undefined) =>
  Object.entries(labels).map(([scheme, symbols], _, all) => html("span", { class: "chips" }, all.length > 1 && aside(scheme),
    symbols.map((label) => html("span", {
      class: isAtOrBelow(label, pointed) ? "chip pointed" : "chip", title: places[scheme]?.[label]?.title,
    }, label))));

/** Where no precedent lies under the known symbols, the daemon gives the nearest of all. */
function scope({ similar, known = {}, places }) {
  const isUnder = ({ labels }, scheme) => labels[scheme]?.some((label) => places[scheme][label].path.some((step) => known[scheme].includes(step)));
  const scheme = Object.keys(known).find((name) => similar.length > 0 && similar.every((each) => isUnder(each, name)));
  return scheme && aside(`under ${known[scheme].join(", ")}`);
}

export function precedents(view, pointed) {
  const { similar, similar_reach: reach, places } = view;
  return html("section", { id: "precedents" }, html("h3", {}, "Precedents ", scope(view)),
    html("ol", {}, similar.map(({ id, title, similarity, labels }) => html("li", { key: id },
      html("span", { class: "note", title: "Similarity, from 0 to 1" }, similarity.toFixed(2)),
      html("div", {}, link(patentUrl(id), title ?? "No title"), " ", aside(symbol(id)), labelChips(labels, places, pointed))))),
    !similar.length && note("No labelled patent is like this one."),
    reachNote(reach));
}
