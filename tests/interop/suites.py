"""The test suites that two Go clients bring along, and the brokers that each expects.

They dial fixed ports of localhost. So each runs, with its brokers, in a network namespace that
holds nothing else: `run_suite` starts this module again in there.
"""

import json
import os
import re
import subprocess
import sys
from collections import defaultdict
from collections.abc import Callable
from typing import NamedTuple

from confluent_kafka import Consumer, Producer, TopicPartition

from interop.groups import QUICK_GROUPS
from interop.programs import GO, SOURCES
from peer.cluster import Cluster
from peer.kafka import Kafka
from peer.process import DIES_WITH_US, run
from peer.questions import HOST
from peer.reprise import Reprise

PATIENCE_SECONDS = 600


class Suite(NamedTuple):
    packages: list[str]
    brokers: Callable
    environment: Callable


def three_nodes(kind):
    return Cluster(lambda: kind(QUICK_GROUPS))


def one_node_at_9092(kind):
    node = kind({"message.max.bytes": 200_000_000})
    node.port, node.address = 9092, f"{HOST}:9092"
    node.settings |= {
        "listeners": f"PLAINTEXT://{node.address},CONTROLLER://{node.controller_address}",
        "advertised.listeners": "PLAINTEXT://localhost:9092",
        "controller.listener.names": "CONTROLLER",
    }
    return node


KAFKA_GO = "github.com/segmentio/kafka-go"

SUITES = {
    "franz-go": Suite(
        ["github.com/twmb/franz-go/pkg/kgo"],
        three_nodes,
        lambda cluster: {"KGO_SEEDS": cluster.address, "KGO_TEST_RECORDS": "50000"},
    ),
    "kafka-go": Suite(
        [KAFKA_GO, f"{KAFKA_GO}/compress", f"{KAFKA_GO}/topics"],
        one_node_at_9092,
        # Told of a later version, it passes over its tests of transactions.
        lambda _: {"KAFKA_VERSION": "2.8.1"},
    ),
}


class Outcome(NamedTuple):
    verdict: str
    output: str


def pattern_of(tests):
    """What `go test` takes to mean exactly these tests and subtests."""
    paths = ("/".join(f"^{re.escape(part)}$" for part in test.split("/")) for test in tests)
    return "|".join(paths)


def run_suite(name, kind, *choice):
    """By test: pass, fail, skip or unfinished. `choice` is -run or -skip with a pattern."""
    # No module can be fetched from within the namespace.
    run([*GO, "list", "-deps", "-test", *SUITES[name].packages])
    isolated = ["env", f"PYTHONPATH={SOURCES.parent}", "unshare", "--map-root-user", "--net"]
    again = [sys.executable, "-m", __name__, name, kind.name, *choice]
    events = run([*isolated, *again], timeout=3 * PATIENCE_SECONDS)

    verdicts, output = {}, defaultdict(list)
    for event in map(json.loads, events.splitlines()):
        test = event.get("Test") or event.get("Package") or event["ImportPath"]
        output[test].append(event.get("Output", ""))
        if event["Action"] == "run":
            verdicts[test] = "unfinished"
        elif event["Action"] == "fail" or ("Test" in event and event["Action"] in ("pass", "skip")):
            verdicts[test] = event["Action"]
    return {test: Outcome(verdict, "".join(output[test])) for test, verdict in verdicts.items()}


def wake_coordinators(brokers):
    """Some tests take it that others have run before them."""
    producer = Producer({"bootstrap.servers": brokers.address, "transactional.id": "waker"})
    consumer = Consumer({"bootstrap.servers": brokers.address, "group.id": "waker"})
    producer.init_transactions(120)
    consumer.committed([TopicPartition("none", 0)], timeout=120)
    consumer.close()


def run_in_the_namespace(name, kind_name, *choice):
    suite = SUITES[name]
    kind = {kind.name: kind for kind in (Kafka, Reprise)}[kind_name]
    run(["ip", "link", "set", "lo", "up"])
    # Tests only: an example of kafka-go's names the metadata address of a cloud.
    options = ["-json", "-count=1", "-vet=off", "-p=1", "-parallel=8", "-run=^Test", *choice]
    command = [*GO, "test", f"-timeout={PATIENCE_SECONDS}s", *options, *suite.packages]
    with suite.brokers(kind) as brokers:
        wake_coordinators(brokers)
        environment = os.environ | suite.environment(brokers) | {"GOPROXY": "off"}
        subprocess.run([*DIES_WITH_US, *command], env=environment, check=False)
        brokers.check()


if __name__ == "__main__":
    run_in_the_namespace(*sys.argv[1:])
