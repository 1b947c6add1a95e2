"""Making, growing, finding and deleting topics, well and badly, gets Kafka's answers."""

import pytest

from interop.batches import batch
from interop.judge import LATEST, UNKNOWN_TOPIC_ID, new_topic
from interop.masks import NO_TOPIC_ID


def placed(*replicas, first=0):
    assignments = [
        {"partitionIndex": index, "brokerIds": ids} for index, ids in enumerate(replicas, first)
    ]
    return {"numPartitions": -1, "replicationFactor": -1, "assignments": assignments}


def create_topics(side, topics, version=None, **request):
    """The configs in the answer are judged in test_judged_configs.py."""
    answer = side.call("CreateTopics", version, topics=topics, **request)
    for topic in answer["topics"]:
        topic["configs"] = bool(topic["configs"])
    return answer


def then_metadata(side, answer):
    side.settle()
    return [answer, side.metadata()["topics"]]


SHAPES = {
    "three partitions": {"numPartitions": 3},
    "the defaults": {"numPartitions": -1, "replicationFactor": -1},
    "no partitions": {"numPartitions": 0},
    "negative partitions": {"numPartitions": -2},
    "two billion partitions": {"numPartitions": 2_000_000_000},
    "no replicas": {"replicationFactor": 0},
    "more replicas than brokers": {"replicationFactor": 2},
    "placed by hand": placed([1], [1]),
    "placed on an unknown broker": placed([2]),
    "placed twice on one broker": placed([1, 1]),
    "placed nowhere": placed([]),
    "placed from partition 1": placed([1], first=1),
    "both placed and counted": {**placed([1]), "numPartitions": 1},
}


@pytest.mark.parametrize("shape", SHAPES)
def test_create_a_topic(judge, shape):
    def script(side):
        return then_metadata(side, create_topics(side, [new_topic(side.topic, **SHAPES[shape])]))

    judge.agrees(script)


NAMES = [
    "",
    ".",
    "..",
    "../up",
    "a b",
    "naïve",
    "a" * 249,
    "b" * 250,
    "-._Az09",
    "__cluster_metadata",
]


@pytest.mark.parametrize("name", NAMES, ids=lambda name: name[:20])
def test_names(judge, name):
    judge.agrees(lambda side: create_topics(side, [new_topic(name)]))


def test_validate_only_creates_nothing(judge):
    def script(side):
        topics = [new_topic(side.topic), new_topic("bad name")]
        return then_metadata(side, create_topics(side, topics, validateOnly=True))

    judge.agrees(script)


def test_a_name_that_is_taken(judge):
    def script(side):
        names = [side.topic, side.topic, f"{side.topic}.x", f"{side.topic}_x"]
        return [create_topics(side, [new_topic(name)]) for name in names]

    judge.agrees(script)


def test_one_name_twice_in_a_request(judge):
    def script(side):
        topics = [new_topic(side.topic), new_topic(side.topic), new_topic(f"{side.topic}-other")]
        return then_metadata(side, create_topics(side, topics))

    judge.agrees(script)


GROWTH = {
    "more": {"count": 4},
    "as many": {"count": 2},
    "fewer": {"count": 1},
    "negative": {"count": -1},
    "an unknown topic": {"count": 4, "name": "unknown"},
    "placed by hand": {"count": 3, "assignments": [{"brokerIds": [1]}]},
    "too few placed": {"count": 4, "assignments": [{"brokerIds": [1]}]},
    "placed on an unknown broker": {"count": 3, "assignments": [{"brokerIds": [2]}]},
    "placed twice on one broker": {"count": 3, "assignments": [{"brokerIds": [1, 1]}]},
}


def grow(changes, **request):
    def script(side):
        side.create(partitions=2)
        topics = [{"name": side.topic, "assignments": None, **change} for change in changes]
        answer = side.call("CreatePartitions", topics=topics, timeoutMs=30_000, **request)
        return then_metadata(side, answer)

    return script


@pytest.mark.parametrize("case", GROWTH)
def test_create_partitions(judge, case):
    judge.agrees(grow([GROWTH[case]]))


def test_validate_only_adds_no_partitions(judge):
    judge.agrees(grow([{"count": 4}], validateOnly=True))


def test_one_topic_grown_twice_in_a_request(judge):
    judge.agrees(grow([{"count": 3}, {"count": 4}]))


DELETIONS = {
    "by name": lambda side: [{"name": side.topic}],
    "by id": lambda side: [{"topicId": side.topic_id}],
    "by both": lambda side: [{"name": side.topic, "topicId": side.topic_id}],
    "by neither": lambda side: [{"topicId": NO_TOPIC_ID}],
    "by name, twice": lambda side: [{"name": side.topic}] * 2,
    "by name, and again by id": lambda side: [{"name": side.topic}, {"topicId": side.topic_id}],
    "an unknown name": lambda side: [{"name": "unknown"}],
    "an unknown id": lambda side: [{"topicId": UNKNOWN_TOPIC_ID}],
}


@pytest.mark.parametrize("case", DELETIONS)
def test_delete_topics(judge, case):
    def script(side):
        side.create()
        answer = side.call("DeleteTopics", topics=DELETIONS[case](side), timeoutMs=30_000)
        outcomes = [(each["name"], each["errorCode"]) for each in answer["responses"]]
        return then_metadata(side, outcomes)

    judge.agrees(script)


def test_a_topic_made_again_is_empty_and_has_a_new_id(judge):
    def script(side):
        side.create()
        side.produce(batch())
        old_id = side.topic_id
        side.call("DeleteTopics", topics=[{"name": side.topic}], timeoutMs=30_000)
        side.create()
        side.settle()
        side.topic_id = old_id
        return [side.fetch(0), side.produce(batch()), side.list_offset(LATEST)]

    assert judge.agrees(script)[-1]["offset"] == 0


@pytest.mark.parametrize(
    ("topic_named", "may_create"),
    [
        ({"name": "unknown"}, False),
        ({"name": "bad name"}, False),
        ({"name": "bad name"}, True),
        ({"name": None, "topicId": UNKNOWN_TOPIC_ID}, True),
    ],
    ids=str,
)
def test_metadata_of_no_topic(judge, topic_named, may_create):
    request = {"topics": [topic_named], "allowAutoTopicCreation": may_create}
    judge.agrees(lambda side: side.call("Metadata", **request))


def test_metadata_by_id(judge):
    def script(side):
        side.create()
        return side.call("Metadata", topics=[{"name": None, "topicId": side.topic_id}])

    judge.agrees(script)


@pytest.mark.parametrize(("version", "topics"), [(0, []), (1, []), (1, None), (12, None)])
def test_which_list_means_all_topics(judge, version, topics):
    def script(side):
        side.create()
        listed = side.call("Metadata", version, topics=topics)["topics"]
        return [topic for topic in listed if topic["name"] == side.topic]

    judge.agrees(script)


def test_what_a_client_may_do(judge):
    def script(side):
        side.create()
        topics = [{"name": side.topic}]
        return [
            side.call("Metadata", topics=topics, includeTopicAuthorizedOperations=True),
            side.call("DescribeCluster", includeClusterAuthorizedOperations=True),
        ]

    judge.agrees(script)


@pytest.mark.parametrize("endpoint_type", [2, 9])
def test_describe_cluster_for_another_kind_of_endpoint(judge, endpoint_type):
    judge.agrees(lambda side: side.call("DescribeCluster", endpointType=endpoint_type))


# The limit, and the cursor's topic and partition. Topics a, b and d have three partitions each.
PAGES = {
    "all": (2000, None),
    "ending within a topic": (4, None),
    "ending with a topic": (3, None),
    "ending with the last": (9, None),
    "from a cursor": (4, ("b", 1)),
    "from past a topic's end": (4, ("b", 7)),
    "from an unknown topic": (4, ("c", 0)),
    "from a topic that is not asked for": (4, ("e", 0)),
    "from a negative partition": (4, ("a", -1)),
    "of no partitions": (0, None),
}


@pytest.mark.parametrize("page", PAGES)
def test_a_page_of_partitions(judge, page):
    limit, start = PAGES[page]

    def script(side):
        topics = [new_topic(f"{side.topic}-{name}", numPartitions=3) for name in "abd"]
        side.call("CreateTopics", topics=topics)
        side.settle()
        cursor = start and {"topicName": f"{side.topic}-{start[0]}", "partitionIndex": start[1]}
        names = [{"name": f"{side.topic}-{name}"} for name in "dcba"]
        return side.call(
            "DescribeTopicPartitions", topics=names, responsePartitionLimit=limit, cursor=cursor
        )

    judge.agrees(script)
