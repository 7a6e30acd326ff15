// Start the page, and draw the view that the address names.

import { dropUnshown } from "./answers.js";
import { classifyView } from "./classify.js";
import { dialogBox } from "./dialog.js";
import { button, html } from "./dom.js";
import { examinerButton } from "./examiner.js";
import { filesView, listenForFiles } from "./files.js";
import { listenForKeys, showKeys } from "./keys.js";
import { learningView } from "./learning.js";
import { lookUpForm } from "./look-up.js";
import { noticeLine } from "./notice.js";
import { labelsView } from "./own-labels.js";
import { portfolioView } from "./portfolio.js";
import { qualityView } from "./quality.js";
import { reviewKeys, reviewView } from "./review.js";
import { searchKeys, searchView } from "./search.js";
import { signInForm, signOutButton } from "./sign-in.js";
import { drawWith, redraw, state } from "./state.js";
import { health, isLocked, isStale, owedRepairs, warnings, watchStatus } from "./status.js";
import { ownTasks } from "./tasks.js";
import { render } from "./vendor/preact.module.js";

const VIEWS = {
  review: { name: "Review", draw: reviewView, keys: reviewKeys },
  search: { name: "Search", draw: searchView, keys: searchKeys },
  labels: { name: "Labels", draw: labelsView, isOffered: () => ownTasks().length > 0 },
  portfolio: { name: "Portfolio", draw: portfolioView },
  files: { name: "Files", draw: filesView },
  classify: { name: "Classify", draw: classifyView },
  learning: { name: "Learning", draw: learningView },
  quality: { name: "Quality", draw: qualityView },
};

function decoded(text) {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

const offeredViews = () => Object.keys(VIEWS).filter((view) => VIEWS[view].isOffered?.() ?? true);

/** Return the `view`, the patent's `id` and the `query` of the address; null while the page is shut. */
function place() {
  if (!state.summary || isLocked()) return null;
  const [, part, id, search] = /^#\/([a-z]+)(?:\/(.+)|\?(.*))?$/s.exec(location.hash) ?? [];
  const usual = part === "patents" || !state.summary.read_only ? "review" : "learning";
  return {
    view: offeredViews().includes(part) ? part : usual,
    id: part === "patents" && id ? decoded(id) : null,
    query: Object.fromEntries(new URLSearchParams(search)),
  };
}

const bar = (here) => html("header", { id: "bar" }, html("h1", {}, "patentd"),
  here && [
    html("nav", { "aria-label": "Views" }, offeredViews().map((view) =>
      html("a", { key: view, href: `#/${view}`, "aria-current": view === here.view && "page" }, VIEWS[view].name))),
    lookUpForm(), examinerButton(), signOutButton(), button("Keys", showKeys, "?", "quiet", { id: "show-keys" }), owedRepairs(),
  ],
  health());

drawWith(() => {
  const here = place();
  document.title = here?.id ? `${here.id} · patentd` : "patentd";
  render([
    bar(here), warnings(), isLocked() && signInForm(),
    here && html("main", { key: here.view, class: isStale() && "stale" }, VIEWS[here.view].draw(here)),
    noticeLine(), dialogBox(),
  ], document.body);
  dropUnshown();
});
addEventListener("hashchange", redraw);
listenForKeys(() => VIEWS[place()?.view]?.keys ?? {});
listenForFiles();
watchStatus();
