import itertools
from contextlib import ExitStack

import pytest

from interop.groups import QUICK_GROUPS
from interop.judge import Judge, Side
from interop.wire import Wire
from peer.cluster import Cluster
from peer.kafka import Kafka
from peer.reprise import Reprise
from peer.topics import create_topic

LOG_TEXT_BYTES = 4_000_000

# For both sides of a judgement: groups form at once, and a test can wait for a member to expire.
JUDGED_SETTINGS = {
    "offsets.topic.num.partitions": 1,
    "transaction.state.log.num.partitions": 1,
    "group.initial.rebalance.delay.ms": 0,
    "group.min.session.timeout.ms": 500,
    "transaction.abort.timed.out.transaction.cleanup.interval.ms": 500,
    "log.cleaner.backoff.ms": 200,
}
# Kafka otherwise assigns partitions in the background, some time after the heartbeat.
PROMPT_ASSIGNMENT = {
    "group.consumer.assignment.interval.ms": 0,
    "group.consumer.assignor.offload.enable": "false",
}

topic_numbers = itertools.count()


def judged_settings(kind):
    return JUDGED_SETTINGS | (PROMPT_ASSIGNMENT if kind is Kafka else {})


def pytest_addoption(parser):
    parser.addoption(
        "--against-kafka",
        action="store_true",
        help="put a second Kafka in Reprise's place, to tell a test's fault from the broker's",
    )


def pytest_collection_modifyitems(config, items):
    if not config.getoption("--against-kafka"):
        items[:] = [item for item in items if not item.get_closest_marker("against_kafka_only")]


def pytest_terminal_summary(terminalreporter):
    """Prints the counts of the suites that ran within a test."""
    for outcome in ("passed", "failed"):
        for report in terminalreporter.getreports(outcome):
            for name, value in report.user_properties:
                terminalreporter.write_line(f"{name}: {value}")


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


@pytest.fixture
def group_cluster(new_broker):
    """The same, with groups that form and change quickly."""
    with Cluster(lambda: new_broker(QUICK_GROUPS)) as started:
        yield started
        print(started.last_words())


@pytest.fixture(scope="session")
def lasting_broker(new_broker):
    with new_broker(judged_settings(new_broker)) as started:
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
    with Kafka(judged_settings(Kafka), log_level="debug") as started:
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
def wire():
    with Wire() as started:
        yield started


def judge_between(wire, kafka, reprise, topic):
    versions = wire.versions(reprise)
    return Judge(Side(wire, kafka, versions, topic), Side(wire, reprise, versions, topic))


@pytest.fixture
def judge(wire, kafka, shared_broker, topic):
    return judge_between(wire, kafka, shared_broker, topic)


@pytest.fixture
def judge_with(wire, new_broker, topic):
    """Starts two brokers with more settings, for this test alone. That takes Kafka a while."""
    with ExitStack() as running:

        def start(settings):
            pair = [kind(judged_settings(kind) | settings) for kind in (Kafka, new_broker)]
            return judge_between(wire, *map(running.enter_context, pair), topic)

        yield start


@pytest.fixture
def group_coordinators(judge):
    for side in judge:
        side.await_groups()


@pytest.fixture
def transaction_coordinators(judge):
    for side in judge:
        side.await_transactions()
