"""With an authorizer on, ACLs are kept as Kafka keeps them, and refusals look like Kafka's."""

import pytest

from interop.batches import batch
from interop.calls import CALLS
from interop.calls.access import (
    CLUSTER,
    DENY,
    GROUP,
    LITERAL,
    MATCH,
    PREFIXED,
    READ,
    TOPIC,
    TRANSACTIONAL_ID,
    acl,
    acl_filter,
)
from interop.conftest import judge_between, judged_settings
from interop.judge import errors_in
from interop.wire import CLOSED
from peer.kafka import Kafka

# Also loopback. All is denied to connections from it, and allowed to others.
STRANGER = "127.0.0.2"

AUTHORIZER = {
    "authorizer.class.name": "org.apache.kafka.metadata.authorizer.StandardAuthorizer",
    "allow.everyone.if.no.acl.found": "true",
}
OPEN_TO_ALL = {"ApiVersions", "DescribeCluster", "SaslAuthenticate", "SaslHandshake"}
# These refuse nobody, and leave out what the client may not see.
LISTINGS = {"ListGroups", "ListTransactions"}


@pytest.fixture(scope="module")
def guarded_brokers(wire, new_broker):
    pair = [kind(judged_settings(kind) | AUTHORIZER) for kind in (Kafka, new_broker)]
    names = {TOPIC: "*", GROUP: "*", TRANSACTIONAL_ID: "*", CLUSTER: "kafka-cluster"}
    acls = [acl(name, kind) for kind, name in names.items()]
    acls += [acl(name, kind, host=STRANGER, permissionType=DENY) for kind, name in names.items()]
    with pair[0], pair[1]:
        for side in judge_between(wire, *pair, "unused"):
            assert set(errors_in(side.call("CreateAcls", creations=acls))) == {"NONE"}
            side.settle()
            side.await_groups()
            side.await_transactions()
        yield pair


@pytest.fixture
def guarded(wire, guarded_brokers, topic):
    return judge_between(wire, *guarded_brokers, topic)


@pytest.mark.parametrize("api", sorted(CALLS.keys() - OPEN_TO_ALL))
def test_a_stranger_repeats_a_sound_request(guarded, api):
    sound, _ = CALLS[api]
    versions = guarded.reprise.versions[api]
    oldest_and_newest = sorted(
        {max(versions[0], 3) if api == "Produce" else versions[0], versions[-1]}
    )

    def script(side):
        side.create()
        side.produce(batch())
        errors = {}
        for version in oldest_and_newest:
            sound(side, version)
            with side.connect(source=STRANGER) as connection:
                connection.send(api, version, side.sent[api, version])
                answer = connection.receive()
            errors[version] = answer if answer == CLOSED else set(errors_in(answer))
        return errors

    errors = guarded.agrees(script)[versions[-1]]
    assert any(error.endswith("AUTHORIZATION_FAILED") for error in errors) or api in LISTINGS


@pytest.mark.parametrize("version", [1, 2, 3])
def test_acls_are_created_found_and_deleted(guarded, version):
    def script(side):
        alice = {"principal": f"User:{side.topic}", "operation": READ}
        creations = [
            acl("orders", **alice),
            acl("ord", resourcePatternType=PREFIXED, **alice),
            acl("orders", GROUP, **alice),
            acl("", **alice),
            acl("ours", CLUSTER, **alice),
            acl("orders", principal="alice"),
        ]
        created = side.call("CreateAcls", version, creations=creations)
        side.settle()
        hers = {"principalFilter": alice["principal"]}
        filters = [acl_filter("orders", pattern, **hers) for pattern in (LITERAL, PREFIXED, MATCH)]
        found = [side.call("DescribeAcls", version, **each) for each in filters]
        deleted = side.call("DeleteAcls", version, filters=filters[-1:])
        return list(errors_in(created)), found, deleted

    _, _, deleted = guarded.agrees(script)
    assert len(deleted["filterResults"][0]["matchingAcls"]) == 3
