// A lane for each node and client.
import { chartMargin, drawChart } from "./chart.js";
import { svg, timestamp } from "./elements.js";
import { rolesOf } from "./partition.js";
import { clientsOf, ofType } from "./trace.js";

/** @import { TimeAxis } from "./chart.js" */
/** @import { Line, Trace } from "./trace.js" */

const laneHeight = 38;
const rows = { faults: 2, roles: 19 };
const rowHeight = 15;

/**
 * @param {TimeAxis} axis
 * @param {{ from: number, until: number }} time
 * @param {{ kind: string, y: number, hint: string, label?: string }} look
 */
function drawBand(axis, { from, until }, { kind, y, hint, label = "" }) {
  const letterWidth = 6.5;
  if (until < axis.from || from > axis.until) return [];
  const x = axis.xOf(from);
  const width = Math.max(2, axis.xOf(until) - x);
  const title = svg("title", {}, `${hint}, ${timestamp(from)} to ${timestamp(until)}`);
  const band = svg("rect", { class: kind, x, y, width, height: rowHeight }, title);
  if (width < label.length * letterWidth + 6) return [band];
  const text = { class: kind === "leading" ? "epoch" : "", x: x + 4, y: y + rowHeight - 4 };
  return [band, svg("text", { ...text, "pointer-events": "none" }, label)];
}

/**
 * @param {TimeAxis} axis
 * @param {Line[]} lines
 * @param {string} kind
 */
function drawMarks(axis, lines, kind) {
  const inView = lines.filter((line) => axis.shows(line.t));
  const places = new Set(inView.map((line) => Math.round(axis.xOf(line.t)) + 0.5));
  const strokes = [...places].map((x) => `M${x},${rows.roles}v${rowHeight}`);
  const width = kind === "bad" ? 3 : 1;
  return svg("path", { class: `mark ${kind}`, d: strokes.join(""), "stroke-width": width });
}

/**
 * @param {TimeAxis} axis
 * @param {string} name
 * @param {Line[]} faults
 */
function drawFaults(axis, name, faults) {
  const own = faults.filter((fault) => fault.victims.includes(name));
  return own.flatMap((fault) => {
    const look = { kind: "struck", y: rows.faults, hint: fault.do, label: fault.do };
    return drawBand(axis, { from: fault.t, until: fault.until }, look);
  });
}

/**
 * @param {TimeAxis} axis
 * @param {string} node
 * @param {ReturnType<typeof rolesOf>} roles
 */
function drawRoles(axis, node, { leading, inSync }) {
  const inSyncBands = inSync
    .filter((span) => span.node === node)
    .flatMap((span) => drawBand(axis, span, { kind: "in-sync", y: rows.roles, hint: "in the ISR" }));
  const leadingBands = leading
    .filter((span) => span.node === node)
    .flatMap((span) => {
      const label = `epoch ${span.epoch}`;
      return drawBand(axis, span, { kind: "leading", y: rows.roles, hint: `leads ${label}`, label });
    });
  return [...inSyncBands, ...leadingBands];
}

/**
 * @param {Line[]} lines Of one client.
 * @param {number} t
 */
function recordNearest(lines, t) {
  const candidates = ofType(lines, "acknowledged", "failed", "delivered");
  candidates.sort((one, other) => Math.abs(one.t - t) - Math.abs(other.t - t));
  return candidates[0]?.record ?? candidates[0]?.records[0][1];
}

/**
 * @param {TimeAxis} axis
 * @param {Trace} trace
 * @param {string} log
 * @param {(record: number) => void} pickRecord
 */
export function drawLanes(axis, trace, log, pickRecord) {
  const names = [...trace.run.nodes, ...clientsOf(trace)];
  const lines = trace.lines.filter((line) => line.log === log || line.type === "failed");
  const faults = ofType(trace.lines, "fault");
  const roles = rolesOf(lines, trace.run.simulated_seconds);
  /** @param {string} name */
  const linesOf = (name) => lines.filter((line) => (line.node ?? line.client) === name);

  const shapes = names.map((name, place) => {
    const own = linesOf(name);
    const ground = { x: chartMargin, width: axis.width - chartMargin, height: laneHeight - 2 };
    return svg(
      "g",
      { transform: `translate(0 ${place * laneHeight})` },
      svg("rect", { class: "lane", ...ground }),
      svg("text", { y: laneHeight / 2 + 4 }, name),
      ...drawFaults(axis, name, faults),
      ...drawRoles(axis, name, roles),
      drawMarks(axis, ofType(own, "acknowledged", "delivered"), "good"),
      drawMarks(axis, ofType(own, "cut", "damaged", "failed"), "bad"),
    );
  });
  return drawChart(axis, {
    title: `Faults, and who did what for ${log}`,
    legend: [
      ["fault", "fault"],
      ["election", "leader; pale: in the ISR"],
      ["good", "acknowledged or delivered"],
      ["bad", "truncated, damaged or failed"],
    ],
    height: names.length * laneHeight,
    shapes,
    onClick: (t, y) => {
      const record = recordNearest(linesOf(names[Math.floor(y / laneHeight)]), t);
      if (record !== undefined) pickRecord(record);
    },
  });
}
