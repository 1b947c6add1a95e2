"""Kafka's own tools for groups and transactions, on three nodes."""

import confluent_kafka
import pytest

from interop.applications import CONFLUENT_KAFKA
from interop.clients import read_topic
from interop.groups import Group
from peer.java import tool
from peer.process import run, wait_until
from peer.topics import create_topic

LINES = [f"line-{number}" for number in range(10)]


@pytest.fixture
def use(group_cluster):
    create_topic(group_cluster.nodes[1], "lines", replicas=3)

    def use_tool(name, *arguments):
        return run(tool(name, "--bootstrap-server", group_cluster.address, *arguments)).decode()

    return use_tool


def table(text, *columns):
    """Some columns of each row under the heading, which is the first line that names them."""
    rows = [line.split() for line in text.splitlines() if line.strip()]
    start = next(index for index, row in enumerate(rows) if columns[0] in row)
    return [[row[rows[start].index(column)] for column in columns] for row in rows[start + 1 :]]


@pytest.mark.parametrize("protocol", ["classic", "consumer"])
def test_consumer_groups(wire, group_cluster, use, protocol):
    def groups(*arguments):
        return use("consumer.group.ConsumerGroupCommand", *arguments)

    def readers(*arguments):
        return groups("--group", "readers", *arguments)

    group, application = (
        Group(wire, group_cluster, "readers"),
        CONFLUENT_KAFKA._replace(protocol=protocol),
    )
    application.produce(group_cluster, "lines", LINES)
    with application.consume(group_cluster, "lines", "readers") as member:
        group.wait_for_commits(10, member)
        listed = table(groups("--list", "--type", "--state"), "GROUP", "TYPE", "STATE")
        assert listed == [["readers", protocol.title(), "Stable"]]
        members = table(readers("--describe", "--members"), "HOST", "CLIENT-ID", "#PARTITIONS")
        assert members == [["/127.0.0.1", "rdkafka", "1"]]
        assert "GroupNotEmptyException" in readers("--delete")
        member.stop()
    group.wait_for_shares(protocol, [])

    readers("--reset-offsets", "--topic", "lines", "--shift-by", "-3", "--execute")
    described = table(readers("--describe"), "TOPIC", "CURRENT-OFFSET", "LOG-END-OFFSET", "LAG")
    assert described == [["lines", "7", "10", "3"]]

    assert "Successful" in readers("--delete-offsets", "--topic", "lines")
    assert group.committed() == 0
    assert "was successful" in readers("--delete")
    assert groups("--list").split() == []


def open_transaction(cluster, name):
    producer = confluent_kafka.Producer(
        {
            "bootstrap.servers": cluster.address,
            "transactional.id": name,
            "transaction.timeout.ms": 600_000,
            "log_level": 0,
        }
    )
    producer.init_transactions(120)
    producer.begin_transaction()
    producer.produce("lines", "in doubt")
    assert producer.flush(120) == 0
    return producer


@pytest.fixture
def transactions(use):
    return lambda *arguments: use("TransactionsCommand", *arguments)


def test_transactions_shows_an_open_one_and_ends_it(group_cluster, transactions):
    producer = open_transaction(group_cluster, "writer")
    named, where = ["--transactional-id", "writer"], ["--topic", "lines", "--partition", "0"]

    [[name, state, producer_id]] = table(
        transactions("list"), "TransactionalId", "TransactionState", "ProducerId"
    )
    assert (name, state) == ("writer", "Ongoing")
    described = table(transactions("describe", *named), "TransactionTimeoutMs", "TopicPartitions")
    assert described == [["600000", "lines-0"]]
    producers = transactions("describe-producers", *where)
    assert table(producers, "ProducerId", "CurrentTransactionStartOffset") == [[producer_id, "0"]]
    hanging = transactions("find-hanging", "--topic", "lines", "--max-transaction-timeout", "0")
    assert table(hanging, "ProducerId") == []

    transactions("forceTerminateTransaction", "--transactionalId", "writer")
    with pytest.raises(confluent_kafka.KafkaException, match="FENCED"):
        producer.commit_transaction(120)


def test_transactions_aborts_one_that_holds_back_readers(group_cluster, transactions):
    _producer = open_transaction(group_cluster, "writer")
    CONFLUENT_KAFKA.produce(group_cluster, "lines", LINES)
    assert read_topic(group_cluster, "lines") == []

    transactions("abort", "--topic", "lines", "--partition", "0", "--start-offset", "0")

    wait_until(lambda: read_topic(group_cluster, "lines") == LINES, "the later lines can be read")
