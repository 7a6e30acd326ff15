// An examiner's work on one patent. Once edited, it is kept until it is confirmed or given up.

import { answer, answerOf } from "./answers.js";
import { ask } from "./api.js";
import { isUnseen, lastWrite } from "./confirming.js";
import { patentUrl } from "./format.js";
import { LabelSet, tasksToShow } from "./label-set.js";
import { changeSince } from "./patent.js";
import { chosenTask, NONE_OF_THESE, ownLabelNames } from "./tasks.js";

const MOST_LISTED = 30;
const drafts = new Map();

/** The model may rank nothing under a symbol that has no examples. */
function childrenOf(set) {
  const found = set.within && answer("page/scheme", { name: set.scheme, parent: set.within }, { isOld: () => false }).value;
  if (!found) return [];
  Object.assign(set.places, found.places);
  return found.entries.map((entry) => entry.label).filter((label) => set.isShallow(label) === Boolean(set.upper));
}

class Draft {
  cursor = 0;
  isEdited = false;
  /** What has happened to the patent since the examiner saw it, and why a confirmation failed. */
  change = null;
  problem = null;
  hovered = null;
  /** Whether a key came before the list that it was meant for. The next Enter then confirms nothing. */
  hasMissedKey = false;
  #sets = new Map();

  /** `view` is the patent as the examiner saw it, and `ranked` is it under the accepted upper symbols. */
  constructor(view) {
    this.view = this.ranked = view;
    this.write = lastWrite(view.id);
  }

  follow(latest) {
    this.change = changeSince(this.view, latest);
    if (!this.change) this.view = latest;
    this.sets = tasksToShow(this.view).map((task) =>
      this.#sets.get(task) ?? this.#sets.set(task, new LabelSet(this.view, task)).get(task));
    const known = this.sets.filter((set) => set.within).map((set) => `${set.scheme}:${set.within}`);
    this.ranking = known.length
      ? answer("page/patent", { id: this.view.id, task: chosenTask(), known }, { isOld: () => false })
      : { value: this.view };
    this.ranked = this.ranking.value ?? this.ranked;
    for (const set of this.sets) {
      set.rankBy(this.ranked);
      set.listed = set.own ? [...ownLabelNames(set.task).slice(0, MOST_LISTED), NONE_OF_THESE] : childrenOf(set);
    }
  }

  get isRanking() {
    return !this.ranking.value;
  }

  rows = () => (this.isRanking ? [] : this.sets.flatMap((set) => set.offered.map((label) => ({ set, label }))));

  pointed() {
    const row = this.rows()[this.cursor];
    return this.hovered ?? { words: row?.set.reasonsOf(row.label) ?? [], label: row?.label };
  }

  /** The sets that differ from what is stored, by scheme. */
  changes = () => Object.fromEntries(this.sets.filter((set) => set.isChanged()).map((set) => [set.scheme, set.accepted]));
}

/** Return the patent's `draft` once its view has come, and the `latest` answer for that view. */
export function openDraft(id) {
  for (const [other, draft] of drafts) if (other !== id && !draft.isEdited) drafts.delete(other);
  if (isUnseen(id)) return { latest: {} };
  const events = answer("page/label-events", { id });
  const query = { id, task: chosenTask() };
  // Suggestions hold still while they are read, so only an event of this patent outdates them.
  const latest = answerOf(JSON.stringify(["patent", query, lastWrite(id)]),
    (signal) => ask("page/patent", { query, signal }), (view) => events.value?.last_seq > view.last_seq);
  if (!latest.value) return { latest };
  if (latest.value.id !== id) {
    // The address has another spelling of its number.
    location.replace(patentUrl(latest.value.id));
    return { latest: {} };
  }
  if (!drafts.has(id) || (!isEdited(id) && drafts.get(id).write !== lastWrite(id))) drafts.set(id, new Draft(latest.value));
  drafts.get(id).follow(latest.value);
  return { latest, draft: drafts.get(id) };
}

export const dropDraft = (id) => drafts.delete(id);
export const isEdited = (id) => Boolean(drafts.get(id)?.isEdited);

addEventListener("beforeunload", (event) => [...drafts.keys()].some(isEdited) && event.preventDefault());
