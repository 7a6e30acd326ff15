// What the daemon said. An answer is held under its question, for as long as the page shows it,
// and is asked for again when the daemon's state has moved on.

import { address, ask } from "./api.js";
import { button, failure, note } from "./dom.js";
import { redraw, state } from "./state.js";

// An answer rests this many times as long as it took, so that a slow one cannot hog the daemon.
const REST = 4;
const RETRY_MS = 1500;
const held = new Map();
let [connections, writes] = [0, 0];

/** After a restart, or with another token, nothing that is held can be trusted. */
export const reconnected = () => ++connections;

/** Call it once a write of this page is stored. Answers whose `writes` reach the result have it. */
export function written() {
  for (const entry of held.values()) entry.restsUntil = 0;
  redraw();
  return ++writes;
}

const stamp = () => `${state.summary.stamp} ${writes}`;

async function load(entry) {
  const [asked, began] = [{ connections, writes, stamp: stamp() }, performance.now()];
  try {
    Object.assign(entry, asked, { value: await entry.load(entry.abort.signal), error: null });
  } catch (error) {
    Object.assign(entry, asked, { error, writes: entry.writes });
  }
  const rest = entry.error ? RETRY_MS : REST * (performance.now() - began);
  Object.assign(entry, { pending: null, restsUntil: asked.writes === writes ? performance.now() + rest : 0 });
  redraw();
}

function isDue(entry, isOld) {
  if (entry.connections !== connections) return true;
  if (performance.now() < entry.restsUntil) return false;
  if (entry.error) return entry.error.isPassing || entry.stamp !== stamp();
  return isOld ? isOld(entry.value) : entry.stamp !== stamp();
}

/**
 * Return the entry for a question, with its `value` and `error` so far. Call it while drawing.
 * `isOld(value)` replaces the rule that any change of the daemon's state outdates the answer.
 */
export function answerOf(question, loader, isOld) {
  if (!held.has(question)) held.set(question, { abort: new AbortController() });
  const entry = Object.assign(held.get(question), { isShown: true, load: loader });
  if (!entry.pending && isDue(entry, isOld)) entry.pending = load(entry);
  return entry;
}

export const answer = (path, query, { isOld, ...options } = {}) =>
  answerOf(address(path, query), (signal) => ask(path, { query, signal, ...options }), isOld);

/** Resolve once an answer that was asked for after this call has come. */
export async function refresh(entry) {
  await entry.pending;
  await (entry.pending ??= load(entry));
}

/** Call it after each drawing. */
export function dropUnshown() {
  for (const [question, entry] of held) {
    if (!entry.isShown) {
      entry.abort.abort();
      held.delete(question);
    }
    entry.isShown = false;
  }
}

/** Draw an answer's value, or else say that it is on its way or why it failed. */
export const whenAnswered = (entry, draw, waiting = "Loading…") => [
  entry.error && failure(entry.error, " ", button("Try again", () => refresh(entry), "", "link")),
  entry.value === undefined ? !entry.error && note(waiting) : draw(entry.value),
];
