"""The trials in which records flow through brokers that are already running."""

import functools
import os
import statistics
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace

from bench import model
from bench.loads import Load, apply_load, fill, fresh_topic, load_program
from bench.model import Contender, PlayRound, Readings
from bench.servers import Servers, Site, nodes_of
from peer.process import PeerError

FLOOR = "floor"
PEAK_ROUNDS = 5
SECONDS_AT_A_FIXED_RATE = 4
# The name of a contender in the row about cold reads ends so if it has such a reader.
WITH_COLD_READER = "with a cold reader"
COLD_DATA = Load(records=4_000_000, record_bytes=1000, records_per_batch=500)


def readings_of(load: Load, figures: Mapping[str, float]) -> Readings:
    readings = {
        model.RATE: load.records / figures["seconds"],
        model.MEGABYTES: load.gigabytes * 1000 / figures["seconds"],
        model.CPU_PER_RECORD: figures["cpu_seconds"] / load.records * 1e6,
        model.CPU_PER_BYTE: figures["cpu_seconds"] / load.gigabytes,
    }
    if "p99_ms" in figures:
        readings |= {model.P50: figures["p50_ms"], model.P99: figures["p99_ms"]}
    return readings


def play(site: Site, contender: Contender, topic: str, action: str, load: Load) -> Readings:
    # No round pays for writing back what the one before it left in the page cache.
    os.sync()
    figures = apply_load(site, topic, action, load)
    readings = readings_of(load, figures)
    if not contender.is_kafka:
        readings[model.LOGIC_PER_BYTE] = figures["first_thread_seconds"] / load.gigabytes
    return readings


def play_floor(action: str, load: Load) -> Readings:
    os.sync()
    with load_program(None, tempfile.gettempdir(), action, load) as program:
        program.go_until_done()
        return readings_of(load, program.figures())


def write_once(servers: Servers, contender: Contender, load: Load) -> Readings:
    if contender.server == FLOOR:
        return play_floor("floor-write", load)
    site = servers[contender.server]
    with fresh_topic(site, load, contender.topic_config) as topic:
        return play(site, contender, topic, "produce", load)


@contextmanager
def writing(servers: Servers, contender: Contender, load: Load) -> Iterator[PlayRound]:
    yield lambda: write_once(servers, contender, load)


@contextmanager
def reading(servers: Servers, contender: Contender, load: Load) -> Iterator[PlayRound]:
    if contender.server == FLOOR:
        yield lambda: play_floor("floor-send", load)
        return
    site = servers[contender.server]
    with fresh_topic(site, load, contender.topic_config) as topic:
        fill(site, topic, load)
        yield lambda: play(site, contender, topic, "consume", load)


@contextmanager
def tailing(servers: Servers, contender: Contender, load: Load) -> Iterator[PlayRound]:
    """What the consumers add to the cost of the same writes without them."""

    def play_round() -> Readings:
        alone = write_once(servers, contender, replace(load, tailers=0))[model.CPU_PER_BYTE]
        tailed = write_once(servers, contender, load)[model.CPU_PER_BYTE]
        return {model.CPU_PER_BYTE: (tailed - alone) / load.tailers}

    yield play_round


@functools.cache
def peak_of_kafka(servers: Servers, load: Load) -> float:
    """In batches a second. The best rounds count, as the first ones warm it up."""
    kafka = Contender("Kafka", "kafka")
    rates = [write_once(servers, kafka, load)[model.RATE] for _ in range(PEAK_ROUNDS)]
    return statistics.median(sorted(rates)[-3:]) / load.records_per_batch


@contextmanager
def at_half_peak(servers: Servers, contender: Contender, load: Load) -> Iterator[PlayRound]:
    pace = round(peak_of_kafka(servers, load) / 2)
    records = pace * SECONDS_AT_A_FIXED_RATE * load.records_per_batch
    paced = replace(load, batches_per_second=pace, records=records)
    yield lambda: write_once(servers, contender, paced)


def drop_from_page_cache(site: Site, topic: str) -> None:
    os.sync()
    for node in nodes_of(site):
        for path in node.data.glob(f"{topic}-*/*"):
            with path.open("rb") as file:
                os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)


@contextmanager
def beside_cold_reads(servers: Servers, contender: Contender, load: Load) -> Iterator[PlayRound]:
    if not contender.name.endswith(WITH_COLD_READER):
        yield lambda: write_once(servers, contender, load)
        return
    site = servers[contender.server]

    def play_round() -> Readings:
        drop_from_page_cache(site, old_topic)
        # It stands for a consumer on another machine, so it gets only the CPU time that is left.
        last_in_line = ["chrt", "--idle", "0"]
        with (
            fresh_topic(site, load, contender.topic_config) as topic,
            load_program(site, topic, "produce", load) as writer,
            load_program(site, old_topic, "consume", COLD_DATA, last_in_line) as reader,
        ):
            reader.go()
            writer.go_until_done()
            if not reader.is_running():
                raise PeerError("the cold reader ended before the producer did")
            figures = writer.figures()
        return {model.P50: figures["p50_ms"], model.P99: figures["p99_ms"]}

    with fresh_topic(site, COLD_DATA, contender.topic_config) as old_topic:
        fill(site, old_topic, COLD_DATA)
        yield play_round
