"""Producers and their transactions. Each version has a transactional id of its own.

Each unsound request comes from a producer that a successor has fenced, where the API names one.
"""

from functools import partial

from interop.batches import TRANSACTIONAL, batch
from interop.calls.groups import committed, group_of, offsets
from interop.judge import LATEST

# The last versions before a transaction got an epoch of its own.
OLD_PRODUCE, OLD_ADD_PARTITIONS = 11, 3


def init(side, version=None, **request):
    return side.insist("InitProducerId", version, **{"transactionTimeoutMs": 60_000} | request)


def new_producer(side, version, fenced=False):
    named = {"transactionalId": f"{side.topic}-v{version}"}
    answer = init(side, **named)
    if fenced:
        init(side, **named)
    return named | {name: answer[name] for name in ("producerId", "producerEpoch")}


def init_producer_id(side, version):
    name = f"{side.topic}-v{version}"
    return [init(side, version, transactionalId=each) for each in (None, name, name)]


def init_a_stranger(side, version):
    stranger = new_producer(side, version) | {"producerEpoch": 7}
    return [
        init(side, version, **stranger),
        init(side, version, transactionalId=side.topic, transactionTimeoutMs=2**31 - 1),
    ]


def add_partitions(side, producer, version):
    asked = producer | {"topics": [{"name": side.topic, "partitions": [0]}]}
    alone = {f"v3AndBelow{name[0].upper()}{name[1:]}": value for name, value in asked.items()}
    return side.insist("AddPartitionsToTxn", version, transactions=[asked], **alone)


def add_partitions_to_txn(side, version, fenced=False):
    return add_partitions(side, new_producer(side, version, fenced), version)


def add_offsets_to_txn(side, version, fenced=False):
    producer = new_producer(side, version, fenced)
    return side.insist("AddOffsetsToTxn", version, groupId=group_of(side, version), **producer)


def begin(side, version):
    """A producer that has written to the side's topic in an open transaction."""
    producer = new_producer(side, version)
    add_partitions(side, producer, OLD_ADD_PARTITIONS)
    who = {"producer": producer["producerId"], "epoch": producer["producerEpoch"]}
    records = batch(flags=TRANSACTIONAL, sequence=0, **who)
    answer = side.produce(records, OLD_PRODUCE, transactionalId=producer["transactionalId"])
    assert answer["errorCode"] == "NONE"
    return producer


def end_txn(side, version, fenced=False):
    producer = begin(side, version)
    if fenced:
        init(side, transactionalId=producer["transactionalId"])
    return side.insist("EndTxn", version, committed=True, **producer)


def txn_offset_commit(side, version):
    producer, group = new_producer(side, version), group_of(side, version)
    side.insist("AddOffsetsToTxn", groupId=group, **producer)
    request = {"groupId": group, "topics": offsets(side)}
    return [side.insist("TxnOffsetCommit", version, **request, **producer), committed(side, group)]


def txn_offset_commit_when_fenced(side, version):
    request = {"groupId": group_of(side, version), "topics": offsets(side)}
    producer = new_producer(side, version, fenced=True)
    return side.insist("TxnOffsetCommit", version, **request, **producer)


def write_txn_markers(side, version, partition=0):
    producer = begin(side, version)
    marker = {
        "producerId": producer["producerId"],
        "producerEpoch": producer["producerEpoch"],
        "transactionResult": False,
        "topics": [{"name": side.topic, "partitionIndexes": [partition]}],
    }
    return [side.call("WriteTxnMarkers", version, markers=[marker]), side.list_offset(LATEST)]


def describe_producers(side, version, partition=0):
    begin(side, version)
    topics = [{"name": side.topic, "partitionIndexes": [partition]}]
    return side.call("DescribeProducers", version, topics=topics)


def describe_transactions(side, version, names=None):
    names = names or [begin(side, version)["transactionalId"]]
    return side.call("DescribeTransactions", version, transactionalIds=names)


def list_transactions(side, version, state="Ongoing", pattern=".*"):
    return side.call(
        "ListTransactions",
        version,
        stateFilters=[state],
        producerIdFilters=[begin(side, version)["producerId"]],
        transactionalIdPattern=pattern,
    )


CALLS = {
    "AddOffsetsToTxn": (add_offsets_to_txn, partial(add_offsets_to_txn, fenced=True)),
    "AddPartitionsToTxn": (add_partitions_to_txn, partial(add_partitions_to_txn, fenced=True)),
    "DescribeProducers": (describe_producers, partial(describe_producers, partition=7)),
    "DescribeTransactions": (
        describe_transactions,
        partial(describe_transactions, names=["unknown", ""]),
    ),
    "EndTxn": (end_txn, partial(end_txn, fenced=True)),
    "InitProducerId": (init_producer_id, init_a_stranger),
    "ListTransactions": (
        list_transactions,
        partial(list_transactions, state="Unheard of", pattern="("),
    ),
    "TxnOffsetCommit": (txn_offset_commit, txn_offset_commit_when_fenced),
    "WriteTxnMarkers": (write_txn_markers, partial(write_txn_markers, partition=7)),
}
