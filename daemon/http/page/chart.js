// A chart, which can be saved as an image. Chart.js draws it.

import { button, html } from "./dom.js";
import { save } from "./download.js";
import { redraw } from "./state.js";
import "./vendor/chart.umd.min.js";
import { Component } from "./vendor/preact.module.js";

/** Mostly Okabe and Ito's, which readers with a colour deficiency can tell apart. */
export const COLOURS = ["#2f6fd0", "#e69f00", "#009e73", "#cc79a7", "#7b52ab", "#d55e00", "#7f8a99", "#56b4e9"];

const darkScheme = matchMedia("(prefers-color-scheme: dark)");
darkScheme.addEventListener("change", redraw);

/** A saved image would otherwise be transparent. */
const paper = {
  id: "paper",
  beforeDraw({ ctx, width, height }) {
    ctx.save();
    ctx.fillStyle = getComputedStyle(document.body).backgroundColor;
    ctx.fillRect(0, 0, width, height);
    ctx.restore();
  },
};

class Figure extends Component {
  #chart = null;
  #drawn = "";

  componentDidMount() {
    this.componentDidUpdate();
  }

  componentDidUpdate() {
    const { title, type, data, options } = this.props;
    if (this.#drawn === (this.#drawn = JSON.stringify([title, data, darkScheme.matches]))) return;
    const { color, fontFamily } = getComputedStyle(this.base);
    Object.assign(Chart.defaults, { color, borderColor: "#8882", animation: false, maintainAspectRatio: false });
    Chart.defaults.font.family = fontFamily;
    const heading = { display: true, text: title, align: "start", font: { size: 14 }, padding: { top: 2, bottom: 6 } };
    this.#chart?.destroy();
    this.#chart = new Chart(this.base.querySelector("canvas"), {
      type, data, plugins: [paper],
      options: { devicePixelRatio: Math.max(2, devicePixelRatio), ...options, plugins: { title: heading, ...options.plugins } },
    });
  }

  componentWillUnmount() {
    this.#chart?.destroy();
  }

  render({ title, height, children }) {
    const saveImage = () => this.#chart.canvas.toBlob((blob) => save(blob, `${title}.png`));
    return html("figure", { "aria-label": title },
      html("div", { class: "canvas", style: { height: `${height}px` } }, html("canvas", { role: "img", "aria-label": title })),
      button("Save image", saveImage, "", "quiet"), children);
  }
}

/** `type`, `data` and `options` are Chart.js's. It is drawn again when the title or the data change. */
export const chart = ({ title, height, type, data, options }, ...children) =>
  html(Figure, { key: title, title, height, type, data, options }, ...children);
