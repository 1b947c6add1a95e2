"""A broker process with a loopback port and a temporary folder of its own."""

import os
import random
import shutil
import signal
import socket
import subprocess
import tempfile
from abc import ABC, abstractmethod
from collections.abc import Mapping
from pathlib import Path
from typing import Self

from peer.process import DIES_WITH_US, Command, PeerError, cpu_seconds, wait_until
from peer.questions import HOST, lists_a_broker

Settings = Mapping[str, str | int]

_ports_given: set[int] = set()


def free_port() -> int:
    """A port below the ephemeral range, so that no client takes it while its broker is down."""
    for port in random.sample(range(20000, 32000), 100):
        with socket.socket() as probe:
            try:
                probe.bind((HOST, port))
            except OSError:
                continue
        if port not in _ports_given:
            _ports_given.add(port)
            return port
    raise PeerError("found no free port")


class Broker(ABC):
    """Runs from the start of a `with` block, and leaves nothing behind at its end."""

    name: str

    def __init__(self) -> None:
        self.port = free_port()
        self.address = f"{HOST}:{self.port}"
        self.controller_address = f"{HOST}:{free_port()}"
        self.settings: dict[str, str | int] = {}
        self.home = Path(tempfile.mkdtemp(prefix=f"{self.name.lower()}-peer-"))
        self.data = self.home / "data"
        self.log = self.home / "output.log"
        self._process: subprocess.Popen[bytes] | None = None

    @abstractmethod
    def command(self) -> Command:
        """Prepares what the broker needs, and says how to run it."""

    def __enter__(self) -> Self:
        try:
            self.start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        if self.is_running():
            self.kill()
        shutil.rmtree(self.home)

    def start(self, under: Command = ()) -> None:
        """Returns when it serves. `under` is a wrapper that becomes the broker, as strace -D."""
        self.launch(under)
        self.wait_until_it_serves()

    def launch(self, under: Command = ()) -> None:
        environment = {k: v for k, v in os.environ.items() if not k.startswith("KAFKA_")}
        with self.log.open("ab") as log:
            self._process = subprocess.Popen(
                [*DIES_WITH_US, *under, *self.command()],
                cwd=self.home,
                env=environment,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
            )

    def wait_until_it_serves(self) -> None:
        wait_until(self._serves, f"{self.name} serves")

    def stop(self) -> int:
        """Stops it cleanly, and returns its exit status."""
        return self._end(signal.SIGTERM)

    def kill(self) -> None:
        self._end(signal.SIGKILL)

    def freeze(self) -> None:
        self._running().send_signal(signal.SIGSTOP)

    def thaw(self) -> None:
        self._running().send_signal(signal.SIGCONT)

    def is_running(self) -> bool:
        return self._process is not None and self._process.poll() is None

    def check(self) -> None:
        """Raises an error with its last words if it has ended."""
        self._running()

    @property
    def pid(self) -> int:
        return self._running().pid

    def cpu_seconds(self) -> float:
        return cpu_seconds(self.pid)

    def last_words(self) -> str:
        return self.log.read_bytes()[-4000:].decode(errors="replace")

    def _serves(self) -> bool:
        self._running()
        return lists_a_broker(self.port)

    def _end(self, how: signal.Signals) -> int:
        process = self._running()
        process.send_signal(how)
        return process.wait(timeout=120)

    def _running(self) -> subprocess.Popen[bytes]:
        if self._process is None or not self.is_running():
            raise PeerError(f"{self.name} is not running. Its log ends:\n{self.last_words()}")
        return self._process


def write_properties(path: Path, settings: Settings) -> Path:
    path.write_text("".join(f"{key}={value}\n" for key, value in settings.items()))
    return path
