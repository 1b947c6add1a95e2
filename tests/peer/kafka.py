"""A node of Apache Kafka: a cluster of one, unless its settings name voters."""

from peer.broker import Broker, Settings, write_properties
from peer.java import QUICK_START, java
from peer.process import Command, run

CLUSTER_ID = "cmVwcmlzZS1wZWVyLWlkcw"

# Without these, a node that is alone never makes its internal topics.
UNREPLICATED: dict[str, str | int] = {
    "offsets.topic.replication.factor": 1,
    "transaction.state.log.replication.factor": 1,
    "transaction.state.log.min.isr": 1,
}


class Kafka(Broker):
    name = "Kafka"

    def __init__(
        self, settings: Settings | None = None, jvm: Command = QUICK_START, log_level: str = "warn"
    ) -> None:
        super().__init__()
        self._java = java("kafka.Kafka", jvm, log_level)
        self.settings = {
            "process.roles": "broker,controller",
            "node.id": 1,
            "controller.listener.names": "CONTROLLER",
            "listeners": f"PLAINTEXT://{self.address},CONTROLLER://{self.controller_address}",
            "log.dirs": str(self.data),
            **(settings or {}),
        }

    def command(self) -> Command:
        is_alone = "controller.quorum.voters" not in self.settings
        if is_alone:
            self.settings["controller.quorum.bootstrap.servers"] = self.controller_address
            self.settings = UNREPLICATED | self.settings
        properties = write_properties(self.home / "server.properties", self.settings)
        if not self.data.exists():
            how = ["format", "--cluster-id", CLUSTER_ID, *(["--standalone"] if is_alone else [])]
            run([*java("kafka.tools.StorageTool"), *how, "--config", properties])
        return [*self._java, properties]
