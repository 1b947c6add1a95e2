// What all charts share: one axis of time, and zooming by dragging across it.
import { html, svg } from "./elements.js";

export const chartMargin = 104;
const axisHeight = 20;

/**
 * Round numbers from `least` to `most`, about `count` of them.
 * @param {number} least
 * @param {number} most
 * @param {number} count
 * @param {number} smallestStep
 */
export function ticksBetween(least, most, count, smallestStep) {
  const rough = Math.max((most - least) / count, smallestStep);
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * ([1, 2, 5].find((factor) => factor * power >= rough) ?? 10);
  const ticks = [];
  for (let place = Math.ceil(least / step); place * step <= most; place++) {
    ticks.push(Number((place * step).toPrecision(12)));
  }
  return ticks;
}

export class TimeAxis {
  /**
   * @param {number} from
   * @param {number} until
   * @param {number} width Of a whole chart.
   * @param {(from: number, until: number) => void} zoom
   */
  constructor(from, until, width, zoom) {
    this.from = from;
    this.until = until;
    this.width = width;
    this.zoom = zoom;
  }

  /** @param {number} t */
  shows(t) {
    return this.from <= t && t <= this.until;
  }

  /** @param {number} t What is out of view lands on an edge. */
  xOf(t) {
    const share = (t - this.from) / (this.until - this.from);
    return chartMargin + Math.min(1, Math.max(0, share)) * (this.width - chartMargin);
  }

  /** @param {number} x */
  timeAt(x) {
    const share = Math.max(0, x - chartMargin) / (this.width - chartMargin);
    return this.from + share * (this.until - this.from);
  }
}

/**
 * @param {SVGElement} chart
 * @param {TimeAxis} axis
 * @param {(t: number, y: number) => void} onClick
 */
function followPointer(chart, axis, onClick) {
  const shortestDrag = 5;
  const selection = svg("rect", { class: "selection", height: "100%", width: 0 });
  chart.append(selection);
  chart.onpointerdown = (down) => {
    const corner = chart.getBoundingClientRect();
    const start = down.clientX - corner.left;
    let end = start;
    chart.setPointerCapture(down.pointerId);
    chart.onpointermove = (move) => {
      end = move.clientX - corner.left;
      selection.setAttribute("x", `${Math.min(start, end)}`);
      selection.setAttribute("width", `${Math.abs(end - start)}`);
    };
    chart.onpointerup = () => {
      chart.onpointermove = chart.onpointerup = null;
      if (Math.abs(end - start) < shortestDrag) onClick(axis.timeAt(end), down.clientY - corner.top);
      else axis.zoom(axis.timeAt(Math.min(start, end)), axis.timeAt(Math.max(start, end)));
    };
  };
}

/**
 * @param {TimeAxis} axis
 * @param {object} content
 * @param {string} content.title
 * @param {[string, string][]} content.legend Classes, each with what it stands for.
 * @param {number} content.height
 * @param {Element[]} content.shapes
 * @param {(t: number, y: number) => void} [content.onClick]
 */
export function drawChart(axis, { title, legend, height, shapes, onClick = () => {} }) {
  const size = { width: axis.width, height: height + axisHeight };
  const chart = svg("svg", { ...size, role: "img", "aria-label": title });
  for (const t of ticksBetween(axis.from, axis.until, axis.width / 90, 0.0001)) {
    const x = axis.xOf(t);
    chart.append(svg("line", { class: "grid", x1: x, x2: x, y2: height + 4 }));
    chart.append(svg("text", { class: "scale", x: x + 3, y: height + 14 }, `${t}s`));
  }
  chart.append(...shapes);
  followPointer(chart, axis, onClick);
  const keys = legend.map(([kind, name]) => html("span", { class: kind }, `■ ${name}`));
  return html("section", {}, html("h2", {}, title), html("div", { class: "legend" }, ...keys), chart);
}
