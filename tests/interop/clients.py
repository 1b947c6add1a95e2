"""Four outside clients, each able to write text to a partition, a line a record, and read it back.

They keep their defaults, except where a comment says why not. `write_once` turns on idempotence
where that is not the default.
"""

import confluent_kafka
import kafka

from peer.java import tool
from peer.process import run, wait_until


def as_text(values):
    return b"".join(value + b"\n" for value in values)


def read_topic(brokers, topic, isolation="read_committed", layout="%s"):
    """Every record of every partition, as a line of text."""
    whole = ["-o", "beginning", "-e", "-X", f"isolation.level={isolation}", "-f", f"{layout}\n"]
    return run(["kcat", "-C", "-b", brokers.address, "-t", topic, *whole]).decode().splitlines()


class Kcat:
    name = "kcat"

    def write(self, broker, topic, text, codec="none", batch_bytes=1_000_000):
        options = ["-z", codec, "-X", f"batch.size={batch_bytes}"]
        run(["kcat", "-P", "-b", broker.address, "-t", topic, "-p", "0", *options], stdin=text)

    def write_once(self, broker, topic, text):
        options = ["-X", "enable.idempotence=true"]
        run(["kcat", "-P", "-b", broker.address, "-t", topic, "-p", "0", *options], stdin=text)

    def read(self, broker, topic, count=None):
        whole = ["-o", "beginning", "-e", "-X", "check.crcs=true"]
        return run(["kcat", "-C", "-b", broker.address, "-t", topic, "-p", "0", *whole])


class JavaConsole:
    name = "java"

    def write(self, broker, topic, text, codec="none", retries=3):
        where = ["--bootstrap-server", broker.address, "--topic", topic]
        # It gives up after 1.5 s and three retries, which a busy machine can use up.
        patience = ["--command-property", "request.timeout.ms=30000"]
        patience += ["--message-send-max-retries", str(retries)]
        run(tool("ConsoleProducer", *where, *patience, "--compression-codec", codec), stdin=text)

    def write_once(self, broker, topic, text):
        # Its three retries do not outlast an election.
        self.write(broker, topic, text, retries=1000)

    def read(self, broker, topic, count):
        where = ["--bootstrap-server", broker.address, "--topic", topic, "--partition", "0"]
        whole = ["--offset", "earliest", "--max-messages", str(count), "--timeout-ms", "60000"]
        return run(tool("consumer.ConsoleConsumer", *where, *whole))


class ConfluentKafka:
    name = "confluent-kafka"

    def write(self, broker, topic, text, codec="none", idempotent=False):
        config = {"bootstrap.servers": broker.address, "compression.type": codec}
        producer = confluent_kafka.Producer(config | {"enable.idempotence": idempotent})
        errors = []
        for line in text.splitlines():
            producer.produce(topic, line, on_delivery=lambda error, _: errors.append(error))
        assert producer.flush(120) == 0
        assert set(errors) == {None}

    def write_once(self, broker, topic, text):
        self.write(broker, topic, text, idempotent=True)

    def read(self, broker, topic, count):
        consumer = confluent_kafka.Consumer(
            {
                "bootstrap.servers": broker.address,
                "check.crcs": True,
                # It wants a group's name even when it joins none.
                "group.id": "unused",
                "enable.auto.commit": False,
            }
        )
        start = confluent_kafka.TopicPartition(topic, 0, confluent_kafka.OFFSET_BEGINNING)
        consumer.assign([start])
        messages = consumer.consume(count, timeout=120)
        consumer.close()
        assert [message.error() for message in messages if message.error()] == []
        return as_text(message.value() for message in messages)


class KafkaPython:
    name = "kafka-python"

    def write(self, broker, topic, text, codec="none"):
        producer = kafka.KafkaProducer(
            bootstrap_servers=broker.address.split(","),
            compression_type=None if codec == "none" else codec,
        )
        sent = [producer.send(topic, line) for line in text.splitlines()]
        offsets = [future.get(timeout=120).offset for future in sent]
        producer.close()
        assert offsets == list(range(offsets[0], offsets[0] + len(sent)))

    write_once = write

    def read(self, broker, topic, count):
        consumer = kafka.KafkaConsumer(bootstrap_servers=broker.address.split(","))
        partition = kafka.TopicPartition(topic, 0)
        consumer.assign([partition])
        consumer.seek_to_beginning(partition)
        values = []

        def has_all():
            polled = consumer.poll(timeout_ms=1000, max_records=count)
            values.extend(message.value for message in polled.get(partition, []))
            return len(values) >= count

        wait_until(has_all, f"kafka-python has read {count} records")
        consumer.close()
        return as_text(values)


CLIENTS = [Kcat(), JavaConsole(), ConfluentKafka(), KafkaPython()]


def assert_same_text(read, written):
    """Says where two texts part, without printing megabytes."""
    read_lines, written_lines = read.split(b"\n"), written.split(b"\n")
    for offset, (got, wanted) in enumerate(zip(read_lines, written_lines, strict=False)):
        assert got == wanted, f"at offset {offset}"
    assert len(read) == len(written)
