"""What an onlooker can see of a group on a cluster."""

import struct

from peer.process import wait_until

# Tests form many groups, one after the other.
QUICK_GROUPS = {
    "group.initial.rebalance.delay.ms": 0,
    "group.consumer.min.heartbeat.interval.ms": 500,
    "group.consumer.heartbeat.interval.ms": 500,
}


class NotYetError(Exception):
    """The group is between coordinators."""


class Group:
    """It asks by hand, since librdkafka's admin client crashes on NOT_COORDINATOR."""

    def __init__(self, wire, cluster, name):
        self.name = name
        self._wire, self._cluster = wire, cluster

    def coordinator(self):
        found = self._wire.call(
            self._cluster.any_running(), "FindCoordinator", 3, {"key": self.name}
        )
        node = self._cluster.nodes.get(found["nodeId"])
        if node is None or not node.is_running():
            raise NotYetError
        return node

    def committed(self, topic=None):
        """The sum of its offsets, in one topic or in all."""
        answer = self._ask("OffsetFetch", 7, groupId=self.name, topics=None)
        if answer["errorCode"] != "NONE":
            raise NotYetError
        topics = [each for each in answer["topics"] if topic in (None, each["name"])]
        return sum(
            partition["committedOffset"] for each in topics for partition in each["partitions"]
        )

    def shares(self, protocol):
        """How many partitions each member has, fewest first. None while they are being shared."""
        if protocol == "classic":
            [group] = self._ask("DescribeGroups", 6, groups=[self.name])["groups"]
        else:
            [group] = self._ask("ConsumerGroupDescribe", 1, groupIds=[self.name])["groups"]
        if group["groupState"] not in ("Stable", "Empty"):
            return None
        return sorted(map(_share_of, group["members"]))

    def wait_for_shares(self, protocol, shares, *members):
        self.wait_for(lambda: self.shares(protocol) == shares, f"has shares of {shares}", *members)

    def wait_for_commits(self, total, *members):
        self.wait_for(lambda: self.committed() == total, f"has committed {total}", *members)

    def wait_for(self, condition, what, *members):
        def holds():
            for member in members:
                member.check()
            try:
                return condition()
            except NotYetError:
                return False

        wait_until(holds, f"group {self.name} {what}", pause=0.05)

    def _ask(self, api, version, **request):
        return self._wire.call(self.coordinator(), api, version, request)


def _share_of(member):
    """For a member that reads one topic."""
    if "assignment" in member:
        return sum(len(each["partitions"]) for each in member["assignment"]["topicPartitions"])
    assignment = member["memberAssignment"]
    if not assignment or struct.unpack_from(">2xi", assignment) == (0,):
        return 0
    (name_size,) = struct.unpack_from(">6xh", assignment)
    return struct.unpack_from(">i", assignment, 8 + name_size)[0]
