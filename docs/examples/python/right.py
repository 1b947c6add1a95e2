"""Writes an invoice for each order, at least once: it commits only what has been delivered."""

import os
import time

from confluent_kafka import Consumer, KafkaError, Message, Producer

servers = {"bootstrap.servers": os.environ["KAFKA_BOOTSTRAP_SERVERS"]}
group = {"group.id": "billing", "auto.offset.reset": "earliest", "enable.auto.commit": False}
producer = Producer({**servers, "enable.idempotence": True})
consumer = Consumer({**servers, **group})
consumer.subscribe(["orders"])


def insist_on_delivery(error: KafkaError | None, _invoice: Message) -> None:
    """To die is safe: the next life starts again from the last commit."""
    if error:
        raise SystemExit(f"an invoice was not delivered: {error}")


while True:
    orders = [message for message in consumer.consume(500, timeout=0.2) if not message.error()]
    if not orders:
        continue
    time.sleep(0.1)  # Stands for the work of pricing them.
    for order in orders:
        producer.produce("invoices", key=order.key(), value=b"due", on_delivery=insist_on_delivery)
    producer.flush()
    consumer.commit(asynchronous=False)
