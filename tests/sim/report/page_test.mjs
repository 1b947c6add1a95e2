import assert from "node:assert/strict";
import test from "node:test";

import { ticksBetween } from "../../../sim/report/page/chart.js";
import { lagsOf, logEndsOf, rolesOf, watermarkOf } from "../../../sim/report/page/partition.js";
import { lifeOf } from "../../../sim/report/page/record.js";
import { readTrace } from "../../../sim/report/page/trace.js";

const log = "orders-0";
const batch = (t, node, epoch, checksum) => {
  return { t, type: "appended", node, log, offset: 0, end: 1, epoch, checksum };
};

// Broker 1 acknowledges record 0 alone. Broker 2 takes over, and gives that offset to record 1.
const lines = [
  { t: 0, type: "partition", log, leader: "broker 1", epoch: 0, isr: ["broker 1", "broker 2"] },
  { t: 0, type: "leads", node: "broker 1", log, offset: 0, epoch: 0 },
  { t: 0, type: "created", node: "broker 2", log, offset: 0 },
  { t: 1, type: "sent", client: "producer 0", record: 0, topic: "orders" },
  batch(2, "broker 1", 0, 111),
  { t: 3, type: "acknowledged", client: "producer 0", record: 0, log, offset: 0 },
  { t: 4, type: "partition", log, leader: "broker 2", epoch: 1, isr: ["broker 2"] },
  { t: 4, type: "leads", node: "broker 2", log, offset: 0, epoch: 1 },
  { t: 5, type: "sent", client: "producer 1", record: 1, topic: "orders" },
  batch(6, "broker 2", 1, 222),
  { t: 7, type: "committed", node: "broker 2", log, offset: 1, epoch: 1 },
  { t: 8, type: "cut", node: "broker 1", log, offset: 0 },
  { t: 8, type: "committed", node: "broker 1", log, offset: 0, epoch: 0 },
  batch(9, "broker 1", 1, 222),
  { t: 10, type: "delivered", client: "consumer 0", log, records: [[0, 1]] },
];

const textsOf = (record) => lifeOf({ lines }, record).map((moment) => moment.text);

test("a lost record's life ends where it is truncated", () => {
  assert.deepEqual(textsOf(0), [
    "producer 0 sends it to orders",
    "broker 1 appends it at offset 0, in epoch 0",
    "acknowledged at offset 0 of orders-0",
    "broker 1 truncates it",
  ]);
});

test("the record that takes its offset has a life of its own", () => {
  assert.deepEqual(textsOf(1), [
    "producer 1 sends it to orders",
    "broker 2 appends it at offset 0, in epoch 1",
    "the high watermark of broker 2 passes it",
    "broker 1 appends it at offset 0, in epoch 1",
    "delivered to consumer 0 from offset 0 of orders-0",
  ]);
  assert.deepEqual(textsOf(2), []);
});

test("a role lasts until the next decision", () => {
  assert.deepEqual(rolesOf(lines, 11).leading, [
    { node: "broker 1", from: 0, until: 4, epoch: 0 },
    { node: "broker 2", from: 4, until: 11, epoch: 1 },
  ]);
});

test("the curves follow appends, cuts and the latest leader", () => {
  const valuesOf = (series) => series.points.map(([, value]) => value);
  assert.deepEqual(valuesOf(logEndsOf(lines)[0]), [1, 0, 1]);
  assert.deepEqual(watermarkOf(lines).points, [[7, 1]]);
  const [, second, consumer] = lagsOf(lines);
  assert.deepEqual(valuesOf(second), [0, 1, 0, 0]);
  assert.deepEqual(valuesOf(consumer), [1, 0]);
});

test("a seed keeps all of its digits", () => {
  assert.equal(readTrace('{"seed":18446744073709551615}').run.seed, "18446744073709551615");
});

test("ticks are round numbers", () => {
  assert.deepEqual(ticksBetween(0.05, 0.65, 3, 0.001), [0.2, 0.4, 0.6]);
});
