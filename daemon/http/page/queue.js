// The review queue: its filters, its list, and which patent comes next.

import { ask, newestOnly } from "./api.js";
import { button, failure, field, html, note, select, show, symbol } from "./dom.js";
import { age, count, moment, patentUrl, percent } from "./format.js";
import { chosenTask, indexing, summary } from "./status.js";
import { visit } from "./visit.js";

const PAGE = 50;
const MOST_RELOADED = 500;
const ORDERS = [["oldest", "Oldest first"], ["newest", "Newest first"], ["uncertainty", "Least certain first"]];

export class Queue {
  #filters = html("div", { class: "filters" });
  #total = html("span", { class: "note", id: "waiting" });
  #list = html("div", { class: "list" });
  #asking = newestOnly();
  #pending = null;
  #page = null;
  #items = [];
  #selected = null;
  /** Confirmed here. Under `run` the daemon lists them a little longer. */
  #finished = new Set();
  #onTaskChange;

  node = html("section", { id: "queue", "aria-label": "Review queue" },
    html("header", {}, html("h2", {}, "Queue"), this.#total), this.#filters, this.#list);

  constructor(onTaskChange) {
    this.#onTaskChange = onTaskChange;
  }

  async update(change) {
    if (change.tasks) this.#showFilters();
    // A refresh must not take the place of a request that `beside` waits for.
    else await this.#pending;
    if (change.tasks || change.journal) this.#load({ afresh: change.tasks });
  }

  select(id) {
    this.#selected = id;
    this.#showList();
    this.#list.querySelector("[aria-current=true]")?.scrollIntoView({ block: "nearest" });
  }

  focusFilters() {
    this.#filters.querySelector("select").focus();
  }

  /** Return the id of the next or the previous patent that still waits. */
  async beside(id, by) {
    const find = () => {
      const at = this.#items.findIndex((item) => item.id === id);
      const others = by > 0 ? this.#items.slice(at + 1) : this.#items.slice(0, Math.max(at, 0)).reverse();
      return others.find((item) => this.#waits(item))?.id;
    };
    if (by > 0 && !find()) await (this.#page?.next ? this.#loadMore() : this.#load());
    return find();
  }

  /** Return the id to go on with: null if none waits, undefined if this one was not listed. */
  async finish(id) {
    if (!this.#items.some((item) => item.id === id)) return undefined;
    this.#finished.add(id);
    const next = (await this.beside(id, 1)) ?? this.#items.find((item) => this.#waits(item))?.id;
    this.#showList();
    return next ?? null;
  }

  reopen(id) {
    this.#finished.delete(id);
    this.#load();
  }

  #waits = (item) => !item.gone && !this.#finished.has(item.id);

  #units() {
    const tasks = chosenTask() ? [summary.tasks[chosenTask()]] : Object.values(summary.tasks);
    return [...new Set(tasks.flatMap((task) => task.units))];
  }

  #query() {
    const unit = this.#units().includes(visit.get("unit")) ? visit.get("unit") : "";
    return { task: chosenTask(), unit, class: visit.get("class"), order: visit.get("order") };
  }

  #showFilters() {
    const query = this.#query();
    const change = (name) => (value) => {
      visit.set(name, value);
      this.#finished.clear();
      this.#load({ afresh: true });
    };
    const changeTask = (value) => {
      change("task")(value);
      this.#showFilters();
      this.focusFilters();
      this.#onTaskChange();
    };
    const named = (names, all) => [["", all], ...names.map((name) => [name, name])];
    const within = html("input", { value: query.class, placeholder: "Any", maxlength: 256 });
    within.addEventListener("change", () => change("class")(within.value.trim()));
    show(this.#filters,
      field("Task", select("Task", named(Object.keys(summary.tasks), "All"), query.task, changeTask)),
      field("Order", select("Order", ORDERS, query.order, change("order"))),
      this.#units().length > 0 && field("Unit", select("Unit", named(this.#units(), "All"), query.unit, change("unit"))),
      field("Class", within));
  }

  #load({ afresh = false } = {}) {
    if (afresh) this.#items = [];
    if (this.#items.length > MOST_RELOADED) return null;
    const limit = Math.max(PAGE, this.#items.length);
    return this.#fetch({ limit }, (items) => {
      // The open patent keeps its place after its label has come, so that there is a next one.
      const at = this.#items.findIndex((item) => item.id === this.#selected);
      if (at < 0 || items.some((item) => item.id === this.#selected)) return items;
      const earlier = new Set(this.#items.slice(0, at).map((item) => item.id));
      const place = items.findLastIndex((item) => earlier.has(item.id)) + 1;
      return items.toSpliced(place, 0, { ...this.#items[at], gone: true });
    });
  }

  #loadMore() {
    return this.#fetch({ limit: PAGE, cursor: this.#page.next }, (items) => [...this.#items, ...items]);
  }

  #fetch(paging, merge) {
    this.#pending = this.#asking(ask("v1/review", { query: { ...this.#query(), ...paging } }), (page) => {
      this.#page = page;
      this.#items = merge(page.items);
      this.#showList();
      if (page.indexed < 1) setTimeout(() => this.node.isConnected && this.#page === page && this.#load(), 2000);
    }, (error) => {
      this.#page = null;
      show(this.#total);
      show(this.#list, failure(error), button("Try again", () => this.#load()));
    });
    return this.#pending;
  }

  #showList() {
    if (!this.#page) return;
    const { total, next, indexed } = this.#page;
    const listed = this.#items.filter((item) => this.#waits(item) || item.id === this.#selected);
    const ahead = this.#items.filter((item) => !item.gone && this.#finished.has(item.id)).length;
    const focused = this.#list.querySelector("a:focus")?.hash;
    show(this.#total, `${count(total - ahead)} waiting`);
    show(this.#list, indexing(indexed), html("ol", {}, listed.map((item) => this.#row(item))),
      !listed.length && note("No patent waits for review here."),
      next && button("Show more", () => this.#loadMore()));
    [...this.#list.querySelectorAll("a")].find((link) => link.hash === focused)?.focus({ preventScroll: true });
  }

  #row({ id, title, received_at: receivedAt, selected, probability }) {
    const current = String(id === this.#selected);
    return html("li", {}, html("a", { href: patentUrl(id), "aria-current": current },
      html("span", { class: "line note" }, html("span", {}, id),
        html("time", { title: moment(receivedAt) }, age(receivedAt))),
      html("span", { class: "title" }, title ?? "No title"),
      probability !== null && html("span", { class: "line" },
        html("span", {}, symbol(selected[0]), selected.length > 1 && html("span", { class: "note" }, ` +${selected.length - 1}`)),
        html("span", { class: "note" }, percent(probability)))));
  }
}
