// A line through the last minutes. The browser gathers the points: the node keeps no history.
import { html, show, svg } from "./elements.js";
import { brief, count, timeOfDay, unknown } from "./format.js";

/** @typedef {{ at: number, value: number }} Point */

const shortestSpan = 60_000;
const longestSpan = 10 * 60_000;
const longestGap = 20_000;

/** @type {Map<string, Point[]>} So that a chart outlives a look at another page. */
const histories = new Map();

export function forgetHistories() {
  histories.clear();
}

/**
 * A round number, whose half is whole, that is no less.
 * @param {number} value
 */
function ceilingOf(value) {
  if (value <= 10) return 10;
  const unit = 10 ** Math.floor(Math.log10(value));
  return unit * ([1, 1.6, 2, 3, 4, 6, 8].find((step) => step * unit >= value) ?? 10);
}

/**
 * No line is drawn through a time in which nobody measured.
 * @param {Point[]} points
 */
function unbrokenRuns(points) {
  /** @type {Point[][]} */
  const runs = [];
  points.forEach((point, index) => {
    if (index === 0 || point.at - points[index - 1].at > longestGap) runs.push([]);
    runs[runs.length - 1].push(point);
  });
  return runs;
}

export class Chart {
  #points;
  #unit;
  #reading = html("p", { class: "reading" });
  #plot = svg("svg", { viewBox: "0 0 100 100", preserveAspectRatio: "none", role: "img" });
  #values = html("div", { class: "values", "aria-hidden": "true" });
  #times = html("div", { class: "times", "aria-hidden": "true" });
  /** @type {number | undefined} How far across the plot the pointer is, from 0 to 1. */
  #pointer;

  /** @param {{ key: string, title: string, unit: string, tone: string }} options */
  constructor({ key, title, unit, tone }) {
    this.#points = histories.get(key) ?? [];
    histories.set(key, this.#points);
    this.#unit = unit;
    this.#plot.setAttribute("aria-label", `${title} in the last minutes`);
    this.element = html(
      "section",
      { class: `card chart ${tone}` },
      html("header", {}, html("h2", {}, title), this.#reading),
      html("div", { class: "axes" }, this.#values, this.#plot, this.#times),
    );
    this.#plot.addEventListener("pointermove", (event) => {
      const box = this.#plot.getBoundingClientRect();
      this.#pointer = (event.clientX - box.left) / box.width;
      this.#draw();
    });
    this.#plot.addEventListener("pointerleave", () => {
      this.#pointer = undefined;
      this.#draw();
    });
    this.#draw();
  }

  /** @param {number} value */
  add(value) {
    const now = Date.now();
    this.#points.push({ at: now, value });
    while (this.#points[0].at < now - longestSpan) this.#points.shift();
    this.#draw();
  }

  #draw() {
    const points = this.#points;
    const end = points.at(-1)?.at ?? Date.now();
    const span = Math.max(shortestSpan, end - (points[0]?.at ?? end));
    const top = ceilingOf(Math.max(0, ...points.map((point) => point.value)));
    /** @param {Point} point */
    const x = (point) => 100 - (100 * (end - point.at)) / span;
    /** @param {Point} point */
    const y = (point) => 100 - (100 * point.value) / top;

    const shapes = [svg("path", { class: "grid", d: "M0,0H100M0,50H100M0,100H100" })];
    for (const run of unbrokenRuns(points)) {
      const line = `M${run.map((point) => `${x(point)},${y(point)}`).join("L")}h0`;
      shapes.push(svg("path", { class: "area", d: `${line}V100H${x(run[0])}Z` }));
      shapes.push(svg("path", { class: "line", d: line }));
    }
    const pointed = this.#pointedAt(x);
    if (pointed) shapes.push(svg("path", { class: "cursor", d: `M${x(pointed)},0V100` }));
    this.#plot.replaceChildren(...shapes);

    const told = pointed ?? points.at(-1);
    const unit = pointed ? `${this.#unit} at ${timeOfDay(pointed.at)}` : this.#unit;
    show(this.#reading, html("strong", {}, told ? count(told.value) : unknown), ` ${unit}`);
    show(this.#values, ...[top, top / 2, 0].map((value) => html("span", {}, brief(value))));
    const times = [end - span, end - span / 2, end];
    show(this.#times, ...times.map((time) => html("span", {}, timeOfDay(time))));
  }

  /** @param {(point: Point) => number} x */
  #pointedAt(x) {
    if (this.#pointer === undefined) return undefined;
    const across = 100 * this.#pointer;
    /** @param {Point} point */
    const distance = (point) => Math.abs(x(point) - across);
    return this.#points.toSorted((one, other) => distance(one) - distance(other)).at(0);
  }
}

/** @param {string} key */
export function throughputChart(key) {
  return new Chart({ key: `in ${key}`, title: "Throughput", unit: "records/s", tone: "accent" });
}

/** @param {string} key */
export function lagChart(key) {
  return new Chart({ key: `lag ${key}`, title: "Consumer lag", unit: "records", tone: "warn" });
}
