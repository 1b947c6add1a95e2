import { post } from "./api.js";
import { html } from "./elements.js";
import * as ui from "./widgets.js";

const encodings = { text: "Text", hex: "Hex", base64: "Base64", null: "Null" };

/**
 * As the API takes a key or a value.
 * @param {string} text
 * @param {string} encoding
 */
function encoded(text, encoding) {
  if (encoding === "null") return null;
  if (encoding === "text") return text;
  const compact = text.replace(/\s/g, "");
  if (encoding === "base64") return { base64: compact };
  if (!/^[0-9a-f]*$/i.test(compact) || compact.length % 2 !== 0) {
    throw new Error("Hex needs two digits, 0 to f, for each byte.");
  }
  const bytes = compact.replace(/../g, (digits) => String.fromCharCode(parseInt(digits, 16)));
  return { base64: btoa(bytes) };
}

/** @param {string} text A line for each. */
function headersIn(text) {
  const lines = text.split("\n").filter((line) => line.trim() !== "");
  return lines.map((line) => {
    const sign = line.indexOf("=");
    if (sign < 0) throw new Error("Write each header as name=value, on a line of its own.");
    return { key: line.slice(0, sign), value: line.slice(sign + 1) };
  });
}

/**
 * @param {string} label
 * @param {HTMLInputElement | HTMLTextAreaElement} input
 */
function bytesField(label, input) {
  const encoding = ui.select(`Encoding of the ${label.toLowerCase()}`, encodings);
  encoding.addEventListener("change", () => {
    input.disabled = encoding.value === "null";
  });
  return {
    element: html("div", { class: "row" }, ui.field(label, input), encoding),
    read: () => encoded(input.value, encoding.value),
  };
}

/**
 * @param {string} topic
 * @param {number} partitions
 * @param {() => void} onProduced
 */
export function askForRecord(topic, partitions, onProduced) {
  const code = { class: "code", spellcheck: "false" };
  const key = bytesField("Key", html("input", { ...code, placeholder: "None" }));
  const value = bytesField("Value", html("textarea", { ...code, rows: 7 }));
  const headers = html("textarea", { ...code, rows: 2, placeholder: "name=value" });
  const partition = ui.partitionSelect(partitions, "Chosen by the key");
  async function produce() {
    const delivery = await post("records", {
      topic,
      partition: partition.value || null,
      key: key.read() || null,
      value: value.read(),
      headers: headersIn(headers.value),
    });
    dialog.close();
    ui.announce(`Written to partition ${delivery.partition} at offset ${delivery.offset}`);
    onProduced();
  }
  const fields = [
    key.element,
    value.element,
    ui.field("Headers", headers),
    ui.field("Partition", partition),
  ];
  const form = ui.form(fields, [ui.submitButton("Produce record")], produce);
  const dialog = ui.openDialog(`Produce to ${topic}`, form);
}
