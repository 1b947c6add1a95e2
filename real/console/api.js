export class Refusal extends Error {
  /**
   * @param {number} status 0 if there was no answer.
   * @param {string} message
   */
  constructor(status, message) {
    super(message.charAt(0).toUpperCase() + message.slice(1));
    this.status = status;
  }
}

/**
 * @param {string} route
 * @param {Record<string, string>} query
 */
export function addressOf(route, query = {}) {
  return `api/v1/${route}?${new URLSearchParams(query)}`;
}

/**
 * @param {string} address
 * @param {RequestInit} request
 * @returns {Promise<any>}
 */
async function call(address, request) {
  const response = await fetch(address, request).catch(() => {
    throw new Refusal(0, "The node does not answer.");
  });
  const answer = await response.json().catch(() => undefined);
  if (response.ok && answer) return answer;
  if (response.status === 401) dispatchEvent(new Event("signed-out"));
  throw new Refusal(response.status, answer?.error ?? `The node answered ${response.status}.`);
}

/**
 * @param {string} route
 * @param {Record<string, string>} [query]
 */
export function get(route, query) {
  return call(addressOf(route, query), {});
}

/**
 * @param {string} route
 * @param {object} body
 */
export function post(route, body) {
  const headers = { "Content-Type": "application/json" };
  return call(addressOf(route), { method: "POST", headers, body: JSON.stringify(body) });
}

export function signOut() {
  return call(addressOf("session"), { method: "DELETE" });
}

/** @param {unknown} error */
export function messageOf(error) {
  return error instanceof Error ? error.message : `${error}`;
}
