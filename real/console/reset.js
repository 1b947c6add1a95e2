// Moving a group's offsets. What is applied is exactly what was previewed.
import { post } from "./api.js";
import { html } from "./elements.js";
import { count, counted, moment, unknown } from "./format.js";
import { Table } from "./table.js";
import * as ui from "./widgets.js";

const targets = {
  earliest: "The earliest offset",
  latest: "The latest offset",
  time: "A time",
  offset: "An offset",
  shift: "A shift, back or forth",
};

/** @param {OffsetChange} change */
function effectOf({ from, to }) {
  if (from === null) return unknown;
  const distance = BigInt(to) - BigInt(from);
  if (distance === 0n) return ui.faint("No change");
  if (distance > 0n) return ui.badge("warn", `Skips ${count(`${distance}`)}`);
  return ui.badge("accent", `Reads ${count(`${-distance}`)} again`);
}

/** @param {ResetPlan} plan */
function previewOf(plan) {
  /** @type {Table<OffsetChange>} */
  const table = new Table({
    label: "Preview",
    key: (change) => `${change.topic} ${change.partition}`,
    empty: "Nothing would change.",
    pageSize: 8,
    columns: [
      { title: "Partition", cell: (c) => `${c.topic}-${c.partition}`, style: "wide" },
      { title: "From", cell: (change) => count(change.from), style: "number" },
      { title: "To", cell: (change) => count(change.to), style: "number" },
      { title: "Effect", cell: effectOf },
    ],
  });
  table.show(plan.changes);
  return html("div", { class: "card" }, table.element);
}

function targetFields() {
  const target = ui.select("Move to", targets);
  const time = html("input", { type: "datetime-local", step: 1, required: true });
  time.value = moment(Date.now() - 3_600_000).slice(0, 19);
  const inputs = {
    time,
    offset: html("input", { pattern: "\\d+", required: true }),
    shift: html("input", { pattern: "-?\\d+", required: true, placeholder: "-100" }),
  };
  const slot = html("div", { class: "slot" });
  target.addEventListener("change", () => {
    slot.replaceChildren();
    if (target.value === "time") slot.append(ui.field("Local time", inputs.time));
    if (target.value === "offset") slot.append(ui.field("Offset", inputs.offset));
    if (target.value === "shift") slot.append(ui.field("By how many records", inputs.shift));
  });
  function read() {
    const to = target.value;
    if (to === "time") return { to, value: new Date(time.value).getTime() };
    return to === "offset" || to === "shift" ? { to, value: inputs[to].value } : { to };
  }
  return { target: ui.field("Move to", target), slot, read };
}

/**
 * It has a button of its own, so that a double click on the other applies nothing.
 * @param {ResetPlan} plan
 * @param {() => void} onApplied
 */
function confirmation(plan, onApplied) {
  const confirm = ui.submitButton(`Reset ${counted(plan.changes.length, "partition")}`);
  confirm.classList.add("grave");
  return ui.form([previewOf(plan)], [confirm], () => post("reset", plan).then(onApplied));
}

/** @param {Group} group */
export function askForReset(group) {
  const names = Object.fromEntries(group.topics.map(({ name }) => [name, name]));
  const topic = ui.select("Topic", names, "All of its topics");
  const wanted = targetFields();
  const outcome = html("div");

  function wish() {
    return { group: group.id, topic: topic.value || null, ...wanted.read() };
  }
  function finish() {
    dialog.close();
    ui.announce("The offsets are reset");
  }
  async function preview() {
    outcome.replaceChildren();
    const asked = wish();
    const plan = await post("reset/plan", asked);
    const isStillWanted = JSON.stringify(asked) === JSON.stringify(wish());
    if (isStillWanted) outcome.append(confirmation(plan, finish));
  }
  const choices = html("div", { class: "row" }, ui.field("Topic", topic), wanted.target);
  const warning =
    group.member_count > 0 ? ui.notice("warn", "The group has members", "Stop them first.") : "";
  const form = ui.form([warning, choices, wanted.slot], [ui.submitButton("Preview")], preview);
  form.addEventListener("input", () => outcome.replaceChildren());
  const dialog = ui.openDialog("Reset offsets", html("div", {}, form, outcome));
}
