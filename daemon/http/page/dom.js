// Build elements. Children are appended as nodes or text, so a patent's markup is never parsed.

export const byId = (id) => document.getElementById(id);

const present = (children) =>
  children.flat(Infinity).filter((child) => child || child === 0);

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (value || value === 0 || value === "") node.setAttribute(name, value === true ? "" : value);
  }
  node.append(...present(children));
  return node;
}

export const html = (tag, attributes = {}, ...children) =>
  fill(document.createElement(tag), attributes, children);

export const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

export const show = (node, ...children) => node.replaceChildren(...present(children));

export const note = (...text) => html("p", { class: "note" }, text);
export const warning = (...text) => html("p", { class: "warning" }, text);
export const failure = (error) => html("p", { class: "error", role: "alert" }, error.message);
export const symbol = (label) => html("span", { class: "symbol" }, label);
export const field = (name, control) => html("label", { class: "field" }, html("span", {}, name), control);

export const button = (text, onclick, key, kind = "") =>
  html("button", { type: "button", class: kind, onclick }, text, key && html("kbd", { "aria-hidden": "true" }, key));

export function select(name, options, value, onchange) {
  const control = html("select", { "aria-label": name, onchange: () => onchange(control.value) },
    options.map(([key, text]) => new Option(text, key, false, key === value)));
  return control;
}

/** Show a modal dialog, which is removed when it closes. */
export function dialog(name, ...children) {
  const box = html("dialog", { "aria-label": name, onclose: () => box.remove() },
    html("header", {}, html("h2", {}, name), button("Close", () => box.close(), "Esc", "quiet")), children);
  document.body.append(box);
  box.showModal();
  box.querySelector("input")?.focus();
  return box;
}
