// Under `reprise sim serve`: faults at the press of a button, and the story of what they did.
import { get, post } from "./api.js";
import { html, show } from "./elements.js";
import { keepFresh } from "./live.js";
import { Table } from "./table.js";
import * as ui from "./widgets.js";

const faults = {
  crash: "Crash",
  "power-loss": "Power loss",
  pause: "Pause",
  isolate: "Isolate",
  "slow-disk": "Slow disk",
  "slow-network": "Slow network",
};

const durations = { "5s": "5 seconds", "15s": "15 seconds", "60s": "A minute" };

/** @param {Simulation} state */
function faultForm({ nodes }) {
  const kind = ui.select("Fault", faults);
  const brokers = nodes.filter((node) => node.address !== undefined);
  const targets = Object.fromEntries(brokers.map(({ id }) => [`broker:${id}`, `Broker ${id}`]));
  const target = ui.select("Target", { ...targets, controller: "The active controller" });
  const duration = ui.select("For", durations);
  async function inflict() {
    await post("sim/faults", { do: kind.value, target: target.value, for: duration.value });
  }
  const fields = [ui.field("Fault", kind), ui.field("Target", target), ui.field("For", duration)];
  const heal = ui.button("Heal all", () => post("sim/heal", {}));
  const row = html("div", { class: "row" }, ...fields);
  return ui.form([row], [heal, ui.submitButton("Inflict")], inflict);
}

/** @param {Visit} visit */
export function simulationPage({ signal }) {
  const verdict = html("div", { class: "verdict" });
  const controls = ui.card("Inflict a fault");
  /** @type {Table<Simulation["story"][number]>} */
  const story = new Table({
    label: "Story",
    key: (event) => `${event.t} ${event.text}`,
    empty: "Nothing has happened yet.",
    columns: [
      { title: "Time", cell: (event) => `${event.t.toFixed(3)}s`, style: "number" },
      { title: "Event", cell: (event) => event.text, style: "prose" },
    ],
  });
  async function refresh() {
    /** @type {Simulation} */
    const state = await get("sim/state");
    const inForce = state.faults.map((fault) => ui.badge("bad", `${fault.do} ${fault.target}`));
    show(verdict, ...(inForce.length > 0 ? inForce : [ui.badge("good", "No faults in force")]));
    if (!controls.querySelector("form")) controls.append(faultForm(state));
    story.show(state.story.toReversed());
  }
  return [
    ui.pageHeading(["Simulation"], verdict),
    keepFresh(signal, refresh, 1000),
    controls,
    ui.card("Story", story.element),
  ];
}
