"""The trials that start brokers of their own: how much they hold, and how they bear great size."""

import os
import random
import resource
import statistics
import time
from collections.abc import Callable, Iterator, Set
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager

from bench import model
from bench.bare_client import BareClient, Partition
from bench.loads import Load, apply_load, fill, fresh_topic
from bench.model import Contender, PlayRound, Readings
from bench.servers import NODES, Servers
from bench.traffic import drop_from_page_cache
from peer.broker import Broker
from peer.cluster import NODE_IDS, Cluster
from peer.process import Command, PeerError, resident_megabytes, wait_until
from peer.reprise import Reprise
from peer.topics import create_topic, create_topics

PARTITIONS_IN_A_TOPIC = 100
FILE_LIMIT = 4096
IDLE_SECONDS = 15
SEEKS = 500
APPENDED_RECORDS = 50_000


def seconds_of(work: Callable[[], object]) -> float:
    began = time.monotonic()
    work()
    return time.monotonic() - began


def launch_until_acknowledged(broker: Broker, topic: str) -> None:
    def is_acknowledged() -> bool:
        broker.check()
        try:
            with BareClient(broker.port) as client:
                return bool(client.leaders([topic]) and client.produce([(topic, 0)]))
        except OSError:
            return False

    broker.launch()
    wait_until(is_acknowledged, f"{broker.name} takes a record", pause=0.002)


def most_megabytes_during(broker: Broker, work: Callable[[], object]) -> float:
    most = 0.0
    with ThreadPoolExecutor() as threads:
        working = threads.submit(work)
        while not working.done():
            most = max(most, resident_megabytes(broker.pid))
            time.sleep(0.01)
        working.result()
    return most


@contextmanager
def footprint(_: Servers, contender: Contender, load: Load) -> Iterator[PlayRound]:
    def play_round() -> Readings:
        broker = NODES[contender.server]()
        with ExitStack() as cleanup:
            cleanup.push(broker)
            # Kafka's folder is formatted before the clock starts.
            broker.command()
            os.sync()
            start = seconds_of(lambda: launch_until_acknowledged(broker, "first"))
            with fresh_topic(broker, load, contender.topic_config) as topic:
                most = most_megabytes_during(
                    broker, lambda: apply_load(broker, topic, "produce", load)
                )
        return {model.START: start, model.MEMORY: most}

    yield play_round


@contextmanager
def many_connections(_: Servers, contender: Contender, load: Load) -> Iterator[PlayRound]:
    """Each of the load's records is written over a connection of its own, which stays open."""
    most_files = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))

    def play_round() -> Readings:
        with NODES[contender.server]() as broker, ExitStack() as connections:
            create_topic(broker, "crowd", config=contender.topic_config)
            for _ in range(load.records):
                client = connections.enter_context(BareClient(broker.port))
                if not client.produce([("crowd", 0)]):
                    raise PeerError(f"{broker.name} refused a record")
            return {model.MEMORY: resident_megabytes(broker.pid)}

    yield play_round


class ShortOfFiles(Reprise):
    def command(self) -> Command:
        return ["prlimit", f"--nofile={FILE_LIMIT}", *super().command()]


def write_to_each(cluster: Cluster, partitions: Set[Partition]) -> None:
    waiting = set(partitions)

    def write_through(node_id: int, leaders: dict[Partition, int]) -> set[Partition]:
        led = [partition for partition in waiting if leaders.get(partition) == node_id]
        with BareClient(cluster.nodes[node_id].port) as client:
            return client.produce(led) if led else set()

    def all_have_acknowledged() -> bool:
        with BareClient(cluster.any_running().port) as client:
            leaders = client.leaders({topic for topic, _ in waiting})
        running = [node_id for node_id, node in cluster.nodes.items() if node.is_running()]
        with ThreadPoolExecutor() as threads:
            written = list(threads.map(write_through, running, [leaders] * len(running)))
        waiting.difference_update(*written)
        return not waiting

    wait_until(all_have_acknowledged, "every partition has taken a record", 600, pause=0.1)


def idle_percent(cluster: Cluster) -> float:
    """Of the busiest node."""
    before = {node: node.cpu_seconds() for node in cluster.nodes.values()}
    time.sleep(IDLE_SECONDS)
    return max(node.cpu_seconds() - spent for node, spent in before.items()) / IDLE_SECONDS * 100


def wait_until_quiet(cluster: Cluster) -> None:
    """Until the checkpoints and the first scrub, which follow any writing, have passed."""
    os.sync()
    wait_until(lambda: idle_percent(cluster) < 20, "the cluster is quiet", timeout=600)


@contextmanager
def many_partitions(_: Servers, __: Contender, load: Load) -> Iterator[PlayRound]:
    """Each of the load's records has a partition of its own, with a replica on every node."""
    topics = [f"topic{number}" for number in range(load.records // PARTITIONS_IN_A_TOPIC)]
    partitions = {(topic, index) for topic in topics for index in range(PARTITIONS_IN_A_TOPIC)}

    def create() -> None:
        create_topics(cluster.any_running(), topics, PARTITIONS_IN_A_TOPIC, len(NODE_IDS))
        write_to_each(cluster, partitions)

    def play_round() -> Readings:
        cluster.wait_until_whole()
        wait_until_quiet(cluster)
        readings = {model.CREATION: creation, model.IDLE: idle_percent(cluster)}
        readings[model.MEMORY] = max(
            resident_megabytes(each.pid) for each in cluster.nodes.values()
        )
        controller = cluster.nodes[cluster.quorum().leader]
        controller.kill()
        readings[model.FAILOVER] = seconds_of(lambda: write_to_each(cluster, partitions))
        controller.start()
        return readings

    with Cluster(ShortOfFiles) as cluster:
        creation = seconds_of(create)
        yield play_round


def seek_ms(broker: Broker, topic: str, records: int) -> float:
    drop_from_page_cache(broker, topic)

    def time_seek(offset: int) -> float:
        began = time.monotonic()
        if offset not in client.fetch_batch(topic, offset):
            raise PeerError(f"{broker.name} did not send offset {offset}")
        return time.monotonic() - began

    with BareClient(broker.port) as client:
        return statistics.median(map(time_seek, random.sample(range(records), SEEKS))) * 1000


@contextmanager
def one_large_partition(_: Servers, contender: Contender, load: Load) -> Iterator[PlayRound]:
    """The load fills it. Each round then seeks, appends, and kills the broker at once."""
    appended = Load(APPENDED_RECORDS, load.record_bytes, 1, 1, load.records_per_batch)

    def play_round() -> Readings:
        readings = {model.SEEK: seek_ms(broker, "large", load.records)}
        seconds = apply_load(broker, "large", "produce", appended)["seconds"]
        readings[model.APPEND] = seconds / appended.gigabytes
        broker.kill()
        readings[model.START] = seconds_of(lambda: launch_until_acknowledged(broker, "large"))
        return readings

    with NODES[contender.server]() as broker:
        create_topic(broker, "large", config=contender.topic_config)
        fill(broker, "large", load)
        # Both begin their rounds from a checkpoint.
        broker.stop()
        broker.start()
        yield play_round
