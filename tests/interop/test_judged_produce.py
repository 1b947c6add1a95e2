"""Batches, sound and unsound, are taken and refused as Kafka takes and refuses them."""

import time

import pytest

from interop.batches import (
    CODECS,
    CONTROL,
    LOG_APPEND_TIME,
    LONG_AGO,
    TRANSACTIONAL,
    batch,
    record,
    timed_batch,
    varint,
)
from interop.judge import LATEST

HOUR = 3_600_000


def flip(data, position):
    changed = bytearray(data)
    changed[position] ^= 0x40
    return bytes(changed)


def verdict(answer):
    """An answer to Produce, without the parts that the tests at the end of this file pin.

    Beside an error, Kafka gives a log start offset or -1, by which of its checks failed.
    """
    start = answer["logStartOffset"] if answer["errorCode"] == "NONE" else None
    return {"errorCode": answer["errorCode"], "baseOffset": answer["baseOffset"], "start": start}


def offer(records, config=None, **how):
    """The answer to these records, what was stored, and whether a sound batch can follow."""

    def script(side):
        side.create(config)
        answer = verdict(side.produce(records, **how))
        following = side.produce(batch([record(key=b"key")]))
        return {"answer": answer, "following": following, "stored": side.stored()}

    return script


ODD_BATCHES = {
    "a wrong checksum": flip(batch(), -1),
    "cut short": batch()[:-5],
    "cut inside the header": batch()[:30],
    "cut inside the length": batch()[:10],
    "no bytes": b"",
    "two batches": batch() + batch(),
    "a negative length": batch()[:8] + b"\xff\xff\xff\xff" + batch()[12:],
    "transactional with no transaction": batch(
        flags=TRANSACTIONAL, producer=9, epoch=0, sequence=0
    ),
    "magic 1": batch(magic=1),
    "magic 3": batch(magic=3),
    "a base offset": batch(base_offset=5),
    "no records": batch([]),
    "a negative count": batch(count=-1),
    "a count that disagrees with the last offset": batch(last_offset_delta=7),
    "a control batch": batch(flags=CONTROL),
    "marked with append time": batch(flags=LOG_APPEND_TIME),
    "a producer with no sequence": batch(producer=9, epoch=0),
    "no time": batch(first_time=-1),
}


@pytest.mark.parametrize("case", ODD_BATCHES)
def test_an_odd_batch(judge, case):
    judge.agrees(offer(ODD_BATCHES[case]))


def test_null_records_are_refused(judge):
    """Kafka cannot judge this: it never answers."""
    seen = offer(None)(judge.reprise)
    assert seen["answer"]["errorCode"] == "INVALID_RECORD"
    assert seen["following"]["baseOffset"] == 0


ODD_CONTENTS = {
    "fewer records than counted": {"count": 4, "last_offset_delta": 3},
    "more records than counted": {"count": 2, "last_offset_delta": 1},
    "a record longer than its fields": {"records": [record(surplus=b"\0")]},
    "a record of negative length": {"records": [varint(-5) + record()[1:]]},
    "a header with no name": {"records": [record(headers=[(None, b"value")])]},
    "the largest time unset": {"max_time": -1},
    "the largest time too large": {"max_time": LONG_AGO + 5},
}


@pytest.mark.parametrize("codec", ["none", "zstd"])
@pytest.mark.parametrize("case", ODD_CONTENTS)
def test_odd_contents_under_a_sound_checksum(judge, case, codec):
    judge.agrees(offer(batch(codec=codec, **ODD_CONTENTS[case])))


@pytest.mark.parametrize("codec", CODECS)
def test_a_batch_comes_back_as_it_was_sent(judge, codec):
    headers = [(b"twice", b"1"), (b"twice", None), (b"", b"")]
    records = [record(0, key=b"", value=None), record(1, value=b""), record(2, headers=headers)]
    sent = batch(records, codec=codec)

    def script(side):
        side.create()
        return [side.produce(sent), side.produce(sent), side.fetch(3)]

    *_, fetched = judge.agrees(script)
    assert fetched["records"][16:] == sent[16:]


@pytest.mark.parametrize("excess", [0, 1])
def test_the_size_limit(judge, excess):
    records = batch([record(value=b"x" * 2000)])
    seen = judge.agrees(offer(records, {"max.message.bytes": str(len(records) - excess)}))
    assert seen["answer"]["errorCode"] == ("MESSAGE_TOO_LARGE" if excess else "NONE")


def test_the_size_limit_counts_compressed_bytes(judge):
    records = batch([record(value=b"x" * 100_000)], codec="gzip")
    judge.agrees(offer(records, {"max.message.bytes": "1000"}))


def test_the_default_size_limit(judge):
    judge.agrees(offer(batch([record(value=b"x" * (1 << 20))])))


@pytest.mark.parametrize(
    "how", [{"acks": 1}, {"acks": 2}, {"acks": -2}, {"partition": 1}, {"partition": -1}], ids=str
)
def test_acks_and_partitions(judge, how):
    judge.agrees(offer(batch(), **how))


@pytest.mark.parametrize("version", [6, 7])
def test_zstd_needs_version_7(judge, version):
    judge.agrees(offer(batch(codec="zstd"), version=version))


@pytest.mark.parametrize("version", [12, 13])
def test_an_unknown_topic(judge, version):
    judge.agrees(lambda side: side.produce(batch(), version))


def test_a_compacted_topic_needs_keys(judge):
    records = batch([record(0, key=b"key"), record(1), record(2, key=b""), record(3)])
    judge.agrees(offer(records, {"cleanup.policy": "compact"}))


def test_more_in_sync_replicas_wanted_than_there_are_replicas(judge):
    judge.agrees(offer(batch(), {"min.insync.replicas": "2"}))


@pytest.mark.parametrize("codec", ["none", "lz4"])
@pytest.mark.parametrize("hours", [-3, -0.5, 0.5, 3])
def test_times_too_far_from_now(judge, hours, codec):
    now = int(time.time() * 1000)

    def script(side):
        side.create({"message.timestamp.before.max.ms": str(HOUR)})
        return verdict(side.produce(timed_batch([now, now + int(hours * HOUR)], codec)))

    seen = judge.agrees(script)
    assert seen["errorCode"] == ("NONE" if abs(hours) < 1 else "INVALID_TIMESTAMP")


@pytest.mark.parametrize("codec", ["none", "gzip"])
def test_log_append_time(judge, codec):
    def script(side):
        side.create({"message.timestamp.type": "LogAppendTime"})
        appended = side.produce(batch(codec=codec))["logAppendTimeMs"]
        [stored] = side.stored()
        found = side.list_offset(LONG_AGO + 1)
        assert LONG_AGO < appended == stored.max_time == found["timestamp"]
        return stored.flags, stored.codec, found["offset"]

    judge.agrees(script)


# Batches of three records from one producer, as (epoch, first sequence).
SEQUENCES = {
    "in order": [(0, 0), (0, 3), (0, 6)],
    "a retry of the last": [(0, 0), (0, 3), (0, 3), (0, 6)],
    "a retry of the fifth last": [(0, 0), (0, 3), (0, 6), (0, 9), (0, 12), (0, 0)],
    "a retry of the sixth last": [(0, 0), (0, 3), (0, 6), (0, 9), (0, 12), (0, 15), (0, 0)],
    "a gap": [(0, 0), (0, 4), (0, 3)],
    "an overlap": [(0, 0), (0, 2), (0, 3)],
    "a new epoch at 0": [(0, 0), (1, 0), (1, 3)],
    "a new epoch that goes on counting": [(0, 0), (1, 3), (0, 3)],
    "an old epoch": [(1, 0), (0, 3), (0, 0)],
    "a retry from an old epoch": [(0, 0), (1, 0), (0, 0)],
}


@pytest.mark.parametrize("is_empty", [True, False], ids=["empty log", "used log"])
@pytest.mark.parametrize("case", SEQUENCES)
def test_sequences(judge, case, is_empty):
    def script(side):
        side.create()
        if not is_empty:
            side.produce(batch())
        answers = [
            side.produce(batch(producer=9, epoch=epoch, sequence=sequence))
            for epoch, sequence in SEQUENCES[case]
        ]
        return [*map(verdict, answers), side.list_offset(LATEST)]

    judge.agrees(script)


UNREADABLE = "batches are stored as sent, so what a consumer could not read is refused"
NAMES_THE_FAULT = "the error names the batch's fault, where Kafka's names none"
GAP = [record(0), record(2), record(2)]
OVERLONG = [varint(1000) + record()[1:]]
NOISE = bytes(range(200, 250))

# The records, Kafka's answer, Reprise's, and why they differ.
JUDGED_OTHERWISE = {
    "bytes after the batch": (batch() + b"\0\0\0", "NONE", "INVALID_RECORD", UNREADABLE),
    "a gap in the offsets": (batch(GAP), "NONE", "INVALID_RECORD", UNREADABLE),
    "a record that overruns": (batch(OVERLONG, codec="zstd"), "NONE", "INVALID_RECORD", UNREADABLE),
    "a compressed gap": (
        batch(GAP, codec="zstd"),
        "UNKNOWN_SERVER_ERROR",
        "INVALID_RECORD",
        NAMES_THE_FAULT,
    ),
    "noise": (batch(payload=NOISE), "UNKNOWN_SERVER_ERROR", "INVALID_RECORD", NAMES_THE_FAULT),
    "compressed noise": (
        batch(payload=NOISE, codec="zstd"),
        "UNKNOWN_SERVER_ERROR",
        "INVALID_RECORD",
        NAMES_THE_FAULT,
    ),
    "an unknown codec": (
        batch(flags=0x06),
        "UNKNOWN_SERVER_ERROR",
        "UNSUPPORTED_COMPRESSION_TYPE",
        NAMES_THE_FAULT,
    ),
    "larger than a segment": (
        batch([record(value=b"x" * (1 << 21))]),
        "RECORD_LIST_TOO_LARGE",
        "NONE",
        "it gets a segment of its own",
    ),
}


@pytest.mark.parametrize("case", JUDGED_OTHERWISE)
def test_a_batch_that_is_judged_otherwise(judge, case):
    records, kafka, reprise, because = JUDGED_OTHERWISE[case]
    config = {"segment.bytes": str(1 << 20), "max.message.bytes": str(1 << 22)}

    def script(side):
        seen = offer(records, config)(side)
        error = seen["answer"]["errorCode"]
        assert (seen["following"]["baseOffset"] > 0) == (error == "NONE")
        return error

    judge.differs(script, kafka=kafka, reprise=reprise, because=because)


def test_a_new_producer_must_start_at_sequence_0(judge):
    def script(side):
        side.create()
        midstream = batch(producer=9, epoch=0, sequence=7)
        return side.produce(midstream)["errorCode"]

    because = "a batch that overtook the producer's first would shut that one out for good"
    judge.differs(script, kafka="NONE", reprise="UNKNOWN_PRODUCER_ID", because=because)


def test_a_retry_has_no_append_time_unless_the_topic_stamps_one(judge):
    def script(side):
        side.create()
        answers = [side.produce(batch(producer=9, epoch=0, sequence=0)) for _ in range(2)]
        return [answer["logAppendTimeMs"] for answer in answers]

    because = "a retry gets the answer that the first try got"
    judge.differs(script, kafka=[-1, LONG_AGO], reprise=[-1, -1], because=because)


def test_a_bad_record_is_not_listed(judge):
    def script(side):
        side.create({"cleanup.policy": "compact"})
        answer = side.produce(batch([record(0, key=b"key"), record(1)]))
        return [error["batchIndex"] for error in answer["recordErrors"]]

    judge.differs(script, kafka=[1], reprise=[], because="the error's message names it")
