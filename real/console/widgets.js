import { messageOf } from "./api.js";
import { html, show } from "./elements.js";
import { place } from "./format.js";

/** @typedef {"good" | "warn" | "bad" | "accent" | "plain"} Tone */

/**
 * @param {string} label
 * @param {() => void} onClick
 * @param {string} style
 */
export function button(label, onClick, style = "button") {
  const element = html("button", { type: "button", class: style }, label);
  element.addEventListener("click", onClick);
  return element;
}

/** @param {string} label */
export function submitButton(label) {
  return html("button", { type: "submit", class: "button primary" }, label);
}

/**
 * @param {Tone} tone
 * @param {string} text
 */
export function badge(tone, text) {
  return html("span", { class: `badge ${tone}` }, text);
}

/** @param {string} text */
export function faint(text) {
  return html("span", { class: "faint" }, text);
}

/**
 * @param {Tone} tone
 * @param {string} headline
 * @param {...string} details
 */
export function notice(tone, headline, ...details) {
  const lines = details.map((line) => html("p", {}, line));
  return html("div", { class: `notice ${tone}` }, html("strong", {}, headline), ...lines);
}

/**
 * @param {string} title
 * @param {...Content} content
 */
export function card(title, ...content) {
  return html("section", { class: "card" }, html("header", {}, html("h2", {}, title)), ...content);
}

/** @param {...Content} controls */
export function toolbar(...controls) {
  return html("header", { class: "toolbar" }, ...controls);
}

/**
 * @param {string} label
 * @param {Content} value
 * @param {Tone} tone
 */
export function figure(label, value, tone = "plain") {
  return html("div", { class: `card ${tone}` }, html("dt", {}, label), html("dd", {}, value));
}

/**
 * @param {Content[]} title
 * @param {...Content} actions
 */
export function pageHeading(title, ...actions) {
  return html("header", { class: "heading" }, html("h1", { tabindex: -1 }, ...title), ...actions);
}

/**
 * The title of a page that stands under another.
 * @param {string} parent
 * @param {string} name
 */
export function trail(parent, name) {
  const link = html("a", { href: `#/${parent.toLowerCase()}` }, parent);
  return [link, faint(" / "), html("bdi", {}, name)];
}

/** @param {string} name */
export function topicLink(name) {
  return html("a", { href: place("topic", { name }), title: name }, name);
}

/** @param {string} id */
export function groupLink(id) {
  return html("a", { href: place("group", { id }), title: id }, id || "(no name)");
}

/**
 * @param {string} label
 * @param {HTMLElement} control
 */
export function field(label, control) {
  return html("label", { class: "field" }, html("span", {}, label), control);
}

/**
 * @param {string} label
 * @param {Record<string, string>} options From each value to what is shown for it.
 * @param {string} [blank] What is shown for a first option, whose value is empty.
 */
export function select(label, options, blank) {
  const entries = Object.entries(options);
  if (blank) entries.unshift(["", blank]);
  const items = entries.map(([value, text]) => html("option", { value }, text));
  return html("select", { "aria-label": label }, ...items);
}

/**
 * @param {number} partitions
 * @param {string} blank
 */
export function partitionSelect(partitions, blank) {
  const options = Array.from({ length: partitions }, (_, index) => [index, `Partition ${index}`]);
  return select("Partition", Object.fromEntries(options), blank);
}

/** @param {string} label */
export function checkbox(label) {
  const input = html("input", { type: "checkbox" });
  return { input, element: html("label", { class: "checkbox" }, input, label) };
}

/** @param {string} label */
export function searchBox(label) {
  const attributes = { type: "search", placeholder: label, "aria-label": label, maxlength: 200 };
  return html("input", { ...attributes, "aria-keyshortcuts": "/", spellcheck: "false" });
}

/**
 * @param {string} name
 * @param {HTMLInputElement} filter
 */
export function passes(name, filter) {
  return name.toLowerCase().includes(filter.value.trim().toLowerCase());
}

/**
 * A form that runs `act` once at a time, and tells why it failed above its buttons.
 * @param {Content[]} fields
 * @param {Content[]} buttons
 * @param {() => Promise<void>} act
 */
export function form(fields, buttons, act) {
  const trouble = html("div", { class: "slot", role: "alert" });
  const element = html("form", { class: "form" }, ...fields, trouble);
  element.append(html("footer", {}, ...buttons));
  element.addEventListener("submit", async (event) => {
    event.preventDefault();
    if (element.ariaBusy) return;
    element.ariaBusy = "true";
    show(trouble);
    await act().catch((error) => show(trouble, notice("bad", messageOf(error))));
    element.ariaBusy = null;
  });
  return element;
}

/**
 * @param {string} title
 * @param {Content} content
 * @param {string} style
 */
export function openDialog(title, content, style = "") {
  const close = button("×", () => dialog.close(), "close");
  close.ariaLabel = "Close";
  const header = html("header", {}, html("h2", {}, title), close);
  const dialog = html("dialog", { class: style, "aria-label": title }, header, content);
  dialog.addEventListener("close", () => dialog.remove());
  document.body.append(dialog);
  dialog.showModal();
  /** @type {HTMLElement | null} */ (dialog.querySelector("input, select, textarea"))?.focus();
  return dialog;
}

/** @param {string} text */
export function announce(text) {
  const toast = html("div", { class: "toast" }, text);
  document.getElementById("toasts")?.append(toast);
  setTimeout(() => toast.remove(), 5000);
}
