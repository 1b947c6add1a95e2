import { get, post } from "./api.js";
import { html, show } from "./elements.js";
import { counted, place } from "./format.js";
import { keepFresh, Speedometer } from "./live.js";
import { numberColumn, Table } from "./table.js";
import * as ui from "./widgets.js";

/** @param {TopicSummary} topic */
export function topicState({ offline, under_replicated: short }) {
  if (offline > 0) return ui.badge("bad", `${offline} offline`);
  return short > 0 ? ui.badge("warn", `${short} under-replicated`) : ui.badge("good", "In sync");
}

function askForNewTopic() {
  const name = html("input", { required: true, maxlength: 249, spellcheck: "false" });
  const counts = { type: "number", min: 1, placeholder: "The cluster's default" };
  const partitions = html("input", counts);
  const replicas = html("input", counts);
  async function create() {
    await post("topics", {
      name: name.value,
      partitions: partitions.value || null,
      replicas: replicas.value || null,
    });
    ui.announce(`Created ${name.value}`);
    location.hash = place("topic", { name: name.value });
  }
  const shape = [ui.field("Partitions", partitions), ui.field("Replicas", replicas)];
  const fields = [ui.field("Name", name), html("div", { class: "row" }, ...shape)];
  ui.openDialog("New topic", ui.form(fields, [ui.submitButton("Create")], create));
}

/** @param {Visit} visit */
export function topicsPage({ signal }) {
  /** @type {TopicSummary[]} */
  let topics = [];
  /** @type {Map<string, number>} */
  let rates = new Map();
  /** @type {Table<TopicSummary>} */
  const table = new Table({
    label: "Topics",
    key: (topic) => topic.name,
    empty: "No topics yet. Create one, or produce to a new name.",
    columns: [
      { title: "Topic", cell: (t) => ui.topicLink(t.name), order: (t) => t.name, style: "wide" },
      { title: "State", cell: topicState, order: (t) => -(1e6 * t.offline + t.under_replicated) },
      numberColumn("Partitions", (topic) => topic.partition_count),
      numberColumn("Replicas", (topic) => topic.replicas),
      numberColumn("Records", (topic) => topic.records),
      numberColumn("Records/s", (topic) => rates.get(topic.name)),
    ],
  });
  const filter = ui.searchBox("Filter topics");
  const internal = ui.checkbox("Show internal");
  const tally = ui.faint("");

  function draw() {
    const offered = topics.filter((topic) => internal.input.checked || !topic.is_internal);
    const shown = offered.filter((topic) => ui.passes(topic.name, filter));
    table.show(shown, offered.length > 0 ? "No topic has such a name." : undefined);
    show(tally, counted(shown.length, "topic"));
  }
  const controls = ui.toolbar(filter, internal.element, tally);
  controls.addEventListener("input", () => {
    table.rewind();
    draw();
  });
  const speedometer = new Speedometer();
  const trouble = keepFresh(signal, async () => {
    ({ topics } = await get("topics"));
    rates = speedometer.read(topics);
    draw();
  });
  return [
    ui.pageHeading(["Topics"], ui.button("New topic", askForNewTopic, "button primary")),
    trouble,
    html("section", { class: "card" }, controls, table.element),
  ];
}
