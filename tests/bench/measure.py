"""Running a row: warming up, then rounds in which the brokers take turns."""

import itertools
import json
import os
import subprocess
import sys
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import asdict, dataclass, replace

from bench.rows import JIT_LOAD, KAFKA_CACHED, Contender, Load, Row, Server
from peer.broker import Broker
from peer.paths import BENCH_LOAD
from peer.process import DIES_WITH_US, PeerError
from peer.topics import create_topic, delete_topic

# A broker is warm when a round costs it more than this share of its cheapest round so far.
WARM_SHARE = 0.9

topic_numbers = itertools.count()


@dataclass(frozen=True)
class Round:
    seconds: float
    broker_cpu_seconds: float
    p50_ms: float | None = None
    p99_ms: float | None = None


class LoadProgram:
    """A run of bench_load, which is connected and ready once this is made."""

    def __init__(self, process: "subprocess.Popen[str]", broker: Broker) -> None:
        assert process.stdin is not None
        assert process.stdout is not None
        self._process, self._input, self._output = process, process.stdin, process.stdout
        self._broker = broker
        self._expect("ready\n")

    def go_until_done(self) -> None:
        self._input.close()
        self._expect("done\n")

    def figures(self) -> dict[str, float]:
        printed = self._output.read()
        if self._process.wait() != 0:
            raise self._failure()
        return dict(json.loads(printed))

    def _expect(self, line: str) -> None:
        if self._output.readline() != line:
            raise self._failure()

    def _failure(self) -> PeerError:
        name, words = self._broker.name, self._broker.last_words()
        return PeerError(f"bench_load failed against {name}, whose log ends:\n{words}")


@contextmanager
def load_program(broker: Broker, topic: str, action: str, load: Load) -> Iterator[LoadProgram]:
    arguments = {"broker": broker.address, "topic": topic, **asdict(load)}
    words = [f"{key}={value}" for key, value in arguments.items()]
    with subprocess.Popen(
        [*DIES_WITH_US, BENCH_LOAD, action, *words],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    ) as process:
        yield LoadProgram(process, broker)


def apply_load(broker: Broker, topic: str, action: str, load: Load) -> Round:
    with load_program(broker, topic, action, load) as program:
        cpu_before = broker.cpu_seconds()
        program.go_until_done()
        cpu_spent = broker.cpu_seconds() - cpu_before
        return Round(broker_cpu_seconds=cpu_spent, **program.figures())


def new_topic_name() -> str:
    return f"bench{next(topic_numbers)}"


@contextmanager
def fresh_topic(broker: Broker, contender: Contender, load: Load) -> Iterator[str]:
    name = new_topic_name()
    create_topic(broker, name, load.partitions, contender.topic_config)
    yield name
    delete_topic(broker, name)


def fill(broker: Broker, topic: str, load: Load) -> None:
    # bench_load sends one turn of batches more than it times.
    apply_load(
        broker, topic, "produce", replace(load, records=load.records - load.records_per_turn)
    )


def warm_jit(kafka: Broker) -> None:
    print("warming Kafka's JIT compiler", file=sys.stderr)
    with fresh_topic(kafka, KAFKA_CACHED, JIT_LOAD) as topic:
        fill(kafka, topic, JIT_LOAD)
        apply_load(kafka, topic, "consume", JIT_LOAD)


class Runner:
    """One contender in one row. Writes get a fresh topic each round; reads share one."""

    def __init__(self, row: Row, contender: Contender, broker: Broker, cleanup: ExitStack) -> None:
        self.contender = contender
        self._row = row
        self._broker = broker
        self._filled_topic = None
        if row.action == "consume":
            self._filled_topic = cleanup.enter_context(fresh_topic(broker, contender, row.load))
            fill(broker, self._filled_topic, row.load)

    def warm_up(self, most_rounds: int) -> None:
        costs: list[float] = []
        for _ in range(most_rounds):
            cost = self.run("warm-up").broker_cpu_seconds
            if costs and cost > WARM_SHARE * min(costs):
                return
            costs.append(cost)

    def run(self, label: str) -> Round:
        if self._filled_topic:
            result = self._run_on(self._filled_topic)
        else:
            with fresh_topic(self._broker, self.contender, self._row.load) as topic:
                result = self._run_on(topic)
        print(
            f"{self._row.name}, {label}, {self.contender.name}: "
            f"{result.seconds:.2f} s, {result.broker_cpu_seconds:.2f} s of CPU",
            file=sys.stderr,
        )
        return result

    def _run_on(self, topic: str) -> Round:
        # No round pays for writing back what the one before it left in the page cache.
        os.sync()
        return apply_load(self._broker, topic, self._row.action, self._row.load)


def measure(
    row: Row, brokers: Mapping[Server, Broker], rounds: int, most_warm_ups: int
) -> dict[str, list[Round]]:
    """Each contender's rounds, by its name."""
    results: dict[str, list[Round]] = {contender.name: [] for contender in row.contenders}
    with ExitStack() as cleanup:
        runners = [Runner(row, each, brokers[each.server], cleanup) for each in row.contenders]
        for runner in runners:
            runner.warm_up(most_warm_ups if runner.contender == row.kafka else 1)
        for number in range(1, rounds + 1):
            for runner in runners:
                results[runner.contender.name].append(runner.run(f"round {number}"))
            runners.reverse()
    return results
