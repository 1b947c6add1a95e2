// How one record is shown.
import { addressOf, post } from "./api.js";
import { html, show } from "./elements.js";
import { count, moment, size } from "./format.js";
import { faint, openDialog } from "./widgets.js";

/** @param {string} base64 */
function bytesOf(base64) {
  return Array.from(atob(base64), (letter) => letter.charCodeAt(0));
}

/** @param {number[]} bytes */
function inHex(bytes) {
  return bytes.map((byte) => byte.toString(16).padStart(2, "0")).join(" ");
}

/** @param {number} byte */
function asLetter(byte) {
  return byte >= 32 && byte < 127 ? String.fromCharCode(byte) : ".";
}

/** @param {number[]} bytes */
function hexDump(bytes) {
  const lines = [];
  for (let start = 0; start < bytes.length; start += 16) {
    const row = bytes.slice(start, start + 16);
    const position = start.toString(16).padStart(6, "0");
    lines.push(`${position}  ${inHex(row).padEnd(47)}  ${row.map(asLetter).join("")}`);
  }
  return lines.join("\n");
}

/** @param {string} text */
function isJson(text) {
  try {
    return typeof JSON.parse(text) === "object";
  } catch {
    return false;
  }
}

/**
 * Changes only the space between tokens. Parsing and printing would round 64-bit numbers.
 * @param {string} json
 */
function indented(json) {
  const deepest = 16;
  let depth = 0;
  const newLine = () => `\n${"  ".repeat(Math.min(depth, deepest))}`;
  return json.replace(/"(?:[^"\\]|\\.)*"|\{\s*\}|\[\s*\]|[{}[\],:]|\s+/g, (token) => {
    if (token === "{" || token === "[") {
      depth += 1;
      return token + newLine();
    }
    if (token === "}" || token === "]") {
      depth -= 1;
      return newLine() + token;
    }
    if (token === ",") return token + newLine();
    return token === ":" ? ": " : token.trim();
  });
}

/**
 * For one line of a table.
 * @param {Excerpt | null} excerpt
 * @returns {Content}
 */
export function glimpse(excerpt) {
  if (excerpt === null) return faint("null");
  if (excerpt.size === 0) return faint("empty");
  if (excerpt.text !== undefined) return excerpt.text.slice(0, 300);
  const bytes = bytesOf((excerpt.base64 ?? "").slice(0, 128));
  return html("span", {}, html("span", { class: "chip plain" }, "hex"), inHex(bytes));
}

/** @param {Excerpt} excerpt */
function inFull({ text, base64 = "" }) {
  if (text === undefined) return hexDump(bytesOf(base64));
  return isJson(text) ? indented(text) : text;
}

/**
 * @param {string} title
 * @param {Excerpt | null} excerpt
 * @param {...Content} actions
 */
function part(title, excerpt, ...actions) {
  const cut = excerpt?.is_cut ? ", of which this is the beginning" : "";
  const measure = excerpt ? faint(size(excerpt.size) + cut) : "";
  const content = excerpt?.size ? inFull(excerpt) : glimpse(excerpt);
  return html(
    "section",
    {},
    html("header", {}, html("h3", {}, title), measure, ...actions),
    html("pre", { tabindex: 0 }, content),
  );
}

/** @param {Excerpt | null} excerpt */
function inLine(excerpt) {
  if (!excerpt?.size) return glimpse(excerpt);
  const text = excerpt.text ?? inHex(bytesOf(excerpt.base64 ?? ""));
  return excerpt.is_cut ? `${text}…` : text;
}

/** @param {FoundRecord} record */
function headerList({ headers, header_count: total }) {
  if (total === 0) return "";
  const entries = headers.flatMap(({ key, value }) => [
    html("dt", {}, inLine(key)),
    html("dd", {}, inLine(value)),
  ]);
  const measure = total > headers.length ? `the first ${headers.length} of ${count(total)}` : "";
  const header = html("header", {}, html("h3", {}, "Headers"), faint(measure));
  return html("section", {}, header, html("dl", { class: "pairs code" }, ...entries));
}

/**
 * @param {string} topic
 * @param {FoundRecord} record
 */
function details(topic, record) {
  const { partition, offset } = record;
  const facts = { Topic: topic, Partition: partition, Offset: offset };
  const entries = Object.entries({ ...facts, Time: moment(record.timestamp) }).flatMap(
    ([name, value]) => [html("dt", {}, name), html("dd", {}, `${value}`)],
  );
  const href = addressOf("records/value", { topic, partition: `${partition}`, offset });
  const link = html("a", { href, download: `${topic}-${partition}-${offset}.bin` }, "Download");
  return [
    html("dl", { class: "pairs" }, ...entries),
    part("Key", record.key),
    part("Value", record.value, record.value ? link : ""),
    headerList(record),
  ];
}

/**
 * A search for this record alone has room for much more of it.
 * @param {string} topic
 * @param {FoundRecord} record
 * @returns {Promise<FoundRecord>}
 */
async function fuller(topic, record) {
  const { partition, offset } = record;
  const from = { [partition]: offset };
  const to = { [partition]: `${BigInt(offset) + 1n}` };
  const findings = await post("records/search", { topic, partition, from, to, limit: 1 });
  return findings.records[0] ?? record;
}

/**
 * @param {string} topic
 * @param {FoundRecord} record
 */
export async function openRecord(topic, record) {
  const body = html("div", { class: "details" }, ...details(topic, record));
  openDialog("Record", body, "drawer");
  const excerpts = [record.key, record.value, ...record.headers.map((header) => header.value)];
  if (!excerpts.some((excerpt) => excerpt?.is_cut)) return;
  show(body, ...details(topic, await fuller(topic, record).catch(() => record)));
}
