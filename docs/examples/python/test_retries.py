"""What the fixture is for: one exact fault, at the moment that the test chooses."""

import pytest
from confluent_kafka import Consumer, Producer, TopicPartition


def count_records(cluster, topic):
    consumer = Consumer({"bootstrap.servers": cluster.bootstrap_servers, "group.id": "counter"})
    try:
        return consumer.get_watermark_offsets(TopicPartition(topic, 0), timeout=30)[1]
    finally:
        consumer.close()


@pytest.mark.parametrize(("is_idempotent", "copies"), [(False, 2), (True, 1)])
def test_a_lost_answer_doubles_a_record_without_idempotence(cluster, is_idempotent, copies):
    settings = {"bootstrap.servers": cluster.bootstrap_servers, "enable.idempotence": is_idempotent}
    producer = Producer(settings)
    producer.produce("orders", b"makes the topic")
    producer.flush()

    cluster.fault({"do": "drop-response", "api": "Produce"})
    producer.produce("orders", b"is sent twice")
    producer.flush()

    assert count_records(cluster, "orders") == 1 + copies
