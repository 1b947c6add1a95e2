"""The programs of ours that lie beside the tests, built when they are first wanted."""

import functools
from pathlib import Path

from peer.java import QUICK_START, class_path, java
from peer.paths import BUILD
from peer.process import run

SOURCES = Path(__file__).parent
BUILT = BUILD / "interop"


@functools.cache
def java_program(name):
    """The command that runs NAME.java."""
    source, classes = SOURCES / f"{name}.java", BUILT / "classes"
    compiled = classes / f"{name}.class"
    if not compiled.exists() or compiled.stat().st_mtime < source.stat().st_mtime:
        quick = [f"-J{option}" for option in QUICK_START]
        strict = ["-Xlint:all,-path,-classfile", "-Werror", "-proc:none"]
        run(["javac", *quick, *strict, "-cp", class_path(), "-d", classes, source])
    return tuple(java(name, classes=classes))
