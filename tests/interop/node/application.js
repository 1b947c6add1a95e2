// KafkaJS as an application: see applications.py for what each command does.

import console from "node:console";
import process from "node:process";
import { text } from "node:stream/consumers";

import kafkajs from "kafkajs";

/** @import { Batch, EachBatchHandler, Producer } from "kafkajs" */

const [command, brokers, topic, group, target] = process.argv.slice(2);

const kafka = new kafkajs.Kafka({
  brokers: brokers.split(","),
  // It would log to the standard output, which is for records.
  logLevel: kafkajs.logLevel.WARN,
  logCreator: () => (entry) => console.error(JSON.stringify(entry.log)),
  // Its five retries do not outlast an election.
  retry: { retries: 60, maxRetryTime: 500 },
});

/** @param {string[]} lines */
function records(lines) {
  return lines.map((line) => ({ key: line, value: line }));
}

/** @param {Batch} batch */
function linesOf(batch) {
  return batch.messages.map((message) => String(message.value));
}

/** @param {string} [transactionalId] */
async function connectProducer(transactionalId) {
  const producer = kafka.producer({
    idempotent: true,
    maxInFlightRequests: 1,
    transactionalId,
    createPartitioner: kafkajs.Partitioners.DefaultPartitioner,
  });
  await producer.connect();
  return producer;
}

async function produce() {
  const lines = (await text(process.stdin)).trimEnd().split("\n");
  const producer = await connectProducer();
  await producer.send({ topic, messages: records(lines) });
  await producer.disconnect();
}

/**
 * @param {EachBatchHandler} eachBatch
 * @param {boolean} autoCommit
 */
async function consume(eachBatch, autoCommit) {
  const consumer = kafka.consumer({
    groupId: group,
    heartbeatInterval: 300,
    maxWaitTimeInMs: 300,
    retry: { retries: 60, maxRetryTime: 500 },
  });
  await consumer.connect();
  await consumer.subscribe({ topic, fromBeginning: true });
  await consumer.run({ eachBatch, autoCommit });
  await text(process.stdin);
  await consumer.disconnect();
}

/** @type {EachBatchHandler} */
async function show({ batch }) {
  for (const line of linesOf(batch)) {
    console.log(line);
  }
}

/**
 * @param {Producer} producer
 * @param {Batch} batch
 * @param {string} prefix
 */
async function beginCopy(producer, batch, prefix) {
  const transaction = await producer.transaction();
  const lines = linesOf(batch).map((line) => prefix + line);
  await transaction.send({ topic: target, messages: records(lines) });
  const next = { partition: batch.partition, offset: String(BigInt(batch.lastOffset()) + 1n) };
  await transaction.sendOffsets({
    consumerGroupId: group,
    topics: [{ topic, partitions: [next] }],
  });
  return transaction;
}

async function copy() {
  const producer = await connectProducer(group);
  await consume(async ({ batch }) => {
    const doomed = await beginCopy(producer, batch, "aborted ");
    await doomed.abort();
    const lasting = await beginCopy(producer, batch, "");
    await lasting.commit();
  }, false);
  await producer.disconnect();
}

/** @type {Record<string, () => Promise<void>>} */
const commands = { produce, consume: () => consume(show, true), copy };
await commands[command]();
