// One measure's curves, a line for each learner.

import { html, svg } from "./dom.js";
import { count } from "./format.js";

const [LEFT, TOP, WIDTH, HEIGHT] = [30, 8, 400, 200];

export function chart(title, measure, points, served) {
  const [first, last] = [points[0].cases, points.at(-1).cases];
  const values = points.flatMap((point) => Object.values(point.learners).map((each) => each[measure]));
  const floor = Math.min(0.8, Math.floor(Math.min(...values) * 5) / 5);
  const ceiling = Math.max(floor + 0.2, Math.ceil(Math.max(...values) * 5) / 5);
  const x = (cases) => LEFT + (last > first ? (cases - first) / (last - first) : 1) * WIDTH;
  const y = (value) => TOP + ((ceiling - value) / (ceiling - floor)) * HEIGHT;
  const grid = [0, 0.2, 0.4, 0.6, 0.8, 1].filter((value) => value >= floor && value < ceiling + 0.1).map((value) => [
    svg("line", { x1: LEFT, x2: LEFT + WIDTH, y1: y(value), y2: y(value) }),
    svg("text", { x: LEFT - 6, y: y(value) + 4, "text-anchor": "end" }, value.toFixed(1)),
  ]);
  const curves = Object.keys(points.at(-1).learners).map((learner) => svg("polyline", {
    class: learner + (learner === served ? " served" : ""),
    points: points.filter((point) => point.learners[learner])
      .map((point) => `${x(point.cases)},${y(point.learners[learner][measure])}`).join(" "),
  }));
  const base = TOP + HEIGHT + 16;
  return html("figure", {}, html("figcaption", {}, title),
    svg("svg", { viewBox: `0 0 ${LEFT + WIDTH + 4} ${base + 4}`, role: "img", "aria-label": title }, grid, curves,
      svg("text", { x: LEFT, y: base }, count(first)),
      svg("text", { x: LEFT + WIDTH, y: base, "text-anchor": "end" }, `${count(last)} labelled`)));
}
