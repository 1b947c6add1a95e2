"""Whether time and memory grow faster than the job: each crowd at its usual size, and at ten times
that, on a fresh broker with its default settings. docs/limits.md has the figures."""

import argparse
import socket
import struct
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass

from bench.bare_client import PRODUCE, Answer, BareClient, array, one_record_batch, text
from peer.process import PeerError, resident_megabytes, wait_until
from peer.questions import HOST
from peer.reprise import Reprise
from peer.topics import create_topic, create_topics

OFFSET_COMMIT, FIND_COORDINATOR, INIT_PRODUCER_ID, CONSUMER_GROUP_HEARTBEAT = 8, 10, 22, 68
TOPIC = "crowd"
CONNECTIONS = 32


@dataclass(frozen=True)
class Call:
    """One request for each of a crowd, by its number."""

    api: int
    version: int
    body: Callable[[int], bytes]
    # Where in the response its error code stands.
    error_at: int

    def error_in(self, answer: Answer) -> int:
        return int(answer.take(f"{self.error_at}xh")[0])


def compact(name: str) -> bytes:
    return bytes([len(name) + 1]) + name.encode()


def in_the_topic(partition: bytes) -> bytes:
    return array([text(TOPIC) + array([struct.pack(">i", 0) + partition])])


def first_batch_of(producer: int) -> bytes:
    batch = one_record_batch(producer)
    return struct.pack(">hhi", -1, -1, 30_000) + in_the_topic(struct.pack(">i", len(batch)) + batch)


def first_commit_of(group: int) -> bytes:
    no_member = struct.pack(">i", -1) + text("") + struct.pack(">q", -1)
    return text(f"group-{group}") + no_member + in_the_topic(struct.pack(">q", 7) + text(""))


def init_of(transactional_id: int) -> bytes:
    return text(f"transactor-{transactional_id}") + struct.pack(">i", 60_000)


def first_heartbeat_of(member: int) -> bytes:
    no_tags, null, empty, one = b"\0", b"\0", b"\1", b"\2"
    who = compact("crowd") + compact(f"member-{member}") + struct.pack(">i", 0) + null + null
    subscription = struct.pack(">i", 60_000) + one + compact(TOPIC) + null + empty
    return no_tags + who + subscription + no_tags


def await_coordinators(client: BareClient) -> None:
    def are_there() -> bool:
        answers = [client.ask(FIND_COORDINATOR, 1, text("a") + bytes([kind])) for kind in (0, 1)]
        return all(answer.take("4xh")[0] == 0 for answer in answers)

    wait_until(are_there, "the internal topics are made")


def call_for_each(call: Call) -> Callable[[Reprise, int, ExitStack], None]:
    def gather(broker: Reprise, count: int, cleanup: ExitStack) -> None:
        clients = [cleanup.enter_context(BareClient(broker.port)) for _ in range(CONNECTIONS)]
        for first in range(0, count, CONNECTIONS):
            turn = list(zip(clients, range(first, count), strict=False))
            for client, number in turn:
                client.send(call.api, call.version, call.body(number))
            for client, number in turn:
                if error := call.error_in(client.receive()):
                    raise PeerError(f"number {number} was refused with error {error}")

    return gather


def make_topics(broker: Reprise, count: int, _: ExitStack) -> None:
    create_topics(broker, [f"topic{number}" for number in range(count)], 1, 1)


def stall(broker: Reprise, count: int, cleanup: ExitStack) -> None:
    for _ in range(count):
        connection = cleanup.enter_context(socket.create_connection((HOST, broker.port)))
        connection.sendall(struct.pack(">i", 90_000_000) + bytes(1000))


@dataclass(frozen=True)
class Crowd:
    title: str
    usual: int
    gather: Callable[[Reprise, int, ExitStack], None]


AFTER_ONE_PARTITION = len(in_the_topic(b""))
CROWDS = {
    "stalled": Crowd("connections that announce 90 MB and stall", 200, stall),
    "producers": Crowd(
        "producers that write once",
        100_000,
        call_for_each(Call(PRODUCE, 3, first_batch_of, AFTER_ONE_PARTITION)),
    ),
    "groups": Crowd(
        "groups with an offset",
        10_000,
        call_for_each(Call(OFFSET_COMMIT, 2, first_commit_of, AFTER_ONE_PARTITION)),
    ),
    "members": Crowd(
        "members of one group",
        500,
        call_for_each(Call(CONSUMER_GROUP_HEARTBEAT, 0, first_heartbeat_of, 5)),
    ),
    "transactors": Crowd(
        "transactional ids", 10_000, call_for_each(Call(INIT_PRODUCER_ID, 0, init_of, 4))
    ),
    "topics": Crowd("topics, made by one request", 200, make_topics),
}


def measure(crowd: Crowd, count: int) -> str:
    with Reprise() as broker, BareClient(broker.port) as bystander, ExitStack() as cleanup:
        create_topic(broker, TOPIC)
        await_coordinators(bystander)
        megabytes, cpu, began = resident_megabytes(broker.pid), broker.cpu_seconds(), time.time()
        crowd.gather(broker, count, cleanup)
        seconds = time.time() - began
        if not bystander.produce([(TOPIC, 0)]):
            raise PeerError("the broker no longer takes a bystander's record")
        return (
            f"{count:>10,}{seconds:>9.2f} s{broker.cpu_seconds() - cpu:>9.2f} s of CPU"
            f"{resident_megabytes(broker.pid) - megabytes:>8.0f} MB"
        )


def lines_for(names: list[str]) -> Iterator[str]:
    for name in names:
        crowd = CROWDS[name]
        yield f"{name}: {crowd.title}"
        yield from (measure(crowd, count) for count in (crowd.usual, 10 * crowd.usual))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="./dev bench limits", description=__doc__)
    parser.add_argument("--only", nargs="+", choices=CROWDS, default=list(CROWDS))
    try:
        for line in lines_for(parser.parse_args().only):
            print(line, flush=True)
    except PeerError as failure:
        sys.exit(f"bench: {failure}")
