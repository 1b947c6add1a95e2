"""Transactions in both generations of the protocol, with Kafka as the judge."""

import pytest

from interop.batches import TRANSACTIONAL, batch, open_batches
from interop.judge import errors_in
from peer.process import wait_until

pytestmark = pytest.mark.usefixtures("group_coordinators", "transaction_coordinators")

READ_COMMITTED = 1
# The newest versions of Produce and EndTxn in each generation.
FIRST, SECOND = (11, 4), (13, 5)
both_protocols = pytest.mark.parametrize("protocol", [FIRST, SECOND], ids=["first", "second"])


class Producer:
    """Holds the transactional id that is named as the side's topic."""

    def __init__(self, side, protocol=SECOND, timeout=60_000):
        self.side = side
        self.produce_version, self.end_version = protocol
        self.id = self.epoch = -1
        self.sequence = 0
        self.init(transactionTimeoutMs=timeout)

    def names(self, **changes):
        own = {"transactionalId": self.side.topic, "producerId": self.id}
        return own | {"producerEpoch": self.epoch} | changes

    def init(self, version=None, **changes):
        request = self.names(transactionTimeoutMs=60_000) | changes
        return self._follow(self.side.insist("InitProducerId", version, **request))

    def enlist(self, version=3, topics=None, verify=False, **changes):
        if topics is None:
            topics = [{"name": self.side.topic, "partitions": [0]}]
        names = self.names(**changes)
        older = {f"v3AndBelow{name[0].upper()}{name[1:]}": value for name, value in names.items()}
        return self.side.insist(
            "AddPartitionsToTxn",
            version,
            transactions=[names | {"verifyOnly": verify, "topics": topics}],
            v3AndBelowTopics=topics,
            **older,
        )

    def add_group(self, version=None, **changes):
        request = self.names(groupId=self.side.topic) | changes
        return self.side.insist("AddOffsetsToTxn", version, **request)

    def write(self, version=None, name="its own", **changes):
        fields = {"producer": self.id, "epoch": self.epoch, "sequence": self.sequence}
        answer = self.side.produce(
            batch(**({"flags": TRANSACTIONAL} | fields | changes)),
            version or self.produce_version,
            transactionalId=self.side.topic if name == "its own" else name,
        )
        if answer["errorCode"] == "NONE":
            self.sequence += 3
        return answer

    def begin(self):
        if self.end_version < 5:
            self.enlist()
        assert self.write()["errorCode"] == "NONE"

    def end(self, commit, version=None, **changes):
        version = self.end_version if version is None else version
        request = self.names(committed=commit) | changes
        answer = self._follow(self.side.insist("EndTxn", version, **request))
        wait_until(lambda: not self.state().startswith("Prepare"), "the markers are written")
        return answer

    def describe(self):
        answer = self.side.call("DescribeTransactions", transactionalIds=[self.side.topic])
        return answer["transactionStates"][0]

    def state(self):
        return self.describe()["transactionState"]

    def _follow(self, answer):
        given = (answer.get("producerId", -1), answer.get("producerEpoch", -1))
        if answer["errorCode"] == "NONE" and given[0] >= 0 and given != (self.id, self.epoch):
            self.id, self.epoch = given
            self.sequence = 0
        return answer


def started(side, protocol=SECOND, **options):
    side.create(partitions=2)
    return Producer(side, protocol, **options)


def read_committed(side, offset=0):
    answer = side.fetch_response([{"fetchOffset": offset}], isolationLevel=READ_COMMITTED)
    [partition] = answer["responses"][0]["partitions"]
    return partition | {"records": tuple(open_batches(partition["records"]))}


def producers_of(side, partitions=(0,), name=None):
    topic = {"name": name or side.topic, "partitionIndexes": list(partitions)}
    return side.call("DescribeProducers", topics=[topic])


def codes(*responses):
    return tuple(code for response in responses for code in errors_in(response))


@both_protocols
def test_a_commit_and_an_abort_step_by_step(judge, protocol):
    def script(side):
        producer = started(side, protocol)

        def look():
            return producer.describe(), producers_of(side), read_committed(side)

        seen = [look()]
        for commit in (True, False):
            producer.begin()
            seen += [producer.write(), look(), producer.end(commit), look()]
        return seen, read_committed(side, offset=11)

    judge.agrees(script)


@pytest.mark.parametrize("version", range(6))
def test_each_way_to_end_in_each_state(judge, version):
    def script(side):
        producer = started(side, SECOND if version == 5 else FIRST)
        seen = {}
        for before in (None, True, False):
            for commit in (True, False):
                for shift in (-1, 0, 1):
                    producer.init()
                    if before is not None:
                        producer.begin()
                        producer.end(before, version)
                    answer = producer.end(commit, version, producerEpoch=producer.epoch + shift)
                    seen[f"{before} {commit} {shift}"] = answer, producer.state()
        return seen

    judge.agrees(script)


def test_init_refuses_bad_timeouts_and_names(judge):
    def script(side):
        producer = started(side)
        timeouts = [producer.init(transactionTimeoutMs=ms) for ms in (-1, 0, 900_001, 900_000)]
        halves = [producer.init(producerId=-1), producer.init(producerEpoch=-1)]
        return timeouts, halves, producer.init(transactionalId=""), producer.describe()

    judge.agrees(script)


@pytest.mark.parametrize("version", range(3, 6))
def test_init_by_a_producer_that_says_who_it_was(judge, version):
    def script(side):
        producer = started(side)
        raised = [producer.init(version), producer.init(version)]
        retry = producer.init(version, producerEpoch=1)
        strangers = [producer.init(version, producerEpoch=epoch) for epoch in (0, 3)]
        strangers.append(producer.init(version, producerId=producer.id + 1_000_000))
        producer.begin()
        return raised, retry, strangers, producer.init(version), read_committed(side)

    judge.agrees(script)


@both_protocols
def test_a_new_producer_aborts_the_old_ones_transaction_and_fences_it(judge, protocol):
    def script(side):
        zombie = started(side, protocol)
        zombie.begin()
        successor = Producer(side, protocol)
        return {
            "successor": successor.describe(),
            "read": read_committed(side),
            "write": codes(*(zombie.write(version) for version in range(3, 14))),
            "enlist": codes(*(zombie.enlist(version) for version in range(6))),
            "add group": codes(*(zombie.add_group(version) for version in range(5))),
            "end": codes(*(zombie.end(True, version) for version in range(6))),
            "init": codes(*(zombie.init(version) for version in range(3, 6))),
        }

    judge.agrees(script)


@both_protocols
def test_a_transaction_times_out_and_its_producer_goes_on(judge, protocol):
    def script(side):
        producer = started(side, protocol, timeout=1000)
        producer.begin()
        wait_until(lambda: producer.state() == "CompleteAbort", "the transaction times out")
        refused = codes(producer.write(), producer.end(True))
        return refused, producer.end(False), producer.init(), read_committed(side)

    judge.agrees(script)


@pytest.mark.parametrize("version", range(6))
def test_enlisting_what_cannot_be(judge, version):
    def script(side):
        producer = started(side, FIRST)
        own = {"name": side.topic, "partitions": [0]}
        return [
            producer.enlist(version, [own, {"name": "unknown", "partitions": [0]}]),
            producer.enlist(version, [own | {"partitions": [0, 2, -1]}]),
            producer.enlist(version, producerId=producer.id + 1_000_000),
            producer.enlist(version, producerEpoch=1),
            producer.enlist(version, transactionalId="unknown"),
            producer.enlist(version, transactionalId=""),
            producer.describe(),
            producer.enlist(version, [own, {"name": "__consumer_offsets", "partitions": [0]}]),
            producer.describe(),
        ]

    judge.agrees(script)


@pytest.mark.parametrize("version", [4, 5])
def test_asking_whether_partitions_are_enlisted(judge, version):
    def script(side):
        producer = started(side, FIRST)
        both = [{"name": side.topic, "partitions": [0, 1]}]
        before = producer.enlist(version, both, verify=True)
        producer.enlist()
        return before, producer.enlist(version, both, verify=True), producer.describe()

    judge.agrees(script)


@pytest.mark.parametrize("version", range(5))
def test_enlisting_a_group(judge, version):
    def script(side):
        producer = started(side, FIRST)
        faults = [{"transactionalId": ""}, {"transactionalId": "unknown"}, {"producerEpoch": 1}]
        refused = [producer.add_group(version, **fault) for fault in faults]
        return refused, producer.add_group(version), producer.describe(), producer.end(True)

    judge.agrees(script)


@pytest.mark.parametrize("version", [3, 10, 11, 12, 13])
def test_writes_that_break_the_rules(judge, version):
    def script(side):
        producer = started(side, (version, 5 if version >= 12 else 4))
        faults = {
            "no name": {"name": None},
            "empty name": {"name": ""},
            "unknown name": {"name": "unknown"},
            "another producer": {"producer": producer.id + 1_000_000},
            "a later epoch": {"epoch": 1},
            "not enlisted, or out of order": {"sequence": 3},
        }
        seen = {name: codes(producer.write(**fault)) for name, fault in faults.items()}
        producer.begin()
        seen["outside the transaction"] = codes(producer.write(flags=0))
        seen["a gap"] = codes(producer.write(sequence=9))
        seen["a retry"] = producer.write(sequence=0)["baseOffset"]
        producer.end(False)
        seen["after the end"] = codes(producer.write(epoch=0, sequence=3))
        return seen

    judge.agrees(script)


def test_only_brokers_write_to_internal_topics(judge):
    def script(side):
        data = [{"index": 0, "records": batch()}]
        names = ("__consumer_offsets", "__transaction_state")
        topics = [{"name": name, "partitionData": data} for name in names]
        return codes(side.call("Produce", 12, acks=-1, timeoutMs=30_000, topicData=topics))

    judge.agrees(script)


@pytest.mark.parametrize("version", [1, 2])
def test_an_operator_writes_markers(judge, version):
    def script(side):
        producer = started(side)

        def abort(partition=0, **changes):
            marker = {
                "producerId": producer.id,
                "producerEpoch": producer.epoch,
                "transactionResult": False,
                "coordinatorEpoch": 0,
                "topics": [{"name": side.topic, "partitionIndexes": [partition]}],
            }
            return side.call("WriteTxnMarkers", version, markers=[marker | changes])

        producer.begin()
        producer.end(True)
        producer.begin()
        refused = [abort(producerEpoch=0), abort(coordinatorEpoch=-1), abort(partition=2)]
        written = [abort(transactionVersion=2), abort(), abort()]
        nothing = side.call("WriteTxnMarkers", version, markers=[])
        return refused, written, nothing, read_committed(side), producers_of(side)

    judge.agrees(script)


def test_describing_what_is_not_there(judge):
    def script(side):
        side.create()
        return [
            side.call("DescribeTransactions", transactionalIds=["", "unknown"]),
            producers_of(side, partitions=[0, 1, -1]),
            producers_of(side, name="unknown"),
            producers_of(side, name="no/name"),
        ]

    judge.agrees(script)


@pytest.mark.parametrize("version", range(3))
def test_listing_with_each_filter(judge, version):
    def script(side):
        producer = started(side)
        producer.begin()
        filters = [
            {},
            {"stateFilters": ["Ongoing", "Dead"]},
            {"stateFilters": ["Empty", "ongoing"]},
            {"stateFilters": ["Open"]},
            {"durationFilter": 60_000},
            *({"transactionalIdPattern": text} for text in ("", "topic", r"topic\d+", "(")),
        ]
        return [
            side.call("ListTransactions", version, producerIdFilters=[producer.id], **each)
            for each in filters
        ]

    judge.agrees(script)


def test_a_zombie_cannot_abort_its_successors_transaction(judge):
    def script(side):
        zombie = started(side)
        successor = Producer(side)
        successor.begin()
        zombie.init()
        return successor.end(True)["errorCode"]

    judge.differs(
        script,
        kafka="INVALID_TXN_STATE",
        reprise="NONE",
        because="the epoch is checked before the open transaction is aborted",
    )
