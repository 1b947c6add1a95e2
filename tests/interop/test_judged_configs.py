"""Settings have Kafka's values, sources and limits."""

import pytest

from interop.judge import BROKER, TOPIC, named_values, new_topic

SET, DELETE, APPEND, SUBTRACT = range(4)
CLUSTER_DEFAULT, BUILT_IN = 3, 5

WATCHED = ["cleanup.policy", "retention.ms", "segment.ms"]


def by_name(configs):
    return {config["name"]: config for config in configs}


def test_every_topic_setting_that_both_have(judge):
    for side in judge:
        side.create({"segment.ms": "7654321"})
    theirs, ours = (by_name(side.describe_configs(None)["configs"]) for side in judge)
    shared = sorted(theirs.keys() & ours.keys() - {"min.insync.replicas"})

    assert len(shared) >= 15
    judge.agrees(lambda side: by_name(side.describe_configs(shared, synonyms=True)["configs"]))


def test_the_default_of_min_insync_replicas(judge):
    def script(side):
        side.create()
        [config] = side.describe_configs(["min.insync.replicas"])["configs"]
        return config["value"], config["configSource"]

    because = "Kafka stores a cluster-wide value; Reprise's default follows the replica count"
    judge.differs(script, kafka=("1", CLUSTER_DEFAULT), reprise=("1", BUILT_IN), because=because)


def test_create_topics_answers_with_the_settings(judge):
    def script(side):
        topic = new_topic(side.topic, {"segment.ms": "7654321"})
        [created] = side.call("CreateTopics", topics=[topic])["topics"]
        return [by_name(created["configs"])[name] for name in WATCHED]

    judge.agrees(script)


def test_broker_settings(judge):
    keys = [
        "auto.create.topics.enable",
        "delete.topic.enable",
        "log.retention.bytes",
        "log.retention.hours",
        "log.retention.ms",
        "log.segment.bytes",
        "message.max.bytes",
        "num.partitions",
        "socket.request.max.bytes",
    ]

    def script(side):
        described = side.describe_configs(keys, kind=BROKER, name="1")["configs"]
        return {each["name"]: (each["value"], each["configSource"]) for each in described}

    assert sorted(judge.agrees(script)) == keys


@pytest.mark.parametrize(
    "how",
    [
        {"keys": ["no.such.key", "segment.ms"]},
        {"keys": None, "name": "unknown"},
        {"keys": None, "name": "bad name"},
        {"keys": None, "kind": BROKER, "name": "2"},
        {"keys": None, "kind": BROKER, "name": "one"},
        {"keys": ["log.retention.ms"], "kind": BROKER, "name": ""},
    ],
    ids=str,
)
def test_describe_something_odd(judge, how):
    def script(side):
        side.create()
        return side.describe_configs(**how)

    judge.agrees(script)


VALUES = [
    ("no.such.key", "1"),
    ("retention.ms", "soon"),
    ("retention.ms", ""),
    ("retention.ms", None),
    ("retention.ms", "-2"),
    ("retention.ms", " 1000 "),
    ("retention.ms", "+1000"),
    ("retention.ms", "1.5"),
    ("retention.ms", str(2**63)),
    ("retention.bytes", "-5"),
    ("segment.bytes", str(2**31)),
    ("segment.bytes", "1"),
    ("segment.ms", "0"),
    ("max.message.bytes", "-1"),
    ("min.insync.replicas", "0"),
    ("cleanup.policy", "compact, delete"),
    ("cleanup.policy", "shred"),
    ("cleanup.policy", ""),
    ("compression.type", "producer"),
    ("compression.type", "zip"),
    ("message.timestamp.type", "logappendtime"),
    ("min.cleanable.dirty.ratio", "0.25"),
    ("min.cleanable.dirty.ratio", "2"),
    ("unclean.leader.election.enable", "TRUE"),
    ("unclean.leader.election.enable", "yes"),
    ("leader.replication.throttled.replicas", "*"),
    ("leader.replication.throttled.replicas", "0:1, 1:2"),
    ("leader.replication.throttled.replicas", "*,0:1"),
    ("follower.replication.throttled.replicas", ""),
    ("follower.replication.throttled.replicas", "1"),
]


@pytest.mark.parametrize(("key", "value"), VALUES)
def test_a_value_for_a_new_topic(judge, key, value):
    def script(side):
        [created] = side.call("CreateTopics", topics=[new_topic(side.topic, {key: value})])[
            "topics"
        ]
        side.settle()
        return [created["errorCode"], side.describe_configs([key])]

    judge.agrees(script)


def alter(api, configs, resource=None, times=1, **request):
    def script(side):
        side.create({"segment.ms": "7654321"})
        named = {"resourceType": TOPIC, "resourceName": side.topic, **(resource or {})}
        answer = side.call(api, resources=[{**named, "configs": configs}] * times, **request)
        side.settle()
        return [answer, side.describe_configs(WATCHED)]

    return script


def steps(*changes):
    return [{"configOperation": how, "name": key, "value": value} for how, key, value in changes]


INCREMENTS = {
    "set": steps((SET, "retention.ms", "1000000")),
    "set to null": steps((SET, "retention.ms", None)),
    "set an unknown key": steps((SET, "no.such.key", "1")),
    "set one well and one badly": steps((SET, "retention.ms", "1000"), (SET, "segment.ms", "x")),
    "set twice": steps((SET, "retention.ms", "1000"), (SET, "retention.ms", "2000")),
    "delete": steps((DELETE, "segment.ms", None)),
    "delete what is not set": steps((DELETE, "cleanup.policy", None)),
    "delete an unknown key": steps((DELETE, "no.such.key", None)),
    "append to a default": steps((APPEND, "cleanup.policy", "compact")),
    "append what is there": steps((APPEND, "cleanup.policy", "delete")),
    "append to a number": steps((APPEND, "segment.ms", "1")),
    "subtract the last": steps((SUBTRACT, "cleanup.policy", "delete")),
    "subtract what is not there": steps((SUBTRACT, "cleanup.policy", "compact")),
    "nothing": [],
}


@pytest.mark.parametrize("case", INCREMENTS)
def test_incremental_alter_configs(judge, case):
    judge.agrees(alter("IncrementalAlterConfigs", INCREMENTS[case]))


@pytest.mark.parametrize(
    "config",
    [{"retention.ms": "1000000"}, {}, {"retention.ms": "soon"}, {"retention.ms": None}],
    ids=str,
)
def test_alter_configs_replaces_all(judge, config):
    judge.agrees(alter("AlterConfigs", named_values(config)))


@pytest.mark.parametrize(
    "how",
    [
        {"validateOnly": True},
        {"resource": {"resourceName": "unknown"}},
        {"resource": {"resourceType": 99}},
    ],
    ids=str,
)
@pytest.mark.parametrize("api", ["AlterConfigs", "IncrementalAlterConfigs"])
def test_an_alteration_that_changes_nothing(judge, api, how):
    judge.agrees(alter(api, named_values({"retention.ms": "1000000"}), **how))


def test_one_topic_altered_twice_in_a_request(judge):
    """Kafka never answers the same by AlterConfigs."""
    judge.agrees(alter("IncrementalAlterConfigs", INCREMENTS["set"], times=2))


def test_an_unknown_operation(judge):
    def script(side):
        answer, _ = alter("IncrementalAlterConfigs", steps((9, "segment.ms", "1000")))(side)
        return answer["responses"][0]["errorCode"]

    because = "the fault is the request's"
    judge.differs(script, kafka="UNKNOWN_SERVER_ERROR", reprise="INVALID_REQUEST", because=because)
