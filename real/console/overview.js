import { get } from "./api.js";
import { lagChart, throughputChart } from "./chart.js";
import { html, show } from "./elements.js";
import { count, counted, place, unknown } from "./format.js";
import { groupState } from "./groups.js";
import { keepFresh, Speedometer, sum } from "./live.js";
import { numberColumn, Table } from "./table.js";
import { badge, card, figure, groupLink, notice, pageHeading, topicLink } from "./widgets.js";

const mostListed = 5;

/**
 * @typedef {object} ClusterNode A broker, a voter, or both.
 * @property {number} id
 * @property {Broker} [broker]
 * @property {QuorumNode} [voter]
 * @property {boolean} isController
 */

/**
 * @param {Cluster} cluster
 * @returns {ClusterNode[]}
 */
function nodesOf({ brokers, quorum }) {
  const voters = quorum?.voters ?? [];
  const ids = new Set([...brokers, ...voters].map((node) => node.id));
  return [...ids]
    .sort((one, other) => one - other)
    .map((id) => ({
      id,
      broker: brokers.find((broker) => broker.id === id),
      voter: voters.find((voter) => voter.id === id),
      isController: quorum?.leader === id,
    }));
}

/** @param {ClusterNode} node */
function nodeName({ id, broker }) {
  if (!broker) return `Controller ${id}`;
  return html("a", { href: place("settings", { broker: `${id}` }) }, `Broker ${id}`);
}

/** @param {ClusterNode} node */
function nodeState({ broker, voter }) {
  const isUp = broker ? broker.is_live : voter?.is_in_touch;
  return isUp ? badge("good", "Up") : badge("bad", "Down");
}

/** @param {ClusterNode} node */
function quorumRole({ voter, isController }) {
  if (!voter) return unknown;
  if (isController) return badge("accent", "Active controller");
  return voter.is_in_touch ? "Voter" : badge("warn", "Voter, out of touch");
}

/** @returns {Table<ClusterNode>} */
function nodeTable() {
  return new Table({
    label: "Nodes",
    key: (node) => node.id,
    empty: "No nodes.",
    columns: [
      { title: "Node", cell: nodeName },
      { title: "State", cell: nodeState },
      { title: "Address", cell: (node) => node.broker?.address ?? unknown, style: "code" },
      { title: "Rack", cell: (node) => node.broker?.rack ?? unknown },
      { title: "Quorum", cell: quorumRole },
      numberColumn("Leads", (node) => node.broker?.leaders),
      numberColumn("Replicas", (node) => node.broker?.replicas),
    ],
  });
}

/** @param {Cluster} cluster */
function figuresOf(cluster) {
  const { brokers, offline, under_replicated: short } = cluster;
  const live = brokers.filter((broker) => broker.is_live).length;
  return [
    figure("Brokers up", `${live} of ${brokers.length}`, live < brokers.length ? "bad" : "plain"),
    figure("Topics", count(cluster.topics)),
    figure("Partitions", count(cluster.partitions)),
    figure("Under-replicated", count(short), short > 0 ? "warn" : "plain"),
    figure("Offline", count(offline), offline > 0 ? "bad" : "plain"),
  ];
}

/** @param {AbortSignal} signal */
function healthParts(signal) {
  const verdict = html("div", { class: "verdict" });
  const problems = html("div", { class: "slot", role: "status" });
  const figures = html("dl", { class: "figures" });
  const nodes = nodeTable();
  const trouble = keepFresh(signal, async () => {
    /** @type {Cluster} */
    const cluster = await get("cluster").catch((error) => {
      show(verdict, badge("bad", "No answer"));
      throw error;
    });
    const { length } = cluster.problems;
    const tone = cluster.offline > 0 ? "bad" : "warn";
    show(
      verdict,
      length === 0 ? badge("good", "Healthy") : badge(tone, "Needs attention"),
      cluster.moving > 0 ? badge("accent", `${counted(cluster.moving, "partition")} moving`) : "",
      html("span", { class: "faint code", title: "The cluster's id" }, cluster.id),
    );
    show(problems, length > 0 ? notice(tone, counted(length, "problem"), ...cluster.problems) : "");
    show(figures, ...figuresOf(cluster));
    nodes.show(nodesOf(cluster));
  });
  return { verdict, top: [trouble, problems, figures], nodes: card("Nodes", nodes.element) };
}

/** @param {AbortSignal} signal */
function throughputParts(signal) {
  const chart = throughputChart("cluster");
  const speedometer = new Speedometer();
  /** @type {Table<TopicSummary & { rate?: number }>} */
  const table = new Table({
    label: "Busiest topics",
    key: (topic) => topic.name,
    empty: "No topics yet.",
    columns: [
      { title: "Topic", cell: (topic) => topicLink(topic.name), style: "wide" },
      { title: "Records", cell: (topic) => count(topic.records), style: "number" },
      { title: "Records/s", cell: (topic) => count(topic.rate), style: "number" },
    ],
  });
  const trouble = keepFresh(signal, async () => {
    /** @type {{ topics: TopicSummary[] }} */
    const answer = await get("topics");
    const topics = answer.topics.filter((topic) => !topic.is_internal);
    const rates = speedometer.read(topics);
    if (rates.size > 0 || topics.length === 0) chart.add(sum(rates.values()));
    const rows = topics.map((topic) => ({ ...topic, rate: rates.get(topic.name) }));
    rows.sort((one, other) => (other.rate ?? 0) - (one.rate ?? 0) || other.records - one.records);
    table.show(rows.slice(0, mostListed));
  });
  return { chart: chart.element, list: card("Busiest topics", trouble, table.element) };
}

/** @param {AbortSignal} signal */
function lagParts(signal) {
  const chart = lagChart("cluster");
  /** @type {Table<GroupSummary>} */
  const table = new Table({
    label: "Groups furthest behind",
    key: (group) => group.id,
    empty: "No consumer groups yet.",
    columns: [
      { title: "Group", cell: (group) => groupLink(group.id), style: "wide" },
      { title: "State", cell: groupState },
      { title: "Lag", cell: (group) => count(group.lag), style: "number" },
    ],
  });
  const trouble = keepFresh(signal, async () => {
    /** @type {{ groups: GroupSummary[] }} */
    const { groups } = await get("groups");
    chart.add(sum(groups.map((group) => group.lag)));
    table.show(groups.sort((one, other) => other.lag - one.lag).slice(0, mostListed));
  });
  return { chart: chart.element, list: card("Groups furthest behind", trouble, table.element) };
}

/** @param {Visit} visit */
export function overviewPage({ signal }) {
  const health = healthParts(signal);
  const throughput = throughputParts(signal);
  const lag = lagParts(signal);
  return [
    pageHeading(["Overview"], health.verdict),
    ...health.top,
    html("div", { class: "pair" }, throughput.chart, lag.chart),
    health.nodes,
    html("div", { class: "pair" }, throughput.list, lag.list),
  ];
}
