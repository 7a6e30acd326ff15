// Poll the daemon's summary, and say when the page is stale, locked, or has something to warn of.

import { ask } from "./api.js";
import { byId, html, show, warning } from "./dom.js";
import { sentence } from "./format.js";
import { visit } from "./visit.js";

const PERIOD_MS = 2000;
const ANSWER_SECONDS = 5;
const listeners = new Set();
let heardAt = null;
let shownWarnings = "";

/** The last answer, or null before the first. */
export let summary = null;
export const onSummary = (listener) => listeners.add(listener);

/** The task chosen for this visit, as long as the daemon has it. */
export const chosenTask = () => (Object.hasOwn(summary.tasks, visit.get("task")) ? visit.get("task") : "");

/** For views that need one task: the chosen one, or else that with the most labels. */
export const someTask = () => chosenTask() ||
  Object.entries(summary.tasks).sort((a, b) => b[1].labels_learned - a[1].labels_learned)[0]?.[0];

function showHealth(text, kind, warnings = []) {
  Object.assign(byId("health"), { textContent: text, className: kind });
  document.body.classList.toggle("stale", text === "stale");
  // Left alone while it is the same, so that it is not read out again.
  if (shownWarnings === (shownWarnings = warnings.join())) return;
  show(byId("warnings"), warnings.map((each) => warning(each)));
}

function showLocked(locked) {
  byId("main").hidden = locked;
  if (locked && byId("sign-in").hidden) setTimeout(() => byId("token").focus());
  byId("sign-in").hidden = !locked;
}

function showFailure(error) {
  if (error.status === 401) {
    showLocked(true);
    return showHealth(visit.get("token") ? "wrong token" : "needs a token", "bad");
  }
  if (!heardAt) return showHealth("not ready", "bad", [error.message]);
  const since = heardAt.toLocaleTimeString("en-GB");
  return showHealth("stale", "bad", [`${error.message} What you see is from ${since}, and may be out of date.`]);
}

function showSummary() {
  const suspended = Object.entries(summary.tasks).filter(([, task]) => task.suspended);
  const warnings = [
    summary.problem && `The daemon is not ready: ${summary.problem}.`,
    summary.paused && "Learning is paused. Labels are kept, and are learned after `patentd resume`.",
    ...suspended.map(([name, task]) =>
      `Automatic routing is suspended for ${name}, so its patents go to review. ${sentence(task.suspended)}`),
  ].filter(Boolean);
  showLocked(false);
  if (summary.problem) showHealth("not ready", "bad", warnings);
  else showHealth(summary.paused ? "learning paused" : "running", "good", warnings);
}

async function refresh() {
  const before = summary;
  try {
    summary = await ask("page/summary", { seconds: ANSWER_SECONDS });
  } catch (error) {
    return showFailure(error);
  }
  const recovered = byId("health").className !== "good";
  heardAt = new Date();
  showSummary();
  const tasksOf = (each) => JSON.stringify(Object.entries(each.tasks).map(([name, task]) => [name, task.units]));
  const change = {
    tasks: !before || tasksOf(before) !== tasksOf(summary) || before.read_only !== summary.read_only,
    journal: recovered || before.seq !== summary.seq,
  };
  for (const listener of listeners) listener(change);
}

export async function watchStatus() {
  byId("sign-in").addEventListener("submit", (event) => {
    event.preventDefault();
    visit.set("token", byId("token").value.trim());
    refresh();
  });
  for (;;) {
    if (!document.hidden || !summary) await refresh();
    await new Promise((resume) => setTimeout(resume, PERIOD_MS));
  }
}

export const indexing = (share) => share < 1 && html("p", { class: "warning" },
  `The state is being indexed (${Math.floor(100 * share)}%), so this is not complete yet.`);
