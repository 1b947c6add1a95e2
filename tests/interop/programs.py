"""The programs that lie beside the tests: built when they are first wanted, and run."""

import functools
import os
import subprocess
import tempfile
from pathlib import Path

from peer.java import QUICK_START, class_path, java
from peer.paths import BUILD
from peer.process import DIES_WITH_US, PeerError, run

SOURCES = Path(__file__).parent
BUILT = BUILD / "interop"
GO = ("go", "-C", SOURCES / "go")


@functools.cache
def java_classes(name):
    """The folder that holds NAME.java, compiled."""
    source, classes = SOURCES / f"{name}.java", BUILT / name
    compiled = classes / f"{name}.class"
    if not compiled.exists() or compiled.stat().st_mtime < source.stat().st_mtime:
        quick = [f"-J{option}" for option in QUICK_START]
        strict = ["-Xlint:all,-path,-classfile", "-Werror", "-proc:none"]
        run(["javac", *quick, *strict, "-cp", class_path(), "-d", classes, source])
    return classes


def java_program(name):
    return java(name, classes=java_classes(name))


@functools.cache
def go_program(name):
    run([*GO, "build", "-o", BUILT / name, f"./{name}"])
    return (BUILT / name,)


class Running:
    """A program that runs until its input ends, or until the end of a `with` block."""

    def __init__(self, command, environment=None):
        self._folder = tempfile.TemporaryDirectory(prefix="program-")
        self._output, self._log = (Path(self._folder.name, name) for name in ("output", "log"))
        with self._output.open("wb") as output, self._log.open("wb") as log:
            self._process = subprocess.Popen(
                [*DIES_WITH_US, *command],
                env=os.environ | (environment or {}),
                stdin=subprocess.PIPE,
                stdout=output,
                stderr=log,
            )

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.kill()
        print(self.last_words())
        self._folder.cleanup()

    def lines(self):
        """The whole lines that it has printed so far."""
        self.check()
        return self._output.read_text().split("\n")[:-1]

    def check(self):
        if self._process.poll():
            raise PeerError(f"it ended with status {self._process.returncode}: {self.last_words()}")

    def stop(self):
        self._process.communicate(timeout=120)
        self.check()

    def kill(self):
        self._process.kill()
        self._process.wait()

    def last_words(self):
        return self._log.read_bytes()[-4000:].decode(errors="replace")
