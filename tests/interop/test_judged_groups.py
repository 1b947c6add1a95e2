"""Classic groups and their offsets, used well and badly, get Kafka's answers."""

import struct

import pytest

from interop.judge import UNKNOWN_TOPIC_ID
from peer.process import wait_until

pytestmark = pytest.mark.usefixtures("group_coordinators")


def subscription(*topics):
    names = b"".join(struct.pack(">h", len(topic)) + topic.encode() for topic in topics)
    return struct.pack(">hi", 0, len(topics)) + names + struct.pack(">i", -1)


def begin_join(side, version=None, **fields):
    request = {
        "groupId": side.topic,
        "sessionTimeoutMs": 60_000,
        "rebalanceTimeoutMs": 60_000,
        "protocolType": "consumer",
        "protocols": [{"name": "range", "metadata": subscription(side.topic)}],
    }
    return side.begin("JoinGroup", version, **request | fields)


def join(side, version=None, **fields):
    return begin_join(side, version, **fields)()


def claim(side, member):
    return {
        "groupId": side.topic,
        "memberId": member["memberId"],
        "generationId": member["generationId"],
    }


def begin_sync(side, member, version=None, **fields):
    protocol = {"protocolType": member["protocolType"], "protocolName": member["protocolName"]}
    shares = [
        {"memberId": other["memberId"], "assignment": b"share of " + other["metadata"]}
        for other in member["members"]
    ]
    request = claim(side, member) | protocol | {"assignments": shares}
    return side.begin("SyncGroup", version, **request | fields)


def sync(side, member, version=None, **fields):
    return begin_sync(side, member, version, **fields)()


def heartbeat(side, member, version=None, **fields):
    return side.call("Heartbeat", version, **claim(side, member) | fields)


def leave(side, member_id, version=None, instance=None, **fields):
    members = [{"memberId": member_id, "groupInstanceId": instance}]
    request = {"groupId": side.topic, "memberId": member_id, "members": members}
    return side.call("LeaveGroup", version, **request | fields)


def describe(side, version=None, **fields):
    return side.call("DescribeGroups", version, **{"groups": [side.topic]} | fields)


def await_state(side, state):
    wait_until(lambda: describe(side)["groups"][0]["groupState"] == state, f"the group is {state}")


def settle_alone(side, **fields):
    """Makes a stable group of the static member "ann"."""
    member = join(side, groupInstanceId="ann", **fields)
    assert sync(side, member)["errorCode"] == "NONE"
    return member


def topic_with(side, **fields):
    return {"name": side.topic, "topicId": side.topic_id} | fields


def offset(value, partition=0, **fields):
    return {"partitionIndex": partition, "committedOffset": value} | fields


def committer(member):
    if member is None:
        return {}
    return {"memberId": member["memberId"], "generationIdOrMemberEpoch": member["generationId"]}


def commit(side, value, member=None, version=None, **fields):
    request = {"groupId": side.topic, "topics": [topic_with(side, partitions=[offset(value)])]}
    return side.call("OffsetCommit", version, **request | committer(member) | fields)


def fetch(side, version=None, stable=False, **fields):
    group = {"groupId": side.topic, "topics": [topic_with(side, partitionIndexes=[0, 1])]} | fields
    if version is None or version >= 8:
        return side.call("OffsetFetch", version, groups=[group], requireStable=stable)
    # Older versions ask about one group, and know neither members nor topic ids.
    topics = group["topics"] and [
        {"name": topic["name"], "partitionIndexes": topic["partitionIndexes"]}
        for topic in group["topics"]
    ]
    return side.call(
        "OffsetFetch", version, groupId=side.topic, topics=topics, requireStable=stable
    )


def delete_offsets(side, **fields):
    partitions = [{"partitionIndex": 0}, {"partitionIndex": 9}]
    topics = [{"name": name, "partitions": partitions} for name in (side.topic, "no-such-topic")]
    return side.call("OffsetDelete", **{"groupId": side.topic, "topics": topics} | fields)


@pytest.mark.parametrize("version", range(10))
def test_a_first_join(judge, version):
    def script(side):
        seen = [join(side, version)]
        if seen[0]["errorCode"] == "MEMBER_ID_REQUIRED":
            await_state(side, "Empty")  # Kafka answers before it has stored the group.
            seen += [describe(side), join(side, version, memberId=seen[0]["memberId"])]
        return [*seen, describe(side)]

    judge.agrees(script)


BAD_JOINS = {
    "no group id": {"groupId": ""},
    "a short session": {"sessionTimeoutMs": 1},
    "a long session": {"sessionTimeoutMs": 2_000_000_000},
    "no protocol type": {"protocolType": ""},
    "no protocols": {"protocols": []},
    "an unknown member": {"memberId": "stranger"},
    "an unknown static member": {"memberId": "stranger", "groupInstanceId": "bob"},
}
UNSUITED_JOINS = {
    "another protocol type": {"protocolType": "connect"},
    "another protocol": {"protocols": [{"name": "sticky", "metadata": b""}]},
    "the instance id of another": {"memberId": "stranger", "groupInstanceId": "ann"},
}


@pytest.mark.parametrize("version", range(10))
def test_bad_joins(judge, version):
    def try_all(side, joins):
        return {name: join(side, version, **fields) for name, fields in joins.items()}

    def script(side):
        before = try_all(side, BAD_JOINS)
        settle_alone(side)
        return [before, try_all(side, BAD_JOINS | UNSUITED_JOINS), describe(side)]

    judge.agrees(script)


BAD_CLAIMS = {
    "no group id": {"groupId": ""},
    "an unknown group": {"groupId": "no-such-group"},
    "no member id": {"memberId": ""},
    "an unknown member": {"memberId": "stranger"},
    "an old generation": {"generationId": 0},
    "a future generation": {"generationId": 9},
    "an unknown instance": {"groupInstanceId": "bob"},
    "the instance id of another": {"memberId": "stranger", "groupInstanceId": "ann"},
}


@pytest.mark.parametrize("version", range(6))
def test_syncs(judge, version):
    wrong_protocols = {
        "another protocol type": {"protocolType": "connect"},
        "another protocol": {"protocolName": "sticky"},
        "no protocol": {"protocolName": None},
    }

    def script(side):
        ann = join(side, groupInstanceId="ann")
        cases = BAD_CLAIMS | wrong_protocols
        bad = {name: sync(side, ann, version, **fields) for name, fields in cases.items()}
        return [bad, sync(side, ann, version), sync(side, ann, version, assignments=[])]

    judge.agrees(script)


@pytest.mark.parametrize("version", range(5))
def test_heartbeats(judge, version):
    def script(side):
        ann = settle_alone(side)
        bad = {name: heartbeat(side, ann, version, **fields) for name, fields in BAD_CLAIMS.items()}
        return [bad, heartbeat(side, ann, version)]

    judge.agrees(script)


@pytest.mark.parametrize("version", range(6))
def test_leaving(judge, version):
    def script(side):
        seen = [leave(side, "stranger", version), leave(side, "stranger", version, groupId="")]
        ann = settle_alone(side)
        promised = join(side)
        return [
            *seen,
            leave(side, "stranger", version),
            leave(side, "stranger", version, instance="ann"),
            leave(side, "", version, instance="bob"),
            leave(side, promised["memberId"], version),
            leave(side, ann["memberId"], version),
            leave(side, ann["memberId"], version),
            describe(side),
        ]

    judge.agrees(script)


def test_an_operator_removes_a_static_member(judge):
    def script(side):
        ann = settle_alone(side)
        return [leave(side, "", instance="ann"), heartbeat(side, ann), describe(side)]

    judge.agrees(script)


def test_a_rebalance_from_start_to_end(judge):
    def look(side, member):
        return [describe(side), heartbeat(side, member), commit(side, 1, member), commit(side, 2)]

    def script(side):
        side.create()
        ann = settle_alone(side)
        bobs_protocols = [{"name": "range", "metadata": subscription("other")}]
        bob_joins = begin_join(side, groupInstanceId="bob", protocols=bobs_protocols)
        await_state(side, "PreparingRebalance")
        ann_again = {"memberId": ann["memberId"], "groupInstanceId": "ann"}
        preparing = [*look(side, ann), sync(side, ann)]
        leader, follower = join(side, **ann_again), bob_joins()
        completing = [*look(side, leader), heartbeat(side, ann), join(side, **ann_again)]
        bob_syncs = begin_sync(side, follower)
        synced = [sync(side, leader), bob_syncs()]
        repeated = join(side, memberId=follower["memberId"], protocols=bobs_protocols)
        return [preparing, leader, follower, completing, synced, repeated, look(side, follower)]

    judge.agrees(script)


@pytest.mark.parametrize("version", range(5, 10))
def test_a_static_leader_restarts(judge, version):
    def script(side):
        side.create()
        former = settle_alone(side)
        restarted = join(side, version, groupInstanceId="ann")
        return [
            restarted,
            sync(side, restarted, 3, assignments=[]),
            heartbeat(side, former, groupInstanceId="ann"),
            commit(side, 1, former, groupInstanceId="ann"),
            describe(side),
        ]

    judge.agrees(script)


def test_a_silent_member_is_fenced(judge):
    def script(side):
        side.create()
        ann = settle_alone(side, sessionTimeoutMs=2000)
        await_state(side, "Empty")
        return [heartbeat(side, ann), commit(side, 1, ann), join(side, groupInstanceId="bob")]

    judge.agrees(script)


def test_a_leader_that_never_syncs_is_removed(judge):
    def script(side):
        ann = join(side, groupInstanceId="ann", rebalanceTimeoutMs=500)
        wait_until(lambda: heartbeat(side, ann)["errorCode"] != "NONE", "the leader is removed")
        return [heartbeat(side, ann), describe(side)]

    judge.agrees(script)


@pytest.mark.parametrize("version", range(7))
def test_describe_groups(judge, version):
    def script(side):
        unknown = describe(side, version, groups=[side.topic], includeAuthorizedOperations=True)
        settle_alone(side)
        return [unknown, describe(side, version, includeAuthorizedOperations=True)]

    judge.agrees(script)


@pytest.mark.parametrize("version", range(6))
def test_list_groups(judge, version):
    filters = [
        {},
        {"statesFilter": [" sTABLE"]},
        {"statesFilter": ["Empty", "nonsense"]},
        {"typesFilter": ["CLASSIC"]},
        {"typesFilter": ["consumer", "nonsense"]},
    ]

    def own_groups(side, request):
        groups = side.call("ListGroups", version, **request)["groups"]
        own = (side.topic, f"{side.topic}-simple")
        return {"groups": [group for group in groups if group["groupId"] in own]}

    def script(side):
        side.create()
        settle_alone(side)
        commit(side, 1, groupId=f"{side.topic}-simple")
        return [own_groups(side, request) for request in filters]

    judge.agrees(script)


@pytest.mark.parametrize("version", range(4))
def test_delete_groups(judge, version):
    def delete(side):
        return side.call("DeleteGroups", version, groupsNames=[side.topic, "unknown", side.topic])

    def script(side):
        side.create()
        ann = settle_alone(side)
        commit(side, 5, ann)
        refused = delete(side)
        leave(side, ann["memberId"])
        return [refused, delete(side), delete(side), describe(side), fetch(side)]

    judge.agrees(script)


@pytest.mark.parametrize("version", range(2, 11))
def test_commits(judge, version):
    stranger = {"memberId": "stranger", "generationId": 1}
    partitions = [
        offset(5, committedLeaderEpoch=3, committedMetadata="é" * 4096),
        offset(-7, 1, committedMetadata=None),
        offset(5, 2, committedMetadata="x" * 4097),
        offset(5, 3),
        offset(5, -1),
    ]
    unknown = {"name": "no-such-topic", "topicId": UNKNOWN_TOPIC_ID, "partitions": [offset(1)]}

    def script(side):
        side.create(partitions=3)
        topics = [topic_with(side, partitions=partitions), unknown]
        seen = [
            commit(side, 1, stranger, version, topics=topics),
            commit(side, 1, None, version, topics=topics),
            commit(side, 1, None, version, topics=[]),
            commit(side, 1, None, version, groupId=""),
            fetch(side, topics=None),
            describe(side),
        ]
        ann = settle_alone(side)
        claims = [None, stranger, ann | {"generationId": 0}, ann | {"generationId": -1}, ann]
        return [*seen, *(commit(side, 9, member, version) for member in claims), fetch(side)]

    judge.agrees(script)


@pytest.mark.parametrize("version", range(1, 11))
def test_fetches(judge, version):
    unknown = {"name": "no-such-topic", "topicId": UNKNOWN_TOPIC_ID, "partitionIndexes": [0]}

    def script(side):
        side.create(partitions=2)
        before = fetch(side, version)
        partitions = [offset(5, committedLeaderEpoch=3, committedMetadata="note")]
        commit(side, 5, topics=[topic_with(side, partitions=partitions)])
        return [
            before,
            fetch(side, version),
            fetch(side, version, stable=True),
            fetch(side, version, memberId="stranger", memberEpoch=4),
            fetch(side, version, topics=[]),
            fetch(side, version, topics=[unknown, topic_with(side, partitionIndexes=[-1, 9])]),
            fetch(side, version, topics=None) if version >= 2 else None,
        ]

    judge.agrees(script)


def test_offsets_go_with_their_topic(judge):
    def script(side):
        side.create()
        commit(side, 5)
        side.call("DeleteTopics", topics=[{"name": side.topic}], timeoutMs=30_000)
        wait_until(lambda: not fetch(side, 9, topics=None)["groups"][0]["topics"], "they are gone")
        stale = [fetch(side), commit(side, 6)]
        side.create()
        return [stale, fetch(side)]

    judge.agrees(script)


@pytest.mark.parametrize("protocol_type", ["consumer", "connect"])
def test_delete_offsets(judge, protocol_type):
    def script(side):
        side.create()
        seen = [delete_offsets(side), delete_offsets(side, groupId="")]
        ann = settle_alone(side, protocolType=protocol_type)
        commit(side, 5, ann)
        seen += [delete_offsets(side), fetch(side)]
        leave(side, ann["memberId"])
        return [*seen, delete_offsets(side), delete_offsets(side), fetch(side)]

    judge.agrees(script)


class Producer:
    """Commits offsets as a producer of that version of TxnOffsetCommit does."""

    def __init__(self, side, version):
        self.side = side
        self.version = version
        named = {"transactionalId": side.topic}
        given = side.insist("InitProducerId", transactionTimeoutMs=60_000, **named)
        self.identity = named | {name: given[name] for name in ("producerId", "producerEpoch")}

    def begin(self):
        if self.version < 5:
            self.side.insist("AddOffsetsToTxn", groupId=self.side.topic, **self.identity)

    def commit(self, value, member=None, **fields):
        topics = [topic_with(self.side, partitions=[offset(value), offset(value, 9)])]
        request = self.identity | committer(member) | {"groupId": self.side.topic, "topics": topics}
        return self.side.insist("TxnOffsetCommit", self.version, **request | fields)

    def end(self, commits):
        version = 4 if self.version < 5 else 5
        ended = self.side.insist("EndTxn", version, committed=commits, **self.identity)
        if version == 5:
            self.identity["producerEpoch"] = ended["producerEpoch"]
        wait_until(lambda: "UNSTABLE" not in str(fetch(self.side, stable=True)), "it has ended")
        return fetch(self.side, stable=True)


@pytest.mark.usefixtures("transaction_coordinators")
@pytest.mark.parametrize("version", range(7))
def test_commits_in_transactions(judge, version):
    def script(side):
        side.create()
        producer = Producer(side, version)
        seen = []
        for value, commits in [(5, True), (8, False)]:
            producer.begin()
            seen += [producer.commit(value), fetch(side), fetch(side, stable=True)]
            seen += [producer.end(commits)]
        producer.begin()
        return [*seen, producer.commit(13), commit(side, 2), producer.end(True)]

    judge.agrees(script)


@pytest.mark.usefixtures("transaction_coordinators")
@pytest.mark.parametrize("version", range(7))
def test_bad_commits_in_transactions(judge, version):
    stranger = {"memberId": "stranger", "generationId": 1}

    def script(side):
        side.create()
        fenced = Producer(side, version)
        producer = Producer(side, version)
        seen = {
            "not begun": producer.commit(1, stranger),
            "no group id": producer.commit(1, groupId=""),
            "an unknown transactional id": producer.commit(1, transactionalId="no-such-id"),
            "another producer": producer.commit(1, producerId=1 << 40),
            "a fenced producer": fenced.commit(1),
        }
        producer.begin()
        seen["no group"] = producer.commit(1, stranger)
        ann = settle_alone(side)
        return seen | {
            "an unknown member": producer.commit(2, stranger),
            "an old generation": producer.commit(3, ann | {"generationId": 0}),
            "a fenced instance": producer.commit(4, stranger, groupInstanceId="ann"),
            "nobody": producer.commit(5),
            "the member": producer.commit(6, ann),
            "the outcome": producer.end(True),
        }

    judge.agrees(script)


@pytest.mark.usefixtures("transaction_coordinators")
def test_all_stable_offsets_include_a_first_one_that_is_pending(judge):
    def script(side):
        side.create()
        producer = Producer(side, 5)
        producer.commit(5)
        topics = fetch(side, stable=True, topics=None)["groups"][0]["topics"]
        producer.end(False)
        return [partition["errorCode"] for topic in topics for partition in topic["partitions"]]

    because = "to leave the partition out would say that the group has never read it"
    judge.differs(script, kafka=[], reprise=["UNSTABLE_OFFSET_COMMIT"], because=because)


def test_a_group_that_is_named_twice_is_described_once(judge):
    def script(side):
        return len(describe(side, groups=[side.topic] * 2)["groups"])

    because = "a short request must not be able to ask for an endless response"
    judge.differs(script, kafka=2, reprise=1, because=because)
