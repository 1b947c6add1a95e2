// The parts of the page that are words.
import { html, timestamp } from "./elements.js";
import { ofType } from "./trace.js";

/** @import { TimeAxis } from "./chart.js" */
/** @import { Moment, Trace } from "./trace.js" */
/** @typedef {(t: number) => void} GoTo */

/**
 * @param {Moment[]} moments
 * @param {GoTo} goTo
 */
export function listMoments(moments, goTo) {
  const items = moments.map(({ t, text, role }) => {
    const time = html("button", { title: "Zoom to this moment" }, timestamp(t));
    time.onclick = () => goTo(t);
    return html("li", {}, time, html("span", { class: role ?? "" }, text));
  });
  return html("ol", { class: "moments" }, ...items);
}

/**
 * @param {Trace} trace
 * @param {GoTo} goTo
 */
export function tellSummary({ run, lines }, goTo) {
  const verdict = run.passed ? "passed" : "failed";
  const figures =
    `Acknowledged: ${run.acknowledged}. Consumed: ${run.consumed}. Faults: ${run.faults}. ` +
    "To play it again: ";
  const anomalies = ofType(lines, "anomaly").map(({ kind, detail, expected, story }) => {
    const headline = `${kind}${expected ? ", as expected" : ""}: ${detail}`;
    return html("section", { class: "anomaly" }, html("h2", {}, headline), listMoments(story, goTo));
  });
  const outcome = html("span", { class: run.passed ? "good" : "bad" }, verdict);
  return [
    html("h1", {}, `${run.scenario}, seed ${run.seed}: `, outcome),
    html("p", {}, run.description),
    html("p", { class: "aside" }, figures, html("code", {}, run.replay)),
    ...run.unmet.map((text) => html("p", { class: "bad" }, text)),
    ...anomalies,
  ];
}

/**
 * @param {Trace} trace
 * @param {TimeAxis} axis
 * @param {boolean} withLogs
 * @param {GoTo} goTo
 */
export function tellEvents(trace, axis, withLogs, goTo) {
  const mostListed = 500;
  const types = withLogs ? ["event", "log"] : ["event"];
  const inView = ofType(trace.lines, ...types).filter((line) => axis.shows(line.t));
  const moments = inView.slice(0, mostListed).map(({ t, type, node, text, role, level }) => {
    return type === "log" ? { t, role: level, text: `${node}: ${text}` } : { t, role, text };
  });
  const list = listMoments(moments, goTo);
  const unlisted = inView.length - moments.length;
  return unlisted > 0 ? [list, html("p", { class: "aside" }, `Zoom in for ${unlisted} more.`)] : [list];
}
