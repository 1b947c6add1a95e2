"""Apache Kafka as a cluster of one."""

from peer.broker import HOST, Broker, Settings, free_port, write_properties
from peer.java import QUICK_START, java
from peer.process import Command, run

CLUSTER_ID = "cmVwcmlzZS1wZWVyLWlkcw"


class Kafka(Broker):
    name = "Kafka"

    def __init__(
        self, settings: Settings | None = None, jvm: Command = QUICK_START, log_level: str = "warn"
    ) -> None:
        super().__init__()
        self._java = java("kafka.Kafka", jvm, log_level)
        controller = f"{HOST}:{free_port()}"
        self._properties = write_properties(
            self.home / "server.properties",
            {
                "process.roles": "broker,controller",
                "node.id": 1,
                "controller.quorum.bootstrap.servers": controller,
                "controller.listener.names": "CONTROLLER",
                "listeners": f"PLAINTEXT://{self.address},CONTROLLER://{controller}",
                "log.dirs": str(self.data),
                "offsets.topic.replication.factor": 1,
                "offsets.topic.num.partitions": 1,
                **(settings or {}),
            },
        )

    def command(self) -> Command:
        if not self.data.exists():
            format_alone = ["format", "--standalone", "--cluster-id", CLUSTER_ID]
            run([*java("kafka.tools.StorageTool"), *format_alone, "--config", self._properties])
        return [*self._java, self._properties]
