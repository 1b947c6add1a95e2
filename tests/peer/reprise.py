"""A node of Reprise: a cluster of one, unless its settings name others."""

from pathlib import Path

from peer.broker import Broker, Settings
from peer.paths import REPRISE
from peer.process import Command


class Reprise(Broker):
    name = "Reprise"

    def __init__(self, settings: Settings | None = None, properties: Path | None = None) -> None:
        super().__init__()
        self._properties = [properties] if properties else []
        self.settings = {
            "listeners": f"PLAINTEXT://{self.address}",
            "log.dirs": str(self.data),
            "http.listener": "",
            **(settings or {}),
        }

    def command(self) -> Command:
        command: list[str | Path] = [REPRISE, "serve", *self._properties]
        for key, value in self.settings.items():
            command += ["--set", f"{key}={value}"]
        return command
