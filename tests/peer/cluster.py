"""Three nodes of either broker, each both a broker and a controller."""

import itertools
from collections.abc import Callable
from contextlib import ExitStack
from typing import Self

from peer.broker import Broker
from peer.process import wait_until
from peer.questions import Quorum, describe_quorum
from peer.topics import describe_partitions

NODE_IDS = (1, 2, 3)


class Cluster:
    """Runs from the start of a `with` block, and leaves nothing behind at its end."""

    def __init__(self, new_broker: Callable[[], Broker]) -> None:
        self._cleanup = ExitStack()
        self.nodes = {node_id: new_broker() for node_id in NODE_IDS}
        self.name = self.nodes[1].name
        # For clients to start from, as a broker's is.
        self.address = ",".join(node.address for node in self.nodes.values())
        voters = ",".join(f"{id}@{node.controller_address}" for id, node in self.nodes.items())
        for node_id, node in self.nodes.items():
            self._cleanup.push(node)
            node.settings |= {
                "node.id": node_id,
                "listeners": f"PLAINTEXT://{node.address},CONTROLLER://{node.controller_address}",
                "controller.quorum.voters": voters,
            }

    def __enter__(self) -> Self:
        with self._cleanup:
            # Kafka gives up if it waits a minute for the others, so all are prepared first.
            for node in self.nodes.values():
                node.command()
            for node in self.nodes.values():
                node.launch()
            for node in self.nodes.values():
                node.wait_until_it_serves()
            self._cleanup = self._cleanup.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._cleanup.close()

    def cpu_seconds(self) -> float:
        return sum(node.cpu_seconds() for node in self.nodes.values() if node.is_running())

    def check(self) -> None:
        for node in self.nodes.values():
            node.check()

    def any_running(self) -> Broker:
        return next(node for node in self.nodes.values() if node.is_running())

    def quorum(self) -> Quorum:
        """Waits until it has a leader."""
        nodes = itertools.cycle(self.nodes.values())
        answers: list[Quorum] = []

        def is_answered() -> bool:
            if answer := describe_quorum(next(nodes).port):
                answers.append(answer)
            return bool(answers)

        wait_until(is_answered, f"the quorum of {self.name} has a leader")
        return answers[0]

    def wait_until_whole(self, topic: str | None = None) -> None:
        """Until every voter has caught up, and every node sees one topic, or all, in sync."""

        def is_in_sync(node: Broker) -> bool:
            partitions = describe_partitions(node, topic)
            return all(sorted(each.isrs) == sorted(each.replicas) for each in partitions)

        wait_until(lambda: all(map(is_in_sync, self.nodes.values())), "all are in sync")
        wait_until(lambda: not any(self.quorum().lags.values()), "the voters have caught up")

    def last_words(self) -> str:
        return "\n".join(f"node {id}:\n{node.last_words()}" for id, node in self.nodes.items())
