"""The clients. Each writes and reads, and prints what it does; testimony.hpp has the format.

A line on its standard input makes a witness stop sending, and the end of that input ends it.
"""

import subprocess
import sys
from collections import Counter
from contextlib import ExitStack
from pathlib import Path

from peer.java import java
from peer.process import DIES_WITH_US, Command, PeerError, run, wait_until
from soak.site import PARTITIONS, TOPIC, Site

ON_LIBRDKAFKA = (sys.executable, "-m", "soak.librdkafka_witness")
RECORDS_OF_PROGRESS = 200


class Witness:
    def __init__(self, name: str, command: Command, home: Path, cleanup: ExitStack) -> None:
        self.name = name
        self.testimony = home / f"{name}.testimony"
        with self.testimony.open("wb") as out, (home / f"{name}.log").open("wb") as log:
            self._process = subprocess.Popen(
                [*DIES_WITH_US, *command], stdin=subprocess.PIPE, stdout=out, stderr=log
            )
        cleanup.callback(self._process.kill)
        self._lines = cleanup.enter_context(self.testimony.open())
        self._unfinished_line = ""
        self._counts: Counter[str] = Counter()

    def count(self, kind: str) -> int:
        if self._process.poll() is not None:
            raise PeerError(f"the witness {self.name} has died; its log is beside {self.testimony}")
        *lines, self._unfinished_line = (self._unfinished_line + self._lines.read()).split("\n")
        self._counts.update(line.partition(" ")[0] for line in lines)
        return self._counts[kind]

    def wait_for_progress(self) -> None:
        goals = {kind: self.count(kind) + RECORDS_OF_PROGRESS for kind in ("ack", "read")}
        wait_until(
            lambda: all(self.count(kind) >= goal for kind, goal in goals.items()),
            f"the witness {self.name} writes and reads",
            pause=0.2,
        )

    def stop_sending(self) -> None:
        assert self._process.stdin is not None
        self._process.stdin.write(b"\n")
        self._process.stdin.flush()
        wait_until(lambda: self.count("flushed"), f"{self.name} has all its answers")

    def end(self) -> None:
        self._process.communicate(timeout=60)


def start_witnesses(site: Site, home: Path, cleanup: ExitStack) -> list[Witness]:
    arguments = [site.servers, TOPIC, str(PARTITIONS)]
    on_java = java(str(Path(__file__).with_name("Witness.java")))
    witnesses = [
        Witness("java", [*on_java, *arguments], home, cleanup),
        Witness("librdkafka", [*ON_LIBRDKAFKA, "work", *arguments], home, cleanup),
    ]
    for witness in witnesses:
        witness.wait_for_progress()
    return witnesses


def read_back(site: Site, testimony: Path) -> int:
    """Returns how many records the topic holds."""
    lines = run([*ON_LIBRDKAFKA, "read-back", site.servers, TOPIC, str(PARTITIONS)])
    testimony.write_bytes(lines)
    return lines.count(b"\n")
