"""Topics, settings and the cluster."""

from functools import partial

from interop import cluster_calls
from interop.judge import TOPIC, named_values, new_topic

CONTROLLERS = 2


def create_topics(side, version, partitions=1):
    topic = new_topic(f"{side.topic}-v{version}", numPartitions=partitions)
    answer = side.call("CreateTopics", version, topics=[topic])
    for topic in answer["topics"]:
        topic["configs"] = [each for each in topic["configs"] or [] if each["name"] == "segment.ms"]
    return answer


def delete_topics(side, version, exists=True):
    name = f"{side.topic}-v{version}"
    if exists:
        side.call("CreateTopics", topics=[new_topic(name)])
    named = {"topics": [{"name": name}], "topicNames": [name]}
    return side.call("DeleteTopics", version, timeoutMs=30_000, **named)


def create_partitions(side, version, count=None):
    topic = {"name": side.topic, "count": count or version + 2, "assignments": None}
    return side.call("CreatePartitions", version, topics=[topic], timeoutMs=30_000)


def alter(api, value, side, version):
    configs = named_values({"retention.ms": value})
    resource = {"resourceType": TOPIC, "resourceName": side.topic, "configs": configs}
    return side.call(api, version, resources=[resource])


def describe_configs(side, version, name=None):
    return side.describe_configs(["retention.ms"], version, name=name)


def describe_another_quorum(side, version):
    answer = cluster_calls.ask_about_quorum(side, version, topic="unknown")
    return {"errorCode": answer["topics"][0]["partitions"][0]["errorCode"]}


def with_lists(call, sound, unsound):
    return (
        lambda side, version: call(side, sound, version),
        lambda side, version: call(side, unsound, version),
    )


CALLS = {
    # One node is not enough for the voters to change.
    "AddRaftVoter": (
        partial(cluster_calls.add_voter, voterId=1),
        partial(cluster_calls.add_voter, voterId=-1),
    ),
    "RemoveRaftVoter": (
        partial(cluster_calls.remove_voter, voterId=2),
        partial(cluster_calls.remove_voter, voterId=1, clusterId="another"),
    ),
    "AlterConfigs": (partial(alter, "AlterConfigs", "-1"), partial(alter, "AlterConfigs", "soon")),
    "AlterPartitionReassignments": with_lists(cluster_calls.reassign, [1], [2]),
    "CreatePartitions": (create_partitions, partial(create_partitions, count=-1)),
    "CreateTopics": (create_topics, partial(create_topics, partitions=0)),
    "DeleteTopics": (delete_topics, partial(delete_topics, exists=False)),
    "DescribeCluster": (
        lambda side, version: side.call("DescribeCluster", version),
        lambda side, version: side.call("DescribeCluster", version, endpointType=CONTROLLERS),
    ),
    "DescribeConfigs": (describe_configs, partial(describe_configs, name="unknown")),
    "DescribeLogDirs": with_lists(cluster_calls.describe_log_dirs, [0], [-1]),
    "DescribeQuorum": (cluster_calls.describe_quorum, describe_another_quorum),
    "ElectLeaders": with_lists(cluster_calls.elect, [0], [7]),
    "IncrementalAlterConfigs": (
        partial(alter, "IncrementalAlterConfigs", "-1"),
        partial(alter, "IncrementalAlterConfigs", "soon"),
    ),
    "ListPartitionReassignments": with_lists(cluster_calls.list_reassignments, [0], [-1]),
}
