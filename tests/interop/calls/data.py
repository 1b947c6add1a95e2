"""Finding, writing and reading partitions."""

from functools import partial

from interop.batches import LONG_AGO, batch


def api_versions(side, version, software="wire"):
    answer = side.call(
        "ApiVersions", version, clientSoftwareName=software, clientSoftwareVersion="1"
    )
    fetch = [api for api in answer["apiKeys"] if api["apiKey"] == "Fetch"]
    return {"errorCode": answer["errorCode"], "apiKeys": fetch}


def metadata_of_a_bad_name(side, version):
    return side.call("Metadata", version, topics=[{"name": "bad name"}])


def describe_topic_partitions(side, version, name=None):
    return side.call("DescribeTopicPartitions", version, topics=[{"name": name or side.topic}])


def produce(side, version, partition=0):
    return side.produce(batch(), version, partition)


def fetch(side, version, offset=1):
    return side.fetch_response([{"fetchOffset": offset}], version)


def list_offsets(side, version, partition=0):
    return side.list_offset(LONG_AGO, version, partitionIndex=partition)


def offset_for_leader_epoch(side, version, partition=0):
    topics = [{"topic": side.topic, "partitions": [{"partition": partition, "leaderEpoch": 0}]}]
    return side.call("OffsetForLeaderEpoch", version, topics=topics)


CALLS = {
    "ApiVersions": (api_versions, partial(api_versions, software="bad name")),
    "DeleteRecords": (
        lambda side, version: side.delete_records(version + 1, version),
        lambda side, version: side.delete_records(99, version),
    ),
    "DescribeTopicPartitions": (
        describe_topic_partitions,
        partial(describe_topic_partitions, name="unknown"),
    ),
    "Fetch": (fetch, partial(fetch, offset=99)),
    "ListOffsets": (list_offsets, partial(list_offsets, partition=7)),
    "Metadata": (lambda side, version: side.metadata(version), metadata_of_a_bad_name),
    "OffsetForLeaderEpoch": (
        offset_for_leader_epoch,
        partial(offset_for_leader_epoch, partition=7),
    ),
    "Produce": (produce, partial(produce, partition=7)),
}
