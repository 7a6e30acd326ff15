// Send confirmations and their undoing, each only if nobody else's label has come in between.
// A change has a patent's `id`, its `revision` and sets `before`, and the new `labels`, by scheme.

import { written } from "./answers.js";
import { ask, Failure } from "./api.js";

const THEME_LENGTH = 5;
const ECHO_SECONDS = 60;
const ECHO_PAUSE_MS = 250;

/** Each is a list of the changes that were sent together. */
const confirmations = [];
/** By id, the count of writes from which on answers hold this page's last label. */
const writes = new Map();

export const lastWrite = (id) => writes.get(id) ?? 0;

/** Under `run` a label comes back through Kafka, a moment after it was taken. */
export const isUnseen = (id) => lastWrite(id) === Infinity;

export const sameSet = (a = [], b = []) =>
  a[0] === b[0] && a.length === b.length && a.every((each) => b.includes(each));

const labelEvents = async (id) => (await ask("page/label-events", { query: { id } })).labels;

/** Return the change as sent. F-terms replace only the themes that they name, so dropping a theme takes a retraction first. */
async function send(change, source) {
  const { id, before, labels, revision } = change;
  const post = (sets, seen) => ask("v1/labels", { body: { id, labels: sets, source }, query: { if_revision: seen } });
  const themes = new Set(labels.fterm?.map((term) => term.slice(0, THEME_LENGTH)));
  const dropsTheme = themes.size > 0 && (before.fterm ?? []).some((term) => !themes.has(term.slice(0, THEME_LENGTH)));
  if (dropsTheme) await post({ fterm: [] }, revision);
  await post(labels, dropsTheme ? null : revision);
  writes.set(id, Infinity);
  return { ...change, source, messages: dropsTheme ? 2 : 1 };
}

/** Return the revision that a sent change gave its patent. */
async function revisionAfter(sent) {
  const deadline = Date.now() + 1000 * ECHO_SECONDS;
  while (!sent.stored) {
    sent.stored = (await labelEvents(sent.id)).filter((event) => event.seq > sent.revision)[sent.messages - 1]?.seq;
    if (sent.stored) break;
    if (Date.now() > deadline) throw new Failure(0, `The labels of ${sent.id} were taken, but the daemon has yet to read them.`);
    await new Promise((resume) => setTimeout(resume, ECHO_PAUSE_MS));
  }
  return sent.stored;
}

async function whenStored(sent) {
  try {
    for (const each of sent) await revisionAfter(each);
  } finally {
    const count = written();
    for (const { id } of sent) writes.set(id, count);
  }
}

/** Send each in turn. A conflict stops only its own change, and any other failure the rest too. */
async function sendEach(changes, sendOne) {
  const result = { sent: [], conflicts: [], error: null };
  for (const change of changes) {
    try {
      result.sent.push(await sendOne(change));
    } catch (error) {
      if (error.status !== 409) return { ...result, error };
      result.conflicts.push(change);
    }
  }
  return result;
}

/** Return what was `sent`, the `conflicts`, any `error`, and a promise of their being `stored`. */
export async function confirm(changes, source) {
  const result = await sendEach(changes, (change) => send(change, source));
  if (result.sent.length) confirmations.push(result.sent);
  return { ...result, stored: whenStored(result.sent) };
}

/** Undo the last confirmation, as `confirm` answers; null if there is none. */
export async function undo() {
  const last = confirmations.pop();
  if (!last) return null;
  const result = await sendEach(last, async (change) => {
    const { id, before, labels, source } = change;
    const back = await send({ id, before: labels, labels: before, revision: await revisionAfter(change) }, source);
    // The confirmation before it stands again, at the revision of this undoing.
    const earlier = confirmations.flat().findLast((each) => each.id === id && each.stored === change.revision);
    if (earlier) Object.assign(earlier, { revision: back.revision, messages: back.messages, stored: null });
    return back;
  });
  const left = last.slice(result.sent.length + result.conflicts.length);
  if (left.length) confirmations.push(left);
  return { ...result, stored: whenStored(result.sent) };
}

export const lastSource = async (id) => (await labelEvents(id).catch(() => [])).at(-1)?.source ?? "Someone else";

/** After labels were renamed or deleted, an undo would bring the old names back. */
export const forgetConfirmations = () => confirmations.splice(0);

let writing = Promise.resolve();
let unfinished = 0;

export const isWriting = () => unfinished > 0;

/** Writes take turns, so that an undo that comes early waits for its confirmation. */
export function inTurn(write) {
  unfinished++;
  writing = writing.then(write, write).finally(() => unfinished--);
  return writing;
}
