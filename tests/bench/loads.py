"""Putting a load on a broker with bench_load, and the topics that take it."""

import itertools
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, replace

from bench.servers import Site, certificate_of, nodes_of, tls_address_of
from peer.broker import Settings
from peer.paths import BENCH_LOAD
from peer.process import DIES_WITH_US, Command, PeerError, first_thread_cpu_seconds
from peer.topics import create_topic, delete_topic

topic_numbers = itertools.count()


@dataclass(frozen=True)
class Load:
    """The arguments of bench_load. See load.hpp."""

    records: int
    record_bytes: int = 200
    partitions: int = 6
    producers: int = 1
    records_per_batch: int = 1000
    batches_in_flight: int = 5
    batches_per_second: int = 0
    batches_per_transaction: int = 0
    tailers: int = 0
    fetch_bytes: int = 1 << 20
    compression: str | None = None
    tls: bool = False

    @property
    def records_per_turn(self) -> int:
        return self.producers * self.records_per_batch

    @property
    def gigabytes(self) -> float:
        return self.records * self.record_bytes / 1e9

    def divided_by(self, divisor: int) -> "Load":
        turns = max(self.records // divisor // self.records_per_turn, 1)
        return replace(self, records=turns * self.records_per_turn)


class LoadProgram:
    """A run of bench_load, which is connected and ready once this is made."""

    def __init__(self, process: "subprocess.Popen[str]", site: Site | None) -> None:
        assert process.stdin is not None
        assert process.stdout is not None
        self._process, self._input, self._output = process, process.stdin, process.stdout
        self._site = site
        self._expect("ready\n")

    def go(self) -> None:
        self._input.close()

    def go_until_done(self) -> None:
        self.go()
        self._expect("done\n")

    def is_running(self) -> bool:
        return self._process.poll() is None

    def figures(self) -> dict[str, float]:
        lines = [line.split() for line in self._output]
        if self._process.wait() != 0:
            raise self._failure()
        return {name: float(value) for name, value in lines}

    def _expect(self, line: str) -> None:
        if self._output.readline() != line:
            raise self._failure()

    def _failure(self) -> PeerError:
        if self._site is None:
            return PeerError("bench_load failed at the floor")
        name, words = self._site.name, self._site.last_words()
        return PeerError(f"bench_load failed against {name}, whose log ends:\n{words}")


def arguments_for(site: Site | None, topic: str, load: Load) -> list[str]:
    arguments = {"broker": site.address if site else "", "topic": topic, **asdict(load)}
    if load.compression:
        arguments["compression.codec"] = load.compression
    if site and load.tls:
        (broker,) = nodes_of(site)
        arguments["broker"] = tls_address_of(broker)
        arguments["security.protocol"] = "SSL"
        arguments["ssl.ca.location"] = certificate_of(broker)
    return [f"{key}={value}" for key, value in arguments.items()]


@contextmanager
def load_program(
    site: Site | None, topic: str, action: str, load: Load, under: Command = ()
) -> Iterator[LoadProgram]:
    command = [*DIES_WITH_US, *under, BENCH_LOAD, action, *arguments_for(site, topic, load)]
    pipe = subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True) as process:
        try:
            yield LoadProgram(process, site)
        finally:
            process.kill()


def apply_load(site: Site, topic: str, action: str, load: Load) -> dict[str, float]:
    """The program's figures, and the CPU time of the brokers and of their first threads."""

    def first_threads() -> float:
        return sum(first_thread_cpu_seconds(node.pid) for node in nodes_of(site))

    with load_program(site, topic, action, load) as program:
        all_before, first_before = site.cpu_seconds(), first_threads()
        program.go_until_done()
        spent = {
            "cpu_seconds": site.cpu_seconds() - all_before,
            "first_thread_seconds": first_threads() - first_before,
        }
        return spent | program.figures()


def new_topic_name() -> str:
    return f"bench{next(topic_numbers)}"


@contextmanager
def fresh_topic(site: Site, load: Load, config: Settings) -> Iterator[str]:
    """Every node has a replica of each partition."""
    name, nodes = new_topic_name(), nodes_of(site)
    create_topic(nodes[0], name, load.partitions, config, replicas=len(nodes))
    yield name
    delete_topic(nodes[0], name)


def fill(site: Site, topic: str, load: Load) -> None:
    # bench_load sends one turn of batches more than it times.
    records = load.records - load.records_per_turn
    apply_load(site, topic, "produce", replace(load, records=records, tls=False))
