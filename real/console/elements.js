// Whatever comes from a cluster enters the page through these, and so only ever as text.

/** @typedef {Record<string, string | number | boolean>} Attributes A false one is left out. */

/**
 * @template {Element} T
 * @param {T} element
 * @param {Attributes} attributes
 * @param {Content[]} children
 */
function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== false) element.setAttribute(name, value === true ? "" : `${value}`);
  }
  element.append(...children);
  return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} attributes
 * @param {...Content} children
 */
export function html(tag, attributes = {}, ...children) {
  return filled(document.createElement(tag), attributes, children);
}

/**
 * @param {string} tag
 * @param {Attributes} attributes
 * @param {...Content} children
 */
export function svg(tag, attributes, ...children) {
  return filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/**
 * Replaces an element's children only if they differ, so that focus and selection outlive a poll.
 * @param {Element} parent
 * @param {...Content} children
 */
export function show(parent, ...children) {
  const draft = /** @type {Element} */ (parent.cloneNode());
  draft.append(...children.filter((child) => child !== ""));
  if (!draft.isEqualNode(parent)) parent.replaceChildren(...draft.childNodes);
}
