"""A broker process with a loopback port and a temporary folder of its own."""

import os
import random
import shutil
import signal
import socket
import struct
import subprocess
import tempfile
from abc import ABC, abstractmethod
from collections.abc import Mapping
from pathlib import Path
from typing import Self

from peer.process import DIES_WITH_US, Command, PeerError, cpu_seconds, wait_until

HOST = "127.0.0.1"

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


def lists_a_broker(port: int) -> bool:
    """Whether a Metadata request to this port is answered, with at least one live broker."""
    metadata, version, correlation_id, no_client_id, no_topics = 3, 1, 1, -1, 0
    request = struct.pack(">hhihi", metadata, version, correlation_id, no_client_id, no_topics)
    try:
        with socket.create_connection((HOST, port), timeout=5) as connection:
            connection.sendall(struct.pack(">i", len(request)) + request)
            with connection.makefile("rb") as answer:
                _size, _correlation_id, brokers = struct.unpack(">iii", answer.read(12))
    except (OSError, struct.error):
        return False
    return bool(brokers > 0)


class Broker(ABC):
    """Runs from the start of a `with` block, and leaves nothing behind at its end."""

    name: str

    def __init__(self) -> None:
        self.port = free_port()
        self.address = f"{HOST}:{self.port}"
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
        wait_until(self._serves, f"{self.name} serves")

    def stop(self) -> int:
        """Stops it cleanly, and returns its exit status."""
        return self._end(signal.SIGTERM)

    def kill(self) -> None:
        self._end(signal.SIGKILL)

    def is_running(self) -> bool:
        return self._process is not None and self._process.poll() is None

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
