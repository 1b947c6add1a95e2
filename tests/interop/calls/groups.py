"""Groups and their offsets. Each version has a group of its own."""

from functools import partial

from interop.judge import GROUP

STRANGER = "stranger"


def group_of(side, version):
    return f"{side.topic}-v{version}"


def find_coordinator(side, version, key_type=GROUP):
    keys = {"key": side.topic, "coordinatorKeys": [side.topic]}
    return side.call("FindCoordinator", version, keyType=key_type, **keys)


def join(side, group, version=None, session_timeout=60_000):
    """The last answer is the one that admits the member."""
    request = {
        "groupId": group,
        "sessionTimeoutMs": session_timeout,
        "rebalanceTimeoutMs": 60_000,
        "protocolType": "cards",
        "protocols": [{"name": "deal", "metadata": b"wish"}],
        "reason": "to play",
    }
    first = side.call("JoinGroup", version, **request)
    if first["errorCode"] != "MEMBER_ID_REQUIRED":
        return [first]
    return [first, side.call("JoinGroup", version, memberId=first["memberId"], **request)]


def join_group(side, version, **how):
    return join(side, group_of(side, version), version, **how)


def new_member(side, version):
    group = group_of(side, version)
    joined = join(side, group)[-1]
    return {"groupId": group, "generationId": 1, "memberId": joined["memberId"]}


def sync(side, member, version=None):
    assignments = [{"memberId": member["memberId"], "assignment": b"hand"}]
    protocol = {"protocolType": "cards", "protocolName": "deal"}
    return side.call("SyncGroup", version, assignments=assignments, **protocol, **member)


def stable_member(side, version):
    member = new_member(side, version)
    assert sync(side, member)["errorCode"] == "NONE"
    return member


def sync_group(side, version, **mistake):
    return sync(side, new_member(side, version) | mistake, version)


def heartbeat(side, version, **mistake):
    return side.call("Heartbeat", version, **stable_member(side, version) | mistake)


def leave_group(side, version, leaver=None):
    member = stable_member(side, version)
    who = {"memberId": leaver or member["memberId"]}
    return side.call("LeaveGroup", version, groupId=member["groupId"], members=[who], **who)


def offsets(side, partition=0):
    offset = {
        "partitionIndex": partition,
        "committedOffset": 2,
        "committedLeaderEpoch": 0,
        "committedMetadata": "note",
    }
    return [{"name": side.topic, "topicId": side.topic_id, "partitions": [offset]}]


def commit(side, group, version=None, **request):
    return side.call("OffsetCommit", version, groupId=group, topics=offsets(side), **request)


def committed(side, group, version=None, partitions=(0,)):
    topic = {"name": side.topic, "partitionIndexes": partitions}
    groups = [{"groupId": group, "topics": [topic | {"topicId": side.topic_id}]}]
    return side.insist("OffsetFetch", version, groups=groups, groupId=group, topics=[topic])


def offset_commit(side, version, generation=1):
    member = stable_member(side, version)
    who = {"memberId": member["memberId"], "generationIdOrMemberEpoch": generation}
    return [commit(side, member["groupId"], version, **who), committed(side, member["groupId"])]


def offset_fetch(side, version, partitions=(0,)):
    commit(side, group_of(side, version))
    return committed(side, group_of(side, version), version, partitions)


def offset_delete(side, version, group=None):
    commit(side, group_of(side, version))
    topics = [{"name": side.topic, "partitions": [{"partitionIndex": 0}]}]
    answer = side.call(
        "OffsetDelete", version, groupId=group or group_of(side, version), topics=topics
    )
    return [answer, committed(side, group_of(side, version))]


def describe_groups(side, version, group=None):
    groups = [group or stable_member(side, version)["groupId"]]
    return side.call("DescribeGroups", version, groups=groups, includeAuthorizedOperations=True)


def list_groups(side, version, state="Stable"):
    group = stable_member(side, version)["groupId"]
    answer = side.call("ListGroups", version, statesFilter=[state], typesFilter=["classic"])
    return answer | {"groups": [each for each in answer["groups"] if each["groupId"] == group]}


def delete_an_empty_group(side, version):
    commit(side, group_of(side, version))
    return side.call("DeleteGroups", version, groupsNames=[group_of(side, version)])


def delete_a_live_group(side, version):
    group = stable_member(side, version)["groupId"]
    return side.call("DeleteGroups", version, groupsNames=[group, "unknown"])


def consumer_group_heartbeat(side, version, assignor="uniform"):
    return side.call(
        "ConsumerGroupHeartbeat",
        version,
        groupId=group_of(side, version),
        memberId="named-by-itself" if version >= 1 else "",
        rebalanceTimeoutMs=60_000,
        subscribedTopicNames=[side.topic],
        serverAssignor=assignor,
        topicPartitions=[],
    )


def consumer_group_describe(side, version, form=consumer_group_heartbeat):
    form(side, version)
    asked = {"groupIds": [group_of(side, version)], "includeAuthorizedOperations": True}
    return side.call("ConsumerGroupDescribe", version, **asked)


CALLS = {
    "ConsumerGroupDescribe": (
        consumer_group_describe,
        partial(consumer_group_describe, form=stable_member),
    ),
    "ConsumerGroupHeartbeat": (
        consumer_group_heartbeat,
        partial(consumer_group_heartbeat, assignor="unknown"),
    ),
    "DeleteGroups": (delete_an_empty_group, delete_a_live_group),
    "DescribeGroups": (describe_groups, partial(describe_groups, group="unknown")),
    "FindCoordinator": (find_coordinator, partial(find_coordinator, key_type=9)),
    "Heartbeat": (heartbeat, partial(heartbeat, generationId=5)),
    "JoinGroup": (join_group, partial(join_group, session_timeout=1)),
    "LeaveGroup": (leave_group, partial(leave_group, leaver=STRANGER)),
    "ListGroups": (list_groups, partial(list_groups, state="Unheard of")),
    "OffsetCommit": (offset_commit, partial(offset_commit, generation=5)),
    "OffsetDelete": (offset_delete, partial(offset_delete, group="unknown")),
    "OffsetFetch": (offset_fetch, partial(offset_fetch, partitions=(-1, 7))),
    "SyncGroup": (sync_group, partial(sync_group, memberId=STRANGER)),
}
