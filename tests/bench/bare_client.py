"""Metadata, Produce and Fetch in old, simple versions, with no timer, retry or thread between the
caller and the broker. A library's own pauses would swamp what the rows about scale measure."""

import io
import socket
import struct
import time
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Self

import crc32c

from peer.questions import HOST

PRODUCE, FETCH, METADATA = 0, 1, 3
PATIENCE_SECONDS = 60

Partition = tuple[str, int]


def one_record_batch(producer: int | None = None) -> bytes:
    """With a producer, it is that one's first."""
    now = int(time.time() * 1000)
    sequence = struct.pack(">qhi", *((-1, -1, -1) if producer is None else (producer, 0, 0)))
    # Seven bytes: no attributes, no deltas, no key, the value "x", no headers.
    record = b"\x0e\0\0\0\x01\x02x\0"
    checked = struct.pack(">hiqq", 0, 0, now, now) + sequence + struct.pack(">i", 1) + record
    rest = struct.pack(">ibI", -1, 2, crc32c.crc32c(checked)) + checked
    return struct.pack(">qi", 0, len(rest)) + rest


def text(name: str) -> bytes:
    return struct.pack(">h", len(name)) + name.encode()


def array(items: Sequence[bytes]) -> bytes:
    return struct.pack(">i", len(items)) + b"".join(items)


class Answer(io.BytesIO):
    def take(self, layout: str) -> tuple[Any, ...]:
        return struct.unpack(f">{layout}", self.read(struct.calcsize(f">{layout}")))

    def items(self) -> range:
        return range(self.take("i")[0])

    def text(self) -> str:
        return self.read(max(self.take("h")[0], 0)).decode()

    def skip_array(self, item_size: int) -> None:
        self.read(len(self.items()) * item_size)


class BareClient:
    def __init__(self, port: int) -> None:
        self._socket = socket.create_connection((HOST, port), timeout=PATIENCE_SECONDS)
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._stream = self._socket.makefile("rb")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._stream.close()
        self._socket.close()

    def leaders(self, topics: Iterable[str]) -> dict[Partition, int]:
        """Asking creates the topics that are missing. A partition without a leader has -1."""
        answer = self.ask(METADATA, 1, array([text(topic) for topic in topics]))
        for _ in answer.items():
            answer.take("i"), answer.text(), answer.take("i"), answer.text()
        answer.take("i")
        leaders = {}
        for _ in answer.items():
            _, topic, _ = answer.take("h"), answer.text(), answer.take("b")
            for _ in answer.items():
                index, leader = answer.take("2xii")
                leaders[topic, index] = leader
                answer.skip_array(4)
                answer.skip_array(4)
        return leaders

    def produce(self, partitions: Iterable[Partition], timeout_ms: int = 30_000) -> set[Partition]:
        """Writes a record to each, with acks=all. Returns those that acknowledged it."""
        batch = one_record_batch()
        by_topic: dict[str, list[bytes]] = {}
        for topic, index in partitions:
            by_topic.setdefault(topic, []).append(struct.pack(">ii", index, len(batch)) + batch)
        no_transaction, all_replicas = -1, -1
        head = struct.pack(">hhi", no_transaction, all_replicas, timeout_ms)
        answer = self.ask(PRODUCE, 3, head + self._topics(by_topic))
        acknowledged = set()
        for _ in answer.items():
            topic = answer.text()
            for _ in answer.items():
                index, error = answer.take("ih16x")
                if error == 0:
                    acknowledged.add((topic, index))
        return acknowledged

    def fetch_batch(self, topic: str, offset: int) -> range:
        """The offsets of the batch that the broker sends for this one, of partition 0."""
        a_consumer, no_wait, one_byte, uncommitted = -1, 0, 1, 0
        head = struct.pack(">iiiib", a_consumer, no_wait, one_byte, one_byte, uncommitted)
        wanted = struct.pack(">iqi", 0, offset, one_byte)
        answer = self.ask(FETCH, 4, head + self._topics({topic: [wanted]}))
        answer.take("8x"), answer.text(), answer.take("26x")
        answer.skip_array(16)
        if answer.take("i")[0] <= 0:
            return range(0)
        first, last_delta = answer.take("q15xi")
        return range(first, first + last_delta + 1)

    @staticmethod
    def _topics(partitions: Mapping[str, Sequence[bytes]]) -> bytes:
        return array([text(topic) + array(items) for topic, items in partitions.items()])

    def ask(self, api: int, version: int, body: bytes) -> Answer:
        self.send(api, version, body)
        return self.receive()

    def send(self, api: int, version: int, body: bytes) -> None:
        correlation_id, no_client_id = 1, -1
        request = struct.pack(">hhih", api, version, correlation_id, no_client_id) + body
        self._socket.sendall(struct.pack(">i", len(request)) + request)

    def receive(self) -> Answer:
        head = self._stream.read(8)
        if len(head) < 8:
            raise ConnectionError("the broker has closed the connection")
        return Answer(self._stream.read(struct.unpack(">i4x", head)[0] - 4))
