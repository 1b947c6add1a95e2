"""What an operator brings from Kafka: its settings file and its command-line tools."""

import json
import re

import pytest

from interop.clients import Kcat, assert_same_text
from peer.broker import free_port, write_properties
from peer.java import tool
from peer.process import PeerError, run
from peer.questions import HOST
from peer.reprise import Reprise
from peer.topics import create_topic

# Every key that Kafka 4's config/server.properties sets, with its value there.
STOCK_SETTINGS = {
    "process.roles": "broker,controller",
    "node.id": 1,
    "controller.quorum.bootstrap.servers": "localhost:9093",
    "listeners": "PLAINTEXT://:9092,CONTROLLER://:9093",
    "inter.broker.listener.name": "PLAINTEXT",
    "advertised.listeners": "PLAINTEXT://localhost:9092,CONTROLLER://localhost:9093",
    "controller.listener.names": "CONTROLLER",
    "listener.security.protocol.map": (
        "CONTROLLER:PLAINTEXT,PLAINTEXT:PLAINTEXT,SSL:SSL,"
        "SASL_PLAINTEXT:SASL_PLAINTEXT,SASL_SSL:SASL_SSL"
    ),
    "num.network.threads": 3,
    "num.io.threads": 8,
    "socket.send.buffer.bytes": 102400,
    "socket.receive.buffer.bytes": 102400,
    "socket.request.max.bytes": 104857600,
    "log.dirs": "/tmp/kraft-combined-logs",
    "num.partitions": 1,
    "num.recovery.threads.per.data.dir": 2,
    "offsets.topic.replication.factor": 1,
    "share.coordinator.state.topic.replication.factor": 1,
    "share.coordinator.state.topic.min.isr": 1,
    "transaction.state.log.replication.factor": 1,
    "transaction.state.log.min.isr": 1,
    "log.retention.hours": 168,
    "log.segment.bytes": 1073741824,
    "log.retention.check.interval.ms": 300000,
}


def test_kafkas_stock_settings_start_it(tmp_path, log_text):
    broker = Reprise(properties=write_properties(tmp_path / "server.properties", STOCK_SETTINGS))
    client, controller = broker.port, free_port()
    broker.settings |= {
        "listeners": f"PLAINTEXT://{HOST}:{client},CONTROLLER://{HOST}:{controller}",
        "advertised.listeners": (
            f"PLAINTEXT://localhost:{client},CONTROLLER://localhost:{controller}"
        ),
        "controller.quorum.bootstrap.servers": f"localhost:{controller}",
    }
    with broker:
        Kcat().write(broker, "logs", log_text)
        assert_same_text(Kcat().read(broker, "logs"), log_text)
        assert broker.stop() == 0
        assert not re.search(r"\b(warn|warning|error)\b", broker.log.read_text(), re.IGNORECASE)


@pytest.fixture
def use(shared_broker):
    def use_tool(name, *arguments):
        return run(tool(name, *arguments, "--bootstrap-server", shared_broker.address)).decode()

    return use_tool


def test_topic_command(use, topic):
    def topics(*arguments):
        return use("TopicCommand", "--topic", topic, *arguments)

    created = topics("--create", "--partitions", "2", "--config", "retention.ms=1234567")
    assert f"Created topic {topic}." in created
    with pytest.raises(PeerError, match="TopicExistsException"):
        topics("--create")
    topics("--alter", "--partitions", "3")

    summary, *partitions = topics("--describe").splitlines()
    assert "PartitionCount: 3\tReplicationFactor: 1" in summary
    assert "retention.ms=1234567" in summary
    assert len(partitions) == 3
    for index, line in enumerate(partitions):
        assert f"Partition: {index}\tLeader: 1\tReplicas: 1\tIsr: 1" in line

    assert topic in use("TopicCommand", "--list").split()
    topics("--delete")
    assert topic not in use("TopicCommand", "--list").split()


def test_config_command_on_a_topic(use, shared_broker, topic):
    def configs(*arguments):
        return use("ConfigCommand", "--topic", topic, *arguments)

    create_topic(shared_broker, topic, config={"retention.ms": 1234567})
    configs("--alter", "--add-config", "segment.ms=7654321", "--delete-config", "retention.ms")

    assert re.findall(r"^  (\S+) sensitive", configs("--describe"), re.M) == ["segment.ms=7654321"]
    assert "  retention.ms=604800000 " in configs("--describe", "--all")
    with pytest.raises(PeerError, match="InvalidConfigurationException"):
        configs("--alter", "--add-config", "segment.ms=soon")


def test_config_command_on_a_broker(use, shared_broker):
    described = use("ConfigCommand", "--broker", "1", "--describe", "--all")

    assert f"  log.dirs={shared_broker.data} " in described
    assert "  log.segment.bytes=1073741824 " in described


def test_delete_records_and_get_offsets(use, shared_broker, topic, tmp_path):
    def offset(time):
        return use("GetOffsetShell", "--topic", topic, "--time", time).strip()

    Kcat().write(shared_broker, topic, b"a\nb\nc\nd\ne\n")
    plan = tmp_path / "plan.json"
    cut = {"topic": topic, "partition": 0, "offset": 3}
    plan.write_text(json.dumps({"version": 1, "partitions": [cut]}))

    assert "low_watermark: 3" in use("DeleteRecordsCommand", "--offset-json-file", plan)
    assert offset("earliest") == f"{topic}:0:3"
    assert offset("latest") == f"{topic}:0:5"
    assert offset("1") == f"{topic}:0:3"
    assert Kcat().read(shared_broker, topic) == b"d\ne\n"


def test_cluster_tool(use, shared_broker, wire):
    cluster_id = wire.call(shared_broker, "Metadata", 2, {"topics": []})["clusterId"]

    assert use("ClusterTool", "cluster-id").strip() == f"Cluster ID: {cluster_id}"
    _heading, endpoint = use("ClusterTool", "list-endpoints").splitlines()
    assert endpoint.split()[:3] == ["1", HOST, str(shared_broker.port)]
