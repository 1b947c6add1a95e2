"""Outside clients, and Kafka's dump tool, read logs that the broker has rewritten."""

import re
import subprocess

import confluent_kafka
import pytest

from interop.batches import CODECS, segment_files, stored_batches
from interop.clients import CLIENTS, Kcat, as_text, assert_same_text, read_topic
from peer.java import tool
from peer.process import wait_until
from peer.topics import create_topic

DELETE_HORIZON = 0x40
HEADERS = [("h", None), ("", b""), ("h", b"again")]
SOON_COMPACTED = {
    "cleanup.policy": "compact",
    "max.compaction.lag.ms": 200,
    "min.cleanable.dirty.ratio": 0,
}


def producer_for(broker, **settings):
    return confluent_kafka.Producer(
        {"bootstrap.servers": broker.address, "linger.ms": 1000} | settings
    )


def wait_for_keys(broker, topic, keys):
    """Kafka finishes a segment only for the sake of a later record, so those keep coming."""
    producer = producer_for(broker)

    def has_only_those():
        producer.produce(topic, b"tick", key=b"tick")
        producer.flush(60)
        found = read_topic(broker, topic, "read_uncommitted", "%k")
        return [key for key in found if key != "tick"] == keys

    wait_until(has_only_those, f"{topic} is compacted")


@pytest.fixture(scope="module")
def prices(lasting_broker):
    """The values that are left in a topic that had batches of every codec, and gaps between."""
    create_topic(lasting_broker, "prices", config=SOON_COMPACTED | {"delete.retention.ms": 0})
    keys, values = [], []
    for codec in CODECS:
        settings = {"compression.type": codec, "enable.idempotence": True}
        producer = producer_for(lasting_broker, **settings)
        for number in range(50):
            keys.append(f"{codec}-{number}")
            values.append(f"the price of {keys[-1]}".encode())
            producer.produce("prices", b"stale" * 20, key=keys[-1])
            producer.produce("prices", values[-1], key=keys[-1], headers=HEADERS)
        producer.flush(60)
        for value in (b"brief", b"briefer", None):
            producer.produce("prices", value, key=b"deleted")
            producer.flush(60)
    wait_for_keys(lasting_broker, "prices", keys)
    return values


@pytest.mark.parametrize("client", CLIENTS, ids=lambda client: client.name)
def test_a_client_reads_what_compaction_left(lasting_broker, prices, client):
    lines = client.read(lasting_broker, "prices", len(prices)).splitlines()

    assert_same_text(as_text(lines[: len(prices)]), as_text(prices))


def test_codecs_and_headers_outlast_a_rewrite(lasting_broker, prices):
    headers = read_topic(lasting_broker, "prices", layout="%h")

    assert headers[: len(prices)] == ["h=NULL,=,h=again"] * len(prices)
    assert {batch.codec for batch in stored_batches(lasting_broker, "prices")} == set(CODECS)


def test_aborted_records_go_and_committed_ones_stay(shared_broker, topic):
    create_topic(shared_broker, topic, config=SOON_COMPACTED)
    producer = producer_for(shared_broker, **{"transactional.id": topic})
    producer.init_transactions(60)
    for keys, commits in (("ab", True), ("ac", False), ("bd", True), ("d", False)):
        producer.begin_transaction()
        for key in keys:
            producer.produce(topic, f"{key} of {keys}", key=key)
        producer.flush(60)
        (producer.commit_transaction if commits else producer.abort_transaction)(60)

    wait_for_keys(shared_broker, topic, ["a", "b", "d"])

    assert read_topic(shared_broker, topic)[:3] == ["a of ab", "b of bd", "d of bd"]


def test_dump_log_segments_reads_a_compacted_log(new_broker):
    with new_broker({"log.cleaner.backoff.ms": 200}) as broker:
        create_topic(broker, "prices", config=SOON_COMPACTED)
        producer = producer_for(broker, **{"compression.type": "lz4"})
        for records in (["a=1"], ["a=2", "b=1", "c=1"], ["b", "a=3"]):
            for key, _, value in (record.partition("=") for record in records):
                producer.produce("prices", value * 100 or None, key=key, timestamp=1000 + ord(key))
            producer.flush(60)
        wait_for_keys(broker, "prices", ["c", "b", "a"])
        broker.stop()

        files = ",".join(map(str, segment_files(broker, "prices")))
        command = tool("DumpLogSegments", "--files", files, "--deep-iteration", "--print-data-log")
        done = subprocess.run(command, capture_output=True, text=True, timeout=240, check=True)
        assert any(batch.flags & DELETE_HORIZON for batch in stored_batches(broker, "prices"))

    records = re.findall(r"^\| offset: (\d+) CreateTime: (\d+) .* key: (\w+)", done.stdout, re.M)
    assert records[:3] == [("3", "1099", "c"), ("4", "1098", "b"), ("5", "1097", "a")]
    assert set(re.findall(r"isvalid: (\w+)", done.stdout)) == {"true"}
    assert re.search(r"deleteHorizonMs: OptionalLong\[\d+\]", done.stdout)


@pytest.mark.parametrize("codec", CODECS)
def test_every_client_reads_what_the_broker_compressed(shared_broker, topic, codec):
    wanted = "uncompressed" if codec == "none" else codec
    create_topic(shared_broker, topic, config={"compression.type": wanted})
    text = b"".join(b"line %d\n" % (number * number) for number in range(10_000))
    for sent in CODECS:
        Kcat().write(shared_broker, topic, text, sent)

    assert {batch.codec for batch in stored_batches(shared_broker, topic)} == {codec}
    for client in CLIENTS:
        assert_same_text(client.read(shared_broker, topic, 50_000), text * len(CODECS))
