"""The brokers and clusters that rows measure, by name, and how each is set up."""

from collections.abc import Callable, Collection
from contextlib import ExitStack
from pathlib import Path

from peer.broker import Broker, Settings, free_port
from peer.cluster import Cluster
from peer.kafka import Kafka
from peer.process import run
from peer.questions import HOST
from peer.reprise import Reprise

Site = Broker | Cluster

# As Kafka's own start script sets them.
KAFKA_COLLECTOR = (
    "-XX:+UseG1GC",
    "-XX:MaxGCPauseMillis=20",
    "-XX:InitiatingHeapOccupancyPercent=35",
    "-XX:MaxInlineLevel=15",
)
STOCK_KAFKA_JVM = ("-Xms1g", "-Xmx1g", *KAFKA_COLLECTOR)
KAFKA_JVM = ("-Xms2g", "-Xmx2g", "-XX:+AlwaysPreTouch", *KAFKA_COLLECTOR)

# A deleted topic frees its disk space before the next round, and not a minute later.
PROMPT_DELETION: Settings = {"log.segment.delete.delay.ms": 0, "log.initial.task.delay.ms": 0}
KAFKA_SETTINGS: Settings = {
    # The kernel sizes the socket buffers, as it does for Reprise.
    "socket.send.buffer.bytes": -1,
    "socket.receive.buffer.bytes": -1,
    "replica.socket.receive.buffer.bytes": -1,
    **PROMPT_DELETION,
}


def with_tls(broker: Broker) -> Broker:
    """Gives a node that is alone a second listener, with a certificate that signs itself."""
    key, certificate = broker.home / "key.pem", certificate_of(broker)
    subject = ["-subj", "/CN=broker", "-addext", f"subjectAltName=IP:{HOST}"]
    new_key = ["-newkey", "rsa:2048", "-nodes", "-keyout", str(key)]
    run(["openssl", "req", "-x509", "-days", "1", *subject, *new_key, "-out", certificate])
    store = broker.home / "store.pem"
    store.write_text(key.read_text() + certificate.read_text())
    broker.settings |= {
        "listeners": f"{broker.settings['listeners']},SSL://{HOST}:{free_port()}",
        "ssl.keystore.type": "PEM",
        "ssl.keystore.location": str(store),
    }
    if isinstance(broker, Kafka):
        protocols = "PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT,SSL:SSL"
        broker.settings["listener.security.protocol.map"] = protocols
    return broker


def certificate_of(broker: Broker) -> Path:
    return broker.home / "certificate.pem"


def tls_address_of(broker: Broker) -> str:
    return str(broker.settings["listeners"]).rpartition("SSL://")[2]


NODES: dict[str, Callable[[], Broker]] = {
    "kafka": lambda: with_tls(Kafka(KAFKA_SETTINGS, KAFKA_JVM)),
    "stock-kafka": lambda: Kafka(PROMPT_DELETION, STOCK_KAFKA_JVM),
    "reprise": lambda: with_tls(Reprise()),
    "reprise-with-workers": lambda: with_tls(Reprise({"num.io.threads": 2})),
    "reprise-without-journal": lambda: Reprise({"log.journal.bytes": 0}),
}
CLUSTERS: dict[str, Callable[[], Broker]] = {
    "three-kafkas": lambda: Kafka(KAFKA_SETTINGS, KAFKA_JVM),
    "three-reprises": Reprise,
}


def nodes_of(site: Site) -> list[Broker]:
    return list(site.nodes.values()) if isinstance(site, Cluster) else [site]


class Servers:
    """Those that rows share, so that Kafka stays warm. Each starts when it is first asked for."""

    def __init__(self, on_start: Callable[[Site], None]) -> None:
        self._on_start = on_start
        self._running: dict[str, tuple[Site, ExitStack]] = {}

    def __getitem__(self, name: str) -> Site:
        if name not in self._running:
            site = NODES[name]() if name in NODES else Cluster(CLUSTERS[name])
            cleanup = ExitStack()
            cleanup.enter_context(site)
            self._running[name] = site, cleanup
            self._on_start(site)
        return self._running[name][0]

    def stop_all_but(self, names: Collection[str] = ()) -> None:
        for name in self._running.keys() - set(names):
            self._running.pop(name)[1].close()
