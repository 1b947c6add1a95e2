"""Fetches, lookups and trims get Kafka's answers."""

import pytest

from interop.batches import CODECS, LONG_AGO, batch, read_batches, record, timed_batch
from interop.judge import EARLIEST, EARLIEST_LOCAL, LATEST, LATEST_TIERED, MAX_TIMESTAMP

BATCH_SIZE = len(batch())


def fill(side, partitions=1):
    """Offsets 0 to 8 in each partition, in three batches."""
    side.create(partitions=partitions)
    for partition in range(partitions):
        for _ in range(3):
            assert side.produce(batch(), partition=partition)["errorCode"] == "NONE"


def after_filling(script, partitions=1):
    def filled(side):
        fill(side, partitions)
        return script(side)

    return filled


def whole_batches(response):
    """Kafka fills a limit with a part of the next batch, which clients drop. A broker need not."""
    for topic in response["responses"]:
        for partition in topic["partitions"]:
            partition["records"] = list(read_batches(partition["records"]))
    return response


@pytest.mark.parametrize("offset", [-2, -1, 0, 4, 8, 9, 10, 2**63 - 1])
def test_fetch_at_an_offset(judge, offset):
    judge.agrees(after_filling(lambda side: side.fetch(offset)))


@pytest.mark.parametrize(
    "partition",
    [
        {"partition": 1},
        {"partition": -1},
        {"currentLeaderEpoch": 0},
        {"currentLeaderEpoch": 1},
        {"currentLeaderEpoch": -2},
        {"lastFetchedEpoch": 0},
    ],
    ids=str,
)
def test_fetch_of_a_partition(judge, partition):
    judge.agrees(after_filling(lambda side: side.fetch(0, **partition)))


@pytest.mark.parametrize("version", [12, 13])
def test_fetch_of_an_unknown_topic(judge, version):
    judge.agrees(lambda side: side.fetch(0, version))


@pytest.mark.parametrize("limit", [0, 1, BATCH_SIZE, 2 * BATCH_SIZE - 1, 4 * BATCH_SIZE + 70])
@pytest.mark.parametrize("of", ["partition", "response"])
def test_fetch_limits(judge, of, limit):
    each = {"partitionMaxBytes": limit} if of == "partition" else {}
    total = {"maxBytes": limit} if of == "response" else {}
    partitions = [
        {"partition": index, "fetchOffset": offset, **each}
        for index, offset in enumerate([9, 0, 0])
    ]

    def script(side):
        return whole_batches(side.fetch_response(partitions, **total))

    judge.agrees(after_filling(script, partitions=3))


@pytest.mark.parametrize(
    "fields",
    [
        {"isolationLevel": 1},
        {"minBytes": 1 << 20, "maxWaitMs": 50},
        {"sessionId": 12345, "sessionEpoch": 1},
    ],
    ids=str,
)
def test_kinds_of_fetch(judge, fields):
    judge.agrees(after_filling(lambda side: side.fetch_response([{"fetchOffset": 3}], **fields)))


@pytest.mark.parametrize("version", [9, 10])
def test_fetch_of_zstd(judge, version):
    def script(side):
        side.create()
        side.produce(batch(codec="zstd"))
        return side.fetch(0, version)

    judge.agrees(script)


SPECIAL_TIMES = [LATEST, EARLIEST, MAX_TIMESTAMP, EARLIEST_LOCAL, LATEST_TIERED]


def look_up(side, times):
    return {time: side.list_offset(time) for time in [*SPECIAL_TIMES, 0, *times]}


@pytest.mark.parametrize("codec", CODECS)
def test_lookup_among_times_out_of_order(judge, codec):
    def script(side):
        side.create()
        for times in [[10, 30, 20], [5, 6, 7], [40, 60, 60, 50], [60, 45]]:
            side.produce(timed_batch([LONG_AGO + time for time in times], codec))
        return look_up(side, range(LONG_AGO, LONG_AGO + 70, 5))

    assert judge.agrees(script)[LONG_AGO + 15]["offset"] == 1


def test_lookup_across_segments(judge):
    def script(side):
        side.create({"segment.bytes": str(1 << 20)})
        for step in range(30):
            time = LONG_AGO + step * 10 - (25 if step % 4 == 3 else 0)
            records = [record(0, value=b"x" * 100_000), record(1, time_delta=4)]
            side.produce(batch(records, first_time=time, max_time=time + 4))
        return look_up(side, range(LONG_AGO - 3, LONG_AGO + 310, 7))

    assert judge.agrees(script)[LATEST]["offset"] == 60


def test_lookup_in_an_empty_log(judge):
    def script(side):
        side.create()
        return look_up(side, [LONG_AGO])

    judge.agrees(script)


@pytest.mark.parametrize("start", [1, 4, 5])
def test_lookup_after_a_trim(judge, start):
    def script(side):
        side.create()
        for times in [[10, 20, 30], [40, 50, 60]]:
            side.produce(timed_batch([LONG_AGO + time for time in times]))
        side.delete_records(start)
        return look_up(side, range(LONG_AGO + 5, LONG_AGO + 70, 10))

    judge.agrees(script)


def test_the_latest_time_after_all_is_trimmed(judge):
    def script(side):
        side.delete_records(9)
        return side.list_offset(MAX_TIMESTAMP)["offset"] >= 0

    because = "Kafka names a deleted record, which no fetch can reach"
    judge.differs(after_filling(script), kafka=True, reprise=False, because=because)


@pytest.mark.parametrize(
    "how",
    [
        {"time": LATEST, "partitionIndex": 1},
        {"time": LATEST, "topic": "unknown"},
        {"time": LATEST, "currentLeaderEpoch": 1},
        {"time": MAX_TIMESTAMP, "version": 6},
        {"time": -100},
    ],
    ids=str,
)
def test_a_bad_lookup(judge, how):
    judge.agrees(after_filling(lambda side: side.list_offset(**how)))


def test_two_lookups_in_one_partition(judge):
    def script(side):
        topic = {"name": side.topic, "partitions": [{"timestamp": LATEST}, {"timestamp": EARLIEST}]}
        return side.call("ListOffsets", replicaId=-1, topics=[topic])

    judge.agrees(after_filling(script))


@pytest.mark.parametrize("offsets", [[0], [4], [9], [10], [-1], [-2], [6, 3]], ids=str)
def test_delete_records(judge, offsets):
    def script(side):
        answers = [side.delete_records(offset) for offset in offsets]
        fetches = {offset: side.fetch(offset) for offset in (0, 3, 4, 9)}
        return [answers, fetches, side.produce(batch())]

    judge.agrees(after_filling(script))


def test_delete_records_of_an_unknown_partition(judge):
    judge.agrees(after_filling(lambda side: side.delete_records(0, partition=1)))


def test_delete_records_of_a_compacted_topic(judge):
    def script(side):
        side.create({"cleanup.policy": "compact"})
        side.produce(batch([record(key=b"key")]))
        return side.delete_records(1)

    judge.agrees(script)


@pytest.mark.parametrize(
    "partition",
    [
        {"leaderEpoch": -1},
        {"leaderEpoch": 0},
        {"leaderEpoch": 1},
        {"leaderEpoch": 0, "currentLeaderEpoch": 1},
        {"leaderEpoch": 0, "partition": 1},
    ],
    ids=str,
)
def test_the_end_of_a_leader_epoch(judge, partition):
    def script(side):
        topics = [{"topic": side.topic, "partitions": [partition]}]
        return side.call("OffsetForLeaderEpoch", replicaId=-1, topics=topics)

    judge.agrees(after_filling(script))
