"""A running idempotent producer goes on when its topic is deleted and made again."""

import confluent_kafka
import pytest

from interop.clients import Kcat
from peer.topics import create_topic, delete_topic


@pytest.mark.parametrize("sends_meanwhile", [False, True], ids=["idle", "busy"])
def test_librdkafka_outlives_its_topic(shared_broker, topic, sends_meanwhile):
    create_topic(shared_broker, topic)
    producer = confluent_kafka.Producer(
        {
            "bootstrap.servers": shared_broker.address,
            "enable.idempotence": True,
            "allow.auto.create.topics": False,
        }
    )
    producer.produce(topic, b"before")
    assert producer.flush(30) == 0

    delete_topic(shared_broker, topic)
    if sends_meanwhile:
        producer.produce(topic, b"meanwhile")
        producer.poll(1)
    create_topic(shared_broker, topic)
    assert producer.flush(60) == 0

    producer.produce(topic, b"after")
    assert producer.flush(60) == 0
    assert Kcat().read(shared_broker, topic).endswith(b"after\n")
