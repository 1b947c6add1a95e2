// What became of one log over time: who led it, who was in sync, and how far each had come.
import { ofType, sortedNames } from "./trace.js";

/** @import { Line } from "./trace.js" */
/** @typedef {{ name: string, points: [number, number][] }} Series Steps, as times and values. */
/** @typedef {{ node: string, from: number, until: number, epoch: number }} Span */

/** The lines after which a replica's log ends at their offset. */
export const logSetbacks = ["created", "recovered", "cut", "restarted", "removed"];

/**
 * @param {Line[]} decisions Each holds until the next.
 * @param {(line: Line) => string[]} nodesOf
 * @param {number} end
 * @returns {Span[]}
 */
function spansOf(decisions, nodesOf, end) {
  /** @type {Span[]} */
  const spans = [];
  decisions.forEach((line, place) => {
    const until = decisions[place + 1]?.t ?? end;
    for (const node of nodesOf(line)) {
      const last = spans.findLast((span) => span.node === node);
      if (last?.until === line.t && last.epoch === line.epoch) last.until = until;
      else spans.push({ node, from: line.t, until, epoch: line.epoch });
    }
  });
  return spans;
}

/**
 * As the controller decided. The metadata log has leaders only.
 * @param {Line[]} lines Of one log.
 * @param {number} end
 */
export function rolesOf(lines, end) {
  const decisions = ofType(lines, "partition");
  if (decisions.length === 0) {
    return { leading: spansOf(ofType(lines, "leads"), (line) => [line.node], end), inSync: [] };
  }
  return {
    leading: spansOf(decisions, (line) => (line.leader ? [line.leader] : []), end),
    inSync: spansOf(decisions, (line) => line.isr, end),
  };
}

/**
 * @param {Line[]} lines
 * @param {(line: Line) => string} nameOf
 * @param {(line: Line) => number} valueOf
 * @returns {Series[]}
 */
function seriesBy(lines, nameOf, valueOf) {
  return sortedNames(lines.map(nameOf)).map((name) => {
    const own = lines.filter((line) => nameOf(line) === name);
    return { name, points: own.map((line) => [line.t, valueOf(line)]) };
  });
}

/** @param {Line} line */
function logEndAfter(line) {
  if (line.type === "removed") return 0;
  return line.type === "appended" ? line.end : line.offset;
}

/** @param {Line[]} lines Of one log. */
export function logEndsOf(lines) {
  return seriesBy(ofType(lines, "appended", ...logSetbacks), (line) => line.node, logEndAfter);
}

/**
 * A deposed leader that goes on committing does not count.
 * @param {Line[]} lines Of one log.
 * @returns {Series}
 */
export function watermarkOf(lines) {
  /** @type {Series} */
  const series = { name: "high watermark", points: [] };
  let epoch = -1;
  for (const line of ofType(lines, "committed")) {
    if (line.epoch < epoch) continue;
    const before = line.epoch === epoch ? (series.points.at(-1)?.[1] ?? 0) : 0;
    epoch = line.epoch ?? epoch;
    series.points.push([line.t, Math.max(before, line.offset)]);
  }
  return series;
}

/**
 * @param {Series} ahead
 * @param {Series} behind
 * @returns {Series}
 */
export function gapBetween(ahead, behind) {
  const changes = [ahead, behind].flatMap((series, side) =>
    series.points.map(([t, value]) => ({ t, side, value })),
  );
  changes.sort((one, other) => one.t - other.t);
  const latest = [0, 0];
  /** @type {Series} */
  const gap = { name: behind.name, points: [] };
  for (const { t, side, value } of changes) {
    latest[side] = value;
    if (gap.points.at(-1)?.[0] === t) gap.points.pop();
    gap.points.push([t, Math.max(0, latest[0] - latest[1])]);
  }
  return gap;
}

/**
 * @param {Line[]} lines Of one log.
 * @returns {Series}
 */
function leadersEndOf(lines) {
  /** @type {Map<string, number>} */
  const ends = new Map();
  /** @type {Series} */
  const series = { name: "leader", points: [] };
  let leader = "";
  for (const line of ofType(lines, "leads", "appended", ...logSetbacks)) {
    if (line.type === "leads") leader = line.node;
    else ends.set(line.node, logEndAfter(line));
    if (line.node === leader) series.points.push([line.t, ends.get(leader) ?? 0]);
  }
  return series;
}

/**
 * Of each replica behind the leader, and of each consumer behind the high watermark.
 * @param {Line[]} lines Of one log.
 */
export function lagsOf(lines) {
  const leadersEnd = leadersEndOf(lines);
  const watermark = watermarkOf(lines);
  const polls = ofType(lines, "delivered").filter((line) => !line.client.startsWith("auditor"));
  const positions = seriesBy(
    polls,
    (line) => line.client,
    (line) => line.records[line.records.length - 1][0] + 1,
  );
  return [
    ...logEndsOf(lines).map((end) => gapBetween(leadersEnd, end)),
    ...positions.map((position) => gapBetween(watermark, position)),
  ];
}
