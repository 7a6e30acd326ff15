// Poll the daemon's summary, and say when the page is stale or has something to warn of.

import { reconnected } from "./answers.js";
import { ask } from "./api.js";
import { html, warning } from "./dom.js";
import { counted, moment, sentence } from "./format.js";
import { redraw, state } from "./state.js";
import { visit } from "./visit.js";

const PERIOD_MS = 1000;
const ANSWER_SECONDS = 5;

export async function poll() {
  const token = visit.get("token");
  const heard = await ask("page/summary", { seconds: ANSWER_SECONDS }).then(
    (summary) => ({ summary, heardAt: new Date(), trouble: null }), (trouble) => ({ trouble }));
  if (token !== visit.get("token")) return;
  if (heard.summary && (isLocked() || heard.summary.started !== state.summary?.started)) reconnected();
  Object.assign(state, heard);
  redraw();
}

export async function watchStatus() {
  for (;;) {
    if (!document.hidden || !state.summary) await poll();
    await new Promise((resume) => setTimeout(resume, PERIOD_MS));
  }
}

export const isLocked = () => state.trouble?.status === 401;
export const isStale = () => Boolean(state.trouble && state.summary);

function condition({ summary, trouble } = state) {
  if (isLocked()) return [visit.get("token") ? "wrong token" : "needs a token", "bad"];
  if (trouble) return [summary ? "stale" : "not ready", "bad"];
  if (!summary) return ["connecting", ""];
  if (summary.problem) return ["not ready", "bad"];
  return [summary.paused ? "learning paused" : "running", "good"];
}

export function health() {
  const [text, kind] = condition();
  return html("span", { id: "health", role: "status", class: kind }, text);
}

/** What the model has learned from labels that no longer stand, and has yet to unlearn. */
export function owedRepairs() {
  const { owed = 0, erased, label_edits: edits, oldest_at: oldest, running } = state.summary.owed ?? {};
  const parts = [owed > 0 && counted(owed, "patent"), edits > 0 && counted(edits, "label edit")].filter(Boolean);
  const title = ["The model still holds labels that were undone, corrected or erased, and learns again without them by itself.",
    erased > 0 && `Erased: ${erased}.`, oldest && `The oldest is from ${moment(1000 * oldest)}.`].filter(Boolean).join(" ");
  return parts.length > 0 && html("span", { id: "owed", class: "note", title }, `${running ? "unlearning" : "to unlearn:"} ${parts.join(", ")}`);
}

function troubles({ summary, trouble, heardAt } = state) {
  if (isLocked() || !(summary || trouble)) return [];
  if (!summary) return [trouble.message];
  if (trouble) return [`${trouble.message} What you see is from ${heardAt.toLocaleTimeString("en-GB")}, and may be out of date.`];
  return [
    summary.problem && `The daemon is not ready: ${summary.problem}.`,
    summary.paused && "Learning is paused. Labels are kept, and are learned after `patentd resume`.",
    summary.owed?.blocked > 0 &&
      `The model cannot unlearn ${counted(summary.owed.blocked, "patent")}, since retention has dropped text that it would have to learn again.`,
    summary.owed?.failure && `Unlearning has failed. ${sentence(summary.owed.failure)}`,
    ...Object.entries(summary.tasks).map(([name, task]) => task.suspended &&
      `Automatic routing is suspended for ${name}, so its patents go to review. ${sentence(task.suspended)}`),
  ].filter(Boolean);
}

export const warnings = () =>
  html("div", { id: "warnings", "aria-live": "polite" }, troubles().map((each) => warning(each)));

export const indexing = (share) => share < 1 &&
  warning(`The state is being indexed (${Math.floor(100 * share)}%), so this is not complete yet.`);
