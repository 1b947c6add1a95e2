"""Kafka's own tools steer a cluster of three."""

import json
import re

import pytest

from interop.clients import Kcat, assert_same_text
from peer.broker import write_properties
from peer.java import tool
from peer.process import run, wait_until
from peer.reprise import Reprise
from peer.topics import describe_partitions, place_topic

# Slow enough for the log file to outlast any test. (Not always under --against-kafka: Kafka lets
# a whole fetch through every 11 seconds, whatever the rate.)
CRAWL = "1000"
RUSH = "100000000"


@pytest.fixture
def use(cluster):
    def use_tool(name, *arguments):
        address = cluster.any_running().address
        return run(tool(name, "--bootstrap-server", address, *arguments)).decode()

    return use_tool


def wait_for_partition(cluster, what, holds):
    """Until every node that runs sees it so."""

    def is_seen_by_all():
        running = [node for node in cluster.nodes.values() if node.is_running()]
        return all(holds(describe_partitions(node, "logs")[0]) for node in running)

    wait_until(is_seen_by_all, what)


def test_topics_shows_a_failover_and_leader_election_undoes_it(cluster, use):
    def describe(*arguments):
        return use("TopicCommand", "--describe", "--topic", "logs", *arguments)

    def elect():
        which = ["--topic", "logs", "--partition", "0"]
        return use("LeaderElectionCommand", "--election-type", "preferred", *which)

    place_topic(cluster.nodes[1], "logs", [[1, 2, 3]])
    cluster.wait_until_whole("logs")
    assert "Leader: 1\tReplicas: 1,2,3\tIsr: 1,2,3" in describe()

    cluster.nodes[1].kill()
    wait_for_partition(cluster, "another leads", lambda partition: partition.leader == 2)
    assert "Leader: 2\tReplicas: 1,2,3\tIsr: 2,3" in describe("--under-replicated-partitions")

    cluster.nodes[1].start()
    cluster.wait_until_whole("logs")
    assert "Successfully completed leader election (PREFERRED) for partitions logs-0" in elect()
    wait_for_partition(cluster, "the first leads again", lambda partition: partition.leader == 1)
    assert "Valid replica already elected for partitions logs-0" in elect()


@pytest.fixture
def reassign(cluster, use, log_text, tmp_path):
    """The tool, with a plan to move a log file from nodes 1 and 2 to nodes 3 and 2."""
    place_topic(cluster.nodes[1], "logs", [[1, 2]])
    Kcat().write(cluster, "logs", log_text, batch_bytes=16384)
    plan = tmp_path / "plan.json"
    move = {"topic": "logs", "partition": 0, "replicas": [3, 2]}
    plan.write_text(json.dumps({"version": 1, "partitions": [move]}))

    def use_with_plan(*arguments):
        command = "reassign.ReassignPartitionsCommand"
        return use(command, "--reassignment-json-file", plan, *arguments)

    return use_with_plan


def throttles(use):
    topic = use("ConfigCommand", "--describe", "--topic", "logs")
    broker = use("ConfigCommand", "--describe", "--broker", "3")
    return sorted(re.findall(r"^  (\S+throttled\S+) sensitive", topic + broker, re.M))


def test_a_throttled_reassignment_crawls_until_the_throttle_is_raised(
    cluster, use, reassign, log_text
):
    assert "Successfully started" in reassign("--execute", "--throttle", CRAWL)
    assert throttles(use) == [
        f"follower.replication.throttled.rate={CRAWL}",
        "follower.replication.throttled.replicas=0:3",
        f"leader.replication.throttled.rate={CRAWL}",
        "leader.replication.throttled.replicas=0:1,0:2",
    ]
    assert "logs-0 is still in progress" in reassign("--verify")
    listed = use("reassign.ReassignPartitionsCommand", "--list")
    assert "logs-0: replicas: 3,2,1. adding: 3. removing: 1." in listed

    reassign("--execute", "--additional", "--throttle", RUSH)
    wait_for_partition(cluster, "it has moved", lambda partition: partition.replicas == [3, 2])
    assert "logs-0 is completed" in reassign("--verify")
    assert throttles(use) == []

    wait_until(lambda: not (cluster.nodes[1].data / "logs-0").exists(), "the old copy is gone")
    assert_same_text(Kcat().read(cluster, "logs"), log_text)


def test_a_cancelled_reassignment_leaves_the_partition_where_it_was(
    cluster, use, reassign, log_text
):
    reassign("--execute", "--throttle", CRAWL)
    assert "Successfully cancelled partition reassignment for: logs-0" in reassign("--cancel")

    wait_for_partition(
        cluster, "it is back", lambda partition: sorted(partition.replicas) == [1, 2]
    )
    wait_until(lambda: not (cluster.nodes[3].data / "logs-0").exists(), "the new copy is gone")
    assert throttles(use) == []
    assert_same_text(Kcat().read(cluster, "logs"), log_text)


def test_log_dirs_gives_each_replicas_size(cluster, use, log_text):
    place_topic(cluster.nodes[1], "logs", [[1, 2]])
    Kcat().write(cluster, "logs", log_text)
    size = sum(file.stat().st_size for file in cluster.nodes[1].data.glob("logs-0/*.log"))

    report = use("LogDirsCommand", "--describe", "--topic-list", "logs").splitlines()[-1]

    sizes = {}
    for broker in json.loads(report)["brokers"]:
        [folder] = broker["logDirs"]
        assert folder["logDir"] == str(cluster.nodes[broker["broker"]].data)
        sizes[broker["broker"]] = [
            (each["partition"], each["size"]) for each in folder["partitions"]
        ]
    assert sizes == {1: [("logs-0", size)], 2: [("logs-0", size)], 3: []}


def quorum_members(use):
    """By node id: its directory's id, and Leader, Follower or Observer."""
    _heading, *rows = use("MetadataQuorumCommand", "describe", "--replication").splitlines()
    return {int(cells[0]): (cells[1], cells[-1]) for cells in map(str.split, rows)}


def test_metadata_quorum_describes_the_voters(cluster, use):
    leader = cluster.quorum().leader

    lines = use("MetadataQuorumCommand", "describe", "--status").splitlines()

    status = {name: value.strip() for name, _, value in (line.partition(":") for line in lines)}
    assert status["LeaderId"] == str(leader)
    assert {voter["id"]: voter["endpoints"] for voter in json.loads(status["CurrentVoters"])} == {
        id: [f"CONTROLLER://{node.controller_address}"] for id, node in cluster.nodes.items()
    }
    assert {id: role for id, (_, role) in quorum_members(use).items()} == {
        id: "Leader" if id == leader else "Follower" for id in cluster.nodes
    }


def test_metadata_quorum_replaces_the_leading_controller(cluster, use, tmp_path):
    if cluster.name != Reprise.name:
        pytest.skip("Kafka cannot change voters that were given in controller.quorum.voters")
    spare = Reprise()
    controllers = [node.controller_address for node in cluster.nodes.values()]
    spare.settings |= {
        "node.id": 4,
        "process.roles": "broker,controller",
        "listeners": f"PLAINTEXT://{spare.address},CONTROLLER://{spare.controller_address}",
        "controller.listener.names": "CONTROLLER",
        "controller.quorum.bootstrap.servers": ",".join(controllers),
    }
    with spare:
        members = quorum_members(use)
        assert members[4][1] == "Observer"
        properties = write_properties(tmp_path / "spare.properties", spare.settings)
        use("MetadataQuorumCommand", "--command-config", properties, "add-controller")
        assert sorted(cluster.quorum().lags) == [1, 2, 3, 4]

        former = cluster.quorum().leader
        who = ["--controller-id", str(former), "--controller-directory-id", members[former][0]]
        use("MetadataQuorumCommand", "remove-controller", *who)
        wait_until(lambda: cluster.quorum().leader != former, "another leads")
        assert set(cluster.quorum().lags) == {1, 2, 3, 4} - {former}

        # What is left is a majority only with the newcomer.
        dead = {former, next(id for id in cluster.nodes if id != former)}
        for node_id in dead:
            cluster.nodes[node_id].kill()
        wait_until(lambda: cluster.quorum().leader not in dead, "one that lives leads")
        place_topic(spare, "logs", [[4]])
