import { get } from "./api.js";
import { html, show } from "./elements.js";
import { counted } from "./format.js";
import { keepFresh } from "./live.js";
import { numberColumn, Table } from "./table.js";
import * as ui from "./widgets.js";

/** @param {GroupSummary} group */
export function groupState({ state }) {
  if (state === "Stable") return ui.badge("good", state);
  return ui.badge(state === "Empty" ? "plain" : "warn", state);
}

/** @param {GroupSummary} group */
function topicsOf({ topics }) {
  return topics.length === 1 ? ui.topicLink(topics[0].name) : counted(topics.length, "topic");
}

/**
 * @param {string} empty
 * @returns {Table<GroupSummary>}
 */
export function groupTable(empty) {
  return new Table({
    label: "Consumer groups",
    key: (group) => group.id,
    empty,
    columns: [
      { title: "Group", cell: (g) => ui.groupLink(g.id), order: (g) => g.id, style: "wide" },
      { title: "State", cell: groupState, order: (group) => group.state },
      { title: "Reads", cell: topicsOf, style: "key" },
      { title: "Protocol", cell: (group) => group.protocol },
      numberColumn("Members", (group) => group.member_count),
      numberColumn("Lag", (group) => group.lag),
    ],
  });
}

/** @param {Visit} visit */
export function groupsPage({ signal }) {
  /** @type {GroupSummary[]} */
  let groups = [];
  const table = groupTable("No consumer groups yet. One appears when its first member joins.");
  const filter = ui.searchBox("Filter groups");
  const tally = ui.faint("");
  function draw() {
    const shown = groups.filter((group) => ui.passes(group.id, filter));
    table.show(shown, groups.length > 0 ? "No group has such a name." : undefined);
    show(tally, counted(shown.length, "group"));
  }
  filter.addEventListener("input", () => {
    table.rewind();
    draw();
  });
  const trouble = keepFresh(signal, async () => {
    ({ groups } = await get("groups"));
    draw();
  });
  return [
    ui.pageHeading(["Groups"]),
    trouble,
    html("section", { class: "card" }, ui.toolbar(filter, tally), table.element),
  ];
}
