"""Every advertised version of every API is read by Kafka's classes and says what Kafka says."""

import pytest

from interop.batches import batch
from interop.calls import CALLS
from interop.calls.access import ALWAYS_REFUSED
from interop.judge import errors_in
from interop.wire import CLOSED, at_version

pytestmark = pytest.mark.usefixtures("group_coordinators", "transaction_coordinators")

# Both brokers advertise these, for old librdkafka's sake, and serve none of them.
PRODUCE_VERSIONS_FOR_SHOW = range(3)

# What a sound request may get: the first step of a join, or an answer for a cluster of one.
NO_FAULT = {
    "NONE",
    "MEMBER_ID_REQUIRED",
    "ELECTION_NOT_NEEDED",
    "DUPLICATE_VOTER",
    "VOTER_NOT_FOUND",
}

# These answer an unsound request by leaving out what it names, or with an offset of -1.
FORGIVING = {"DescribeLogDirs", "ListGroups", "ListPartitionReassignments", "OffsetFetch"}


def test_every_advertised_api_is_tried_here(judge):
    assert sorted(judge.reprise.versions) == sorted(CALLS)


@pytest.mark.parametrize("api", sorted(CALLS))
def test_the_versions_are_those_that_kafka_serves(judge, wire, api):
    judge.agrees(lambda side: wire.versions(side.broker)[api])


def at_every_version(judge, api, call):
    for_show = PRODUCE_VERSIONS_FOR_SHOW if api == "Produce" else ()
    served = [version for version in judge.reprise.versions[api] if version not in for_show]

    def script(side):
        side.create()
        side.produce(batch())
        side.sent.clear()
        return {version: call(side, version) for version in served}

    answers = judge.agrees(script)
    assert {(api, version) for version in served} <= judge.reprise.sent.keys()
    assert CLOSED not in answers.values()
    return answers


@pytest.mark.parametrize("api", sorted(CALLS.keys() - ALWAYS_REFUSED.keys()))
def test_a_sound_request_at_every_version(judge, api):
    sound, _ = CALLS[api]
    assert set(errors_in(at_every_version(judge, api, sound))) <= NO_FAULT


@pytest.mark.parametrize("api", sorted(CALLS))
def test_an_unsound_request_at_every_version(judge, api):
    _, unsound = CALLS[api]
    errors = set(errors_in(at_every_version(judge, api, unsound)))
    assert errors - NO_FAULT or api in FORGIVING


@pytest.mark.parametrize("version", PRODUCE_VERSIONS_FOR_SHOW)
def test_the_oldest_versions_of_produce_are_only_for_show(judge, version):
    def script(side):
        with side.connect() as connection:
            connection.send("Produce", 3, {"acks": 1}, edit=at_version(version))
            return connection.receive()

    assert judge.agrees(script) == CLOSED
