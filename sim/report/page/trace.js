// Reads a trace. docs/reports.md has the format.

/**
 * One line of a trace. Which of the fields it has depends on its type.
 * @typedef {object} Line
 * @property {number} t
 * @property {string} type
 * @property {string} node
 * @property {string} client
 * @property {string} log
 * @property {string} topic
 * @property {number} offset
 * @property {number} end
 * @property {number} epoch
 * @property {number} checksum
 * @property {number} record
 * @property {number} [transaction]
 * @property {[number, number][]} records Offsets, each with its record.
 * @property {string} outcome
 * @property {string | null} leader
 * @property {string[]} isr
 * @property {string} do
 * @property {string[]} victims
 * @property {number} until
 * @property {string} role
 * @property {string} level
 * @property {string} text
 * @property {string} kind
 * @property {string} detail
 * @property {boolean} expected
 * @property {Moment[]} story
 */

/**
 * @typedef {object} Moment
 * @property {number} t
 * @property {string} text
 * @property {string} [role]
 */

/**
 * @typedef {object} Run
 * @property {string} scenario
 * @property {string} seed
 * @property {string} description
 * @property {string} replay
 * @property {boolean} passed
 * @property {number} simulated_seconds
 * @property {number} acknowledged
 * @property {number} consumed
 * @property {number} faults
 * @property {string[]} unmet
 * @property {string[]} nodes
 */

/**
 * @typedef {object} Trace
 * @property {Run} run
 * @property {Line[]} lines In the order of time.
 */

/**
 * @param {string} text
 * @returns {Trace}
 */
export function readTrace(text) {
  const [first, ...rest] = text.trim().split("\n");
  // A seed has more bits than a number does.
  const run = JSON.parse(first.replace(/"seed":(\d+)/, '"seed":"$1"'));
  return { run, lines: rest.map((line) => JSON.parse(line)) };
}

/**
 * @param {Line[]} lines
 * @param {...string} types
 */
export function ofType(lines, ...types) {
  return lines.filter((line) => types.includes(line.type));
}

/** @param {string[]} names */
export function sortedNames(names) {
  const compare = new Intl.Collator("en", { numeric: true }).compare;
  return [...new Set(names)].sort(compare);
}

/**
 * The users' partitions first, and then the cluster's own logs.
 * @param {Trace} trace
 */
export function logsOf(trace) {
  const names = sortedNames(ofType(trace.lines, "partition", "appended").map((line) => line.log));
  const own = names.filter((name) => name.startsWith("__") || name === "the metadata log");
  return [...names.filter((name) => !own.includes(name)), ...own];
}

/** @param {Trace} trace */
export function clientsOf(trace) {
  const active = trace.lines.filter((line) => line.client).map((line) => line.client);
  const struck = ofType(trace.lines, "fault").flatMap((line) => line.victims);
  return sortedNames([...active, ...struck]).filter((name) => !trace.run.nodes.includes(name));
}
