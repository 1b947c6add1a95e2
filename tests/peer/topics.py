"""Making and deleting topics, the same way on either broker."""

from typing import Any

from confluent_kafka import KafkaException, TopicPartition
from confluent_kafka.admin import AdminClient, NewTopic, OffsetSpec

from peer.broker import Broker, Settings
from peer.process import wait_until


def create_topic(
    broker: Broker,
    name: str,
    partitions: int = 1,
    config: Settings | None = None,
    replicas: int = 1,
) -> None:
    """Returns when every partition is served."""
    as_text = {key: str(value) for key, value in (config or {}).items()}
    _create(broker, NewTopic(name, partitions, replicas, config=as_text))


def create_topics(broker: Broker, names: list[str], partitions: int, replicas: int) -> None:
    """In one request. Returns when they exist, which may be before they are served."""
    admin, patience = _admin(broker), 600
    topics = [NewTopic(name, partitions, replicas) for name in names]
    asked = admin.create_topics(topics, operation_timeout=patience, request_timeout=patience)
    for answer in asked.values():
        answer.result()


def place_topic(broker: Broker, name: str, replicas: list[list[int]]) -> None:
    """Makes a partition for each list of node ids. The first of each leads it."""
    _create(broker, NewTopic(name, len(replicas), replica_assignment=replicas))


def delete_topic(broker: Broker, name: str) -> None:
    """Returns when its folders are gone."""
    admin = _admin(broker)
    admin.delete_topics([name])[name].result()
    wait_until(lambda: not any(broker.data.glob(f"{name}-*")), f"{broker.name} has deleted {name}")


def describe_partitions(broker: Broker, name: str | None) -> list[Any]:
    """Of one topic, or of all. Each has a `leader`, `replicas` and `isrs`, as node ids."""
    topics = _admin(broker).list_topics(name, timeout=60).topics.values()
    return [partition for topic in topics for _, partition in sorted(topic.partitions.items())]


def leader_epochs(broker: Broker, name: str, partitions: int) -> list[int]:
    return [end.leader_epoch for end in _ends(_admin(broker), name, partitions)]


def _admin(broker: Broker) -> Any:
    # Silent, since it may outlive its broker. Failures come as exceptions.
    return AdminClient({"bootstrap.servers": broker.address, "log_level": 0})


def _create(broker: Broker, topic: Any) -> None:
    admin, name = _admin(broker), topic.topic
    admin.create_topics([topic])[name].result()
    wait_until(
        lambda: _is_served(admin, name, topic.num_partitions), f"{broker.name} serves {name}"
    )


def _ends(admin: Any, name: str, partitions: int) -> list[Any]:
    ends = {TopicPartition(name, index): OffsetSpec.latest() for index in range(partitions)}
    return [answer.result() for answer in admin.list_offsets(ends, request_timeout=10).values()]


def _is_served(admin: Any, name: str, partitions: int) -> bool:
    try:
        _ends(admin, name, partitions)
    except KafkaException:
        return False
    return True
