"""Follows docs/operations.md on real processes, under load, and loses nothing."""

import json
import shutil
import subprocess
from contextlib import ExitStack

import pytest

from interop.load import Load
from interop.watching import WatchedNode
from peer.cluster import Cluster
from peer.paths import REPRISE
from peer.process import PeerError, run, wait_until
from peer.topics import describe_partitions, place_topic

SMALL_COORDINATORS = {"offsets.topic.num.partitions": 3, "group.initial.rebalance.delay.ms": 0}


class Operator:
    """Has the manual's procedures, by their headings."""

    def __init__(self, cluster, cleanup):
        self.nodes = cluster.nodes
        self._cluster = cluster
        self._cleanup = cleanup

    def address(self):
        return ",".join(node.address for node in self.nodes.values() if node.is_running())

    def reprise(self, *words, stdin=b""):
        return run([REPRISE, *map(str, words), "-b", self.address()], stdin)

    def await_health(self):
        self.reprise("cluster", "health", "--wait", "2m")

    def voters(self):
        return set(self._cluster.quorum().lags)

    def replicas_on(self, node_id):
        partitions = describe_partitions(self._cluster.any_running(), None)
        return sum(node_id in partition.replicas for partition in partitions)

    def roll(self):
        for node in self.nodes.values():
            wait_until(lambda node=node: node.says("safe-to-stop"), "it is safe to stop")
            assert node.stop() == 0
            start(node)
        self.await_health()
        self.reprise("cluster", "elect")

    def grow(self, node_id):
        controllers = [node.controller_address for node in self.nodes.values()]
        node = self._cleanup.push(WatchedNode(SMALL_COORDINATORS))
        node.settings |= {
            "node.id": node_id,
            "listeners": f"PLAINTEXT://{node.address},CONTROLLER://{node.controller_address}",
            "controller.quorum.bootstrap.servers": ",".join(controllers),
        }
        start(node)
        self.nodes[node_id] = node

    def add_voter(self, node_id):
        self.reprise("cluster", "voters", "add", node_id, self.nodes[node_id].controller_address)

    def shrink(self, node_id):
        self.reprise("cluster", "decommission", node_id)
        self.reprise("cluster", "voters", "remove", node_id)
        wait_until(lambda: self.nodes[node_id].says("safe-to-stop"), "it is safe to stop")
        assert self.nodes.pop(node_id).stop() == 0
        self._unregister(node_id)

    def replace_under_the_same_id(self, node_id):
        shutil.rmtree(self.nodes[node_id].data)
        start(self.nodes[node_id])
        self.await_health()

    def replace_under_a_new_id(self, dead, new):
        del self.nodes[dead]
        self.reprise("cluster", "voters", "remove", dead)
        self.grow(new)
        self.add_voter(new)
        self._unregister(dead)

    def _unregister(self, node_id):
        outcome = json.loads(self.reprise("cluster", "decommission", node_id, "--json"))
        assert outcome["unregistered"]
        self.await_health()


def start(node):
    node.launch()

    def is_ready():
        node.check()
        return node.says("ready")

    wait_until(is_ready, "it is ready")


@pytest.fixture
def operator():
    with Cluster(lambda: WatchedNode(SMALL_COORDINATORS)) as cluster, ExitStack() as cleanup:
        operator = Operator(cluster, cleanup)
        operator.await_health()
        operator.reprise("topic", "create", "orders", "--partitions", 6)
        yield operator
        print(cluster.last_words())


@pytest.fixture
def small_disk(tmp_path):
    mount = ["mount", "-t", "tmpfs", "-o", "size=64m", "tmpfs", tmp_path]
    if subprocess.run(mount, capture_output=True, check=False).returncode != 0:
        pytest.skip("this user may not mount a tmpfs")
    yield tmp_path
    run(["umount", tmp_path])


def test_a_cluster_is_rolled_grown_shrunk_and_mended(operator, record_property):
    with Load(operator.address(), "orders") as load:
        operator.roll()
        load.await_progress()

        operator.grow(4)
        operator.reprise("cluster", "rebalance")
        counts = [operator.replicas_on(node_id) for node_id in operator.nodes]
        assert max(counts) - min(counts) <= 1
        operator.add_voter(4)
        load.await_progress()

        operator.shrink(1)
        assert (operator.voters(), operator.replicas_on(1)) == ({2, 3, 4}, 0)
        load.await_progress()

        operator.nodes[2].kill()
        load.await_progress()
        status, why = operator.nodes[3].get("/health/safe-to-stop")
        assert (status, "the quorum would stop" in why) == (503, True), why
        operator.replace_under_the_same_id(2)

        # The cluster now depends on the new node 2, for its vote and for its records.
        wait_until(lambda: operator.nodes[3].says("safe-to-stop"), "node 2 votes again")
        operator.nodes[3].kill()
        load.await_progress()
        operator.replace_under_a_new_id(dead=3, new=5)
        assert (operator.voters(), operator.replicas_on(3)) == ({2, 4, 5}, 0)

        load.await_progress()
        record_property("records while operating", load.assert_nothing_is_lost(operator.address()))


def move_to(disk, node):
    assert node.stop() == 0
    node.data = shutil.move(node.data, disk / "data")
    node.settings["log.dirs"] = str(node.data)
    start(node)


def fill(node, topic):
    """Writes until it is refused."""
    kcat = ["kcat", "-b", node.address, "-P", "-t", topic, "-X", "retries=0"]
    for _ in range(100):
        run(kcat, (b"x" * 100_000 + b"\n") * 10)


def test_a_disk_is_filled_and_freed(small_disk, operator, record_property):
    node = operator.nodes[2]
    move_to(small_disk, node)
    operator.await_health()
    operator.reprise("cluster", "elect")
    place_topic(node, "bulk", [[2]])

    def is_nearly_full():
        return node.samples()["reprise_disk_nearly_full"] == 1

    def is_readable():
        return operator.reprise("consume", "bulk", "--count", 1).startswith(b"xxx")

    with Load(operator.address(), "orders") as load:
        with pytest.raises(PeerError, match="Disk error"):
            fill(node, "bulk")
        assert is_nearly_full()
        assert node.says("ready")
        assert is_readable()

        # Another program takes most of the reserve, and the node restarts on what is left.
        (small_disk / "other").write_bytes(bytes(shutil.disk_usage(small_disk).free - 2_000_000))
        assert node.stop() == 0
        start(node)
        load.await_progress()
        assert is_nearly_full()
        assert is_readable()
        assert node.samples()["reprise_replicas_out_of_sync"] > 0

        operator.reprise("topic", "delete", "bulk")
        wait_until(lambda: not is_nearly_full(), "the disk has room")
        operator.await_health()
        operator.reprise("cluster", "elect")
        load.await_progress()
        record_property("records on a full disk", load.assert_nothing_is_lost(operator.address()))
    assert "No space left" not in node.log.read_text()


def test_a_move_to_a_dead_broker_is_explained_and_cancelled(operator, wire):
    node = operator.nodes[1]
    place_topic(node, "pair", [[1, 2]])
    operator.nodes[3].kill()
    move = {"name": "pair", "partitions": [{"partitionIndex": 0, "replicas": [1, 3]}]}
    wire.call(node, "AlterPartitionReassignments", 0, {"topics": [move]})

    def moves(*flags):
        return json.loads(operator.reprise("cluster", "moves", "--json", *flags))

    def waits_for():
        return [each["waits_for"] for each in moves()]

    wait_until(lambda: waits_for() == ["broker 3 is down"], "the move says what it waits for")
    assert len(moves("--cancel")) == 1
    wait_until(lambda: not moves(), "no move is left")
    wait_until(lambda: describe_partitions(node, "pair")[0].replicas == [1, 2], "it is as it was")


def test_an_unclean_election_brings_a_partition_back_at_a_loss(operator):
    def partition():
        return describe_partitions(operator.nodes[3], "pair")[0]

    place_topic(operator.nodes[3], "pair", [[1, 2]])
    operator.reprise("topic", "alter", "pair", "--config", "min.insync.replicas=1")
    operator.reprise("produce", "pair", stdin=b"on both\n")
    assert operator.nodes[2].stop() == 0
    wait_until(lambda: partition().isrs == [1], "broker 1 is alone in sync")
    operator.reprise("produce", "pair", stdin=b"on one\n")
    operator.nodes[1].kill()
    start(operator.nodes[2])
    wait_until(lambda: partition().leader == -1, "the partition is offline")

    operator.reprise("cluster", "elect", "--unclean", "--topic", "pair")
    assert operator.reprise("consume", "pair", "--until-end") == b"on both\n"
