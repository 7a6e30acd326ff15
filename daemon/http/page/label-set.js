// The labels that an examiner is putting together for one patent, in one scheme.

import { sameSet } from "./confirming.js";
import { rankings } from "./format.js";
import { chosenTask, summary } from "./status.js";

const NONE_OF_THESE = "(none)";
const LEVELS = ["subclass", "group", "subgroup", "term", ..."123456789", "full"];

const LEAST_TICKED = 0.25;

/** A young model selects many long shots, and one key would confirm them all. */
export function ticked({ selected, ranking }) {
  const likely = ranking.filter((item, rank) => rank === 0 || item.probability >= LEAST_TICKED);
  return selected.filter((label) => likely.some((item) => item.label === label));
}

class LabelSet {
  /** `answers` are today's rankings by one task: one, or one for each theme. */
  constructor(view, scheme, task, answers) {
    this.scheme = scheme;
    this.task = task;
    this.answers = answers;
    this.places = { ...view.places[scheme] };
    this.reasons = view.reasons[task] ?? {};
    this.confirmed = view.confirmed[scheme] ?? [];
    const selected = answers.flatMap((answer) => answer.selected);
    const ranked = answers.flatMap((answer) => answer.ranking);
    /** Main label first. */
    this.accepted = [...(this.confirmed.length ? this.confirmed : answers.flatMap(ticked))];
    this.offered = [...new Set([...this.accepted, ...ranked.map((item) => item.label), ...selected])];
    this.proposed = new Set(this.accepted);
    const above = answers.flatMap((answer) =>
      [...Object.values(answer.levels ?? {}).flatMap((level) => level.ranking), ...(answer.path ?? [])]);
    // Once the model has learned this patent, its probabilities for it mean little.
    const byLabel = (items) => new Map(this.confirmed.length ? [] : items.map((item) => [item.label, item.probability]));
    this.probabilities = byLabel(ranked);
    /** A step between the levels also stands for all that is below it. */
    this.pathProbabilities = byLabel([...ranked, ...above]);
  }

  toggle(label) {
    if (this.accepted.includes(label)) this.accepted = this.accepted.filter((each) => each !== label);
    else this.accept(label);
  }

  accept(label, { main = false } = {}) {
    if (!this.offered.includes(label)) this.offered.push(label);
    const others = label === NONE_OF_THESE ? [] : this.accepted.filter((each) => each !== NONE_OF_THESE);
    this.accepted = [...new Set(main ? [label, ...others] : [...others, label])];
  }

  isChanged = () => !sameSet(this.accepted, this.confirmed);

  titleOf = (label) => this.places[label]?.title;

  /** A main group's own symbol would only repeat the step before it. */
  pathOf = (label) => (this.places[label]?.path ?? [label]).filter((step) => `${step}/00` !== label);

  /** A confirmed symbol may lie below the task's level, and then has its ancestor's reasons. */
  reasonsOf(label) {
    const explained = (this.places[label]?.path ?? [label]).findLast((step) => Object.hasOwn(this.reasons, step));
    return explained ? this.reasons[explained] : [];
  }
}

/** One set for each scheme: that of the chosen task, or else of each scheme's deepest task. */
export function labelSets(view) {
  const answers = rankings(view.today.tasks);
  const taking = Object.keys(view.today.tasks).filter((task) => Object.hasOwn(summary.tasks, task));
  const all = taking.length ? taking : Object.keys(summary.tasks);
  const answersOf = (task) => answers.filter((answer) => answer.task === task);
  const worth = (task) => (answersOf(task).some((answer) => answer.ranking.length) ? LEVELS.length : 0) +
    LEVELS.indexOf(summary.tasks[task].levels.at(-1));
  const sets = new Map();
  for (const task of all.includes(chosenTask()) ? [chosenTask()] : all.toSorted((a, b) => worth(b) - worth(a))) {
    const { scheme } = summary.tasks[task];
    if (!sets.has(scheme)) sets.set(scheme, new LabelSet(view, scheme, task, answersOf(task)));
  }
  return [...sets.values()];
}
