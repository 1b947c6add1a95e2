"""Five clients share a topic in a group, commit, and use transactions, on three nodes."""

import pytest

from interop.applications import APPLICATIONS
from interop.clients import read_topic
from interop.groups import Group
from peer.process import wait_until
from peer.topics import create_topic

PARTITIONS = 4
LOT = 200


def lot(name, size=LOT):
    return [f"{name}-{number}" for number in range(size)]


@pytest.mark.parametrize("application", APPLICATIONS, ids=str)
def test_members_share_a_topic_and_outlive_their_coordinator(wire, group_cluster, application):
    cluster, group = group_cluster, Group(wire, group_cluster, "readers")
    create_topic(cluster.nodes[1], "lines", PARTITIONS, replicas=3)
    application.produce(cluster, "lines", lot("alone"))

    with application.consume(cluster, "lines", group.name) as first:
        group.wait_for_commits(LOT, first)
        assert sorted(first.lines()) == sorted(lot("alone"))

        with application.consume(cluster, "lines", group.name) as second:
            group.wait_for_shares(application.protocol, [2, 2], first, second)
            application.produce(cluster, "lines", lot("shared"))
            group.wait_for_commits(2 * LOT, first, second)
            assert sorted(first.lines()[LOT:] + second.lines()) == sorted(lot("shared"))
            assert 0 < len(second.lines()) < LOT

            first.stop()
            group.wait_for_shares(application.protocol, [4], second)
            shared = len(second.lines())
            group.coordinator().kill()
            application.produce(cluster, "lines", lot("bereft"))
            group.wait_for_commits(3 * LOT, second)
            # It may repeat what it could not commit, but nothing that was committed before.
            assert set(second.lines()[shared:]) == set(lot("bereft"))
            second.stop()


@pytest.mark.parametrize("application", APPLICATIONS, ids=str)
def test_a_copy_in_transactions_shows_each_record_once(wire, group_cluster, application):
    cluster, group = group_cluster, Group(wire, group_cluster, "copiers")
    for topic in ("lines", "copies"):
        create_topic(cluster.nodes[1], topic, PARTITIONS, replicas=3)
    written = []

    # The second copier takes over the first one's transactional id and offsets.
    for name in ("first", "second"):
        written += lot(name, 10)
        application.produce(cluster, "lines", lot(name, 10))
        with application.copy(cluster, "lines", group.name, "copies") as copier:
            group.wait_for_commits(len(written), copier)
            copier.stop()

    with application.consume(cluster, "copies", "readers") as reader:
        wait_until(lambda: len(reader.lines()) >= len(written), "the copies are read")
        reader.stop()
        assert sorted(reader.lines()) == sorted(written)
    assert sorted(read_topic(cluster, "copies")) == sorted(written)
    aborted = [f"aborted {line}" for line in written]
    assert sorted(read_topic(cluster, "copies", "read_uncommitted")) == sorted(written + aborted)
