"""Three nodes, each with a network namespace and a small disk of its own, on one bridge."""

import subprocess
from contextlib import ExitStack
from pathlib import Path

from peer.paths import REPRISE
from peer.process import DIES_WITH_US, Command, PeerError, run, wait_until

NODE_IDS = (1, 2, 3)
CLIENTS_ADDRESS = "10.77.0.100"
TOPIC = "orders"
PARTITIONS = 6


def address_of(node_id: int) -> str:
    return f"10.77.0.{node_id}"


def ip(words: str) -> None:
    run(["ip", *words.split()])


class Node:
    def __init__(self, node_id: int, home: Path) -> None:
        self.id = node_id
        self.address = address_of(node_id)
        self.disk = home / f"disk-{node_id}"
        self._log = home / f"node-{node_id}.log"
        self._namespace = f"node{node_id}"
        self._process: subprocess.Popen[bytes] | None = None
        self.disk.mkdir()
        run(["mount", "-t", "tmpfs", "-o", "size=600m", "disk", self.disk])
        self._plug_in()

    def _plug_in(self) -> None:
        name = self._namespace
        ip(f"netns add {name}")
        ip(f"link add name {name} type veth peer name eth0 netns {name}")
        ip(f"link set dev {name} master switch up")
        ip(f"-netns {name} address add {self.address}/24 dev eth0")
        ip(f"-netns {name} link set dev eth0 up")
        ip(f"-netns {name} link set dev lo up")

    def inside(self, command: Command) -> Command:
        return ["nsenter", f"--net=/run/netns/{self._namespace}", *command]

    @property
    def process(self) -> "subprocess.Popen[bytes]":
        assert self._process is not None
        return self._process

    @property
    def pid(self) -> int:
        return self.process.pid

    def start(self) -> None:
        settings = {
            "node.id": self.id,
            "listeners": f"PLAINTEXT://{self.address}:9092,CONTROLLER://{self.address}:9093",
            "controller.quorum.voters": ",".join(f"{n}@{address_of(n)}:9093" for n in NODE_IDS),
            "log.dirs": self.disk / "data",
            "log.segment.bytes": 1_000_000,
            "offsets.topic.num.partitions": 3,
            "metadata.log.max.record.bytes.between.snapshots": 20_000,
            "leader.imbalance.check.interval.seconds": 10,
            "replica.lag.time.max.ms": 8_000,
        }
        flags = [f"--set={key}={value}" for key, value in settings.items()]
        with self._log.open("ab") as log:
            command = [*DIES_WITH_US, *self.inside([REPRISE, "serve", *flags])]
            self._process = subprocess.Popen(command, stdout=log, stderr=log)

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()

    def check_running(self) -> None:
        if (status := self.process.poll()) is not None:
            raise PeerError(f"node {self.id} has ended with status {status}; see {self._log}")


class Site:
    """It must be made in a fresh network and mount namespace. Clients run in that one."""

    def __init__(self, home: Path, cleanup: ExitStack) -> None:
        run(["mount", "-t", "tmpfs", "names", "/run"])
        ip("link set dev lo up")
        ip("link add name switch type bridge")
        ip(f"address add {CLIENTS_ADDRESS}/24 dev switch")
        ip("link set dev switch up")
        self.nodes = {node_id: Node(node_id, home) for node_id in NODE_IDS}
        self.servers = ",".join(f"{node.address}:9092" for node in self.nodes.values())
        for node in self.nodes.values():
            node.start()
            cleanup.callback(node.kill)
        self.wait_until_healthy()
        run([REPRISE, "topic", "create", TOPIC, "-p", str(PARTITIONS), "-b", self.servers])

    def wait_until_healthy(self) -> None:
        def is_healthy() -> bool:
            for node in self.nodes.values():
                node.check_running()
            command: Command = [REPRISE, "cluster", "health", "-b", self.servers]
            return subprocess.run(command, capture_output=True, check=False).returncode == 0

        wait_until(is_healthy, "the cluster is healthy", pause=0.5)
