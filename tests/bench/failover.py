"""The rows for three nodes: how long a fault stops writes, and whether load causes elections."""

import os
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, replace

from bench.loads import Load, apply_load, load_program, new_topic_name
from bench.report import Figure, table_line, verdict_lines
from bench.servers import NODES
from peer.broker import Broker
from peer.cluster import NODE_IDS, Cluster
from peer.kafka import Kafka
from peer.reprise import Reprise
from peer.topics import create_topic, delete_topic, leader_epochs, place_topic

BROKERS: tuple[Callable[[], Broker], ...] = (NODES["stock-kafka"], Reprise)

ONE_LEADER_EACH = [[1, 2, 3], [2, 3, 1], [3, 1, 2]]
STEADY_LOAD = Load(records=1, record_bytes=100, partitions=len(ONE_LEADER_EACH))
FULL_LOAD = Load(records=1_000_000, partitions=12, producers=4)
FULL_LOAD_SECONDS = 20


@dataclass(frozen=True)
class Fault:
    words: str
    strike: Callable[[Broker], object]
    mend: Callable[[Broker], None]
    # Without one, the target is Kafka's figure.
    target_seconds: int | None


FAULTS = {
    "kill": Fault("kill -9", Broker.kill, Broker.start, target_seconds=3),
    "freeze": Fault("SIGSTOP", Broker.freeze, Broker.thaw, target_seconds=None),
    "stop": Fault("a clean stop", Broker.stop, Broker.start, target_seconds=1),
}
CALM = "calm"

TITLES = {
    name: f"the longest gap in writes after {fault.words} of a leader that is the controller"
    for name, fault in FAULTS.items()
} | {CALM: "elections among three nodes under full load"}


@dataclass(frozen=True)
class Calm:
    seconds: float
    records: int
    partition_elections: int
    quorum_elections: int


def measure_gap(cluster: Cluster, fault: Fault) -> float:
    topic = new_topic_name()
    place_topic(cluster.any_running(), topic, ONE_LEADER_EACH)
    cluster.wait_until_whole(topic)
    with load_program(cluster.any_running(), topic, "steady", STEADY_LOAD) as program:
        controller = cluster.nodes[cluster.quorum().leader]
        fault.strike(controller)
        program.go_until_done()
        gap = program.figures()["seconds"]
    fault.mend(controller)
    cluster.wait_until_whole(topic)
    print(f"{cluster.name}, {fault.words}: {gap:.2f} s", file=sys.stderr)
    return gap


def measure_calm(cluster: Cluster, least_seconds: float) -> Calm:
    """Each load gets a fresh topic, so that the disk does not fill."""
    broker, first_epoch = cluster.any_running(), cluster.quorum().epoch
    seconds, records, elections = 0.0, 0, 0
    while seconds < least_seconds:
        topic = new_topic_name()
        create_topic(broker, topic, FULL_LOAD.partitions, replicas=len(NODE_IDS))
        epochs_before = sum(leader_epochs(broker, topic, FULL_LOAD.partitions))
        seconds += apply_load(broker, topic, "produce", FULL_LOAD)["seconds"]
        records += FULL_LOAD.records
        elections += sum(leader_epochs(broker, topic, FULL_LOAD.partitions)) - epochs_before
        print(f"{cluster.name}, full load: {seconds:.0f} s so far", file=sys.stderr)
        delete_topic(broker, topic)
    return Calm(seconds, records, elections, cluster.quorum().epoch - first_epoch)


@dataclass(frozen=True)
class Outcome:
    name: str
    # By broker: its figures for machines, and the same in words.
    figures: Mapping[str, tuple[Figure | Calm, str]]
    verdicts: dict[str, bool]

    def targets(self) -> dict[str, bool]:
        return self.verdicts

    def as_json(self) -> dict[str, object]:
        brokers = {broker: asdict(figure) for broker, (figure, _) in self.figures.items()}
        title = TITLES[self.name]
        return {"name": self.name, "title": title, "brokers": brokers, "targets": self.verdicts}

    def lines(self) -> Iterator[str]:
        yield f"{self.name}: {TITLES[self.name]}"
        for broker, (_, words) in self.figures.items():
            yield table_line(broker, [words])
        yield from verdict_lines(self.verdicts)


def judge_gaps(name: str, rounds: Mapping[str, Sequence[float]]) -> Outcome:
    gaps = {broker: Figure.of(seconds) for broker, seconds in rounds.items()}
    ours = gaps[Reprise.name]
    if limit := FAULTS[name].target_seconds:
        verdicts = {f"under {limit} s in every round": ours.highest < limit}
    else:
        verdicts = {"no slower than Kafka": ours.median <= gaps[Kafka.name].median}
    words = "{0.median:5.2f} s, from {0.lowest:.2f} to {0.highest:.2f} in {1} rounds"
    figures = {who: (gap, words.format(gap, len(rounds[who]))) for who, gap in gaps.items()}
    return Outcome(name, figures, verdicts)


def judge_calm(calms: Mapping[str, Calm]) -> Outcome:
    ours = calms[Reprise.name]
    words = (
        "{0.partition_elections} for partitions and {0.quorum_elections} for the quorum, "
        "in {0.seconds:.0f} s and {0.records:,} records"
    )
    figures = {who: (calm, words.format(calm)) for who, calm in calms.items()}
    verdicts = {"no elections": ours.partition_elections == ours.quorum_elections == 0}
    return Outcome(CALM, figures, verdicts)


def run(names: Sequence[str], rounds: int, is_quick: bool) -> list[Outcome]:
    gaps: dict[str, dict[str, list[float]]] = {name: {} for name in names if name in FAULTS}
    calms: dict[str, Calm] = {}
    for new_broker in BROKERS:
        # No cluster pays for writing back what was left in the page cache before it.
        os.sync()
        with Cluster(new_broker) as cluster:
            for name, by_broker in gaps.items():
                fault = FAULTS[name]
                by_broker[cluster.name] = [measure_gap(cluster, fault) for _ in range(rounds)]
            if CALM in names:
                calms[cluster.name] = measure_calm(cluster, 1 if is_quick else FULL_LOAD_SECONDS)
    outcomes = [judge_gaps(name, by_broker) for name, by_broker in gaps.items()]
    if calms:
        outcomes.append(judge_calm(calms))
    return [replace(each, verdicts={}) for each in outcomes] if is_quick else outcomes
