"""What is measured: each row is one load, and the brokers that take it."""

from dataclasses import dataclass, field, replace
from typing import Literal

from peer.broker import Broker, Settings
from peer.kafka import Kafka
from peer.reprise import Reprise

Server = Literal["kafka", "reprise", "reprise-without-journal"]

# As Kafka's own start script sets them.
KAFKA_COLLECTOR = (
    "-XX:+UseG1GC",
    "-XX:MaxGCPauseMillis=20",
    "-XX:InitiatingHeapOccupancyPercent=35",
    "-XX:MaxInlineLevel=15",
)
STOCK_KAFKA_JVM = ("-Xms1g", "-Xmx1g", *KAFKA_COLLECTOR)
KAFKA_JVM = ("-Xms2g", "-Xmx2g", "-XX:+AlwaysPreTouch", *KAFKA_COLLECTOR)

# A deleted topic frees its disk space before the next round, and not a minute later.
PROMPT_DELETION: Settings = {"log.segment.delete.delay.ms": 0, "log.initial.task.delay.ms": 0}
KAFKA_SETTINGS: Settings = {
    # The kernel sizes the socket buffers, as it does for Reprise.
    "socket.send.buffer.bytes": -1,
    "socket.receive.buffer.bytes": -1,
    **PROMPT_DELETION,
}


def new_broker(server: Server) -> Broker:
    if server == "kafka":
        return Kafka(KAFKA_SETTINGS, KAFKA_JVM)
    if server == "reprise-without-journal":
        return Reprise({"log.journal.bytes": 0})
    return Reprise()


@dataclass(frozen=True)
class Contender:
    name: str
    server: Server
    topic_config: Settings = field(default_factory=dict)


KAFKA_CACHED = Contender("Kafka", "kafka")
KAFKA_SYNCED = Contender("Kafka", "kafka", {"flush.messages": 1})
REPRISE_CACHED = Contender("Reprise", "reprise", {"write.caching": "true"})
REPRISE_SYNCED = Contender("Reprise", "reprise")
REPRISE_WITHOUT_JOURNAL = Contender("Reprise, no journal", "reprise-without-journal")


@dataclass(frozen=True)
class Load:
    """The arguments of bench_load."""

    records: int
    record_bytes: int = 200
    partitions: int = 6
    producers: int = 1
    records_per_batch: int = 1000
    batches_in_flight: int = 5
    fetch_bytes: int = 1 << 20

    @property
    def records_per_turn(self) -> int:
        return self.producers * self.records_per_batch

    def divided_by(self, divisor: int) -> "Load":
        turns = self.records // divisor // self.records_per_turn
        return replace(self, records=turns * self.records_per_turn)


@dataclass(frozen=True)
class Row:
    name: str
    title: str
    load: Load
    kafka: Contender
    reprise: Contender
    variants: tuple[Contender, ...] = ()
    action: Literal["produce", "consume"] = "produce"
    # What Reprise must reach, in records a second.
    target_rate: int | None = None
    must_save_cpu: bool = True

    @property
    def contenders(self) -> tuple[Contender, ...]:
        return (self.kafka, self.reprise, *self.variants)


# Written and read a record at a time, so that the JIT compiler sees every request path often.
JIT_LOAD = Load(
    records=120_000, record_bytes=100, producers=4, records_per_batch=1, fetch_bytes=200
)

ROWS = (
    Row(
        "in",
        "200-byte records in, cached",
        Load(records=3_000_000),
        KAFKA_CACHED,
        REPRISE_CACHED,
        target_rate=250_000,
    ),
    Row(
        "synced",
        "200-byte records in, synced",
        Load(records=1_500_000),
        KAFKA_SYNCED,
        REPRISE_SYNCED,
        target_rate=250_000,
    ),
    Row(
        "out",
        "200-byte records out",
        Load(records=3_000_000),
        KAFKA_CACHED,
        REPRISE_CACHED,
        action="consume",
        target_rate=550_000,
    ),
    Row(
        "defaults",
        "200-byte records in, each with its defaults: Reprise syncs and Kafka does not",
        Load(records=1_500_000),
        KAFKA_CACHED,
        REPRISE_SYNCED,
        must_save_cpu=False,
    ),
    Row(
        "single",
        "one 100-byte record a request, cached",
        Load(records=40_000, record_bytes=100, producers=4, records_per_batch=1),
        KAFKA_CACHED,
        REPRISE_CACHED,
    ),
    Row(
        "busy",
        "64 partitions, 50 producers, batches of ten 200-byte records, synced",
        Load(
            records=75_000, partitions=64, producers=50, records_per_batch=10, batches_in_flight=1
        ),
        KAFKA_SYNCED,
        REPRISE_SYNCED,
        variants=(REPRISE_WITHOUT_JOURNAL,),
    ),
)
