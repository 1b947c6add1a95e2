"""Reprise's command line, against Apache Kafka."""

import json

import pytest

from interop.groups import QUICK_GROUPS
from peer.cluster import Cluster
from peer.kafka import Kafka
from peer.paths import REPRISE
from peer.process import run, wait_until

SETTINGS = QUICK_GROUPS | {
    "authorizer.class.name": "org.apache.kafka.metadata.authorizer.StandardAuthorizer",
    "super.users": "User:ANONYMOUS",
    "offsets.topic.replication.factor": 2,
}


@pytest.fixture(scope="module")
def kafkas():
    with Cluster(lambda: Kafka(SETTINGS)) as started:
        yield started


@pytest.fixture
def ask(kafkas):
    def lines(words, stdin=b""):
        printed = run([REPRISE, *words.split(), "--json", "-b", kafkas.address], stdin)
        answers = [json.loads(line) for line in printed.splitlines()]
        return answers if words.startswith("consume") else answers[0]

    return lines


def column(rows, name):
    return [row[name] for row in rows]


def eventually(condition):
    """Kafka answers for a change before its brokers have heard of it."""
    wait_until(condition, "Kafka shows the change", pause=0.2)


def test_topics_records_and_groups(ask):
    ask("topic create orders -p 1 -r 2 -c retention.ms=9000000")
    ask("produce orders --key-separator : -H trace=1", b"a:1\nb:2\nc:3\n")
    assert column(ask("consume orders --from 1 --until-end"), "key") == ["b", "c"]
    assert column(ask("consume orders --group billing -n 1"), "value") == ["1"]
    assert column(ask("group lag billing"), "lag") == [2]
    assert column(ask("group reset billing --to 1h"), "new_offset") == [0]
    assert [(row["group"], row["lag"]) for row in ask("group list")] == [("billing", 3)]
    ask("group delete billing")

    ask("topic trim orders --before 2")
    ask("topic alter orders -p 2 -c retention.ms=8000000")
    setting = {"setting": "retention.ms", "value": "8000000", "source": "topic"}
    eventually(lambda: setting in ask("topic describe orders")["settings"])
    eventually(lambda: column(ask("topic describe orders")["partitions"], "start") == [2, 0])
    ask("topic delete orders")
    eventually(lambda: "orders" not in column(ask("topic list"), "topic"))


def test_users_acls_and_quotas(ask):
    ask("user create alice", b"secret\n")
    both = [{"user": "alice", "mechanisms": ["SCRAM-SHA-256", "SCRAM-SHA-512"]}]
    eventually(lambda: ask("user list") == both)
    ask("user delete alice")
    eventually(lambda: ask("user list") == [])

    added = ask("acl add --allow alice --producer --topic orders")
    eventually(lambda: ask("acl list") == added)
    assert ask("acl remove --allow alice") == added

    ask("quota set --default-user --produce-rate 1000000000")
    eventually(lambda: column(ask("quota list"), "produce_rate") == [1000000000])
    ask("quota delete --default-user")
    eventually(lambda: ask("quota list") == [])


def test_moving_replicas(kafkas, ask):
    def loads():
        return column(ask("cluster health --wait 1m")["brokers"], "replicas")

    ask("topic create moved -p 6 -r 2")
    ask("produce moved --key-separator :", b"".join(b"%d:x\n" % key for key in range(100)))
    assert column(ask("cluster voters list"), "node") == [1, 2, 3]
    assert ask("cluster decommission 3")["replicas_moved"] > 0
    eventually(lambda: loads()[2] == 0)
    ask("cluster rebalance")
    eventually(lambda: max(loads()) - min(loads()) <= 1)
    assert len(ask("consume moved --until-end")) == 100

    ask("cluster decommission 3")
    leaver = kafkas.nodes[3]
    leaver.stop()
    eventually(lambda: ask("cluster decommission 3")["unregistered"])
    assert json.loads(run([REPRISE, "log", "verify", leaver.data, "--json"]))["records"] > 0
