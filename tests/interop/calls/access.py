"""The APIs of security, on brokers that have neither an authorizer nor SASL."""

from functools import partial

ANY, MATCH, LITERAL, PREFIXED = 1, 2, 3, 4
TOPIC, GROUP, CLUSTER, TRANSACTIONAL_ID = 2, 3, 4, 5
ALL, READ, WRITE = 2, 3, 4
DENY, ALLOW = 2, 3
SHA_256 = 1
BY_NAME = 0


def acl(name, kind=TOPIC, **fields):
    resource = {"resourceType": kind, "resourceName": name, "resourcePatternType": LITERAL}
    entry = {"principal": "User:*", "host": "*", "operation": ALL, "permissionType": ALLOW}
    return resource | entry | fields


def acl_filter(name=None, pattern=ANY, **fields):
    resource = {"resourceTypeFilter": ANY, "resourceNameFilter": name, "patternTypeFilter": pattern}
    entry = {"principalFilter": None, "hostFilter": None, "operation": ANY, "permissionType": ANY}
    return resource | entry | fields


def create_acls(side, version):
    return side.call("CreateAcls", version, creations=[acl(side.topic)])


def describe_acls(side, version):
    return side.call("DescribeAcls", version, **acl_filter(side.topic))


def delete_acls(side, version):
    return side.call("DeleteAcls", version, filters=[acl_filter(side.topic)])


def alter_quotas(side, version, value=1e9):
    entity = [{"entityType": "user", "entityName": side.topic}]
    entry = {"entity": entity, "ops": [{"key": "producer_byte_rate", "value": value}]}
    return side.call("AlterClientQuotas", version, entries=[entry])


def describe_quotas(side, version, match=BY_NAME):
    alter_quotas(side, None)
    side.settle()
    condition = {"entityType": "user", "matchType": match, "match": side.topic}
    return side.call("DescribeClientQuotas", version, components=[condition])


def alter_credentials(side, version, iterations=4096):
    secret = {"salt": b"salt", "saltedPassword": bytes(32), "iterations": iterations}
    upsertion = {"name": side.topic, "mechanism": SHA_256, **secret}
    return side.call("AlterUserScramCredentials", version, upsertions=[upsertion])


def describe_credentials(side, version, user=None):
    alter_credentials(side, None)
    side.settle()
    return side.call("DescribeUserScramCredentials", version, users=[{"name": user or side.topic}])


def shake_hands(side, version):
    return side.call("SaslHandshake", version, mechanism="PLAIN")


def authenticate(side, version):
    return side.call("SaslAuthenticate", version, authBytes=b"\0alice\0sesame")


def unregister(side, version):
    return side.call("UnregisterBroker", version, brokerId=99)


# On such a broker, even a sound request is refused.
ALWAYS_REFUSED = {
    "CreateAcls": create_acls,
    "DeleteAcls": delete_acls,
    "DescribeAcls": describe_acls,
    "SaslAuthenticate": authenticate,
    "SaslHandshake": shake_hands,
    "UnregisterBroker": unregister,
}

CALLS = {api: (call, call) for api, call in ALWAYS_REFUSED.items()} | {
    "AlterClientQuotas": (alter_quotas, partial(alter_quotas, value=0.5)),
    "AlterUserScramCredentials": (alter_credentials, partial(alter_credentials, iterations=1)),
    "DescribeClientQuotas": (describe_quotas, partial(describe_quotas, match=7)),
    "DescribeUserScramCredentials": (
        describe_credentials,
        partial(describe_credentials, user="nobody"),
    ),
}
