"""Incremental fetch sessions go as Kafka's do."""

import pytest

from interop.batches import batch, read_batches

OPENING, CLOSING = 0, -1

pytestmark = pytest.mark.parametrize("version", [7, 12, 13, 18])


class Session:
    """Open on three partitions that hold one batch each, and have been read to their ends."""

    def __init__(self, side, version):
        self._side, self._version, self.id = side, version, 0
        self.connection = side.connect()
        side.create(partitions=3)
        for partition in range(3):
            side.produce(batch(), partition=partition)
        self.opening = self.fetch(OPENING, {0: 3, 1: 3, 2: 3})

    def fetch(self, epoch, offsets=None, forget=(), **request):
        named = {"topic": self._side.topic, "topicId": self._side.topic_id}
        partitions = [
            {"partition": partition, "fetchOffset": offset, "partitionMaxBytes": 1 << 20}
            for partition, offset in (offsets or {}).items()
        ]
        request |= {
            "sessionId": self.id,
            "sessionEpoch": epoch,
            "topics": [named | {"partitions": partitions}] if partitions else [],
            "forgottenTopicsData": [named | {"partitions": forget}] if forget else [],
        }
        self.connection.send("Fetch", self._version, request)
        answer = self.connection.receive()
        self.id = answer["sessionId"] or self.id
        for topic in answer["responses"]:
            for partition in topic["partitions"]:
                partition["records"] = list(read_batches(partition["records"]))
        return answer | {"sessionId": answer["sessionId"] != 0}


def partitions_in(answer):
    return [each["partitionIndex"] for topic in answer["responses"] for each in topic["partitions"]]


def test_only_news_is_sent(judge, version):
    def script(side):
        session = Session(side, version)
        quiet = session.fetch(1)
        side.produce(batch(), partition=1)
        unread = [session.fetch(2), session.fetch(3)]
        read = session.fetch(4, {1: 6})
        side.delete_records(2, partition=2)
        return [session.opening, quiet, *unread, read, session.fetch(5)]

    assert list(map(partitions_in, judge.agrees(script))) == [[0, 1, 2], [], [1], [1], [], [2]]


def test_partitions_are_forgotten_and_added(judge, version):
    def script(side):
        session = Session(side, version)
        side.produce(batch(), partition=1)
        return [session.fetch(1, forget=[1]), session.fetch(2, {1: 6}), session.fetch(3)]

    assert list(map(partitions_in, judge.agrees(script))) == [[], [1], []]


def test_an_error_is_repeated(judge, version):
    def script(side):
        session = Session(side, version)
        return [session.fetch(1, {0: 99, 7: 0}), session.fetch(2)]

    assert list(map(partitions_in, judge.agrees(script))) == [[0, 7], [0, 7]]


def test_a_wrong_epoch_leaves_the_session_open(judge, version):
    def script(side):
        session = Session(side, version)
        return [session.fetch(epoch) for epoch in (2, 1, 1, 2)]

    errors = [answer["errorCode"] for answer in judge.agrees(script)]
    assert errors == ["INVALID_FETCH_SESSION_EPOCH", "NONE"] * 2


def test_a_closed_session_is_not_found(judge, version):
    def script(side):
        session = Session(side, version)
        return [session.fetch(CLOSING, {0: 0}), session.fetch(1)]

    assert judge.agrees(script)[-1]["errorCode"] == "FETCH_SESSION_ID_NOT_FOUND"


def test_partitions_take_turns_in_a_small_response(judge, version):
    def script(side):
        session = Session(side, version)
        first = session.fetch(1, {0: 0, 1: 0, 2: 0}, maxBytes=1)
        return [first, session.fetch(2, maxBytes=1), session.fetch(3, maxBytes=1)]

    assert list(map(partitions_in, judge.agrees(script))) == [[0], [1], [2]]


def test_a_session_belongs_to_its_connection(judge, version):
    def script(side):
        session = Session(side, version)
        session.connection = side.connect()
        return session.fetch(1)["errorCode"]

    because = "a session that ends with its connection needs no cache, and evicts no other"
    judge.differs(script, kafka="NONE", reprise="FETCH_SESSION_ID_NOT_FOUND", because=because)
