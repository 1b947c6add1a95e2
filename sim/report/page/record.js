// The life of one record. Nodes know only batches and offsets, so it is pieced together from where
// clients saw the record.
import { logSetbacks } from "./partition.js";
import { ofType } from "./trace.js";

/** @import { Line, Moment, Trace } from "./trace.js" */
/** @typedef {{ line: Line, offset: number }} Sighting */

/**
 * @param {Trace} trace
 * @param {number} record
 * @returns {Sighting[]}
 */
function sightingsOf(trace, record) {
  return ofType(trace.lines, "acknowledged", "delivered", "read-back").flatMap((line) => {
    const entries = line.records ?? [[line.offset, line.record]];
    return entries.filter((entry) => entry[1] === record).map(([offset]) => ({ line, offset }));
  });
}

/**
 * @param {Sighting} sighting
 * @returns {Moment}
 */
function tellSighting({ line, offset }) {
  const place = `offset ${offset} of ${line.log}`;
  if (line.type === "acknowledged") {
    return { t: line.t, role: "good", text: `acknowledged at ${place}` };
  }
  const text = line.client ? `delivered to ${line.client} from ${place}` : `read back at ${place}`;
  return { t: line.t, role: "election", text };
}

/**
 * @param {Line} line
 * @param {number} offset
 */
function appends(line, offset) {
  return line.type === "appended" && line.offset <= offset && offset < line.end;
}

/** @param {Line} line */
function tellLoss(line) {
  if (line.type === "cut") return `${line.node} truncates it`;
  if (line.type === "recovered") return `${line.node} recovers without it`;
  return `${line.node} no longer has it`;
}

/**
 * Follows the batch that held the record at its first sighting at one offset, on every replica.
 * @param {Line[]} lines Of that log, since the record was sent.
 * @param {Sighting} sighting
 * @returns {Moment[]}
 */
function followBatch(lines, { line: seen, offset }) {
  const batch = lines.findLast((line) => line.t <= seen.t && appends(line, offset));
  /** @type {Moment[]} */
  const moments = [];
  /** @type {Map<string, { isSynced: boolean }>} */
  const holders = new Map();
  let isCommitted = false;
  for (const line of lines) {
    const { t, type, node } = line;
    const copy = holders.get(node);
    const passesIt = line.offset > offset;
    if (appends(line, offset) && line.checksum === batch?.checksum && line.epoch === batch.epoch) {
      holders.set(node, { isSynced: false });
      moments.push({ t, text: `${node} appends it at offset ${offset}, in epoch ${line.epoch}` });
    } else if (copy && type === "synced" && passesIt && !copy.isSynced) {
      copy.isSynced = true;
      moments.push({ t, text: `${node} has synced it` });
    } else if (copy && type === "committed" && passesIt && !isCommitted) {
      isCommitted = true;
      moments.push({ t, role: "good", text: `the high watermark of ${node} passes it` });
    } else if (copy && logSetbacks.includes(type) && (!passesIt || type === "removed")) {
      holders.delete(node);
      moments.push({ t, role: "loss", text: tellLoss(line) });
    }
  }
  return moments;
}

/**
 * @param {Trace} trace
 * @param {Line} sent
 * @returns {Moment[]}
 */
function tellSending(trace, sent) {
  /** @type {Moment[]} */
  const moments = [{ t: sent.t, text: `${sent.client} sends it to ${sent.topic}` }];
  for (const line of ofType(trace.lines, "failed", "transaction")) {
    if (line.type === "failed" && line.record === sent.record) {
      moments.push({ t: line.t, role: "loss", text: `the send fails: ${line.outcome}` });
    } else if (line.type === "transaction" && line.transaction === sent.transaction) {
      moments.push({ t: line.t, role: "good", text: `transaction ${line.transaction} commits` });
    }
  }
  return moments;
}

/**
 * @param {Trace} trace
 * @param {number} record
 * @returns {Moment[]} Empty if no such record was sent.
 */
export function lifeOf(trace, record) {
  const sent = ofType(trace.lines, "sent").find((line) => line.record === record);
  if (!sent) return [];
  const moments = tellSending(trace, sent);
  const followed = new Set();
  for (const sighting of sightingsOf(trace, record)) {
    const { log, client } = sighting.line;
    const place = `${log} ${sighting.offset}`;
    if (!followed.has(place)) {
      followed.add(place);
      const since = trace.lines.filter((line) => line.log === log && line.t >= sent.t);
      moments.push(...followBatch(since, sighting));
    }
    if (!client?.startsWith("auditor")) moments.push(tellSighting(sighting));
  }
  return moments.sort((one, other) => one.t - other.t);
}

/**
 * The first that an anomaly's story names.
 * @param {Trace} trace
 */
export function recordOfInterest(trace) {
  const stories = ofType(trace.lines, "anomaly").flatMap((anomaly) => anomaly.story);
  const named = stories.map((moment) => /record (\d+)/.exec(moment.text)).find(Boolean);
  return named ? Number(named[1]) : 0;
}
