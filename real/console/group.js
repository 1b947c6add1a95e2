import { get } from "./api.js";
import { lagChart } from "./chart.js";
import { html, show } from "./elements.js";
import { counted, unknown } from "./format.js";
import { groupState } from "./groups.js";
import { keepFresh } from "./live.js";
import { askForReset } from "./reset.js";
import { numberColumn, Table } from "./table.js";
import { button, card, faint, pageHeading, topicLink, trail } from "./widgets.js";

/** @returns {Table<Position>} */
function positionTable() {
  return new Table({
    label: "Offsets",
    key: (position) => `${position.topic} ${position.partition}`,
    empty: "It has committed no offsets.",
    columns: [
      { title: "Topic", cell: (p) => topicLink(p.topic), order: (p) => p.topic, style: "key" },
      numberColumn("Partition", (position) => position.partition),
      { title: "Member", cell: (position) => position.member || unknown, style: "code wide" },
      numberColumn("Committed", (position) => position.committed),
      numberColumn("End offset", (position) => position.end),
      numberColumn("Lag", (position) => position.lag),
    ],
  });
}

/** @returns {Table<Member>} */
function memberTable() {
  return new Table({
    label: "Members",
    key: (member) => member.id,
    empty: "It has no members now.",
    columns: [
      { title: "Member", cell: (member) => member.id, style: "code wide" },
      { title: "Instance", cell: (member) => member.instance_id ?? unknown, style: "key" },
      { title: "Client", cell: (member) => member.client_id, style: "key" },
      { title: "Host", cell: (member) => member.host, style: "code" },
      numberColumn("Partitions", (member) => member.partition_count),
    ],
  });
}

/** @param {Group} group */
function factsOf(group) {
  const facts = [
    counted(group.member_count, "member"),
    `${group.protocol} protocol`,
    group.assignor,
    `coordinated by broker ${group.coordinator}`,
  ];
  return facts.filter((fact) => fact !== "").join(" · ");
}

/** @param {Visit} visit */
export function groupPage({ parameters, signal }) {
  const id = parameters.get("id") ?? "";
  const verdict = html("div", { class: "verdict" });
  const chart = lagChart(`group ${id}`);
  const positions = positionTable();
  const members = memberTable();
  /** @type {Group | undefined} */
  let latest;
  async function refresh() {
    /** @type {Group} */
    const group = await get("group", { id });
    latest = group;
    show(verdict, groupState(group), faint(factsOf(group)));
    chart.add(group.lag);
    positions.show(group.positions);
    members.show(group.members);
  }
  function reset() {
    if (latest) askForReset(latest);
  }
  return [
    pageHeading(trail("Groups", id), verdict, button("Reset offsets", reset, "button primary")),
    keepFresh(signal, refresh),
    chart.element,
    card("Offsets", positions.element),
    card("Members", members.element),
  ];
}
