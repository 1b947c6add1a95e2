"""Writes an invoice for each order, and loses some: it commits before it has done the work."""

import os
import time

from confluent_kafka import Consumer, Producer

servers = {"bootstrap.servers": os.environ["KAFKA_BOOTSTRAP_SERVERS"]}
group = {"group.id": "billing", "auto.offset.reset": "earliest", "enable.auto.commit": False}
producer = Producer({**servers, "enable.idempotence": True})
consumer = Consumer({**servers, **group})
consumer.subscribe(["orders"])

while True:
    orders = [message for message in consumer.consume(500, timeout=0.2) if not message.error()]
    if not orders:
        continue
    consumer.commit(asynchronous=False)
    time.sleep(0.1)  # Stands for the work of pricing them.
    for order in orders:
        producer.produce("invoices", key=order.key(), value=b"due")
    producer.flush()
