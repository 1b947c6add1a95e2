"""Record batches, built by hand so that a test can get any part wrong; and read from segments."""

import gzip
import struct
from typing import NamedTuple

import crc32c
import lz4.frame
import snappy
import zstandard
from kafka.record.default_records import DefaultRecordBatch

# In the order of their numbers in a batch's attributes.
COMPRESSORS = {
    "none": bytes,
    "gzip": lambda data: gzip.compress(data, mtime=0),
    "snappy": snappy.compress,
    "lz4": lambda data: lz4.frame.compress(data, block_linked=False),
    "zstd": zstandard.compress,
}
CODECS = list(COMPRESSORS)

LOG_APPEND_TIME = 0x08
TRANSACTIONAL = 0x10
CONTROL = 0x20

# A time in the past, for records whose time does not matter.
LONG_AGO = 1_700_000_000_000

# Base offset, length of all that follows, leader epoch, magic, checksum of all that follows.
PREFIX = struct.Struct(">qiibI")
# Attributes, last offset delta, first and largest time, producer, its epoch, sequence, count.
HEADER = struct.Struct(">hiqqqhii")
BEFORE_LENGTH_COUNTS = 12


def varint(number):
    rest = (number << 1) ^ (number >> 63)
    encoded = bytearray()
    while rest > 0x7F:
        encoded.append(rest & 0x7F | 0x80)
        rest >>= 7
    return bytes([*encoded, rest])


def sized(data):
    return varint(-1) if data is None else varint(len(data)) + data


def record(offset_delta=0, time_delta=0, key=None, value=b"value", headers=(), surplus=b""):
    body = b"\0" + varint(time_delta) + varint(offset_delta) + sized(key) + sized(value)
    body += varint(len(headers))
    body += b"".join(sized(name) + sized(content) for name, content in headers)
    return sized(body + surplus)


def batch(
    records=None,
    *,
    codec="none",
    flags=0,
    base_offset=0,
    magic=2,
    count=None,
    last_offset_delta=None,
    first_time=LONG_AGO,
    max_time=None,
    producer=-1,
    epoch=-1,
    sequence=-1,
    payload=None,
):
    """A sound batch of three records, but for what the arguments say."""
    records = [record(delta) for delta in range(3)] if records is None else records
    checked = HEADER.pack(
        CODECS.index(codec) | flags,
        len(records) - 1 if last_offset_delta is None else last_offset_delta,
        first_time,
        first_time if max_time is None else max_time,
        producer,
        epoch,
        sequence,
        len(records) if count is None else count,
    )
    checked += COMPRESSORS[codec](b"".join(records)) if payload is None else payload
    length = PREFIX.size - BEFORE_LENGTH_COUNTS + len(checked)
    return PREFIX.pack(base_offset, length, -1, magic, crc32c.crc32c(checked)) + checked


def timed_batch(times, codec="none"):
    records = [record(delta, time - times[0]) for delta, time in enumerate(times)]
    return batch(records, codec=codec, first_time=times[0], max_time=max(times))


class StoredBatch(NamedTuple):
    base_offset: int
    count: int
    codec: str
    flags: int
    max_time: int
    size: int


def read_batches(data):
    """The whole batches at the start of `data`. A fetch may end in a part of one."""
    position = 0
    while position + PREFIX.size + HEADER.size <= len(data):
        base_offset, length, _, _, checksum = PREFIX.unpack_from(data, position)
        attributes, _, _, max_time, *_, count = HEADER.unpack_from(data, position + PREFIX.size)
        size = BEFORE_LENGTH_COUNTS + length
        if position + size > len(data):
            return
        assert crc32c.crc32c(data[position + PREFIX.size : position + size]) == checksum
        codec, flags = CODECS[attributes & 0x07], attributes & ~0x07
        yield StoredBatch(base_offset, count, codec, flags, max_time, size)
        position += size


def open_batches(data):
    """The whole batches at the start of `data` with their records, as fields that can be masked."""
    opened, position = [], 0
    for stored in read_batches(data):
        header = HEADER.unpack_from(data, position + PREFIX.size)
        _, last_offset_delta, _, _, producer, epoch, sequence, _ = header
        records = DefaultRecordBatch(data[position : position + stored.size])
        position += stored.size
        opened.append(
            {
                "offsets": (stored.base_offset, stored.base_offset + last_offset_delta),
                "codec": stored.codec,
                "flags": stored.flags,
                "maxTime": stored.max_time,
                "producerId": producer,
                "producerEpoch": epoch,
                "sequence": sequence,
                "records": tuple(
                    (each.offset, each.timestamp, each.key, each.value, each.headers)
                    for each in records
                ),
            }
        )
    return opened


def segment_files(broker, topic, suffix=".log"):
    return sorted((broker.data / f"{topic}-0").glob(f"*{suffix}"))


def stored_batches(broker, topic):
    segments = segment_files(broker, topic)
    return [stored for segment in segments for stored in read_batches(segment.read_bytes())]
