// Ties the parts together. What is shown stands in the page's address, so that a view can be
// passed on, and the browser's Back button undoes a zoom.
import { TimeAxis } from "./chart.js";
import { drawCurves } from "./curves.js";
import { byId, html } from "./elements.js";
import { drawLanes } from "./lanes.js";
import { lagsOf, logEndsOf, watermarkOf } from "./partition.js";
import { lifeOf, recordOfInterest } from "./record.js";
import { listMoments, tellEvents, tellSummary } from "./stories.js";
import { logsOf, ofType, readTrace } from "./trace.js";

/** @import { Trace } from "./trace.js" */

const shortestView = 0.001;

class Page {
  /** @param {Trace} trace */
  constructor(trace) {
    this.trace = trace;
    this.logs = logsOf(trace);
    this.end = Math.max(trace.run.simulated_seconds, shortestView);
  }

  start() {
    document.title = `${this.trace.run.scenario}, seed ${this.trace.run.seed}`;
    byId("summary").append(...tellSummary(this.trace, (t) => this.goTo(t)));
    byId("partition").append(...this.logs.map((log) => html("option", {}, log)));
    byId("partition").onchange = () => this.change({ log: byId("partition").value });
    byId("record").onchange = () => this.change({ record: byId("record").value });
    byId("logs").onchange = () => this.draw();
    byId("earlier").onclick = () => this.move(-0.5, 1);
    byId("later").onclick = () => this.move(0.5, 1);
    byId("zoom-in").onclick = () => this.move(0, 0.5);
    byId("zoom-out").onclick = () => this.move(0, 2);
    byId("zoom-all").onclick = () => this.zoom(0, this.end);
    window.onhashchange = window.onresize = () => this.draw();
    this.draw();
  }

  view() {
    const given = new URLSearchParams(location.hash.slice(1));
    const wanted = given.get("log") ?? ofType(this.trace.lines, "anomaly")[0]?.log;
    const from = Number(given.get("from")) || 0;
    const until = Number(given.get("until")) || this.end;
    return {
      log: this.logs.find((log) => log === wanted) ?? this.logs[0] ?? "",
      record: Number(given.get("record") ?? recordOfInterest(this.trace)),
      from,
      until: Math.max(until, from + shortestView),
    };
  }

  /** @param {Record<string, string>} changes */
  change(changes) {
    const given = new URLSearchParams(location.hash.slice(1));
    for (const [name, value] of Object.entries(changes)) given.set(name, value);
    location.hash = given.toString();
  }

  /**
   * @param {number} from
   * @param {number} until
   */
  zoom(from, until) {
    const length = Math.min(Math.max(until - from, shortestView), this.end);
    const start = Math.min(Math.max(from, 0), this.end - length);
    this.change({ from: start.toFixed(4), until: (start + length).toFixed(4) });
  }

  /**
   * @param {number} shift In lengths of the view.
   * @param {number} stretch
   */
  move(shift, stretch) {
    const { from, until } = this.view();
    const middle = (from + until) / 2 + shift * (until - from);
    const half = ((until - from) * stretch) / 2;
    this.zoom(middle - half, middle + half);
  }

  /** @param {number} t */
  goTo(t) {
    const { from, until } = this.view();
    const half = Math.min((until - from) / 2, 1);
    this.zoom(t - half, t + half);
  }

  draw() {
    const { log, record, from, until } = this.view();
    const axis = new TimeAxis(from, until, byId("charts").clientWidth, this.zoom.bind(this));
    const lines = this.trace.lines.filter((line) => line.log === log);
    const goTo = this.goTo.bind(this);
    byId("partition").value = log;
    byId("record").value = `${record}`;
    byId("charts").replaceChildren(
      drawLanes(axis, this.trace, log, (picked) => this.change({ record: `${picked}` })),
      drawCurves(axis, `Log ends of ${log}`, [...logEndsOf(lines), watermarkOf(lines)], 170),
      drawCurves(axis, "Lag, in offsets", lagsOf(lines), 100),
    );
    const life = lifeOf(this.trace, record);
    byId("life").replaceChildren(life.length > 0 ? listMoments(life, goTo) : "It was never sent.");
    byId("events").replaceChildren(...tellEvents(this.trace, axis, byId("logs").checked, goTo));
  }
}

// By then every part has been defined, in whichever order they were joined.
document.addEventListener("DOMContentLoaded", () => {
  new Page(readTrace(byId("trace").textContent ?? "")).start();
});
