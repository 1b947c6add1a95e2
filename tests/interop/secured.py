"""Three nodes on which all is secured, their own traffic included, and their users."""

from interop.groups import QUICK_GROUPS
from interop.watching import WatchedNode
from peer.broker import free_port, write_properties
from peer.cluster import Cluster
from peer.paths import REPRISE
from peer.process import run
from peer.questions import HOST

SCRAM_MODULE = "org.apache.kafka.common.security.scram.ScramLoginModule"


def password_of(user):
    return f"secret-of-{user}"


def jaas_of(user):
    return f'{SCRAM_MODULE} required username="{user}" password="{password_of(user)}";'


class SecuredNode(WatchedNode):
    def __init__(self):
        super().__init__(QUICK_GROUPS)
        # For the few tests of outside suites that log in without TLS.
        self.clear_address = f"{HOST}:{free_port()}"

    def _serves(self):
        self.check()
        return self.says("ready")


class SecuredCluster(Cluster):
    """The user admin may do everything. No other exists yet."""

    def __init__(self):
        super().__init__(SecuredNode)
        self.home = self.nodes[1].home
        self.authority = self.home / "ca.pem"
        self._issue("ca", "/CN=Test authority")
        signed = ["-CA", self.authority, "-CAkey", self.home / "ca.key"]
        leaf = ["-addext", f"subjectAltName=IP:{HOST}", "-addext", "basicConstraints=CA:FALSE"]
        self._issue("node", "/CN=node", *signed, *leaf)
        for node in self.nodes.values():
            node.settings |= self._security_of(node)

    def _issue(self, name, subject, *options):
        key = ["-newkey", "rsa:2048", "-nodes", "-keyout", self.home / f"{name}.key"]
        certificate = ["-x509", "-days", "1", "-subj", subject, "-out", self.home / f"{name}.pem"]
        run(["openssl", "req", *key, *certificate, *options])

    def _security_of(self, node):
        addresses = {
            "SASL_SSL": node.address,
            "SASL_PLAINTEXT": node.clear_address,
            "CONTROLLER": node.controller_address,
        }
        return {
            "listeners": ",".join(f"{name}://{address}" for name, address in addresses.items()),
            "listener.security.protocol.map": "CONTROLLER:SASL_SSL",
            "inter.broker.listener.name": "SASL_SSL",
            "ssl.key.location": self.home / "node.key",
            "ssl.certificate.location": self.home / "node.pem",
            "ssl.truststore.location": self.authority,
            "sasl.enabled.mechanisms": "SCRAM-SHA-256,SCRAM-SHA-512,PLAIN",
            "sasl.jaas.config": jaas_of("node"),
            "sasl.initial.users": f"admin:{password_of('admin')}",
            "authorizer.class.name": "org.apache.kafka.metadata.authorizer.StandardAuthorizer",
            "super.users": "User:admin",
        }

    def java_settings(self, user):
        """A file for Kafka's tools, and for Reprise's."""
        settings = {
            "security.protocol": "SASL_SSL",
            "ssl.truststore.type": "PEM",
            "ssl.truststore.location": self.authority,
            "sasl.mechanism": "SCRAM-SHA-512",
            "sasl.jaas.config": jaas_of(user),
        }
        return write_properties(self.home / f"{user}.properties", settings)

    def librdkafka_settings(self, user, mechanism="SCRAM-SHA-256"):
        return {
            "bootstrap.servers": self.address,
            "security.protocol": "SASL_SSL",
            "ssl.ca.location": str(self.authority),
            "sasl.mechanism": mechanism,
            "sasl.username": user,
            "sasl.password": password_of(user),
        }

    def reprise(self, *words, stdin=b""):
        where = ["-b", self.address, "--command-config", self.java_settings("admin")]
        return run([REPRISE, *words, *where], stdin).decode()

    def add_user(self, user):
        self.reprise("user", "create", user, stdin=password_of(user).encode())
