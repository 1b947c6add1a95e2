"""Kafka Connect in distributed mode keeps its connectors, their states and their offsets."""

import json
import urllib.error
import urllib.request

from interop.clients import read_topic
from interop.groups import Group
from interop.programs import Running, java_classes
from peer.broker import free_port, write_properties
from peer.java import java
from peer.process import wait_until
from peer.questions import HOST
from peer.topics import create_topic

TEXT = "org.apache.kafka.connect.storage.StringConverter"
WORKER = "org.apache.kafka.connect.cli.ConnectDistributed"
CONNECTOR = "/connectors/numbers"


def connector_classes():
    classes = java_classes("Numbers")
    services = classes / "META-INF/services"
    services.mkdir(parents=True, exist_ok=True)
    (services / "org.apache.kafka.connect.source.SourceConnector").write_text("Numbers\n")
    return classes


class Worker(Running):
    def __init__(self, cluster, folder):
        self._url = f"http://{HOST}:{free_port()}"
        settings = {
            "bootstrap.servers": cluster.address,
            "group.id": "workers",
            "listeners": self._url,
            "key.converter": TEXT,
            "value.converter": TEXT,
            "config.storage.topic": "connect-configs",
            "offset.storage.topic": "connect-offsets",
            "status.storage.topic": "connect-states",
            # With this, it writes both its settings and its offsets in transactions.
            "exactly.once.source.support": "enabled",
            "offset.flush.interval.ms": 200,
            "heartbeat.interval.ms": 500,
            "session.timeout.ms": 6000,
            "scheduled.rebalance.max.delay.ms": 0,
            "plugin.discovery": "service_load",
        }
        properties = write_properties(folder / "worker.properties", settings)
        super().__init__([*java(WORKER, classes=connector_classes()), properties])

    def ask(self, path, method="GET", body=None):
        """Waits until it answers with success."""
        data = None if body is None else json.dumps(body).encode()
        headers = {"Content-Type": "application/json"}
        request = urllib.request.Request(self._url + path, data, headers, method=method)
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        answers = []

        def is_answered():
            self.check()
            try:
                with direct.open(request, timeout=100) as response:
                    answers.append(json.loads(response.read() or "null"))
            except urllib.error.URLError as error:
                print(method, path, error)
            return answers

        wait_until(is_answered, f"the worker answers {path}", pause=0.3)
        return answers[0]

    def wait_for_state(self, state):
        def is_reached():
            status = self.ask(f"{CONNECTOR}/status")
            states = [each["state"] for each in [status["connector"], *status["tasks"]]]
            return states == [state, state]

        wait_until(is_reached, f"the connector and its task are {state}", pause=0.3)


def numbers_up_to(last):
    return {"name": "numbers", "connector.class": "Numbers", "last": str(last)}


def test_a_new_worker_takes_over_from_a_killed_one(wire, group_cluster, tmp_path):
    cluster = group_cluster
    create_topic(cluster.nodes[1], "numbers", replicas=3)

    def wait_for_number(last):
        wait_until(lambda: last in read_topic(cluster, "numbers"), f"{last} arrives", pause=0.3)

    with Worker(cluster, tmp_path) as first:
        first.ask(f"{CONNECTOR}/config", "PUT", numbers_up_to(3))
        wait_for_number("3")
        first.ask(f"{CONNECTOR}/pause", "PUT")
        first.wait_for_state("PAUSED")

    Group(wire, cluster, "workers").coordinator().kill()

    with Worker(cluster, tmp_path) as second:
        assert second.ask(f"{CONNECTOR}/config") == numbers_up_to(3)
        [stored] = second.ask(f"{CONNECTOR}/offsets")["offsets"]
        assert stored["offset"] == {"sent": 3}
        second.wait_for_state("PAUSED")
        second.ask(f"{CONNECTOR}/config", "PUT", numbers_up_to(5))
        second.ask(f"{CONNECTOR}/resume", "PUT")
        wait_for_number("5")

    assert read_topic(cluster, "numbers") == ["1", "2", "3", "4", "5"]
