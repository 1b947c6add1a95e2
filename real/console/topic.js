import { get } from "./api.js";
import { lagChart, throughputChart } from "./chart.js";
import { html, show } from "./elements.js";
import { counted, place } from "./format.js";
import { groupTable } from "./groups.js";
import { keepFresh, Speedometer, sum } from "./live.js";
import { askForRecord } from "./produce.js";
import { RecordBrowser } from "./records.js";
import { settingsCard } from "./settings.js";
import { numberColumn, Table } from "./table.js";
import { topicState } from "./topics.js";
import { badge, button, card, faint, pageHeading, trail } from "./widgets.js";

/**
 * @typedef {object} Tab
 * @property {Content[]} content
 * @property {(topic: Topic) => void} [follow] Called with each fresh description.
 * @property {() => void} [onProduced]
 */

/** @param {Partition} partition */
function replicaChips({ replicas, isr, leader }) {
  const chips = replicas.map((id) => {
    if (id === leader) return html("span", { class: "chip accent", title: "Leader" }, `${id}`);
    if (isr.includes(id)) return html("span", { class: "chip plain", title: "In sync" }, `${id}`);
    return html("span", { class: "chip bad", title: "Out of sync" }, `${id}`);
  });
  return html("span", {}, ...chips);
}

/** @param {Partition} partition */
function partitionState({ leader, replicas, isr }) {
  if (leader === null) return badge("bad", "Offline");
  const tone = isr.length < replicas.length ? "warn" : "good";
  return badge(tone, `${isr.length} of ${replicas.length} in sync`);
}

/** @returns {Table<Partition>} */
function partitionTable() {
  return new Table({
    label: "Partitions",
    key: (partition) => partition.index,
    empty: "No partitions.",
    columns: [
      { title: "Partition", cell: (one) => `${one.index}`, order: (one) => one.index },
      {
        title: "Leader",
        cell: (one) => (one.leader === null ? faint("None") : `Broker ${one.leader}`),
        order: (one) => one.leader ?? -1,
      },
      { title: "Replicas", cell: replicaChips },
      { title: "ISR", cell: partitionState, order: (one) => one.isr.length - one.replicas.length },
      numberColumn("Epoch", (partition) => partition.epoch),
      numberColumn("Start offset", (partition) => partition.start),
      numberColumn("End offset", (partition) => partition.end),
    ],
  });
}

/**
 * @param {string} name
 * @param {AbortSignal} signal
 * @returns {Tab}
 */
function partitionsTab(name, signal) {
  const throughput = throughputChart(`topic ${name}`);
  const lag = lagChart(`topic ${name}`);
  const partitions = partitionTable();
  const readers = groupTable("No group has read this topic.");
  const trouble = keepFresh(signal, async () => {
    /** @type {{ groups: GroupSummary[] }} */
    const { groups } = await get("groups");
    const reading = groups.flatMap((group) => {
      const own = group.topics.find((topic) => topic.name === name);
      return own ? [{ ...group, lag: own.lag }] : [];
    });
    lag.add(sum(reading.map((group) => group.lag)));
    readers.show(reading);
  });
  const speedometer = new Speedometer();
  return {
    content: [
      html("div", { class: "pair" }, throughput.element, lag.element),
      card("Partitions", partitions.element),
      card("Consumer groups", trouble, readers.element),
    ],
    follow(topic) {
      const rate = speedometer.read([topic]).get(name);
      if (rate !== undefined) throughput.add(rate);
      partitions.show(topic.partitions);
    },
  };
}

/**
 * @param {string} name
 * @param {AbortSignal} signal
 * @returns {Tab}
 */
function recordsTab(name, signal) {
  const slot = html("div", { class: "slot" });
  /** @type {RecordBrowser | undefined} */
  let browser;
  return {
    content: [slot],
    follow(topic) {
      if (browser) return;
      browser = new RecordBrowser(topic, signal);
      slot.append(browser.element);
    },
    onProduced: () => browser?.restart(),
  };
}

/**
 * @param {string} name
 * @returns {Tab}
 */
function settingsTab(name) {
  return { content: [settingsCard({ topic: name })] };
}

const tabs = [
  { id: "overview", title: "Overview", open: partitionsTab },
  { id: "records", title: "Records", open: recordsTab },
  { id: "settings", title: "Settings", open: settingsTab },
];

/** @param {Visit} visit */
export function topicPage({ parameters, signal }) {
  const name = parameters.get("name") ?? "";
  const chosen = tabs.find(({ id }) => id === parameters.get("tab")) ?? tabs[0];
  const tab = chosen.open(name, signal);
  const links = tabs.map(({ id, title }) => {
    const href = place("topic", { name, tab: id });
    return html("a", { href, "aria-current": id === chosen.id && "page" }, title);
  });

  const verdict = html("div", { class: "verdict" });
  let partitions = 0;
  const trouble = keepFresh(signal, async () => {
    /** @type {Topic} */
    const topic = await get("topic", { name });
    partitions = topic.partition_count;
    const facts = [
      counted(partitions, "partition"),
      counted(topic.replicas, "replica"),
      counted(topic.records, "record"),
    ];
    show(verdict, topicState(topic), faint(facts.join(" · ")));
    tab.follow?.(topic);
  });
  const produce = () => askForRecord(name, partitions, () => tab.onProduced?.());
  return [
    pageHeading(trail("Topics", name), verdict, button("Produce", produce, "button primary")),
    html("nav", { class: "tabs", "aria-label": "Views of the topic" }, ...links),
    trouble,
    ...tab.content,
  ];
}
