"""What clients count on before and around their requests: versions, order, and finding things."""

import pytest

from interop.batches import batch
from interop.judge import GROUP, LATEST, TRANSACTION, new_topic
from interop.wire import CLOSED, at_version

SOFTWARE = {"clientSoftwareName": "wire", "clientSoftwareVersion": "1"}
INTERNAL_TOPICS = ["__consumer_offsets", "__transaction_state"]


def test_too_new_an_api_versions_is_told_what_is_served(judge):
    def script(side):
        with side.connect() as connection:
            connection.send("ApiVersions", 0, {}, edit=lambda data: at_version(99)(data) + b"\0?")
            refusal = connection.receive()
            connection.send("ApiVersions", 3, SOFTWARE)
            return refusal, connection.receive()["errorCode"]

    refusal, second_try = judge.agrees(script)
    assert (refusal["errorCode"], second_try) == ("UNSUPPORTED_VERSION", "NONE")


def test_a_client_may_have_no_id(judge):
    def script(side):
        with side.connect() as connection:
            connection.send(
                "ApiVersions", 3, SOFTWARE, edit=lambda data: data.replace(b"\0\4wire", b"\xff\xff")
            )
            return connection.receive()["errorCode"]

    assert judge.agrees(script) == "NONE"


def test_bytes_after_a_request_are_ignored(judge):
    def script(side):
        with side.connect() as connection:
            connection.send("Metadata", 12, {"topics": []}, edit=lambda data: data + b"\0\0\0")
            return connection.receive()

    assert judge.agrees(script) != CLOSED


def test_metadata_right_behind_api_versions(judge):
    def script(side):
        with side.connect() as connection:
            connection.send("ApiVersions", 0, {})
            connection.send("Metadata", 0, {"topics": []})
            return connection.receive()["errorCode"], connection.receive()["brokers"]

    judge.agrees(script)


def test_responses_wait_behind_a_parked_fetch(judge):
    def script(side):
        side.create()
        topics = [{"topic": side.topic, "partitions": [{"partitionMaxBytes": 1 << 20}]}]
        with side.connect() as connection:
            connection.send("Fetch", 12, {"maxWaitMs": 30_000, "minBytes": 1, "topics": topics})
            connection.send("Metadata", 12, {"topics": []})
            side.produce(batch())
            return connection.receive(), connection.receive()

    fetched, _ = judge.agrees(script)
    assert fetched["responses"][0]["partitions"][0]["records"]


@pytest.mark.parametrize("partition", [0, 7], ids=["sound", "unsound"])
def test_acks_0_gets_silence_or_a_closed_connection(judge, partition):
    def script(side):
        side.create()
        data = {"name": side.topic, "partitionData": [{"index": partition, "records": batch()}]}
        with side.connect() as connection:
            connection.send("Produce", 9, {"acks": 0, "topicData": [data]})
            connection.send("Metadata", 12, {"topics": []})
            return connection.receive()

    assert (judge.agrees(script) == CLOSED) == (partition == 7)


@pytest.mark.parametrize("feature", ["group.version", "transaction.version"])
def test_finalized_features(judge, feature):
    def script(side):
        answer = side.call("ApiVersions", **SOFTWARE)
        [finalized] = (each for each in answer["finalizedFeatures"] if each["name"] == feature)
        [supported] = (each for each in answer["supportedFeatures"] if each["name"] == feature)
        return answer["finalizedFeaturesEpoch"] >= 0, finalized, supported["maxVersion"]

    has_an_epoch, _, _ = judge.agrees(script)
    assert has_an_epoch


@pytest.mark.usefixtures("group_coordinators", "transaction_coordinators")
class TestCoordinators:
    @pytest.mark.parametrize("kind", [GROUP, TRANSACTION], ids=["group", "transaction"])
    @pytest.mark.parametrize("keys", [[], [""], ["a", "b", "a"]], ids=str)
    def test_finding_several(self, judge, kind, keys):
        judge.agrees(lambda side: side.call("FindCoordinator", keyType=kind, coordinatorKeys=keys))

    @pytest.mark.parametrize("name", INTERNAL_TOPICS)
    def test_an_internal_topic_is_compacted_and_closed_to_clients(self, judge, name):
        def script(side):
            side.topic = name
            [described] = side.metadata()["topics"]
            [policy] = side.describe_configs(["cleanup.policy"])["configs"]
            [created] = side.call("CreateTopics", topics=[new_topic(name)])["topics"]
            return {
                "described": described,
                "policy": policy["value"],
                "created": created["errorCode"],
                "produced": side.produce(batch(), 12)["errorCode"],
                "read": side.list_offset(LATEST)["errorCode"],
            }

        assert judge.agrees(script)["described"]["isInternal"]
