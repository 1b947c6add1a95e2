import { messageOf } from "./api.js";
import { html, show } from "./elements.js";
import { notice } from "./widgets.js";

/** @param {number} milliseconds */
function sleep(milliseconds) {
  return new Promise((resolve) => setTimeout(resolve, milliseconds));
}

/**
 * Repeats `refresh` until the signal fires, but not while nobody looks. The longer the cluster
 * takes to answer, the less often it is asked. Returns the element in which failures are told.
 * @param {AbortSignal} signal
 * @param {() => Promise<void>} refresh
 * @param {number} interval In milliseconds.
 */
export function keepFresh(signal, refresh, interval = 2000) {
  const trouble = html("div", { class: "slot", role: "alert" });
  let caveat = "";
  async function repeat() {
    while (!signal.aborted) {
      const began = performance.now();
      try {
        await refresh();
        show(trouble);
        caveat = "What is shown may be out of date.";
      } catch (error) {
        show(trouble, notice("bad", messageOf(error), caveat));
      }
      const took = performance.now() - began;
      await sleep(Math.max(interval, Math.min(3 * took, 10_000)));
      while (document.hidden && !signal.aborted) await sleep(250);
    }
  }
  repeat();
  return trouble;
}

/** Turns the ever-growing counts of what was written to topics into records a second. */
export class Speedometer {
  /** @type {Map<string, bigint>} */
  #written = new Map();
  #readAt = 0;

  /**
   * Has the topics whose count was known both now and the last time.
   * @param {TopicSummary[]} topics
   */
  read(topics) {
    const now = performance.now();
    const before = this.#written;
    this.#written = new Map();
    /** @type {Map<string, number>} */
    const rates = new Map();
    for (const { name, written } of topics) {
      if (written === null) continue;
      this.#written.set(name, BigInt(written));
      const last = before.get(name);
      if (last === undefined) continue;
      const added = Math.max(0, Number(BigInt(written) - last));
      rates.set(name, (1000 * added) / (now - this.#readAt));
    }
    this.#readAt = now;
    return rates;
  }
}

/** @param {Iterable<number>} numbers */
export function sum(numbers) {
  let total = 0;
  for (const number of numbers) total += number;
  return total;
}
