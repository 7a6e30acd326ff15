// The pane in which labels are accepted, struck, added and confirmed.

import { button, html, note, show, symbol } from "./dom.js";
import { labelSets } from "./label-set.js";
import { guessWarning, pathList, probabilityBar, reasonList, skippedWarning, unitLine } from "./labels.js";
import { pickLabel } from "./picker.js";
import { summary } from "./status.js";

export class Editor {
  #body = html("div", { class: "sets" });
  #message = html("div", { "aria-live": "assertive" });
  #cursor = 0;
  #view;
  #sets;
  #mark;

  /** `mark` is given the reasons of the label at the cursor, and the label. */
  constructor(view, mark, actions) {
    this.#view = view;
    this.#sets = labelSets(view);
    this.#mark = mark;
    const confirm = button("Confirm", actions.confirm, "Enter", "primary");
    confirm.disabled = Boolean(summary.read_only);
    this.node = html("section", { id: "editor", "aria-label": "Labels" }, this.#body,
      html("footer", {}, this.#message, summary.read_only && note(`You cannot confirm: ${summary.read_only}.`),
        html("div", { class: "actions" }, confirm, button("Add label", () => this.pick(), "a"), button("Skip", actions.skip, "n"))));
    this.#show();
  }

  /** The sets that differ from what is stored, by scheme. */
  changes() {
    return Object.fromEntries(this.#sets.filter((set) => set.isChanged()).map((set) => [set.scheme, set.accepted]));
  }

  isEmpty = () => this.#sets.every((set) => !set.accepted.length);

  say(message) {
    if (this.#message.textContent !== message.textContent) show(this.#message, message);
  }

  move(by) {
    this.#point(Math.max(0, Math.min(this.#rows().length - 1, this.#cursor + by)));
    const box = this.#body.querySelectorAll("input")[this.#cursor];
    box?.focus({ preventScroll: true });
    if (by) box?.closest("li").scrollIntoView({ block: "nearest" });
  }

  toggle(at = this.#cursor) {
    this.#change(at, ({ set, label }) => set.toggle(label));
  }

  makeMain(at = this.#cursor) {
    this.#change(at, ({ set, label }) => set.accept(label, { main: true }));
  }

  async pick(into = this.#rows()[this.#cursor]?.set ?? this.#sets[0]) {
    const row = this.#rows()[this.#cursor];
    const near = row?.set === into ? into.pathOf(row.label).at(-2) : undefined;
    const schemes = this.#sets.map((set) => set.scheme);
    const picked = await pickLabel(schemes, into.scheme, near, this.#view.patent?.themes ?? []);
    if (!picked) return this.move(0);
    const set = this.#sets.find((each) => each.scheme === picked.scheme);
    Object.assign(set.places, picked.places);
    set.accept(picked.symbol);
    this.#change(this.#rows().findIndex((each) => each.set === set && each.label === picked.symbol), () => {});
    return this.#body.querySelector(".cursor").scrollIntoView({ block: "nearest" });
  }

  #rows = () => this.#sets.flatMap((set) => set.offered.map((label) => ({ set, label })));

  #change(at, action) {
    const row = this.#rows()[at];
    if (!row) return;
    action(row);
    this.#cursor = at;
    this.#show();
    this.move(0);
  }

  #show() {
    let at = 0;
    show(this.#body, skippedWarning(this.#view.today), this.#sets.map((set) => html("section", { "aria-label": set.scheme },
      html("header", {}, html("h3", {}, set.scheme), html("span", { class: "note" }, this.#origin(set)),
        this.#sets.length > 1 && button("Add", () => this.pick(set), "", "quiet")),
      set.answers.map(guessWarning).find(Boolean), this.#path(set), !set.confirmed.length && unitLine(set.answers[0]?.unit),
      html("ol", { class: "labels" }, set.offered.map((label) => this.#row(set, label, at++))))));
    this.#point(this.#cursor);
  }

  #origin(set) {
    if (set.confirmed.length) return "confirmed; change it to correct it";
    return set.answers.some((answer) => answer.ranking.length) ? `suggested now by task ${set.task}` : "no suggestion yet";
  }

  #path(set) {
    const steps = set.accepted.length ? set.pathOf(set.accepted[0]) : [];
    return steps.length > 1 &&
      pathList(steps.map((label) => ({ label, title: set.titleOf(label), probability: set.pathProbabilities.get(label) })));
  }

  #point(at) {
    this.#cursor = at;
    this.#body.querySelectorAll(".labels > li").forEach((row, index) => row.classList.toggle("cursor", index === at));
    const row = this.#rows()[at];
    this.#mark(row ? row.set.reasonsOf(row.label) : [], row?.label);
  }

  #row(set, label, at) {
    const [accepted, main] = [set.accepted.includes(label), set.accepted[0] === label];
    const state = accepted ? "accepted" : set.proposed.has(label) && "struck";
    // A subgroup's title, such as "with teeth", continues its parent's.
    const continues = /^\W*\p{Ll}/u.test(set.titleOf(label) ?? "");
    const parent = continues && set.titleOf(set.pathOf(label).at(-2));
    const box = html("input", {
      type: "checkbox", checked: accepted, "aria-label": label, onchange: () => this.toggle(at),
      // The row at the cursor is taller, and rows must not move between a click's press and release.
      onfocus: () => box.matches(":focus-visible") && this.#point(at),
    });
    const mainButton = html("button", {
      type: "button", class: "main", tabindex: -1, onclick: () => this.makeMain(at),
      "aria-pressed": String(main), "aria-label": `Main label: ${label}`,
    }, main ? "main" : "make main");
    const onclick = (event) => event.target.matches("input, button") || this.move(at - this.#cursor);
    return html("li", { class: state, onclick }, box,
      html("div", { class: "line" }, symbol(label), mainButton, probabilityBar(set.probabilities.get(label))),
      html("div", { class: "about" }, html("span", { class: "title" }, set.titleOf(label)),
        parent && html("span", { class: "parent note" }, `under: ${parent}`),
        reasonList(set.reasonsOf(label))));
  }
}
