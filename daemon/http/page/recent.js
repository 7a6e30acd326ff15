// The latest predictions beside their labels. The list holds still while it is being read.

import { ask } from "./api.js";
import { failure, html, note, show, symbol } from "./dom.js";
import { patentUrl, taskName } from "./format.js";
import { outcomeChips, outcomeRows, verdictLegend } from "./outcome.js";

async function showReasons(body, outcome) {
  show(body, note("Loading…"));
  try {
    const view = await ask("page/patent", { query: { id: outcome.id } });
    show(body, outcomeRows(view, outcome), note("The words are those that speak for each label under today's model. ",
      html("a", { href: patentUrl(outcome.id) }, "Open the patent")));
  } catch (error) {
    show(body, failure(error));
  }
}

function row(outcome) {
  const body = html("div");
  const state = `${taskName(outcome.task, outcome.theme)}, ${outcome.route}${outcome.confirmed.length ? "" : ", waiting"}`;
  return html("details", { ontoggle: (event) => event.target.open && showReasons(body, outcome) },
    html("summary", {}, html("span", { class: "note" }, symbol(outcome.id)), " ", outcome.title, " ",
      html("span", { class: "chips" }, html("span", { class: "note" }, state), outcomeChips(outcome))),
    body);
}

export function recentList() {
  const [list, held] = [html("div", { id: "recent" }), html("span", { class: "note" })];
  let [shown, newest] = ["", []];

  function offer(outcomes = newest) {
    newest = outcomes;
    const isRead = list.childElementCount > 0 && (list.querySelector("[open], :focus-visible") || list.matches(":hover"));
    const isNew = shown !== JSON.stringify(outcomes);
    show(held, isRead && isNew && "held while you read; there are newer ones");
    if (isRead || !isNew) return;
    shown = JSON.stringify(outcomes);
    show(list, outcomes.map(row), !outcomes.length && note("No patent has been ranked yet."));
  }

  for (const kind of ["mouseleave", "focusout"]) list.addEventListener(kind, () => setTimeout(offer));
  const node = html("section", {}, html("header", {}, html("h2", {}, "Recent predictions"), held), verdictLegend(), list);
  return { node, offer };
}
