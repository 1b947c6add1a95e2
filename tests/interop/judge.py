"""Kafka as the judge: a script runs against each broker, and what it saw must be the same."""

import difflib
import itertools
import pprint
from typing import NamedTuple

import pytest

from interop.batches import read_batches
from interop.masks import Masks
from interop.wire import CLOSED, Connection
from peer.process import wait_until
from peer.questions import HOST

UNKNOWN_TOPIC_ID = "dW5rbm93bi10b3BpYy1pZA"

TOPIC, BROKER = 2, 4
LATEST, EARLIEST, MAX_TIMESTAMP, EARLIEST_LOCAL, LATEST_TIERED = -1, -2, -3, -4, -5
GROUP, TRANSACTION = 0, 1

# The errors after which a client asks again, and that depend on how fast a broker is.
NOT_YET = (
    "CONCURRENT_TRANSACTIONS",
    "COORDINATOR_LOAD_IN_PROGRESS",
    "COORDINATOR_NOT_AVAILABLE",
    "NOT_COORDINATOR",
)

marker_numbers = itertools.count()


def named_values(config):
    return [{"name": name, "value": value} for name, value in config.items()]


def new_topic(name, config=None, **fields):
    defaults = {"numPartitions": 1, "replicationFactor": 1}
    return {"name": name, **defaults, "configs": named_values(config or {}), **fields}


class Side:
    """One broker as a script sees it. Requests go at the newest version that Reprise serves."""

    def __init__(self, wire, broker, versions, topic):
        self.broker = broker
        self.versions = versions
        self.topic = topic
        self.topic_id = UNKNOWN_TOPIC_ID
        self.masks = Masks()
        # The latest request of each API and version that has been called.
        self.sent = {}
        self._wire = wire

    def call(self, api, version=None, **request):
        return self.begin(api, version, **request)()

    def begin(self, api, version=None, **request):
        """Sends a request that the broker may hold. Returns a function that awaits the response."""
        version = self.versions[api][-1] if version is None else version
        self.sent[api, version] = request
        connection = self.connect()
        connection.send(api, version, request)

        def finish():
            with connection:
                response = connection.receive()
            self.masks.learn(response)
            return response

        return finish

    def insist(self, api, version=None, **request):
        """Asks again for as long as the response holds an error that means "not yet"."""
        responses = []

        def is_answered():
            responses.append(self.call(api, version, **request))
            return not any(error in NOT_YET for error in errors_in(responses[-1]))

        wait_until(is_answered, f"{self.broker.name} answers {api}", timeout=60)
        return responses[-1]

    def connect(self, source=HOST):
        return Connection(self._wire, self.broker, source)

    def await_groups(self):
        """Until the group coordinator serves. A judged broker has one partition for all groups."""
        self.insist("FindCoordinator", keyType=GROUP, coordinatorKeys=["any"])
        self.insist("DescribeGroups", groups=["any"])

    def await_transactions(self):
        self.insist("FindCoordinator", keyType=TRANSACTION, coordinatorKeys=["any"])
        self.insist("DescribeTransactions", transactionalIds=["any"])
        self.insist("InitProducerId", transactionalId=None)

    def create(self, config=None, partitions=1):
        # Kafka would soon delete records from long ago.
        config = {"retention.ms": "-1", **(config or {})}
        self.topic_id = self._create(new_topic(self.topic, config, numPartitions=partitions))

    def settle(self):
        """Waits until the broker has acted on all that its controller has accepted.

        It acts in order, but on several changes at once. So it has finished with all that came
        before one new topic by the time that it serves a second, made after it served the first.
        """
        for _ in range(2):
            self._create(new_topic(f"marker{next(marker_numbers)}"))

    def produce(self, records, version=None, partition=0, acks=-1, **request):
        data = self._with_both_names(
            "name", partitionData=[{"index": partition, "records": records}]
        )
        request |= {"acks": acks, "timeoutMs": 30_000, "topicData": [data]}
        answer = self.call("Produce", version, **request)
        return answer if answer == CLOSED else answer["responses"][0]["partitionResponses"][0]

    def fetch_response(self, partitions, version=None, **request):
        wanted = [{"partitionMaxBytes": 1 << 20, **partition} for partition in partitions]
        topics = [self._with_both_names("topic", partitions=wanted)]
        return self.call("Fetch", version, topics=topics, **request)

    def fetch(self, offset, version=None, **partition):
        answer = self.fetch_response([{"fetchOffset": offset, **partition}], version)
        return answer if answer == CLOSED else answer["responses"][0]["partitions"][0]

    def stored(self):
        """Every batch in the topic's first partition."""
        return list(read_batches(self.fetch(0, partitionMaxBytes=1 << 24)["records"]))

    def list_offset(self, time, version=None, topic=None, **partition):
        topics = [{"name": topic or self.topic, "partitions": [{"timestamp": time, **partition}]}]
        answer = self.call("ListOffsets", version, replicaId=-1, timeoutMs=30_000, topics=topics)
        return answer["topics"][0]["partitions"][0]

    def delete_records(self, offset, version=None, partition=0):
        cut = {"name": self.topic, "partitions": [{"partitionIndex": partition, "offset": offset}]}
        return self.call("DeleteRecords", version, topics=[cut], timeoutMs=30_000)

    def metadata(self, version=None):
        may_create = version is not None and version < 4
        topics = [{"name": self.topic}]
        return self.call("Metadata", version, topics=topics, allowAutoTopicCreation=may_create)

    def describe_configs(self, keys, version=None, kind=TOPIC, name=None, synonyms=False):
        resource = {
            "resourceType": kind,
            "resourceName": self.topic if name is None else name,
            "configurationKeys": keys,
        }
        answer = self.call(
            "DescribeConfigs", version, resources=[resource], includeSynonyms=synonyms
        )
        return answer["results"][0]

    def _with_both_names(self, name_field, **fields):
        """Each version sends either the name or the id, and ignores the other."""
        return {name_field: self.topic, "topicId": self.topic_id, **fields}

    def _create(self, topic):
        [created] = self.call("CreateTopics", topics=[topic])["topics"]
        assert created["errorCode"] == "NONE", created

        def is_served(index):
            end = self.list_offset(LATEST, topic=topic["name"], partitionIndex=index)
            return end["errorCode"] == "NONE"

        indexes = range(topic["numPartitions"])
        wait_until(lambda: all(map(is_served, indexes)), f"{topic['name']} is served")
        return created["topicId"]


def errors_in(response):
    """Every error code at any depth, NONE included."""
    if isinstance(response, dict):
        for name, value in response.items():
            is_error = name in ("errorCode", "partitionErrorCode")
            yield from [value] if is_error else errors_in(value)
    elif isinstance(response, list | tuple):
        for item in response:
            yield from errors_in(item)


class Judge(NamedTuple):
    kafka: Side
    reprise: Side

    def agrees(self, script):
        """Returns what both saw."""
        theirs, ours = (side.masks.apply(script(side)) for side in self)
        if theirs != ours:
            lines = (pprint.pformat(seen, width=96).splitlines() for seen in (theirs, ours))
            difference = difflib.unified_diff(*lines, "Kafka", "Reprise", lineterm="", n=6)
            pytest.fail("\n".join(line[:200] for line in difference), pytrace=False)
        return ours

    def differs(self, script, *, kafka, reprise, because):
        """Pins both answers where Reprise departs from Kafka on purpose."""
        assert script(self.kafka) == kafka
        assert script(self.reprise) == reprise, because
