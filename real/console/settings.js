import { get, messageOf, post } from "./api.js";
import { html, show } from "./elements.js";
import { place } from "./format.js";
import { Table } from "./table.js";
import * as ui from "./widgets.js";

/** @param {Setting} setting */
function nameAndMeaning({ name, meaning }) {
  return html("div", {}, html("span", { class: "code" }, name), html("p", {}, meaning));
}

/** @param {Setting} setting */
function valueOf({ value, is_secret: isSecret }) {
  if (isSecret) return ui.faint("hidden");
  if (value === null) return ui.faint("not set");
  return value === "" ? ui.faint("empty") : value;
}

/** @param {Setting} setting */
function sourceOf({ source }) {
  return source === "default" ? ui.faint(source) : ui.badge("accent", source);
}

/**
 * @param {string} topic
 * @param {Setting} setting
 * @param {() => void} onChanged
 */
function askForValue(topic, setting, onChanged) {
  const input = html("input", { class: "code", spellcheck: "false", value: setting.value ?? "" });
  const inherit = ui.checkbox("Use the cluster's value");
  inherit.input.addEventListener("change", () => {
    input.disabled = inherit.input.checked;
  });
  async function save() {
    const value = inherit.input.checked ? null : input.value;
    await post("settings", { topic, changes: { [setting.name]: value } });
    dialog.close();
    ui.announce(`Changed ${setting.name}`);
    onChanged();
  }
  const meaning = html("p", { class: "faint" }, setting.meaning);
  const fields = [meaning, ui.field("Value", input), inherit.element];
  const dialog = ui.openDialog(setting.name, ui.form(fields, [ui.submitButton("Save")], save));
}

/**
 * Only a topic's can be changed here.
 * @param {{ topic: string } | { broker: string }} owner
 */
export function settingsCard(owner) {
  /** @type {Setting[]} */
  let settings = [];
  /** @type {import("./table.js").Column<Setting>[]} */
  const columns = [
    { title: "Setting", cell: nameAndMeaning, style: "prose" },
    { title: "Value", cell: valueOf, style: "code value" },
    { title: "Set by", cell: sourceOf },
  ];
  if ("topic" in owner) {
    columns.push({ title: "", cell: ({ name }) => editButton(owner.topic, name) });
  }
  const table = new Table({
    label: "Settings",
    columns,
    key: (setting) => setting.name,
    empty: "No such setting.",
    pageSize: 500,
  });
  const filter = ui.searchBox("Filter settings");
  const changed = ui.checkbox("Hide defaults");
  const trouble = html("div", { class: "slot", role: "alert" });

  /**
   * @param {string} topic
   * @param {string} name
   */
  function editButton(topic, name) {
    const edit = ui.button("Edit", () => {
      const setting = settings.find((one) => one.name === name);
      if (setting) askForValue(topic, setting, load);
    });
    edit.ariaLabel = `Edit ${name}`;
    return edit;
  }
  function draw() {
    const named = settings.filter((setting) => ui.passes(setting.name, filter));
    table.show(named.filter((setting) => !changed.input.checked || setting.source !== "default"));
  }
  async function load() {
    try {
      ({ settings } = await get("settings", owner));
      show(trouble);
      draw();
    } catch (error) {
      show(trouble, ui.notice("bad", messageOf(error)));
      table.show(settings, "");
    }
  }
  const controls = ui.toolbar(filter, changed.element);
  controls.addEventListener("input", draw);
  load();
  return html("section", { class: "card" }, controls, trouble, table.element);
}

/** @param {Visit} visit */
export function brokerSettingsPage({ parameters }) {
  const slot = html("div", { class: "slot" });
  /** @param {Cluster} cluster */
  function draw({ brokers }) {
    const firstLive = brokers.find((one) => one.is_live);
    const broker = parameters.get("broker") ?? `${firstLive?.id}`;
    const links = brokers.map(({ id }) => {
      const href = place("settings", { broker: `${id}` });
      return html("a", { href, "aria-current": `${id}` === broker && "page" }, `Broker ${id}`);
    });
    const tabs = html("nav", { class: "tabs", "aria-label": "Brokers" }, ...links);
    slot.append(tabs, settingsCard({ broker }));
  }
  get("cluster").then(draw, (error) => slot.append(ui.notice("bad", messageOf(error))));
  return [ui.pageHeading(["Settings"]), slot];
}
