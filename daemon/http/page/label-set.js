// The labels that an examiner is putting together for one patent, in one scheme.

import { sameSet } from "./confirming.js";
import { rankings } from "./format.js";
import { isAtOrBelow } from "./labels.js";
import { chosenTask, NONE_OF_THESE, taskNames, taskOf } from "./tasks.js";

const LEVELS = ["subclass", "group", "subgroup", "term", ..."123456789", "full"];
const UPPER_SYMBOLS = { subclass: /^[A-HY]\d\d[A-Z]$/, group: /^[A-HY]\d\d[A-Z]\d+$/ };
const LEAST_TICKED = 0.25;

const unique = (labels) => [...new Set(labels)];

/** A young model selects many long shots, and one key would confirm them all. */
export function ticked({ selected, ranking }) {
  const likely = ranking.filter((item, rank) => rank === 0 || item.probability >= LEAST_TICKED);
  return selected.filter((label) => likely.some((item) => item.label === label));
}

export class LabelSet {
  /** The symbol under which the labels are ranked, if one was accepted on the way down. */
  within = null;
  /** The upper level whose candidates are listed; null for the task's own. */
  upper = null;
  /** Offered even if the model does not rank them: an own scheme's labels, or those just below `within`. */
  listed = [];
  places = Object.create(null);
  /** The examiner's own labels, the main one first. */
  #chosen;
  /** The likely suggestions count as accepted, until the examiner changes a tick. */
  #isSuggesting;
  #first;
  #known;
  #added = [];

  constructor(view, task) {
    const { scheme, levels, own } = taskOf(task);
    Object.assign(this, { task, scheme, levels, own });
    this.confirmed = this.#chosen = this.#first = view.confirmed[scheme] ?? [];
    this.#isSuggesting = !this.confirmed.length || Boolean(view.unfinished?.includes(task));
    /** Once the model has learned this patent, its probabilities for it mean little. */
    this.isFinished = !this.#isSuggesting;
    this.rankBy(view);
  }

  /** `answers` are today's rankings by the task: one, or one for each theme. */
  rankBy(view) {
    this.answers = rankings(view.today.tasks).filter((answer) => answer.task === this.task);
    this.reasons = view.reasons[this.task] ?? {};
    this.#known = view.known?.[this.scheme] ?? [];
    Object.assign(this.places, view.places[this.scheme]);
  }

  get suggested() {
    return this.upper ? [] : this.answers.flatMap(ticked);
  }

  /** A symbol above the task's level stands only until there are some below it, which take its place. */
  get accepted() {
    const all = unique([...this.#chosen, ...(this.#isSuggesting ? [...this.suggested, this.within] : [])]).filter(Boolean);
    const isOutdone = (label) => (label === this.within || this.isShallow(label)) &&
      all.some((other) => other !== label && this.#isBelow(other, label));
    const inPlaces = all.flatMap((label) => (isOutdone(label) ? all.filter((other) => this.#isBelow(other, label)) : label));
    return unique(inPlaces).filter((label) => !isOutdone(label));
  }

  get offered() {
    if (this.upper) return unique([...this.#ranking().map((item) => item.label), ...(this.within ? this.listed : [])]);
    const { accepted } = this;
    const first = this.#first.filter((label) => !this.isShallow(label));
    const ranked = [...this.#ranking().map((item) => item.label), ...this.answers.flatMap((answer) => answer.selected)];
    const rest = this.listed.filter((label) => !this.within || this.#isBelow(label, this.within));
    return unique([...first, ...ranked, ...rest, ...this.#added, ...accepted]);
  }

  toggle(label) {
    if (!this.accepted.includes(label)) return this.accept(label);
    this.#added.push(label);
    return this.#choose(this.accepted.filter((each) => each !== label));
  }

  accept(label, { main = false } = {}) {
    const others = label === NONE_OF_THESE ? [] : this.accepted.filter((each) => each !== NONE_OF_THESE);
    this.#added.push(label);
    this.upper = null;
    this.#choose(unique(main ? [label, ...others] : [...others, label]));
  }

  /** The levels that can be walked down, the task's own last; none in a flat task or a flat scheme. */
  get walk() {
    if (!this.answers[0]?.levels) return [];
    if (!this.own) return this.levels;
    const isTree = this.within || Object.values(this.places).some(({ path }) => path.length > 1);
    return isTree ? [this.levels[0], this.levels.at(-1)] : [];
  }

  get depth() {
    return this.upper ? this.walk.indexOf(this.upper) : this.walk.length - 1;
  }

  /** Accept an upper symbol, and go on among what lies below it. */
  enter(label) {
    const below = this.own ? -1 : this.walk.findIndex((level) => UPPER_SYMBOLS[level]?.test(label)) + 1;
    this.#goTo(below > 0 ? below : this.walk.length - 1, label);
  }

  /** List a level's candidates, under what was accepted above that level. */
  showLevel(depth) {
    const path = this.within ? this.#path(this.within) : [];
    const above = this.walk.slice(0, depth).map((level) => path.find((step) => this.own || UPPER_SYMBOLS[level]?.test(step)));
    this.#goTo(depth, above.findLast(Boolean) ?? null);
  }

  /** Start a walk. What an earlier one ended in is kept, since a patent may need several. */
  startWalk() {
    if (this.within) this.#choose(this.accepted);
    this.showLevel(0);
  }

  isChanged = () => !sameSet(this.accepted, this.confirmed);

  isShallow = (label) => !this.own && Object.entries(UPPER_SYMBOLS).some(([level, pattern]) =>
    pattern.test(label) && LEVELS.indexOf(level) < LEVELS.indexOf(this.levels.at(-1)));

  titleOf = (label) => this.places[label]?.title;

  /** A main group's own symbol would only repeat the step before it. */
  pathOf = (label) => this.#path(label).filter((step) => `${step}/00` !== label);

  probabilityOf = (label) => (this.isFinished ? undefined : this.#ranking().find((item) => item.label === label)?.probability);

  /** A step of a path also stands for all that is below it. */
  stepOf(label) {
    const items = this.isFinished ? [] : this.answers.flatMap((answer) =>
      [...(answer.path ?? []), ...Object.values(answer.levels ?? {}).flatMap((level) => level.ranking), ...answer.ranking]);
    const known = this.#known.some((each) => this.#isBelow(each, label));
    return { ...items.find((item) => item.label === label), label, title: this.titleOf(label), known };
  }

  /** A confirmed symbol may lie below the task's level, and then has its ancestor's reasons. */
  reasonsOf(label) {
    const explained = this.#path(label).findLast((step) => Object.hasOwn(this.reasons, step));
    return explained ? this.reasons[explained] : [];
  }

  /** The ids of the patents of the same invention that bear this label. */
  relativesWith = (label) => unique(this.answers.flatMap((answer) => answer.relatives ?? [])
    .filter(({ labels }) => labels.some((each) => each === label || this.#isBelow(each, label))).map(({ id }) => id));

  #path = (label) => this.places[label]?.path ?? [label];

  #isBelow = (label, above) => this.#path(label).includes(above) || (!this.own && isAtOrBelow(label, above));

  #ranking = () => this.answers.flatMap((answer) => (this.upper ? answer.levels?.[this.upper] : answer)?.ranking ?? []);

  #choose(labels) {
    [this.#chosen, this.#isSuggesting] = [labels, false];
  }

  #goTo(depth, within) {
    this.upper = depth < this.walk.length - 1 ? this.walk[depth] : null;
    // What is listed anew is ticked anew; a level that is only looked at changes no tick.
    if (within !== this.within) [this.#isSuggesting, this.isFinished] = [true, false];
    [this.within, this.#first, this.#added] = [within, this.#chosen, []];
  }
}

/** One task for each scheme: the chosen one, or else each scheme's deepest. */
export function tasksToShow(view) {
  const answers = rankings(view.today.tasks);
  const taking = taskNames().filter((task) => Object.hasOwn(view.today.tasks, task));
  const all = taking.length ? taking : taskNames();
  const ranks = (task) => answers.some((answer) => answer.task === task && answer.ranking.length);
  const worth = (task) => (ranks(task) ? LEVELS.length : 0) + LEVELS.indexOf(taskOf(task).levels.at(-1));
  const wanted = all.includes(chosenTask()) ? [chosenTask()] : all.toSorted((a, b) => worth(b) - worth(a));
  return wanted.filter((task, at) => at === wanted.findIndex((other) => taskOf(other).scheme === taskOf(task).scheme));
}
