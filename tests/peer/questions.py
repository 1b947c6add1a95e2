"""Two questions that no client library asks for us, each in its simplest version."""

import io
import socket
import struct
from dataclasses import dataclass
from typing import Any

HOST = "127.0.0.1"

METADATA, DESCRIBE_QUORUM = 3, 55
METADATA_TOPIC = b"__cluster_metadata"
NO_TAGS = b"\0"


@dataclass(frozen=True)
class Quorum:
    leader: int
    epoch: int
    # How many records each voter lacks of those that are committed.
    lags: dict[int, int]


def lists_a_broker(port: int) -> bool:
    """Whether a Metadata request to this port is answered, with at least one live broker."""
    no_topics = struct.pack(">i", 0)
    try:
        (brokers,) = _take(_ask(port, METADATA, 1, no_topics), "i")
    except (OSError, struct.error):
        return False
    return bool(brokers > 0)


def describe_quorum(port: int) -> Quorum | None:
    """None if the broker does not answer, or knows of no leader."""
    one_item, name = b"\2", bytes([len(METADATA_TOPIC) + 1]) + METADATA_TOPIC
    partition = struct.pack(">i", 0) + NO_TAGS
    request = NO_TAGS + one_item + name + one_item + partition + NO_TAGS + NO_TAGS
    try:
        answer = _ask(port, DESCRIBE_QUORUM, 0, request)
        (error,) = _take(answer, "xh")
        answer.read(len(one_item + name + one_item))
        partition_error, leader, epoch, committed, voters_and_one = _take(answer, "4xhiiqB")
        ends = dict(_take(answer, "iqx") for _ in range(voters_and_one - 1))
    except (OSError, struct.error):
        return None
    if error != 0 or partition_error != 0:
        return None
    return Quorum(leader, epoch, {node: max(committed - end, 0) for node, end in ends.items()})


def _ask(port: int, api: int, version: int, body: bytes) -> io.BytesIO:
    """Returns what follows the correlation id."""
    correlation_id, no_client_id = 1, -1
    request = struct.pack(">hhih", api, version, correlation_id, no_client_id) + body
    with socket.create_connection((HOST, port), timeout=5) as connection:
        connection.sendall(struct.pack(">i", len(request)) + request)
        with connection.makefile("rb") as answer:
            size, _correlation_id = struct.unpack(">ii", answer.read(8))
            return io.BytesIO(answer.read(size - 4))


def _take(answer: io.BytesIO, layout: str) -> tuple[Any, ...]:
    return struct.unpack(f">{layout}", answer.read(struct.calcsize(f">{layout}")))
