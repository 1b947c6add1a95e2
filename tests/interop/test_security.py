"""Outside clients and Kafka's tools, over SASL_SSL and under ACLs, on three secured nodes."""

import json

import confluent_kafka
import pytest

from interop.programs import go_program
from interop.secured import SecuredCluster, password_of
from peer.broker import write_properties
from peer.java import tool
from peer.process import PeerError, run, wait_until

TEXT = b"one\ntwo\nthree\n"
SCRAM = ("SCRAM-SHA-256", "SCRAM-SHA-512")


@pytest.fixture(scope="module")
def secured():
    with SecuredCluster() as cluster:
        yield cluster
        print(cluster.last_words())


def kafkas(cluster, name, *words, user="admin", stdin=b""):
    where = ["--bootstrap-server", cluster.address]
    settings = ["--command-config", cluster.java_settings(user)]
    return run(tool(name, *where, *settings, *words), stdin).decode()


def kcat(cluster, user, *words, mechanism="SCRAM-SHA-256", stdin=b""):
    settings = cluster.librdkafka_settings(user, mechanism)
    return run(["kcat", "-F", write_properties(cluster.home / "kcat", settings), *words], stdin)


def rights_to(topic):
    return ["--producer", "--consumer", "--topic", topic, "--group", topic]


@pytest.fixture
def user(secured, topic):
    """It may write and read its topic, in a group of the same name."""
    name = f"user-of-{topic}"
    secured.add_user(name)
    secured.reprise("acl", "add", "--allow", name, *rights_to(topic))
    secured.reprise("topic", "create", topic)
    secured.reprise("topic", "create", f"{topic}-hidden")
    return name


@pytest.mark.parametrize("mechanism", [*SCRAM, "PLAIN"])
def test_kcat_does_what_it_may_and_no_more(secured, user, topic, mechanism):
    def as_user(*words, stdin=b""):
        return kcat(secured, user, *words, mechanism=mechanism, stdin=stdin)

    as_user("-P", "-t", topic, "-X", "enable.idempotence=true", stdin=TEXT)
    assert as_user("-G", topic, "-o", "beginning", "-c", "3", topic) == TEXT
    assert [each["topic"] for each in json.loads(as_user("-L", "-J"))["topics"]] == [topic]
    with pytest.raises(PeerError, match="Topic authorization failed"):
        as_user("-P", "-t", f"{topic}-hidden", stdin=TEXT)


def test_java_does_what_it_may_and_no_more(secured, user, topic):
    kafkas(secured, "ConsoleProducer", "--topic", topic, user=user, stdin=TEXT)
    whole = ["--topic", topic, "--group", topic, "--from-beginning", "--max-messages", "3"]
    assert kafkas(secured, "consumer.ConsoleConsumer", *whole, user=user) == TEXT.decode()
    assert kafkas(secured, "TopicCommand", "--list", user=user).split() == [topic]
    with pytest.raises(PeerError, match="TopicAuthorizationException"):
        kafkas(secured, "TopicCommand", "--delete", "--topic", topic, user=user)


def test_franz_go_does_what_it_may_and_no_more(secured, user, topic):
    franz = [*go_program("franz"), secured.address, secured.authority, user, password_of(user)]
    with pytest.raises(PeerError, match="TRANSACTIONAL_ID_AUTHORIZATION_FAILED"):
        run([*franz, topic], TEXT)
    secured.reprise(
        "acl", "add", "--allow", user, "--operation", "write", "--transactional-id", topic
    )
    assert run([*franz, topic], TEXT) == TEXT


def test_kafkas_tools_give_list_and_take_back(secured, topic):
    user = "carol"
    entity = ["--entity-type", "users", "--entity-name", user]
    for mechanism in SCRAM:
        credential = f"{mechanism}=[password={password_of(user)}]"
        kafkas(secured, "ConfigCommand", "--alter", *entity, "--add-config", credential)
    kafkas(secured, "AclCommand", "--add", "--allow-principal", f"User:{user}", *rights_to(topic))
    kcat(secured, user, "-P", "-t", topic, stdin=TEXT)

    kafkas(secured, "ConfigCommand", "--alter", *entity, "--add-config", "consumer_byte_rate=4096")
    described = kafkas(secured, "ConfigCommand", "--describe", *entity)
    assert "consumer_byte_rate=4096" in described
    assert "SCRAM-SHA-512=iterations=" in described

    assert f"User:{user}" in kafkas(secured, "AclCommand", "--list", "--topic", topic)
    kafkas(secured, "AclCommand", "--remove", "--force", "--topic", topic)
    assert f"User:{user}" not in kafkas(secured, "AclCommand", "--list", "--topic", topic)
    wait_until(lambda: topic.encode() not in kcat(secured, user, "-L"), "the topic is hidden")

    for mechanism in SCRAM:
        kafkas(secured, "ConfigCommand", "--alter", *entity, "--delete-config", mechanism)
    with pytest.raises(PeerError, match="Authentication failed"):
        kafkas(secured, "TopicCommand", "--list", user=user)


def test_librdkafka_is_told_of_its_quota(secured, user, topic):
    secured.reprise("quota", "set", "--user", user, "--produce-rate", "10000")
    pauses = []
    settings = secured.librdkafka_settings(user)
    producer = confluent_kafka.Producer(settings | {"throttle_cb": pauses.append})
    producer.produce(topic, bytes(120_000))
    assert producer.flush(60) == 0
    wait_until(lambda: producer.poll(0.1) or pauses, "the producer hears of it")
    assert 2 <= pauses[0].throttle_time < 3


def test_a_secured_cluster_outlives_a_node_and_shows_no_secret(secured, user, topic):
    kcat(secured, user, "-P", "-t", topic, stdin=TEXT)
    for node in secured.nodes.values():
        node.kill()
        node.start()
        secured.reprise("cluster", "health", "--wait", "2m")
    assert kcat(secured, user, "-C", "-t", topic, "-e") == TEXT

    broker = ["--entity-type", "brokers", "--entity-name", "1"]
    shown = [kafkas(secured, "ConfigCommand", "--describe", "--all", *broker)]
    for node in secured.nodes.values():
        shown += [node.log.read_text(), node.get("/metrics")[1]]
    assert "sasl.jaas.config" in shown[0]
    assert not any(password_of("") in text for text in shown)
