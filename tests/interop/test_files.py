"""What is on disk: Kafka's dump tool reads it, and it leaves by sendfile."""

import itertools
import re
import subprocess

import pytest

from interop.batches import CODECS, segment_files, stored_batches
from interop.clients import Kcat, assert_same_text
from peer.java import tool
from peer.process import wait_until
from peer.topics import create_topic

SMALLEST_SEGMENT = 1 << 20

# The tool of Kafka 4.4 says this of Kafka's own segments too, unless they start at offset 0.
FALSE_ALARM = re.compile(r"Non-consecutive offsets in \S+|  -1 is followed by \d+")


def test_fetched_bytes_leave_by_sendfile(broker, log_text, tmp_path):
    Kcat().write(broker, "logs", log_text)
    stored = sum(batch.size for batch in stored_batches(broker, "logs"))
    broker.stop()
    trace = tmp_path / "strace.txt"
    broker.start(under=["strace", "-D", "-f", "-e", "trace=sendfile", "-o", trace])
    last_line = re.compile(rf"^{broker.pid} +\+\+\+ ", re.MULTILINE)

    assert_same_text(Kcat().read(broker, "logs"), log_text)

    broker.kill()
    wait_until(lambda: last_line.search(trace.read_text()), "strace has written all")
    sent = re.findall(r"sendfile.*\) += (\d+)$", trace.read_text(), re.MULTILINE)
    assert sum(map(int, sent)) >= stored > len(log_text)


@pytest.fixture(scope="module")
def stopped_broker(new_broker, log_text):
    """Its topic has several segments and every codec, and was recovered once on the way."""
    with new_broker() as broker:
        create_topic(broker, "logs", config={"segment.bytes": SMALLEST_SEGMENT})
        for codec in CODECS:
            Kcat().write(broker, "logs", log_text, codec, batch_bytes=20_000)
            if codec == "snappy":
                broker.kill()
                broker.start()
        broker.stop()
        assert len(segment_files(broker, "logs")) >= 4
        yield broker


def dump(broker, suffix, *options):
    """The tool complains on its standard error, and mostly ends with status 0 all the same."""
    files = ",".join(map(str, segment_files(broker, "logs", suffix)))
    command = tool("DumpLogSegments", "--files", files, *options)
    done = subprocess.run(command, capture_output=True, text=True, timeout=240, check=True)
    complaints = done.stderr.splitlines()
    assert [line for line in complaints if not FALSE_ALARM.fullmatch(line)] == []
    return done.stdout


def test_dump_log_segments_reads_every_record(stopped_broker, log_text):
    output = dump(stopped_broker, ".log", "--deep-iteration", "--print-data-log")

    records = re.findall(r"^\| offset: (\d+) .*? headerKeys: \[\] payload: (.*)$", output, re.M)
    lines = log_text.decode().splitlines() * len(CODECS)
    assert [int(offset) for offset, _ in records] == list(range(len(lines)))
    assert_same_text("\n".join(line for _, line in records).encode(), "\n".join(lines).encode())
    batches = re.findall(r"^baseOffset: .* compresscodec: (\w+) .* isvalid: (\w+)$", output, re.M)
    assert set(batches) == {(codec, "true") for codec in CODECS}
    expected = ("Dumping ", "Log starting offset: ", "baseOffset: ", "| offset: ")
    assert [line for line in output.splitlines() if not line.startswith(expected)] == []


@pytest.mark.parametrize("suffix", [".index", ".timeindex"])
def test_indexes_pass_the_sanity_check(stopped_broker, suffix):
    output = dump(stopped_broker, suffix, "--index-sanity-check")

    assert output.count("passed sanity check") == len(segment_files(stopped_broker, "logs"))


def test_offset_indexes_point_at_their_batches(stopped_broker):
    output = dump(stopped_broker, ".index")

    entries = re.findall(r"^offset: (\d+) position: \d+$", output, re.MULTILINE)
    stored = stored_batches(stopped_broker, "logs")
    assert len(entries) > len(stored) / 10
    assert set(map(int, entries)) <= {batch.base_offset + batch.count - 1 for batch in stored}


def test_time_indexes_agree_with_the_records(stopped_broker):
    output = dump(stopped_broker, ".timeindex")

    times = [int(time) for time in re.findall(r"^timestamp: (\d+) offset", output, re.MULTILINE)]
    assert len(times) >= len(segment_files(stopped_broker, "logs"))
    assert all(earlier <= later for earlier, later in itertools.pairwise(times))
    assert times[-1] == max(batch.max_time for batch in stored_batches(stopped_broker, "logs"))
