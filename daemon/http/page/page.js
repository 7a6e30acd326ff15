"use strict";
const $ = (id) => document.getElementById(id);
const number = (value) => value.toLocaleString("en");
const MOST_CHIPS = 6;
let token = "";
let latest = null;

// Children are appended as nodes or text, so a patent's markup is never parsed.
function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children.flat());
  return node;
}
const html = (tag, attributes, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
const note = (text) => html("p", { class: "note" }, text);

async function ask(path, body) {
  const headers = token ? { Authorization: `Bearer ${token}` } : {};
  const response = await fetch(path, body ? { method: "POST", headers, body } : { headers });
  $("main").hidden = response.status === 401;
  $("sign-in").hidden = response.status !== 401;
  if (response.status === 401) throw new Error(token ? "wrong token" : "needs a token");
  const answer = await response.json();
  if (!response.ok) throw new Error(answer.detail);
  return answer;
}

function chart(title, measure, { points, served }) {
  const [left, top, width, height] = [30, 24, 340, 180];
  const [first, last] = [points[0].cases, points.at(-1).cases];
  const values = points.flatMap((point) => Object.values(point.learners).map((each) => each[measure]));
  const floor = Math.min(0.8, Math.floor(Math.min(...values) * 5) / 5);
  const x = (cases) => left + (last > first ? (cases - first) / (last - first) : 1) * width;
  const y = (value) => top + ((1 - value) / (1 - floor)) * height;
  const grid = [0, 0.2, 0.4, 0.6, 0.8, 1].filter((value) => value >= floor).flatMap((value) => [
    svg("line", { x1: left, x2: left + width, y1: y(value), y2: y(value) }),
    svg("text", { x: left - 6, y: y(value) + 4, "text-anchor": "end" }, value.toFixed(1)),
  ]);
  const curves = Object.keys(points.at(-1).learners).map((learner) => svg("polyline", {
    class: learner + (learner === served ? " served" : ""),
    points: points.filter((point) => point.learners[learner])
      .map((point) => `${x(point.cases)},${y(point.learners[learner][measure])}`).join(" "),
  }));
  return svg("svg", { viewBox: "0 0 376 226", role: "img", "aria-label": title }, grid, curves,
    svg("text", { x: left, y: 12 }, title),
    svg("text", { x: left, y: 221 }, number(first)),
    svg("text", { x: left + width, y: 221, "text-anchor": "end" }, `${number(last)} labelled`));
}

function showLearning() {
  const names = Object.keys(latest.tasks);
  for (const name of names) {
    if (![...$("task").options].some((each) => each.value === name)) $("task").add(new Option(name));
  }
  $("task").hidden = !names.length;
  const task = latest.tasks[$("task").value];
  if (!task) return $("charts").replaceChildren(note("No label has met its patent yet."));
  $("charts").replaceChildren(chart("MAP", "map", task), chart("Micro-F1", "f1_micro", task));
  const ranked = Object.entries(task.points.at(-1).learners).sort((a, b) => b[1].map - a[1].map);
  $("legend").replaceChildren(...ranked.map(([learner, now]) => html("li", { class: learner },
    html("span", {}, `${learner}${learner === task.served ? " (served)" : ""} ` +
      `MAP ${now.map.toFixed(3)}, F1 ${now.f1_micro.toFixed(3)}`))));
}

const rankings = (tasks) => Object.entries(tasks).flatMap(([task, answer]) =>
  answer.themes ? Object.entries(answer.themes).map(([theme, each]) => [task, theme, each])
    : [[task, "", answer]]);

function chips(labels, confirmed = []) {
  const shown = labels.slice(0, MOST_CHIPS).map((label) => {
    if (!confirmed.length) return html("span", { class: "chip" }, label);
    const right = confirmed.includes(label);
    return html("span", { class: `chip ${right ? "right" : "wrong"}` }, `${label} ${right ? "✓" : "✗"}`);
  });
  return labels.length > MOST_CHIPS ? [...shown, `+${labels.length - MOST_CHIPS}`] : shown;
}

const recentRow = ({ id, title, task, selected, route, confirmed }) => html("tr", {},
  html("td", { class: "title", title }, html("span", { class: "note" }, id), " ", title),
  html("td", {}, task),
  html("td", {}, chips(selected, confirmed)),
  html("td", {}, route),
  html("td", {}, confirmed.length ? chips(confirmed) : html("span", { class: "note" }, "waiting")));

function showHealth(text, good) {
  $("health").textContent = text;
  $("health").className = good ? "right" : "wrong";
}

async function refresh() {
  try {
    latest = await ask("page/overview");
  } catch (error) {
    return showHealth(error instanceof TypeError ? "no answer from the daemon" : error.message, false);
  }
  showHealth(latest.problem ?? (latest.paused ? "learning paused" : "running"), !latest.problem);
  $("counts").replaceChildren(...["patents", "labels", "patents_awaiting_labels", "dead_letters"].map(
    (name) => html("div", {}, html("dt", {}, name.replaceAll("_", " ")), html("dd", {}, number(latest[name])))));
  showLearning();
  $("recent").replaceChildren(...latest.recent.map(recentRow));
}

function rankingTable([task, theme, answer]) {
  const rows = answer.ranking.slice(0, 5).map((item) => html("tr", {},
    html("td", { class: answer.selected.includes(item.label) ? "selected" : "" }, item.label),
    html("td", { class: "probability" }, html("progress", { value: item.probability }), item.probability.toFixed(2)),
    html("td", {}, item.title ? note(item.title) : [], (item.words ?? []).map(({ word }) => html("span", { class: "chip" }, word)))));
  const head = html("tr", {}, ["Label", "Probability", "Words that raised it"].map((name) => html("th", {}, name)));
  return [html("h3", {}, `${task} ${theme} → ${answer.route}`), html("table", {}, head, rows)];
}

$("classify").addEventListener("submit", async (event) => {
  event.preventDefault();
  const themes = $("themes").value.split(/[\s,、]+/).filter(Boolean);
  try {
    const patent = { title: $("title").value, abstract: $("text").value, themes };
    const { tasks } = await ask("v1/classify", JSON.stringify(patent));
    const tables = rankings(tasks).filter(([, , answer]) => answer.ranking.length).flatMap(rankingTable);
    $("answer").replaceChildren(...(tables.length ? tables : [note("No task has learned this language yet.")]));
  } catch (error) {
    $("answer").replaceChildren(html("p", { class: "error" }, error.message));
  }
});
$("sign-in").addEventListener("submit", (event) => {
  event.preventDefault();
  token = $("token").value;
  refresh();
});
$("task").addEventListener("change", showLearning);
(async function poll() {
  await refresh();
  setTimeout(poll, 1500);
})();
