// Offsets over time.
import { chartMargin, drawChart, ticksBetween } from "./chart.js";
import { svg } from "./elements.js";

/** @import { TimeAxis } from "./chart.js" */
/** @import { Series } from "./partition.js" */

/**
 * With the last point before the view, whose value holds as the view begins.
 * @param {Series} series
 * @param {TimeAxis} axis
 */
function pointsInView(series, axis) {
  const first = series.points.findLastIndex(([t]) => t <= axis.from);
  return series.points.slice(Math.max(first, 0)).filter(([t]) => t <= axis.until);
}

/**
 * @param {[number, number][]} points
 * @param {TimeAxis} axis
 * @param {(value: number) => number} yOf
 */
function stepsThrough(points, axis, yOf) {
  if (points.length === 0) return "";
  const steps = points.map(([t, value]) => `H${axis.xOf(t).toFixed(1)}V${yOf(value).toFixed(1)}`);
  return `M${axis.xOf(points[0][0])},${yOf(points[0][1])}${steps.join("")}H${axis.width}`;
}

/**
 * @param {TimeAxis} axis
 * @param {string} title
 * @param {Series[]} all
 * @param {number} height
 */
export function drawCurves(axis, title, all, height) {
  const padding = 8;
  const visible = all.map((series) => pointsInView(series, axis));
  const values = visible.flat().map(([, value]) => value);
  const least = values.reduce((one, other) => Math.min(one, other), values[0] ?? 0);
  const most = values.reduce((one, other) => Math.max(one, other), least + 1);
  /** @param {number} value */
  const yOf = (value) => height - ((value - least) / (most - least)) * (height - padding);

  const shapes = ticksBetween(least, most, height / 40, 1).flatMap((value) => {
    const y = yOf(value);
    const place = { x: chartMargin - 8, y: y + 4, "text-anchor": "end" };
    return [
      svg("line", { class: "grid", x1: chartMargin, x2: axis.width, y1: y, y2: y }),
      svg("text", { class: "scale", ...place }, `${value}`),
    ];
  });
  /** @type {[string, string][]} */
  const legend = [];
  all.forEach(({ name }, place) => {
    const kind = name === "high watermark" ? "watermark" : `series-${place % 6}`;
    const steps = stepsThrough(visible[place], axis, yOf);
    shapes.push(svg("path", { class: `curve ${kind}`, d: steps }, svg("title", {}, name)));
    legend.push([kind, name]);
  });
  return drawChart(axis, { title, legend, height, shapes });
}
