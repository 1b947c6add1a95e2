"""Electing, reassigning, throttling and changing voters, well and badly, gets Kafka's answers."""

import pytest

from interop.batches import batch
from interop.cluster_calls import (
    PREFERRED,
    UNCLEAN,
    add_voter,
    ask_about_quorum,
    describe_log_dirs,
    elect,
    list_reassignments,
    own_directory,
    reassign,
    remove_voter,
)
from interop.judge import BROKER
from interop.masks import NO_TOPIC_ID

SET, DELETE = 0, 1

THROTTLES = [
    "leader.replication.throttled.rate",
    "follower.replication.throttled.rate",
    "replica.alter.log.dirs.io.max.bytes.per.second",
]

TARGETS = {
    "one that exists": {"partitions": [0]},
    "an unknown partition": {"partitions": [0, 7]},
    "a negative partition": {"partitions": [-1]},
    "an unknown topic": {"partitions": [0], "topic": "unknown"},
}


def with_topic(call, **arguments):
    def script(side):
        side.create()
        side.produce(batch())
        return call(side, **arguments)

    return script


@pytest.mark.parametrize("kind", [PREFERRED, UNCLEAN], ids=["preferred", "unclean"])
@pytest.mark.parametrize("target", TARGETS)
def test_elect_leaders(judge, target, kind):
    judge.agrees(with_topic(elect, kind=kind, **TARGETS[target]))


def test_electing_all_leaders_passes_over_those_that_need_none(judge):
    def script(side):
        side.create()
        answer = elect(side, None)
        results = answer["replicaElectionResults"]
        return answer["errorCode"], [each for topic in results for each in topic["partitionResult"]]

    assert judge.agrees(script) == ("NONE", [])


REASSIGNMENTS = {
    "to where it is": {"replicas": [1]},
    "to an unknown broker": {"replicas": [2]},
    "to a negative broker": {"replicas": [-1]},
    "twice to one broker": {"replicas": [1, 1]},
    "to nowhere": {"replicas": []},
    "to more replicas, against the request's own rule": {
        "replicas": [1, 2],
        "allowReplicationFactorChange": False,
    },
    "cancelling none": {"replicas": None},
    "an unknown partition": {"replicas": [1], "partition": 7},
    "an unknown topic": {"replicas": [1], "topic": "unknown"},
}


@pytest.mark.parametrize("case", REASSIGNMENTS)
def test_reassign(judge, case):
    def script(side):
        side.create()
        return [reassign(side, **REASSIGNMENTS[case]), list_reassignments(side, None)]

    judge.agrees(script)


@pytest.mark.parametrize("target", TARGETS)
def test_list_reassignments(judge, target):
    judge.agrees(with_topic(list_reassignments, **TARGETS[target]))


@pytest.mark.parametrize("target", TARGETS)
def test_describe_log_dirs(judge, target):
    judge.agrees(with_topic(describe_log_dirs, **TARGETS[target]))


@pytest.mark.parametrize("asked", [{"topic": "unknown"}, {"partition": 1}], ids=str)
def test_describe_a_quorum_that_is_none(judge, asked):
    def script(side):
        answer = ask_about_quorum(side, **asked)
        return answer["errorCode"], answer["topics"][0]["partitions"][0]["errorCode"]

    assert judge.agrees(script) == ("NONE", "UNKNOWN_TOPIC_OR_PARTITION")


NEW_VOTERS = {
    "one that votes": {"voterId": 1},
    "of another cluster": {"voterId": 2, "clusterId": "another"},
    "a negative id": {"voterId": -1},
    "no directory": {"voterId": 2, "voterDirectoryId": NO_TOPIC_ID},
    "no listener": {"voterId": 2, "listeners": []},
}


@pytest.mark.parametrize("case", NEW_VOTERS)
def test_add_a_voter(judge, case):
    assert judge.agrees(lambda side: add_voter(side, **NEW_VOTERS[case]))["errorCode"] != "NONE"


FORMER_VOTERS = {
    "an unknown one": {"voterId": 2},
    "with another directory": {"voterId": 1},
    "of another cluster": {"voterId": 1, "clusterId": "another"},
}


@pytest.mark.parametrize("case", FORMER_VOTERS)
def test_remove_a_voter(judge, case):
    answer = judge.agrees(lambda side: remove_voter(side, **FORMER_VOTERS[case]))
    assert answer["errorCode"] != "NONE"


def test_remove_a_voter_without_naming_its_directory(judge):
    def script(side):
        return remove_voter(side, voterId=1, voterDirectoryId=NO_TOPIC_ID)["errorCode"]

    because = "no voter has that directory"
    judge.differs(script, kafka="INVALID_REQUEST", reprise="VOTER_NOT_FOUND", because=because)


def test_the_last_voter_stays(judge):
    def script(side):
        return remove_voter(side, voterId=1, voterDirectoryId=own_directory(side))["errorCode"]

    because = "the voter was found"
    judge.differs(script, kafka="VOTER_NOT_FOUND", reprise="INVALID_REQUEST", because=because)


def change_broker(side, operation, key, value=None):
    """The answer, and what is then described."""
    configs = [{"name": key, "configOperation": operation, "value": value}]
    resource = {"resourceType": BROKER, "resourceName": "1", "configs": configs}
    [answer] = side.call("IncrementalAlterConfigs", resources=[resource])["responses"]
    side.settle()
    described = side.describe_configs([key], kind=BROKER, name="1")["configs"]
    return answer["errorCode"], [(each["value"], each["configSource"]) for each in described]


@pytest.mark.parametrize("key", THROTTLES)
def test_a_throttle_is_set_and_deleted(judge, key):
    def script(side):
        return [change_broker(side, SET, key, "1000"), change_broker(side, DELETE, key)]

    judge.agrees(script)


@pytest.mark.parametrize("value", ["fast", "-1"])
def test_a_throttle_that_is_no_rate(judge, value):
    judge.differs(
        lambda side: change_broker(side, SET, THROTTLES[0], value),
        kafka=("INVALID_REQUEST", []),
        reprise=("INVALID_CONFIG", []),
        because="a wrong value gets the same answer for a broker as for a topic",
    )
