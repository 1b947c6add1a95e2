import itertools

import pytest

from interop.judge import Judge, Side
from interop.wire import Wire
from peer.cluster import Cluster
from peer.kafka import Kafka
from peer.reprise import Reprise
from peer.topics import create_topic

LOG_TEXT_BYTES = 4_000_000

topic_numbers = itertools.count()


def pytest_addoption(parser):
    parser.addoption(
        "--against-kafka",
        action="store_true",
        help="put a second Kafka in Reprise's place, to tell a test's fault from the broker's",
    )


@pytest.fixture(scope="session")
def new_broker(pytestconfig):
    return Kafka if pytestconfig.getoption("--against-kafka") else Reprise


@pytest.fixture
def broker(new_broker):
    """A Reprise for this test alone, which it may kill."""
    with new_broker() as started:
        yield started
        print(started.last_words())


@pytest.fixture
def cluster(new_broker):
    """Three nodes of Reprise for this test alone."""
    with Cluster(new_broker) as started:
        yield started
        print(started.last_words())


@pytest.fixture(scope="session")
def lasting_broker(new_broker):
    with new_broker() as started:
        yield started


@pytest.fixture
def shared_broker(lasting_broker):
    """A Reprise that many tests use. One that brings it down does not fail the rest."""
    if not lasting_broker.is_running():
        lasting_broker.start()
    yield lasting_broker
    assert lasting_broker.is_running(), lasting_broker.last_words()


@pytest.fixture(scope="session")
def kafka():
    with Kafka(log_level="debug") as started:
        yield started


@pytest.fixture
def topic():
    """A name that no other test uses."""
    return f"topic{next(topic_numbers)}"


@pytest.fixture(scope="session")
def log_text(kafka):
    """Megabytes of a real log: what Kafka says as it starts and makes topics."""
    for number in range(100):
        if kafka.log.stat().st_size > LOG_TEXT_BYTES * 1.05:
            break
        create_topic(kafka, f"chatter{number}", partitions=64)
    # kcat sends no record for an empty line.
    lines = kafka.log.read_bytes()[: LOG_TEXT_BYTES * 2].splitlines()
    text = b"".join(line + b"\n" for line in lines if line)
    assert len(text) > LOG_TEXT_BYTES
    return text


@pytest.fixture(scope="session")
def wire(tmp_path_factory):
    with Wire(tmp_path_factory.mktemp("classes")) as started:
        yield started


@pytest.fixture
def judge(wire, kafka, shared_broker, topic):
    versions = wire.versions(shared_broker)
    return Judge(Side(wire, kafka, versions, topic), Side(wire, shared_broker, versions, topic))
