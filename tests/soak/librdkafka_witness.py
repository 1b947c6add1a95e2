"""work|read-back SERVERS TOPIC PARTITIONS. See witnesses.py."""

import itertools
import select
import sys
import time
import zlib
from typing import Any

from confluent_kafka import Consumer, KafkaError, Producer, TopicPartition

PAUSE_SECONDS = 0.01


def testify(kind: str, key: str, *numbers: int) -> None:
    print(kind, key, time.monotonic_ns(), *numbers, flush=True)


def place_of(message: Any) -> tuple[int, int, int]:
    return message.partition(), message.offset(), message.timestamp()[1]


def testify_to_record(kind: str, message: Any) -> None:
    if message.error():
        print(message.error(), file=sys.stderr)
    else:
        testify(kind, message.key().decode(), *place_of(message), zlib.crc32(message.value()))


def open_consumer(servers: str, topic: str, partitions: int, more: dict[str, object]) -> Any:
    usual = {"bootstrap.servers": servers, "auto.offset.reset": "error", "check.crcs": True}
    consumer = Consumer(usual | more)
    consumer.assign([TopicPartition(topic, index, 0) for index in range(partitions)])
    return consumer


def on_delivery(error: Any, message: Any) -> None:
    if error:
        print(error, file=sys.stderr)
        testify("fail", message.key().decode())
    else:
        testify("ack", message.key().decode(), *place_of(message))


def is_told() -> bool:
    return bool(select.select([sys.stdin], [], [], PAUSE_SECONDS)[0])


def work(servers: str, topic: str, partitions: int) -> None:
    producer = Producer({"bootstrap.servers": servers, "enable.idempotence": True})
    consumer = open_consumer(servers, topic, partitions, {"group.id": "librdkafka"})

    def read() -> None:
        for message in consumer.consume(1000, timeout=0):
            testify_to_record("read", message)

    for number in itertools.takewhile(lambda _: not is_told(), itertools.count()):
        key = f"librdkafka-{number}"
        value = key.ljust(number % 300, ".").encode()
        testify("send", key, zlib.crc32(value))
        producer.produce(topic, value, key, number % partitions, on_delivery=on_delivery)
        producer.poll(0)
        read()
    sys.stdin.readline()
    producer.flush()
    testify("flushed", "all")
    while not is_told():
        read()


def read_back(servers: str, topic: str, partitions: int) -> None:
    settings = {"group.id": "none", "enable.auto.commit": False, "enable.partition.eof": True}
    consumer = open_consumer(servers, topic, partitions, settings)
    finished: set[int] = set()
    while len(finished) < partitions:
        message = consumer.poll()
        if message.error() and message.error().code() == KafkaError._PARTITION_EOF:
            finished.add(message.partition())
        else:
            testify_to_record("kept", message)


if __name__ == "__main__":
    job = {"work": work, "read-back": read_back}[sys.argv[1]]
    job(sys.argv[2], sys.argv[3], int(sys.argv[4]))
