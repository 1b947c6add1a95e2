const exact = new Intl.NumberFormat("en");
const rounded = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });

export const unknown = "–";

/** @param {number | Wide | undefined} number */
export function count(number) {
  if (number === null || number === undefined) return unknown;
  return exact.format(typeof number === "string" ? BigInt(number) : Math.round(number));
}

/** @param {number | undefined} number */
export function brief(number) {
  return number === undefined ? unknown : rounded.format(number);
}

/**
 * @param {number} number
 * @param {string} noun
 */
export function counted(number, noun) {
  return `${count(number)} ${noun}${number === 1 ? "" : "s"}`;
}

/** @param {number} bytes */
export function size(bytes) {
  if (bytes < 1024) return counted(bytes, "byte");
  if (bytes < 1024 * 1024) return `${(bytes / 1024).toFixed(1)} KiB`;
  return `${(bytes / 1024 / 1024).toFixed(1)} MiB`;
}

/**
 * In the browser's time zone. A record may carry any number, and then that is shown.
 * @param {Wide | number} milliseconds
 */
export function moment(milliseconds) {
  if (milliseconds === null) return unknown;
  const time = new Date(Number(milliseconds));
  if (!(time.getFullYear() <= 9999)) return `${milliseconds}`;
  const local = new Date(time.getTime() - time.getTimezoneOffset() * 60_000);
  return local.toISOString().slice(0, 23).replace("T", " ");
}

/** @param {number} milliseconds */
export function timeOfDay(milliseconds) {
  return moment(milliseconds).slice(11, 19);
}

/**
 * The address of one of our pages.
 * @param {string} page
 * @param {Record<string, string>} parameters
 */
export function place(page, parameters) {
  return `#/${page}?${new URLSearchParams(parameters)}`;
}
