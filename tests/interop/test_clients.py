"""A real log file goes through Reprise and comes back byte for byte."""

import itertools

import confluent_kafka
import pytest

from interop.batches import CODECS, stored_batches
from interop.clients import CLIENTS, Kcat, as_text, assert_same_text
from peer.process import wait_until
from peer.topics import create_topic


def by_name(value):
    return getattr(value, "name", value)


@pytest.mark.parametrize("codec", CODECS)
@pytest.mark.parametrize("client", CLIENTS, ids=by_name)
def test_a_log_file_survives_kill_9(broker, log_text, client, codec):
    lines = log_text.count(b"\n")
    client.write(broker, "logs", log_text, codec)
    broker.kill()
    broker.start()

    assert_same_text(client.read(broker, "logs", lines), log_text)

    stored = stored_batches(broker, "logs")
    assert sum(batch.count for batch in stored) == lines
    # Some clients leave a batch as it is if compression would not shrink it.
    assert {batch.codec for batch in stored} <= {codec, "none"}
    assert sum(batch.count for batch in stored if batch.codec == codec) > 0.9 * lines


@pytest.mark.parametrize("reader", CLIENTS, ids=by_name)
def test_each_client_reads_what_all_wrote(shared_broker, written_by_all, log_text, reader):
    assert_same_text(reader.read(shared_broker, written_by_all, log_text.count(b"\n")), log_text)


@pytest.fixture(scope="module")
def written_by_all(lasting_broker, log_text):
    """One partition, to which every client has added a part of the text with every codec."""
    turns = list(itertools.product(CODECS, CLIENTS))
    lines = log_text.splitlines()
    share = len(lines) // len(turns) + 1
    for turn, (codec, client) in enumerate(turns):
        part = as_text(lines[turn * share : (turn + 1) * share])
        client.write(lasting_broker, "by-all", part, codec)
    return "by-all"


@pytest.mark.parametrize("caching", ["false", "true"], ids=["synced", "cached"])
def test_an_idempotent_producer_loses_and_doubles_nothing_across_kills(broker, log_text, caching):
    config = {"segment.bytes": 1 << 20}
    if broker.name == "Reprise":
        config["write.caching"] = caching
    create_topic(broker, "logs", config=config)
    lines = log_text.splitlines() * 4
    producer = confluent_kafka.Producer(
        {
            "bootstrap.servers": broker.address,
            "enable.idempotence": True,
            "batch.num.messages": 4,
            "reconnect.backoff.max.ms": 200,
        }
    )
    reports = []

    def report(error, message):
        reports.append(error or message.offset())

    def wait_for_reports(count):
        wait_until(lambda: producer.poll(0) >= 0 and len(reports) >= count, f"{count} reports")

    # Each kill comes just after the first answers to a fresh share, with the rest on their way.
    kills = 8
    share = len(lines) // kills + 1
    for start in range(0, len(lines), share):
        for line in lines[start : start + share]:
            producer.produce("logs", line, on_delivery=report)
        wait_for_reports(start + 1)
        broker.kill()
        broker.start()
    assert producer.flush(120) == 0

    assert reports == list(range(len(lines)))
    assert_same_text(Kcat().read(broker, "logs"), as_text(lines))
