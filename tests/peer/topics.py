"""Making and deleting topics, the same way on either broker."""

from typing import Any

from confluent_kafka import KafkaException, TopicPartition
from confluent_kafka.admin import AdminClient, NewTopic, OffsetSpec

from peer.broker import Broker, Settings
from peer.process import wait_until


def create_topic(
    broker: Broker, name: str, partitions: int = 1, config: Settings | None = None
) -> None:
    """Returns when every partition is served."""
    admin = _admin(broker)
    as_text = {key: str(value) for key, value in (config or {}).items()}
    admin.create_topics([NewTopic(name, partitions, 1, config=as_text)])[name].result()
    wait_until(lambda: _is_served(admin, name, partitions), f"{broker.name} serves {name}")


def delete_topic(broker: Broker, name: str) -> None:
    """Returns when its folders are gone."""
    admin = _admin(broker)
    admin.delete_topics([name])[name].result()
    wait_until(lambda: not any(broker.data.glob(f"{name}-*")), f"{broker.name} has deleted {name}")


def _admin(broker: Broker) -> Any:
    # Silent, since it may outlive its broker. Failures come as exceptions.
    return AdminClient({"bootstrap.servers": broker.address, "log_level": 0})


def _is_served(admin: Any, name: str, partitions: int) -> bool:
    ends = {TopicPartition(name, index): OffsetSpec.latest() for index in range(partitions)}
    try:
        for answer in admin.list_offsets(ends, request_timeout=10).values():
            answer.result()
    except KafkaException:
        return False
    return True
