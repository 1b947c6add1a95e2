"""Whether a process's memory and descriptors stay flat."""

import statistics
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from peer.process import resident_megabytes

# The last third of a run may exceed its second by this share, and by a few megabytes or
# descriptors. The first is for warming up.
TOLERANCE = 1.2
SLACK = 4


@dataclass(frozen=True)
class Vitals:
    megabytes: float
    # Without the files of logs, of which a node keeps as many open as its limit allows.
    descriptors: int

    @classmethod
    def of(cls, pid: int) -> "Vitals":
        targets = []
        for link in Path(f"/proc/{pid}/fd").iterdir():
            with suppress(FileNotFoundError):
                targets.append(str(link.readlink()))
        live_files = {name for name in targets if "/data/" in name and "(deleted)" not in name}
        return cls(resident_megabytes(pid), len(targets) - len(live_files))


def is_flat(what: str, values: Sequence[float]) -> bool:
    third = len(values) // 3
    parts = values[:third], values[third:-third], values[-third:]
    first, second, last = map(statistics.median, parts)
    holds = last <= second * TOLERANCE + SLACK
    verdict = "flat" if holds else "GROWING"
    print(f"{what}, by thirds of the run: {first:.0f}, {second:.0f}, {last:.0f}: {verdict}")
    return holds


def judge_flatness(vitals: Sequence[Vitals]) -> bool:
    if len(vitals) < 3:
        print("the run was too short to tell whether memory and descriptors stay flat")
        return False
    has_flat_memory = is_flat("megabytes", [each.megabytes for each in vitals])
    has_flat_descriptors = is_flat("descriptors", [each.descriptors for each in vitals])
    return has_flat_memory and has_flat_descriptors
