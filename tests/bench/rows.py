"""What is measured. Rows that share brokers stand together, so that few idle beside any row."""

from dataclasses import replace

from bench import model, scale, traffic
from bench.loads import Load
from bench.model import (
    CPU_PER_BYTE,
    CPU_PER_RECORD,
    LOGIC_PER_BYTE,
    P99,
    RATE,
    Contender,
    Row,
    Target,
)

CACHED = {"write.caching": "true"}
SYNCED = {"flush.messages": 1}

KAFKA = Contender("Kafka", "kafka")
KAFKA_SYNCED = Contender("Kafka", "kafka", SYNCED)
STOCK_KAFKA = Contender("Kafka", "stock-kafka")
KAFKAS = Contender("Kafka", "three-kafkas", {"min.insync.replicas": 2})
KAFKAS_SYNCED = replace(KAFKAS, topic_config={**KAFKAS.topic_config, **SYNCED})

REPRISE = Contender("Reprise", "reprise", CACHED)
REPRISE_SYNCED = Contender("Reprise", "reprise")
WITH_WORKERS = Contender("Reprise, 2 I/O threads", "reprise-with-workers", CACHED)
WITHOUT_JOURNAL = Contender("Reprise, no journal", "reprise-without-journal")
REPRISES = Contender("Reprise", "three-reprises", CACHED)
REPRISES_SYNCED = Contender("Reprise", "three-reprises")

FLOOR = Contender("the floor", traffic.FLOOR)

LARGE_BATCHES = Load(records=600_000, record_bytes=1000, records_per_batch=500)
# As full as Java's producer makes them by default.
USUAL_BATCHES = Load(records=160_000, record_bytes=1000, records_per_batch=16)
MANY_PRODUCERS = Load(
    records=75_000, partitions=64, producers=50, records_per_batch=10, batches_in_flight=1
)
# Written and read a record at a time, so that the JIT compiler sees every request path often.
JIT_LOAD = Load(
    records=120_000, record_bytes=100, producers=4, records_per_batch=1, fetch_bytes=200
)

BY_BYTE = (model.MEGABYTES, CPU_PER_BYTE, LOGIC_PER_BYTE)
BY_RECORD = (RATE, CPU_PER_RECORD, model.P50, P99)
LOGIC_THREAD = Target(LOGIC_PER_BYTE, WITH_WORKERS, FLOOR, 1 / 4, beside_measure=CPU_PER_BYTE)
FETCH_TARGETS = (Target(CPU_PER_BYTE, REPRISE, KAFKA, 1), Target(CPU_PER_BYTE, REPRISE, FLOOR, 1.2))


def with_cold_reader(contender: Contender) -> Contender:
    return replace(contender, name=f"{contender.name} {traffic.WITH_COLD_READER}")


def holding(gigabytes: int) -> Contender:
    load = Load(gigabytes * 1_000_000, record_bytes=1000, partitions=1, records_per_batch=100)
    return Contender(f"{gigabytes} GB", "reprise", load=load)


ONE_NODE = (
    Row(
        "single",
        "one 100-byte record a request, cached",
        traffic.writing,
        Load(records=40_000, record_bytes=100, producers=4, records_per_batch=1),
        (KAFKA, REPRISE),
        BY_RECORD,
        (Target(CPU_PER_RECORD, REPRISE, KAFKA, 1 / 3),),
    ),
    Row(
        "large",
        "1 KB records in batches of 500, cached",
        traffic.writing,
        LARGE_BATCHES,
        (KAFKA, REPRISE, WITH_WORKERS, FLOOR),
        BY_BYTE,
        (
            Target(CPU_PER_BYTE, REPRISE, KAFKA, 2 / 3),
            Target(CPU_PER_BYTE, REPRISE, FLOOR, 1.3),
            LOGIC_THREAD,
        ),
    ),
    Row(
        "catch-up",
        "the same, fetched from the start",
        traffic.reading,
        LARGE_BATCHES,
        (KAFKA, REPRISE, FLOOR),
        BY_BYTE,
        FETCH_TARGETS,
    ),
    Row(
        "tail",
        "the same, fetched by three consumers while it is written at 100 MB/s",
        traffic.tailing,
        replace(LARGE_BATCHES, records=200_000, batches_per_second=200, tailers=3),
        (KAFKA, REPRISE, FLOOR),
        (CPU_PER_BYTE,),
        FETCH_TARGETS,
    ),
    Row(
        "tls",
        "1 KB records in batches of 500, cached, over TLS; the floor has none",
        traffic.writing,
        replace(LARGE_BATCHES, records=400_000, tls=True),
        (KAFKA, REPRISE, WITH_WORKERS, FLOOR),
        BY_BYTE,
        (LOGIC_THREAD,),
    ),
    Row(
        "tls-out",
        "the same, fetched from the start",
        traffic.reading,
        replace(LARGE_BATCHES, records=400_000, tls=True),
        (KAFKA, REPRISE, WITH_WORKERS),
        BY_BYTE,
    ),
    Row(
        "zstd",
        "1 KB records in batches of 500, cached, packed with zstd",
        traffic.writing,
        replace(LARGE_BATCHES, records=150_000, producers=2, compression="zstd"),
        (KAFKA, REPRISE),
        BY_BYTE,
    ),
    Row(
        "txn",
        "8 producers, transactions of six 16 KB batches to six partitions, each with its defaults",
        traffic.writing,
        replace(USUAL_BATCHES, records=46_080, producers=8, batches_per_transaction=6),
        (KAFKA, REPRISE_SYNCED),
        (RATE, CPU_PER_RECORD),
    ),
    Row(
        "latency",
        "from producer to consumer at half of Kafka's peak rate, 16 KB batches, cached",
        traffic.at_half_peak,
        replace(USUAL_BATCHES, tailers=1),
        (KAFKA, REPRISE),
        BY_RECORD,
        (Target(P99, REPRISE, KAFKA, 1 / 2),),
    ),
    Row(
        "cold",
        "acknowledgements at 16 MB/s, cached, while a consumer reads from the disk",
        traffic.beside_cold_reads,
        replace(USUAL_BATCHES, records=32_000, batches_per_second=1000),
        (KAFKA, with_cold_reader(KAFKA), REPRISE, with_cold_reader(REPRISE)),
        (model.P50, P99),
        (Target(P99, with_cold_reader(REPRISE), REPRISE, 2),),
    ),
    Row(
        "synced",
        "200-byte records in batches of 1,000, synced",
        traffic.writing,
        Load(records=1_000_000),
        (KAFKA_SYNCED, REPRISE_SYNCED),
        BY_RECORD,
    ),
    Row(
        "defaults",
        "the same, each with its defaults: Reprise syncs and Kafka does not",
        traffic.writing,
        Load(records=1_000_000),
        (KAFKA, REPRISE_SYNCED),
        BY_RECORD,
    ),
    Row(
        "journal",
        "64 partitions, 50 producers, batches of ten 200-byte records, synced",
        traffic.writing,
        MANY_PRODUCERS,
        (KAFKA_SYNCED, REPRISE_SYNCED, WITHOUT_JOURNAL),
        BY_RECORD,
    ),
)

THREE_NODES = (
    Row(
        "replicated",
        "3 brokers, 3 replicas, 4 producers, 16 KB batches, cached",
        traffic.writing,
        replace(USUAL_BATCHES, producers=4),
        (KAFKAS, REPRISES),
        BY_RECORD,
        (Target(RATE, REPRISES, KAFKAS, at_least=1.5),),
    ),
    Row(
        "replicated-defaults",
        "the same, each with its defaults: Reprise syncs and Kafka does not",
        traffic.writing,
        replace(USUAL_BATCHES, producers=4),
        (KAFKAS, REPRISES_SYNCED),
        BY_RECORD,
    ),
    Row(
        "replicated-synced",
        "3 brokers, 3 replicas, 64 partitions, 50 producers, 2 KB batches, synced",
        traffic.writing,
        replace(MANY_PRODUCERS, records=50_000),
        (KAFKAS_SYNCED, REPRISES_SYNCED),
        BY_RECORD,
        (Target(RATE, REPRISES_SYNCED, KAFKAS_SYNCED, at_least=3),),
    ),
)

SCALE = (
    Row(
        "footprint",
        "from launch to the first acknowledgement; the most memory under large batches",
        scale.footprint,
        replace(LARGE_BATCHES, tailers=1),
        (STOCK_KAFKA, REPRISE_SYNCED),
        (model.START, model.MEMORY),
        (
            Target(model.MEMORY, REPRISE_SYNCED, STOCK_KAFKA, 1 / 10),
            Target(model.START, REPRISE_SYNCED, STOCK_KAFKA, 1 / 20),
        ),
        warms_up=False,
        most_rounds=3,
    ),
    Row(
        "connections",
        "10,000 connections that have each written a record",
        scale.many_connections,
        Load(records=10_000, records_per_batch=1),
        (REPRISE,),
        (model.MEMORY,),
        (Target(model.MEMORY, REPRISE, at_most=300),),
        warms_up=False,
        most_rounds=3,
    ),
    Row(
        "partitions",
        "10,000 partitions with 3 replicas on 3 brokers, each limited to 4,096 files",
        scale.many_partitions,
        Load(records=10_000, records_per_batch=1),
        (REPRISES_SYNCED,),
        (model.CREATION, model.IDLE, model.MEMORY, model.FAILOVER),
        (
            Target(model.IDLE, REPRISES_SYNCED, at_most=5),
            Target(model.MEMORY, REPRISES_SYNCED, at_most=300),
            Target(model.FAILOVER, REPRISES_SYNCED, at_most=5),
        ),
        warms_up=False,
        most_rounds=3,
    ),
    Row(
        "size",
        "a partition of 10 GB against one of 1 GB, synced: append, cold seek, start after kill -9",
        scale.one_large_partition,
        Load(records=1),
        (holding(1), holding(10)),
        (model.APPEND, model.SEEK, model.START),
        tuple(
            Target(measure, holding(10), holding(1), 1.2)
            for measure in (model.APPEND, model.SEEK, model.START)
        ),
        warms_up=False,
    ),
)

ROWS = (*ONE_NODE, *THREE_NODES, *SCALE)
