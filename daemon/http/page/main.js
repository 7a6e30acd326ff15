// Start the page, and show the view that the address names.

import { classifyView } from "./classify.js";
import { byId, show } from "./dom.js";
import { showExaminer } from "./examiner.js";
import { listenForKeys } from "./keys.js";
import { learningView } from "./learning.js";
import { listenForLookUp } from "./look-up.js";
import { qualityView } from "./quality.js";
import { reviewView } from "./review.js";
import { onSummary, summary, watchStatus } from "./status.js";

// A view has a `node`. It may have `enter(id)`, `update(change)`, and `keys` with an action for each.
const MAKERS = { review: reviewView, classify: classifyView, learning: learningView, quality: qualityView };
const views = {};
let current = null;

function decoded(text) {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

function route() {
  if (!summary) return;
  const [, part, rest] = /^#\/([a-z]+)(?:\/(.+))?$/s.exec(location.hash) ?? [];
  const usual = part === "patents" || !summary.read_only ? "review" : "learning";
  const name = Object.hasOwn(MAKERS, part) ? part : usual;
  for (const link of document.querySelectorAll("#bar nav a")) {
    link.setAttribute("aria-current", link.hash === `#/${name}` ? "page" : "false");
  }
  const view = (views[name] ??= MAKERS[name]());
  if (view !== current) {
    current = view;
    show(byId("main"), view.node);
    view.update?.({ tasks: true, journal: true });
  }
  view.enter?.(part === "patents" && rest ? decoded(rest) : null);
}

onSummary((change) => {
  showExaminer();
  if (current) current.update?.(change);
  else route();
});
addEventListener("hashchange", route);
listenForKeys(() => current?.keys ?? {});
listenForLookUp();
watchStatus();
