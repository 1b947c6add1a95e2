// Browsing, searching and tailing one topic.
import { messageOf, post } from "./api.js";
import { html, show } from "./elements.js";
import { count, counted, moment } from "./format.js";
import { keepFresh } from "./live.js";
import { glimpse, openRecord } from "./record.js";
import { Table } from "./table.js";
import * as ui from "./widgets.js";

const mostKept = 500;

const starts = {
  newest: "Newest first",
  oldest: "Oldest first",
  time: "From a time",
  offset: "From an offset",
};

/**
 * @param {string} topic
 * @returns {Table<FoundRecord>}
 */
function recordTable(topic) {
  /** @param {FoundRecord} record */
  function opener(record) {
    const element = ui.button(count(record.offset), () => openRecord(topic, record), "opener");
    element.ariaLabel = `Open offset ${record.offset} of partition ${record.partition}`;
    return element;
  }
  return new Table({
    label: "Records",
    key: (record) => `${record.partition} ${record.offset}`,
    empty: "No records.",
    pageSize: mostKept,
    columns: [
      { title: "Time", cell: (record) => moment(record.timestamp), style: "time" },
      { title: "Partition", cell: (record) => `${record.partition}`, style: "number" },
      { title: "Offset", cell: opener, style: "number" },
      { title: "Key", cell: (record) => glimpse(record.key), style: "code key" },
      { title: "Value", cell: (record) => glimpse(record.value), style: "code wide" },
    ],
  });
}

/** The controls that say which records are wanted. */
class SearchForm {
  #topic;
  #text = ui.searchBox("Search keys, values and headers");
  #partition;
  #start = ui.select("Start", starts);
  #time = html("input", { type: "datetime-local", step: 1, "aria-label": "Time" });
  #offset = html("input", { pattern: "\\d+", placeholder: "Offset", "aria-label": "Offset" });
  #committed = ui.checkbox("Committed only");
  #live = ui.checkbox("Live");

  /**
   * @param {Topic} topic
   * @param {() => void} onChange
   */
  constructor(topic, onChange) {
    this.#topic = topic;
    this.#partition = ui.partitionSelect(topic.partition_count, "All partitions");
    this.#time.value = moment(Date.now() - 3_600_000).slice(0, 19);
    this.#offset.value = "0";
    this.#time.required = this.#offset.required = true;
    this.#committed.element.title = "Leave out aborted and open transactions";
    const choices = [this.#partition, this.#start, this.#time, this.#offset];
    const switches = [this.#committed.element, this.#live.element];
    const submit = html("button", { type: "submit", class: "button" }, "Search");
    this.element = html("form", { class: "toolbar" }, this.#text, submit, ...choices, ...switches);
    this.element.addEventListener("submit", (event) => {
      event.preventDefault();
      onChange();
    });
    this.element.addEventListener("change", (event) => {
      this.#arrange();
      if (event.target !== this.#text && this.element.checkValidity()) onChange();
    });
    this.#arrange();
  }

  get isLive() {
    return this.#live.input.checked;
  }

  read() {
    const start = this.#start.value;
    /** @type {Search} */
    const search = {
      topic: this.#topic.name,
      order: start === "newest" ? "newest" : "oldest",
      text: this.#text.value,
      committed_only: this.#committed.input.checked,
    };
    if (this.#partition.value !== "") search.partition = Number(this.#partition.value);
    if (start === "time") search.since = new Date(this.#time.value).getTime();
    if (start === "offset") {
      const offsets = this.#topic.partitions.map(({ index }) => [index, this.#offset.value]);
      search.from = Object.fromEntries(offsets);
    }
    return search;
  }

  #arrange() {
    if (this.isLive) this.#start.value = "newest";
    this.#start.disabled = this.isLive;
    this.#time.hidden = this.#time.disabled = this.#start.value !== "time";
    this.#offset.hidden = this.#offset.disabled = this.#start.value !== "offset";
  }
}

export class RecordBrowser {
  #form;
  #table;
  #trouble = html("div", { class: "slot", role: "alert" });
  #tally = html("span");
  #more = ui.button("Load more", () => this.#loadMore());
  /** Ends when other records are wanted. */
  #round = new AbortController();
  /** @type {Search} What the next page is. */
  #search;
  /** @type {FoundRecord[]} */
  #records = [];
  #seen = 0;

  /**
   * @param {Topic} topic
   * @param {AbortSignal} signal
   */
  constructor(topic, signal) {
    this.#form = new SearchForm(topic, () => this.restart());
    this.#table = recordTable(topic.name);
    this.#search = this.#form.read();
    const footer = html("footer", {}, this.#tally, this.#more);
    const parts = [this.#form.element, this.#trouble, this.#table.element, footer];
    this.element = html("section", { class: "card records" }, ...parts);
    signal.addEventListener("abort", () => this.#round.abort());
    if (!signal.aborted) this.restart();
  }

  restart() {
    this.#round.abort();
    this.#round = new AbortController();
    this.#search = this.#form.read();
    this.#records = [];
    this.#seen = 0;
    this.#more.hidden = true;
    this.#table.show([], "Loading…");
    show(this.#tally);
    if (this.#form.isLive) {
      this.#tail();
    } else {
      this.#loadPage();
    }
  }

  #loadMore() {
    if (this.#more.ariaDisabled !== "true") this.#loadPage();
  }

  async #loadPage() {
    const { signal } = this.#round;
    this.#more.ariaDisabled = "true";
    try {
      /** @type {Findings} */
      const findings = await post("records/search", this.#search);
      if (!signal.aborted) this.#addPage(findings);
    } catch (error) {
      if (signal.aborted) return;
      show(this.#trouble, ui.notice("bad", messageOf(error)));
      this.#table.show(this.#records, "");
    }
    if (!signal.aborted) this.#more.ariaDisabled = "false";
  }

  /** @param {Findings} findings */
  #addPage(findings) {
    const search = this.#search;
    search.from = { ...search.from, ...findings.from };
    search.to = { ...search.to, ...findings.to };
    this.#records = [...this.#records, ...findings.records].slice(-mostKept);
    this.#seen += findings.records_seen;

    const nothing = search.text ? "No record matches." : "No records.";
    this.#table.show(this.#records, findings.is_complete ? nothing : "None so far.");
    show(this.#trouble, faultNotice(findings));
    const facts = [`${counted(this.#records.length, "record")} shown`];
    if (search.text) facts.push(`${count(this.#seen)} searched`);
    if (findings.is_complete) facts.push("there are no more");
    show(this.#tally, facts.join(" · "));
    show(this.#more, search.text ? "Search further" : "Load more");
    this.#more.hidden = findings.is_complete;
  }

  // Each poll takes the newest of what has come since the last, so it never falls behind.
  #tail() {
    const { signal } = this.#round;
    const search = this.#search;
    const faults = html("div", { class: "slot" });
    const poll = async () => {
      /** @type {Findings} */
      const findings = await post("records/search", search);
      if (signal.aborted) return;
      const hasSkipped = search.from && !findings.is_complete;
      search.from = { ...search.from, ...findings.ends };
      this.#records = [...findings.records, ...this.#records].slice(0, mostKept);
      this.#table.show(this.#records, "Waiting for records…");
      show(faults, faultNotice(findings));
      const pace = hasSkipped ? " Records come faster than they are shown: some are skipped." : "";
      this.#tally.replaceChildren(ui.badge("good", "Following"), pace);
    };
    this.#trouble.replaceChildren(keepFresh(signal, poll, 1000), faults);
  }
}

/** @param {Findings} findings */
function faultNotice({ faults }) {
  return faults.length > 0 ? ui.notice("warn", "Some records could not be read", ...faults) : "";
}
