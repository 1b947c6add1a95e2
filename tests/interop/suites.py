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

from confluent_kafka import Consumer, KafkaError, KafkaException, Producer, TopicPartition
from confluent_kafka.admin import (
    AdminClient,
    ScramCredentialInfo,
    ScramMechanism,
    UserScramCredentialUpsertion,
)

from interop.groups import QUICK_GROUPS
from interop.programs import GO, SOURCES
from interop.secured import SCRAM_MODULE, SecuredCluster, password_of
from peer.cluster import Cluster
from peer.kafka import Kafka
from peer.paths import REPRISE
from peer.process import DIES_WITH_US, run, wait_until
from peer.questions import HOST
from peer.reprise import Reprise

PATIENCE_SECONDS = 600

PLAIN_USERS = (
    "org.apache.kafka.common.security.plain.PlainLoginModule required "
    'user_adminplain="admin-secret";'
)


class Suite(NamedTuple):
    packages: list[str]
    brokers: Callable
    prepare: Callable
    environment: Callable
    tests: str = "^Test"


def wake_coordinators(brokers):
    """Some tests take it that others have run before them."""
    settings = {"bootstrap.servers": brokers.address}
    producer = Producer(settings | {"transactional.id": "waker"})
    consumer = Consumer(settings | {"group.id": "waker"})
    producer.init_transactions(120)

    # A broker can be named as coordinator before it has made the partition's log.
    def coordinator_answers():
        try:
            return consumer.committed([TopicPartition("none", 0)], timeout=120)
        except KafkaException as refusal:
            if refusal.args[0].code() != KafkaError.NOT_COORDINATOR:
                raise
            return None

    wait_until(coordinator_answers, "the group has a coordinator")
    consumer.close()


def three_nodes(kind):
    return Cluster(lambda: kind(QUICK_GROUPS))


def one_node_at_9092(kind):
    node = kind({"message.max.bytes": 200_000_000})
    node.port, node.address = 9092, f"{HOST}:9092"
    node.settings |= {
        "listeners": f"PLAINTEXT://{node.address},SASL_PLAINTEXT://{HOST}:9093,"
        f"CONTROLLER://{node.controller_address}",
        "advertised.listeners": "PLAINTEXT://localhost:9092,SASL_PLAINTEXT://localhost:9093",
        "controller.listener.names": "CONTROLLER",
        "listener.security.protocol.map": "PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT,"
        "SASL_PLAINTEXT:SASL_PLAINTEXT",
        "authorizer.class.name": "org.apache.kafka.metadata.authorizer.StandardAuthorizer",
        "allow.everyone.if.no.acl.found": "true",
        "sasl.enabled.mechanisms": "PLAIN,SCRAM-SHA-256,SCRAM-SHA-512",
        "listener.name.sasl_plaintext.plain.sasl.jaas.config": PLAIN_USERS,
    }
    for bits in (256, 512):
        key = f"listener.name.sasl_plaintext.scram-sha-{bits}.sasl.jaas.config"
        node.settings[key] = f"{SCRAM_MODULE} required;"
    return node


def add_kafka_gos_users(node):
    """One user with a password for each mechanism, which `reprise user` would not make."""
    admin = AdminClient({"bootstrap.servers": node.address})
    for bits in (256, 512):
        kind = ScramCredentialInfo(ScramMechanism[f"SCRAM_SHA_{bits}"], 4096)
        upsertion = UserScramCredentialUpsertion(
            "adminscram", kind, f"admin-secret-{bits}".encode()
        )
        admin.alter_user_scram_credentials([upsertion])["adminscram"].result()
    run([REPRISE, "topic", "create", "test-writer-0", "-b", node.address])
    wake_coordinators(node)


def admit_franz_go(cluster):
    cluster.add_user("franz")
    cluster.reprise("acl", "add", "--allow", "franz", "--operation", "all", "--topic", "*")


def franz_gos_login(cluster):
    return {
        "KGO_TEST_SCRAM": f"franz:{password_of('franz')}:512",
        "KGO_TEST_SCRAM_SEEDS": cluster.nodes[1].clear_address,
    }


KAFKA_GO = "github.com/segmentio/kafka-go"

SUITES = {
    "franz-go": Suite(
        ["github.com/twmb/franz-go/pkg/kgo"],
        three_nodes,
        wake_coordinators,
        lambda cluster: {"KGO_SEEDS": cluster.address, "KGO_TEST_RECORDS": "50000"},
    ),
    "franz-go, secured": Suite(
        ["github.com/twmb/franz-go/pkg/kgo"],
        lambda _: SecuredCluster(),
        admit_franz_go,
        franz_gos_login,
        "^TestSCRAMAuth",
    ),
    "kafka-go": Suite(
        [KAFKA_GO, f"{KAFKA_GO}/compress", f"{KAFKA_GO}/sasl", f"{KAFKA_GO}/topics"],
        one_node_at_9092,
        add_kafka_gos_users,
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


def run_in_the_namespace(name, kind_name, *choice):
    suite = SUITES[name]
    kind = {kind.name: kind for kind in (Kafka, Reprise)}[kind_name]
    run(["ip", "link", "set", "lo", "up"])
    # Tests only: an example of kafka-go's names the metadata address of a cloud.
    options = [
        "-json",
        "-count=1",
        "-vet=off",
        "-p=1",
        "-parallel=8",
        f"-run={suite.tests}",
        *choice,
    ]
    command = [*GO, "test", f"-timeout={PATIENCE_SECONDS}s", *options, *suite.packages]
    with suite.brokers(kind) as brokers:
        suite.prepare(brokers)
        environment = os.environ | suite.environment(brokers) | {"GOPROXY": "off"}
        subprocess.run([*DIES_WITH_US, *command], env=environment, check=False)
        brokers.check()


if __name__ == "__main__":
    run_in_the_namespace(*sys.argv[1:])
