"""Groups of the consumer protocol (KIP-848), and classic members inside them."""

import base64
import struct

import pytest

from interop.batches import open_batches
from peer.process import wait_until

pytestmark = pytest.mark.usefixtures("group_coordinators")

every_version = pytest.mark.parametrize("version", [0, 1])

LEAVE, AWAY = -1, -2


def create(side, partitions):
    """Kafka serves a new topic a moment before its coordinator can assign it."""
    side.create(partitions=partitions)
    side.settle()


def beat(side, member, epoch, owned=None, version=None, **fields):
    if owned is not None:
        topics = [{"topicId": side.topic_id, "partitions": owned}] if owned else []
        fields = {"topicPartitions": topics} | fields
    request = {"groupId": side.topic, "memberId": member, "memberEpoch": epoch} | fields
    return side.call("ConsumerGroupHeartbeat", version, **request)


def join(side, member, version=None, **fields):
    """With the range assignor, whose outcome is laid down."""
    usual = {
        "rebalanceTimeoutMs": 60_000,
        "subscribedTopicNames": [side.topic],
        "serverAssignor": "range",
    }
    return beat(side, member, 0, [], version, **(usual | fields))


def describe(side, version=None, **fields):
    return side.call("ConsumerGroupDescribe", version, groupIds=[side.topic], **fields)["groups"][0]


def assigned(answer):
    topics = answer["assignment"]["topicPartitions"]
    return sorted(index for topic in topics for index in topic["partitions"])


def settle_ann_and_bob(side):
    """Ann has 0 and 1 since epoch 2, and Bob has 2 and 3. Both are in epoch 3."""
    create(side, partitions=4)
    join(side, "ann")
    join(side, "bob")
    beat(side, "ann", 2)
    beat(side, "ann", 2, [0, 1])
    assert assigned(beat(side, "bob", 3)) == [2, 3]


def offsets(side, partitions):
    listed = [{"partitionIndex": index, "committedOffset": 7} for index in partitions]
    return [{"name": side.topic, "topicId": side.topic_id, "partitions": listed}]


def commit(side, member, epoch, partitions, version=None):
    claim = {"groupId": side.topic, "memberId": member, "generationIdOrMemberEpoch": epoch}
    answer = side.call("OffsetCommit", version, topics=offsets(side, partitions), **claim)
    return [partition["errorCode"] for partition in answer["topics"][0]["partitions"]]


def text(name):
    return struct.pack(">h", len(name)) + name.encode()


def partition_list(side, indexes):
    if not indexes:
        return struct.pack(">i", 0)
    numbers = struct.pack(f">i{len(indexes)}i", len(indexes), *indexes)
    return struct.pack(">i", 1) + text(side.topic) + numbers


def classic_join(side, member="", owned=(), version=3, **fields):
    topics = struct.pack(">hi", 1, 1) + text(side.topic)
    metadata = topics + struct.pack(">i", -1) + partition_list(side, owned)
    request = {
        "groupId": side.topic,
        "memberId": member,
        "sessionTimeoutMs": 60_000,
        "rebalanceTimeoutMs": 60_000,
        "protocolType": "consumer",
        "protocols": [{"name": "sticky", "metadata": metadata}],
    }
    return side.call("JoinGroup", version, **(request | fields))


def as_member(side, api, joined, version=None, **fields):
    claim = {"memberId": joined["memberId"], "generationId": joined["generationId"]}
    return side.call(api, version, groupId=side.topic, **(claim | fields))


def found_classic_group(side, user_data=b"", **fields):
    """Its one member has all four partitions, and comes first in the range assignor's order."""
    create(side, partitions=4)
    joined = classic_join(side, version=5, groupInstanceId="veteran", **fields)
    everything = struct.pack(">h", 1) + partition_list(side, [0, 1, 2, 3])
    assignment = everything + struct.pack(">i", len(user_data)) + user_data
    assignments = [{"memberId": joined["memberId"], "assignment": assignment}]
    assert as_member(side, "SyncGroup", joined, 3, assignments=assignments)["errorCode"] == "NONE"
    return joined


@every_version
def test_members_come_and_go(judge, version):
    def script(side):
        create(side, partitions=4)
        yield join(side, "ann", version, rackId="north")
        yield describe(side, version, includeAuthorizedOperations=True)
        yield join(side, "bob", version)
        yield beat(side, "ann", 2, version=version)
        yield describe(side, version)
        yield beat(side, "ann", 2, [0, 1, 2], version)
        yield beat(side, "bob", 3, version=version)
        yield beat(side, "ann", 2, [0, 1], version)
        yield beat(side, "bob", 3, version=version)
        yield beat(side, "ann", LEAVE, version=version)
        yield describe(side, version)
        yield beat(side, "bob", 3, version=version)
        yield beat(side, "bob", LEAVE, version=version)
        yield describe(side, version)

    seen = judge.agrees(lambda side: list(script(side)))
    assert assigned(seen[-3]) == [0, 1, 2, 3]


@every_version
def test_invalid_heartbeats(judge, version):
    def script(side):
        for fields in [
            {"groupId": ""},
            {"groupId": " "},
            {"instanceId": ""},
            {"rackId": ""},
            {"rebalanceTimeoutMs": -1},
            {"topicPartitions": None},
            {"topicPartitions": [{"topicId": side.topic_id, "partitions": [0]}]},
            {"subscribedTopicNames": None},
            {"serverAssignor": "fair"},
            {"serverAssignor": ""},
        ]:
            yield join(side, "ann", version, **fields)
        for member, epoch in [("", 1), ("", LEAVE), ("ann", AWAY), ("ann", -3)]:
            yield beat(side, member, epoch, version=version)
        yield beat(side, "ann", 1, version=version)
        yield beat(side, "ann", LEAVE, version=version)
        yield describe(side, version)
        yield side.call("ConsumerGroupDescribe", version, groupIds=[""])
        yield side.call("ConsumerGroupDescribe", version, groupIds=[])
        yield join(side, "", version)

    judge.agrees(lambda side: list(script(side)))


def test_wrong_epochs(judge):
    def script(side):
        settle_ann_and_bob(side)
        for epoch, owned in [(4, [0]), (1, [0]), (2, None), (2, [0, 2])]:
            yield beat(side, "ann", epoch, owned)
        again = {"rebalanceTimeoutMs": 60_000, "subscribedTopicNames": [side.topic]}
        yield beat(side, "ann", 2, [0, 1], **again)
        yield beat(side, "cid", 3)
        yield beat(side, "cid", LEAVE)
        yield join(side, "ann")

    judge.agrees(lambda side: list(script(side)))


@every_version
def test_static_members(judge, version):
    def script(side):
        create(side, partitions=2)
        pod = {"version": version, "instanceId": "pod"}
        yield join(side, "old", **pod)
        yield join(side, "new", **pod)
        yield beat(side, "old", 2, version=version, instanceId="other")
        yield beat(side, "new", AWAY, **pod)
        yield beat(side, "old", AWAY, **pod)
        yield describe(side, version)
        yield beat(side, "old", 2, **pod)
        yield join(side, "new", **pod)
        yield beat(side, "old", 2, **pod)
        yield describe(side, version)
        yield beat(side, "new", LEAVE, **pod)
        yield describe(side, version)

    judge.agrees(lambda side: list(script(side)))


def test_subscriptions_and_assignors_change(judge):
    def script(side):
        create(side, partitions=2)
        yield join(side, "ann", subscribedTopicNames=[], serverAssignor=None)
        yield describe(side)
        yield beat(side, "ann", 1, subscribedTopicNames=[side.topic, side.topic, "absent"])
        yield beat(side, "ann", 2, serverAssignor="range")
        yield describe(side)
        grown = {"name": side.topic, "count": 3, "assignments": None}
        side.call("CreatePartitions", topics=[grown], timeoutMs=30_000)
        side.settle()
        yield beat(side, "ann", 3)
        side.call("DeleteTopics", topics=[{"name": side.topic}], timeoutMs=30_000)
        side.settle()
        yield beat(side, "ann", 4)
        yield describe(side)
        yield beat(side, "ann", 4, [])

    judge.agrees(lambda side: list(script(side)))


def test_patterns(judge):
    def script(side):
        create(side, partitions=2)
        for pattern in ["(", "(?=a)", r"(a)\1", "a{1001}"]:
            yield join(side, "ann", subscribedTopicRegex=pattern)
        # Kafka searches in the background, and takes a later heartbeat to tell.
        pattern = {
            "subscribedTopicNames": None,
            "subscribedTopicRegex": f"(?i){side.topic.upper()}",
        }
        answers = [join(side, "ann", **pattern)]

        def has_partitions():
            if answers[-1]["assignment"] and assigned(answers[-1]):
                return True
            answers.append(beat(side, "ann", answers[-1]["memberEpoch"]))
            return False

        wait_until(has_partitions, "the pattern matches")
        [member] = describe(side)["members"]
        yield member["subscribedTopicRegex"], member["assignment"]
        yield assigned(beat(side, "ann", answers[-1]["memberEpoch"], subscribedTopicRegex=""))

    judge.agrees(lambda side: list(script(side)))


def test_a_member_that_does_not_revoke_in_time(judge):
    def script(side):
        create(side, partitions=2)
        join(side, "ann", rebalanceTimeoutMs=100)
        join(side, "bob")
        beat(side, "ann", 2)
        wait_until(lambda: len(describe(side)["members"]) == 1, "Ann is removed")
        return beat(side, "ann", 2), beat(side, "bob", 3)

    judge.agrees(script)


def test_commits_and_fetches(judge):
    def fetch(side, member, epoch):
        group = {"groupId": side.topic, "memberId": member, "memberEpoch": epoch, "topics": None}
        return side.call("OffsetFetch", groups=[group])

    def script(side):
        settle_ann_and_bob(side)
        for epoch in (-1, 1, 2, 3, 4):
            for partitions in ([0], [2], [0, 2]):
                yield epoch, partitions, commit(side, "ann", epoch, partitions)
        for version in side.versions["OffsetCommit"]:
            yield version, commit(side, "ann", 3, [0], version)
        yield commit(side, "cid", 3, [0]), commit(side, "", -1, [0])
        for member, epoch in [("ann", 3), ("ann", 2), ("cid", 3), (None, -1), ("", -1)]:
            yield fetch(side, member, epoch)

    judge.agrees(lambda side: list(script(side)))
    judge.differs(
        lambda side: fetch(side, None, 3)["groups"][0]["errorCode"],
        kafka="UNKNOWN_SERVER_ERROR",
        reprise="UNKNOWN_MEMBER_ID",
        because="an epoch without a member is the client's fault",
    )


@pytest.mark.usefixtures("transaction_coordinators")
def test_transactional_commits(judge):
    def script(side):
        settle_ann_and_bob(side)
        names = {"transactionalId": side.topic}
        producer = side.insist("InitProducerId", transactionTimeoutMs=60_000, **names)
        names |= {name: producer[name] for name in ("producerId", "producerEpoch")}
        names["groupId"] = side.topic
        side.insist("AddOffsetsToTxn", **names)
        claims = [("ann", 3, 0), ("ann", 2, 0), ("ann", 2, 2), ("ann", 4, 0), ("cid", 3, 0)]
        for version in side.versions["TxnOffsetCommit"]:
            for member, epoch, partition in [*claims, ("", -1, 0)]:
                claim = {"memberId": member, "generationIdOrMemberEpoch": epoch}
                topics = offsets(side, [partition])
                yield side.insist("TxnOffsetCommit", version, topics=topics, **names, **claim)

    judge.agrees(lambda side: list(script(side)))


def test_the_operators_requests(judge):
    def listed(side):
        groups = side.call("ListGroups", typesFilter=["Consumer"])["groups"]
        return [group for group in groups if group["groupId"] == side.topic]

    def script(side):
        settle_ann_and_bob(side)
        commit(side, "ann", 3, [0])
        yield listed(side)
        for version in (5, 6):
            yield side.call("DescribeGroups", version, groups=[side.topic])
        yield side.call("DeleteGroups", groupsNames=[side.topic])
        topics = [{"name": side.topic, "partitions": [{"partitionIndex": 0}]}]
        yield side.call("OffsetDelete", groupId=side.topic, topics=topics)
        leavers = [{"memberId": name} for name in ("ann", "bob", "cid")]
        yield side.call("LeaveGroup", groupId=side.topic, members=leavers)
        yield listed(side)
        yield side.call("DeleteGroups", groupsNames=[side.topic])
        yield describe(side)

    judge.agrees(lambda side: list(script(side)))


def test_an_upgrade_and_a_downgrade(judge):
    def script(side):
        joined = found_classic_group(side)
        yield describe(side)
        yield beat(side, "ann", 1)
        yield join(side, "ann")
        yield describe(side)
        for owned in ([0, 1, 2, 3], [0, 1]):
            yield as_member(side, "Heartbeat", joined)
            joined = classic_join(side, joined["memberId"], owned, 9, groupInstanceId="veteran")
            yield joined
            names = {"protocolType": "consumer", "protocolName": "sticky"}
            yield as_member(side, "SyncGroup", joined, **names)
            yield beat(side, "ann", 2)
        yield as_member(side, "Heartbeat", joined)
        yield commit(side, joined["memberId"], 1, [0], 2), commit(side, joined["memberId"], 1, [2])

        yield beat(side, "ann", LEAVE)
        yield describe(side)
        yield as_member(side, "Heartbeat", joined)
        yield classic_join(side, joined["memberId"], [0, 1], 9, groupInstanceId="veteran")

    judge.agrees(lambda side: list(script(side)))


@pytest.mark.parametrize("flaw", [{"protocolType": "connect"}, {"user_data": b"mine"}])
def test_groups_that_cannot_be_upgraded(judge, flaw):
    def script(side):
        joined = found_classic_group(side, **flaw)
        return join(side, "ann"), as_member(side, "Heartbeat", joined)

    refusal, _ = judge.agrees(script)
    assert refusal["errorCode"] == "GROUP_ID_NOT_FOUND"


def test_classic_requests_to_a_consumer_group(judge):
    def script(side):
        create(side, partitions=1)
        join(side, "ann", instanceId="pod")
        for version in side.versions["JoinGroup"]:
            yield classic_join(side, version=version, protocolType="connect")
        yield classic_join(side, protocols=[])
        yield classic_join(side, protocols=[{"name": "sticky", "metadata": b"?"}])
        yield classic_join(side, "stranger", version=9, groupInstanceId="pod")
        told = classic_join(side, version=9)
        joined = classic_join(side, told["memberId"], version=9)
        yield told, joined
        yield classic_join(side, protocols=[{"name": "other", "metadata": b""}])
        names = {"protocolType": "consumer", "protocolName": "sticky"}
        for api in ("SyncGroup", "Heartbeat"):
            extra = names if api == "SyncGroup" else {}
            for wrong in [{"generationId": 9}, {"memberId": "ann"}, {"groupInstanceId": "pod"}]:
                yield as_member(side, api, joined, **extra, **wrong)
        yield as_member(side, "SyncGroup", joined, **(names | {"protocolName": "other"}))
        for version in side.versions["SyncGroup"]:
            yield as_member(side, "SyncGroup", joined, version, **names)
        yield side.call("LeaveGroup", 2, groupId=side.topic, memberId=joined["memberId"])
        yield describe(side)

    judge.agrees(lambda side: list(script(side)))


def test_records_are_laid_out_alike(judge):
    """But for hashes and times, which follow the epoch in records of types 3 and 6."""

    def script(side):
        create(side, partitions=2)
        offsets_topic = "__consumer_offsets"
        start = side.list_offset(-1, topic=offsets_topic)["offset"]
        join(side, "ann", instanceId="pod", rackId="north")
        classic_join(side, "bob")
        beat(side, "ann", 2)

        wanted = [{"fetchOffset": start, "partitionMaxBytes": 1 << 20}]
        fetched = side.call("Fetch", 12, topics=[{"topic": offsets_topic, "partitions": wanted}])
        topic_id = base64.urlsafe_b64decode(side.topic_id + "==")
        latest = {}
        for batch in open_batches(fetched["responses"][0]["partitions"][0]["records"]):
            for _, _, key, value, _ in batch["records"]:
                if key[2:].startswith(text(side.topic)):
                    latest[key] = value[:6] if key[1] in (3, 6) else value.replace(topic_id, b"id")
        # Reprise leaves out the tagged field that says a member is not a classic one.
        latest = {key: value.replace(b"range\1\0\1\0", b"range\0") for key, value in latest.items()}
        # An empty target needs no record.
        return {key: value for key, value in latest.items() if value != b"\0\0\1\0"}

    assert {key[1] for key in judge.agrees(script)} == {3, 5, 6, 7, 8}


def test_a_static_member_repeats_its_first_heartbeat(judge):
    def script(side):
        return [join(side, "ann", instanceId="pod")["errorCode"] for _ in range(2)]

    judge.differs(
        script,
        kafka=["NONE", "UNRELEASED_INSTANCE_ID"],
        reprise=["NONE", "NONE"],
        because="the first answer may have been lost, and that error ends a client",
    )


def test_a_commit_for_a_partition_that_has_moved_on(judge):
    def script(side):
        create(side, partitions=4)
        join(side, "ann")
        join(side, "dan")
        beat(side, "ann", 2)
        join(side, "bob")
        join(side, "cid")
        assert assigned(beat(side, "ann", 2, [0, 1])) == [0]
        assert assigned(beat(side, "dan", 3)) == [3]
        return commit(side, "ann", 2, [3])

    judge.differs(
        script,
        kafka=["NONE"],
        reprise=["STALE_MEMBER_EPOCH"],
        because="a delayed commit must not undo those of the partition's new owner",
    )


def test_a_classic_member_comes_back_with_partitions_that_it_has_lost(judge):
    def script(side):
        settle_ann_and_bob(side)
        return classic_join(side, "zombie", owned=[0, 1], version=9)["errorCode"]

    judge.differs(
        script,
        kafka="NONE",
        reprise="UNKNOWN_MEMBER_ID",
        because="with a new generation it could commit for partitions that others now have",
    )
