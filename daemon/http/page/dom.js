// Describe elements. A string among the children is text, so a patent's markup is never parsed.

import { redrawing } from "./state.js";
import { h } from "./vendor/preact.module.js";

export const byId = (id) => document.getElementById(id);

export function html(tag, attributes = {}, ...children) {
  const pairs = Object.entries(attributes).map(([name, value]) =>
    [name, name.startsWith("on") && value ? redrawing(value) : value]);
  return h(tag, Object.fromEntries(pairs), ...children);
}

export const note = (...text) => html("p", { class: "note" }, text);
export const aside = (...text) => html("span", { class: "note" }, text);
export const warning = (...text) => html("p", { class: "warning" }, text);
export const failure = (error, ...more) => html("p", { class: "error", role: "alert" }, error.message, more);
export const symbol = (label) => html("span", { class: "symbol" }, label);
export const link = (href, ...text) => html("a", { href }, text);
export const field = (name, control) => html("label", { class: "field" }, html("span", {}, name), control);
export const actions = (...children) => html("div", { class: "actions" }, ...children);

export const button = (text, onclick, key, kind = "", attributes = {}) =>
  html("button", { type: "button", class: kind, onclick, ...attributes },
    text, key && html("kbd", { "aria-hidden": "true" }, key));

/** An option is a pair of its value and its text, or a string that is both. */
export const select = (name, options, value, choose) =>
  html("select", { "aria-label": name, value, onchange: (event) => choose(event.target.value) },
    options.map((each) => (Array.isArray(each) ? each : [each, each]))
      .map(([key, text]) => html("option", { key, value: key }, text)));

export const choice = (name, ...rest) => field(name, select(name, ...rest));

/** `submit` is given the values of the named fields, trimmed, and the form. */
export const form = (attributes, submit, ...children) => html("form", {
  ...attributes,
  onsubmit(event) {
    event.preventDefault();
    const values = [...new FormData(event.target)].map(([name, value]) => [name, value.trim()]);
    return submit(Object.fromEntries(values), event.target);
  },
}, ...children);

export const table = (attributes, headings, rows) => html("table", attributes,
  html("thead", {}, html("tr", {}, headings.map((each) => html("th", { scope: "col" }, each)))),
  html("tbody", {}, rows.map(([first, ...cells]) => html("tr", {}, html("th", { scope: "row" }, first),
    cells.map((cell, at) => html("td", { "data-name": headings[at + 1] }, cell))))));
