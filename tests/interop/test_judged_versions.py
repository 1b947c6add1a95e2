"""Every advertised version of every API is read by Kafka's classes and says what Kafka says."""

import pytest

from interop.batches import LONG_AGO, batch
from interop.cluster_calls import (
    add_voter,
    describe_log_dirs,
    describe_quorum,
    elect,
    list_reassignments,
    reassign,
    remove_voter,
)
from interop.judge import TOPIC, named_values, new_topic
from interop.wire import CLOSED
from peer.process import wait_until


def api_versions(side, version):
    names = {"clientSoftwareName": "wire", "clientSoftwareVersion": "1"}
    answer = side.call("ApiVersions", version, **names)
    return [answer["errorCode"], [api for api in answer["apiKeys"] if api["apiKey"] == "Fetch"]]


def init_producer_id(side, version):
    def ask():
        return side.call("InitProducerId", version, transactionalId=None)

    # Kafka fetches its first block of ids only when it is first asked for one.
    wait_until(lambda: ask()["errorCode"] != "COORDINATOR_LOAD_IN_PROGRESS", "it has ids to give")
    answer = ask()
    return {**answer, "producerId": answer["producerId"] >= 0}


def create_topics(side, version):
    answer = side.call("CreateTopics", version, topics=[new_topic(f"{side.topic}-v{version}")])
    for topic in answer["topics"]:
        topic["configs"] = [each for each in topic["configs"] if each["name"] == "segment.ms"]
    return answer


def delete_topics(side, version):
    name = f"{side.topic}-v{version}"
    side.call("CreateTopics", topics=[new_topic(name)])
    named = {"topics": [{"name": name}]} if version >= 6 else {"topicNames": [name]}
    return side.call("DeleteTopics", version, timeoutMs=30_000, **named)


def create_partitions(side, version):
    topic = {"name": side.topic, "count": version + 2, "assignments": None}
    return side.call("CreatePartitions", version, topics=[topic], timeoutMs=30_000)


def alter(api):
    def call(side, version):
        configs = named_values({"retention.ms": "-1"})
        resource = {"resourceType": TOPIC, "resourceName": side.topic, "configs": configs}
        return side.call(api, version, resources=[resource])

    return call


def offset_for_leader_epoch(side, version):
    topics = [{"topic": side.topic, "partitions": [{"leaderEpoch": 0}]}]
    return side.call("OffsetForLeaderEpoch", version, topics=topics)


def find_coordinator(side, version):
    """Only the form is judged: Reprise coordinates no groups."""
    key = {"coordinatorKeys": ["group"]} if version >= 4 else {"key": "group"}
    return [each["key"] for each in side.call("FindCoordinator", version, **key)["coordinators"]]


# A request for each API, which succeeds if one node is enough for that.
# The topic exists, and holds one batch.
CALLS = {
    "AddRaftVoter": lambda side, version: add_voter(side, version, voterId=1),
    "AlterConfigs": alter("AlterConfigs"),
    "AlterPartitionReassignments": lambda side, version: reassign(side, [1], version),
    "ApiVersions": api_versions,
    "CreatePartitions": create_partitions,
    "CreateTopics": create_topics,
    "DeleteRecords": lambda side, version: side.delete_records(version + 1, version),
    "DeleteTopics": delete_topics,
    "DescribeCluster": lambda side, version: side.call("DescribeCluster", version),
    "DescribeConfigs": lambda side, version: side.describe_configs(["retention.ms"], version),
    "DescribeLogDirs": lambda side, version: describe_log_dirs(side, [0], version),
    "DescribeQuorum": describe_quorum,
    "ElectLeaders": lambda side, version: elect(side, [0], version),
    "Fetch": lambda side, version: side.fetch_response([{"fetchOffset": 1}], version),
    "FindCoordinator": find_coordinator,
    "IncrementalAlterConfigs": alter("IncrementalAlterConfigs"),
    "InitProducerId": init_producer_id,
    "ListOffsets": lambda side, version: side.list_offset(LONG_AGO, version),
    "ListPartitionReassignments": lambda side, version: list_reassignments(side, [0], version),
    "Metadata": lambda side, version: side.metadata(version),
    "OffsetForLeaderEpoch": offset_for_leader_epoch,
    "Produce": lambda side, version: side.produce(batch(), version),
    "RemoveRaftVoter": lambda side, version: remove_voter(side, version, voterId=2),
}

# Both brokers advertise these, for old librdkafka's sake, and serve none of them.
PRODUCE_VERSIONS_FOR_SHOW = range(3)


def test_every_advertised_api_is_tried_here(judge):
    assert sorted(judge.reprise.versions) == sorted(CALLS)


@pytest.mark.parametrize("api", CALLS)
def test_the_versions_are_those_that_kafka_serves(judge, wire, api):
    judge.agrees(lambda side: wire.versions(side.broker)[api])


@pytest.mark.parametrize("api", CALLS)
def test_every_version(judge, api):
    def script(side):
        side.create()
        side.produce(batch())
        for_show = PRODUCE_VERSIONS_FOR_SHOW if api == "Produce" else ()
        served = [version for version in side.versions[api] if version not in for_show]
        return {version: CALLS[api](side, version) for version in served}

    assert CLOSED not in judge.agrees(script).values()
