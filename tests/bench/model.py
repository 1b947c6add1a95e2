"""What a row is: who takes part, what is read in each round, and what the figures must reach."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass, field

from bench.loads import Load
from bench.servers import Servers
from peer.broker import Settings


@dataclass(frozen=True)
class Measure:
    key: str
    heading: str
    format: str


RATE = Measure("records_per_second", "records/s", ",.0f")
MEGABYTES = Measure("megabytes_per_second", "MB/s", ",.1f")
CPU_PER_RECORD = Measure("cpu_microseconds_per_record", "CPU us/record", ".2f")
CPU_PER_BYTE = Measure("cpu_seconds_per_gigabyte", "CPU s/GB", ".3f")
LOGIC_PER_BYTE = Measure("logic_cpu_seconds_per_gigabyte", "logic thread s/GB", ".3f")
P50 = Measure("p50_ms", "p50 ms", ".2f")
P99 = Measure("p99_ms", "p99 ms", ".2f")
MEMORY = Measure("megabytes", "memory MB", ",.0f")
START = Measure("start_seconds", "start s", ".3f")
CREATION = Measure("creation_seconds", "creation s", ".1f")
IDLE = Measure("idle_percent_of_a_core", "idle CPU %", ".1f")
FAILOVER = Measure("failover_seconds", "failover s", ".2f")
APPEND = Measure("append_seconds_per_gigabyte", "append s/GB", ".2f")
SEEK = Measure("seek_ms", "seek ms", ".2f")

Readings = dict[Measure, float]
PlayRound = Callable[[], Readings]


@dataclass(frozen=True)
class Contender:
    name: str
    # A name in servers.py, or "floor".
    server: str
    topic_config: Settings = field(default_factory=dict)
    # Where it differs from the row's.
    load: Load | None = None

    @property
    def is_kafka(self) -> bool:
        return "kafka" in self.server


# Prepares a contender for its rounds, and clears up after them.
Trial = Callable[[Servers, Contender, Load], AbstractContextManager[PlayRound]]


@dataclass(frozen=True)
class Target:
    """A bound on a median; or, with `beside`, on its ratio to that contender's."""

    measure: Measure
    contender: Contender
    beside: Contender | None = None
    at_most: float | None = None
    at_least: float | None = None
    # Of `beside`, where that is another.
    beside_measure: Measure | None = None


@dataclass(frozen=True)
class Row:
    name: str
    title: str
    trial: Trial
    load: Load
    contenders: tuple[Contender, ...]
    shown: tuple[Measure, ...]
    targets: tuple[Target, ...] = ()
    # A trial that starts its own brokers has nothing to warm.
    warms_up: bool = True
    most_rounds: int | None = None
