"""The requests with which an operator steers a cluster, as one node can answer them."""

PREFERRED, UNCLEAN = 0, 1
METADATA_TOPIC = "__cluster_metadata"
UNKNOWN_DIRECTORY = "dW5rbm93bi1mb2xkZXItaQ"


def elect(side, partitions, version=None, topic=None, kind=PREFERRED):
    """With no partitions, for all of every topic."""
    topics = partitions and [{"topic": topic or side.topic, "partitions": partitions}]
    return side.call("ElectLeaders", version, electionType=kind, topicPartitions=topics)


def reassign(side, replicas, version=None, topic=None, partition=0, **request):
    """With None for the replicas, cancels."""
    partitions = [{"partitionIndex": partition, "replicas": replicas}]
    topics = [{"name": topic or side.topic, "partitions": partitions}]
    return side.call("AlterPartitionReassignments", version, topics=topics, **request)


def list_reassignments(side, partitions, version=None, topic=None):
    topics = partitions and [{"name": topic or side.topic, "partitionIndexes": partitions}]
    return side.call("ListPartitionReassignments", version, topics=topics)


def describe_log_dirs(side, partitions, version=None, topic=None):
    topics = [{"topic": topic or side.topic, "partitions": partitions}]
    answer = side.call("DescribeLogDirs", version, topics=topics)
    for folder in answer["results"]:
        folder["logDir"] = folder["logDir"] == str(side.broker.data)
        # Reprise does not say how large its disk is, which the protocol allows.
        del folder["totalBytes"], folder["usableBytes"]
    return answer


def ask_about_quorum(side, version=None, topic=METADATA_TOPIC, partition=0):
    topics = [{"topicName": topic, "partitions": [{"partitionIndex": partition}]}]
    return side.call("DescribeQuorum", version, topics=topics)


def describe_quorum(side, version=None):
    """Without the offsets, times and ids that are each broker's own."""
    answer = ask_about_quorum(side, version)
    [quorum] = answer["topics"][0]["partitions"]
    voters = [
        (each["replicaId"], each["logEndOffset"] >= quorum["highWatermark"] > 0)
        for each in quorum["currentVoters"]
    ]
    errors = [answer["errorCode"], quorum["errorCode"]]
    return [errors, quorum["leaderId"], voters, quorum["observers"]]


def own_directory(side):
    [quorum] = ask_about_quorum(side)["topics"][0]["partitions"]
    return quorum["currentVoters"][0]["replicaDirectoryId"]


def add_voter(side, version=None, **request):
    # Should either broker try to reach the new voter, it finds itself.
    host, port = side.broker.controller_address.split(":")
    usual = {
        "clusterId": None,
        "timeoutMs": 1000,
        "voterDirectoryId": UNKNOWN_DIRECTORY,
        "listeners": [{"name": "CONTROLLER", "host": host, "port": int(port)}],
    }
    return side.call("AddRaftVoter", version, **(usual | request))


def remove_voter(side, version=None, **request):
    usual = {"clusterId": None, "voterDirectoryId": UNKNOWN_DIRECTORY}
    return side.call("RemoveRaftVoter", version, **(usual | request))
