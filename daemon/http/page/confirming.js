// Send a confirmation or its undoing, each only if nobody else's label has come in between.

import { ask, Failure } from "./api.js";

const THEME_LENGTH = 5;
const ECHO_TRIES = 40;
const ECHO_PAUSE_MS = 400;

export const sameSet = (a = [], b = []) =>
  a[0] === b[0] && a.length === b.length && a.every((each) => b.includes(each));

const send = (id, labels, source, revision) =>
  ask("v1/labels", { body: { id, labels, source }, query: { if_revision: revision } });

/** F-terms replace only the themes that they name, so dropping a theme takes a retraction first. */
async function replace(id, before, labels, source, revision) {
  const themes = new Set(labels.fterm?.map((term) => term.slice(0, THEME_LENGTH)));
  if (!themes.size || (before.fterm ?? []).every((term) => themes.has(term.slice(0, THEME_LENGTH)))) {
    return send(id, labels, source, revision);
  }
  await send(id, { fterm: [] }, source, revision);
  return send(id, labels, source, null);
}

/** Return the confirmation, for `undo`. `labels` has the schemes that change. */
export async function confirm(view, labels, source) {
  await replace(view.id, view.confirmed, labels, source, view.revision);
  const before = Object.fromEntries(Object.keys(labels).map((scheme) => [scheme, view.confirmed[scheme] ?? []]));
  return { id: view.id, revision: view.revision, labels, before, source };
}

/** Under `run` a label comes back through Kafka, a moment after it was taken. */
export async function whenStored({ id, revision, labels, source }) {
  for (let tries = 0; tries < ECHO_TRIES; tries++) {
    const view = await ask("page/patent", { query: { id } });
    const since = view.history.filter((event) => event.kind === "label" && event.seq > revision);
    if (since.some((event) => event.source !== source)) {
      throw new Failure(409, `${since.findLast((event) => event.source !== source).source ?? "Someone else"} has confirmed ${id} since.`);
    }
    if (Object.entries(labels).every(([scheme, set]) => sameSet(set, view.confirmed[scheme]))) return view;
    await new Promise((resume) => setTimeout(resume, ECHO_PAUSE_MS));
  }
  throw new Failure(0, `The labels of ${id} are safe in Kafka, but the daemon has yet to read them.`);
}

export async function undo(confirmation) {
  const { id, labels, before, source } = confirmation;
  const { revision } = await whenStored(confirmation);
  await replace(id, labels, before, source, revision);
  return { id, revision, labels: before, source };
}
