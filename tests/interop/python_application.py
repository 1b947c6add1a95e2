"""confluent-kafka or kafka-python as an application: see applications.py for the commands."""

import os
import sys
import threading

import confluent_kafka
import kafka


class ConfluentKafka:
    def __init__(self, brokers):
        self._brokers = {"bootstrap.servers": brokers}

    def open_producer(self, transactional_id=None):
        settings = {"enable.idempotence": True}
        if transactional_id:
            settings["transactional.id"] = transactional_id
        self.producer = confluent_kafka.Producer(self._brokers | settings)

    def open_consumer(self, topic, group, commits_by_itself):
        settings = {
            "group.id": group,
            "group.protocol": os.environ["GROUP_PROTOCOL"],
            "auto.offset.reset": "earliest",
            "enable.auto.commit": commits_by_itself,
            "auto.commit.interval.ms": 200,
        }
        if settings["group.protocol"] == "classic":
            settings["heartbeat.interval.ms"] = 300
        self.consumer = confluent_kafka.Consumer(self._brokers | settings)
        self.consumer.subscribe([topic])

    def send(self, topic, lines):
        errors = []
        for line in lines:
            self.producer.produce(topic, line, line, on_delivery=lambda why, _: errors.append(why))
        assert self.producer.flush(120) == 0
        assert set(errors) == {None}

    def poll(self):
        messages = self.consumer.consume(500, timeout=0.1)
        assert [message.error() for message in messages if message.error()] == []
        return [message.value() for message in messages]

    def send_offsets(self):
        positions = self.consumer.position(self.consumer.assignment())
        self.producer.send_offsets_to_transaction(
            positions, self.consumer.consumer_group_metadata()
        )


class KafkaPython:
    def __init__(self, brokers):
        self._brokers = brokers.split(",")

    def open_producer(self, transactional_id=None):
        self.producer = kafka.KafkaProducer(
            bootstrap_servers=self._brokers, transactional_id=transactional_id
        )

    def open_consumer(self, topic, group, commits_by_itself):
        self.consumer = kafka.KafkaConsumer(
            topic,
            bootstrap_servers=self._brokers,
            group_id=group,
            auto_offset_reset="earliest",
            isolation_level="read_committed",
            enable_auto_commit=commits_by_itself,
            auto_commit_interval_ms=200,
            heartbeat_interval_ms=300,
        )

    def send(self, topic, lines):
        for sent in [self.producer.send(topic, line, line) for line in lines]:
            sent.get(timeout=120)

    def poll(self):
        polled = self.consumer.poll(timeout_ms=100)
        return [message.value for messages in polled.values() for message in messages]

    def send_offsets(self):
        positions = {
            partition: kafka.OffsetAndMetadata(self.consumer.position(partition), "", -1)
            for partition in self.consumer.assignment()
        }
        self.producer.send_offsets_to_transaction(positions, self.consumer.group_metadata())


def polls_until_input_ends(client):
    reader = threading.Thread(target=os.read, args=(sys.stdin.fileno(), 1), daemon=True)
    reader.start()
    while reader.is_alive():
        if lines := client.poll():
            yield lines
    client.consumer.close()


def produce(client, topic):
    client.open_producer()
    client.send(topic, sys.stdin.buffer.read().splitlines())


def consume(client, topic, group):
    client.open_consumer(topic, group, commits_by_itself=True)
    for lines in polls_until_input_ends(client):
        print(b"\n".join(lines).decode(), flush=True)


def copy(client, topic, group, target):
    client.open_producer(transactional_id=group)
    client.open_consumer(topic, group, commits_by_itself=False)
    producer = client.producer
    producer.init_transactions()
    tries = [(b"aborted ", producer.abort_transaction), (b"", producer.commit_transaction)]
    for lines in polls_until_input_ends(client):
        for prefix, end_transaction in tries:
            producer.begin_transaction()
            client.send(target, [prefix + line for line in lines])
            client.send_offsets()
            end_transaction()


CLIENTS = {"confluent-kafka": ConfluentKafka, "kafka-python": KafkaPython}
COMMANDS = {"produce": produce, "consume": consume, "copy": copy}

if __name__ == "__main__":
    name, command, brokers, *arguments = sys.argv[1:]
    COMMANDS[command](CLIENTS[name](brokers), *arguments)
