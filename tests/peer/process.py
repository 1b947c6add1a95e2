"""Running other programs, and waiting for them."""

import ctypes
import os
import shlex
import subprocess
import time
from collections.abc import Callable, Sequence
from pathlib import Path

Command = Sequence[str | Path]

# Before a command, this keeps it from outliving us, even if we are killed.
DIES_WITH_US = ("setpriv", "--pdeathsig", "KILL")


class PeerError(Exception):
    """A program that we depend on failed. The message holds what it said."""


def run(command: Command, stdin: bytes = b"", timeout: float = 240) -> bytes:
    """Runs a command that must succeed, and returns its standard output."""
    done = subprocess.run(
        [*DIES_WITH_US, *command], input=stdin, capture_output=True, timeout=timeout, check=False
    )
    if done.returncode != 0:
        said = (done.stdout[-2000:] + done.stderr[-4000:]).decode(errors="replace")
        words = shlex.join(map(str, command))
        raise PeerError(f"{words} ended with status {done.returncode}:\n{said}")
    return done.stdout


def wait_until(
    condition: Callable[[], object], what: str, timeout: float = 120, pause: float = 0.02
) -> None:
    deadline = time.monotonic() + timeout
    while not condition():
        if time.monotonic() > deadline:
            raise PeerError(f"waited {timeout} s in vain until {what}")
        time.sleep(pause)


def resident_megabytes(pid: int) -> float:
    """The memory that a process holds, without the pages of files."""
    lines = Path(f"/proc/{pid}/status").read_text().splitlines()
    sizes = [line.split()[1] for line in lines if line.startswith(("RssAnon:", "RssShmem:"))]
    return sum(map(int, sizes)) * 1024 / 1e6


def first_thread_cpu_seconds(pid: int) -> float:
    nanoseconds = Path(f"/proc/{pid}/task/{pid}/schedstat").read_text().split()[0]
    return int(nanoseconds) / 1e9


def cpu_seconds(pid: int) -> float:
    """User and system time of all a process's threads.

    /proc/PID/stat has the same figure, but in steps of 10 ms: too coarse for a broker that
    serves a gigabyte in 100.
    """
    clock = ctypes.c_int()
    error = ctypes.CDLL(None).clock_getcpuclockid(pid, ctypes.byref(clock))
    if error != 0:
        raise PeerError(f"cannot read the CPU time of process {pid}: {os.strerror(error)}")
    return time.clock_gettime(clock.value)
