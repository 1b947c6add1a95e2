"""How fast the simulator is, what it finds, and how far it shrinks it.

speed    One worker plays the scenario `steady` under 20 seeds, and then under 100. The rate is
         simulated seconds over the wall clock's. Memory is the most that any process held.
find     For each safeguard, `chaos` is swept from seed 1 with it switched off, on two workers, for
         up to a minute. A failed assertion does not count: a checker has to see the harm.
shrink   For each safeguard that was found, the sweep goes on, for up to a minute, to a failing run
         in which 20 or more faults fired. That is shrunk on two workers for up to a minute.

It takes about half an hour in all. The exit status is 1 if a target is missed.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from peer.paths import REPRISE

LEAST_SPEED = 200
MOST_GROWTH = 1.5
LEAST_FOUND = 27
MANY_FAULTS = 20
FEW_FAULTS = 4

Run = dict[str, Any]


@dataclass(frozen=True)
class Find:
    safeguard: str
    seconds: float
    runs: int
    run: Run | None


def sim(*words: str) -> list[str]:
    return [str(REPRISE), "sim", *words]


def harms_in(run: Run) -> list[str]:
    return [anomaly["kind"] for anomaly in run["anomalies"] if anomaly["kind"] != "assertion"]


def sweep_steady(seeds: int) -> tuple[float, float]:
    """Returns simulated seconds a second, and megabytes."""
    began = time.monotonic()
    command = sim("run", "steady", "--seeds", f"1..{seeds}", "--jobs", "1", "--json")
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as sweep:
        runs = [json.loads(line) for line in sweep.stdout or []]
        _, status, usage = os.wait4(sweep.pid, 0)
    if status != 0:
        sys.exit("bench: a run of steady failed")
    simulated = sum(run["simulated_seconds"] for run in runs)
    return simulated / (time.monotonic() - began), usage.ru_maxrss / 1024


def measure_speed() -> bool:
    _, early_memory = sweep_steady(20)
    speed, memory = sweep_steady(100)
    print(f"speed: {speed:.0f} simulated seconds a second on one core")
    print(f"memory: {early_memory:.0f} MB over 20 seeds, {memory:.0f} MB over 100")
    return speed >= LEAST_SPEED and memory <= early_memory * MOST_GROWTH


@contextmanager
def sweeping(safeguard: str, first_seed: int) -> Iterator[Iterator[Run]]:
    command = sim("run", "chaos", "--seed", str(first_seed), "--for", "60s", "--jobs", "2")
    command += ["--without", safeguard, "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as sweep:
        try:
            yield (json.loads(line) for line in sweep.stdout or [])
        finally:
            sweep.kill()


def search(safeguard: str, first_seed: int, is_wanted: Callable[[Run], object]) -> Find:
    began = time.monotonic()
    count = 0
    with sweeping(safeguard, first_seed) as runs:
        for run in runs:
            seconds = time.monotonic() - began
            if seconds > 60:
                break
            count += 1
            if is_wanted(run):
                return Find(safeguard, seconds, count, run)
    return Find(safeguard, 60, count, None)


def measure_finding(safeguards: list[str], first_seed: int) -> list[Find]:
    print("\n| Without | Seconds | Runs | First anomaly |\n|---|---:|---:|---|")
    finds = []
    for safeguard in safeguards:
        find = search(safeguard, first_seed, harms_in)
        seconds = f"{find.seconds:.1f}" if find.run else "missed"
        anomaly = f"`{harms_in(find.run)[0]}`" if find.run else ""
        print(f"| `{safeguard}` | {seconds} | {find.runs} | {anomaly} |", flush=True)
        if find.run:
            finds.append(find)
    print(f"\nfound: {len(finds)} of {len(safeguards)}")
    return finds


def is_large_failure(run: Run) -> bool:
    return bool(harms_in(run)) and run["faults"] >= MANY_FAULTS


def shrink(safeguard: str, seed: int) -> int:
    began = time.monotonic()
    with tempfile.TemporaryDirectory() as folder:
        command = sim("shrink", "chaos", "--seed", str(seed), "--without", safeguard, "--jobs", "2")
        command += ["--json", "-o", str(Path(folder) / "shrunk.toml")]
        shrunk = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)
    before, after = shrunk["before"]["faults"], int(shrunk["after"]["faults"])
    seconds = time.monotonic() - began
    print(f"{safeguard}, seed {seed}: {before} faults to {after} in {seconds:.0f}s", flush=True)
    return after


def measure_shrinking(starts: dict[str, int]) -> bool:
    left = []
    for safeguard, first_seed in starts.items():
        large = search(safeguard, first_seed, is_large_failure).run
        if large:
            left.append(shrink(safeguard, large["seed"]))
    if not left:
        return False
    small = sum(1 for faults in left if faults <= FEW_FAULTS)
    median = statistics.median(left)
    print(f"shrunk: {small} of {len(left)} to {FEW_FAULTS} faults or fewer; the median is {median}")
    return median <= FEW_FAULTS


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="./dev bench simulator",
        description=__doc__,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parts = ["speed", "find", "shrink"]
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    parser.add_argument("--without", nargs="+", metavar="SAFEGUARD", help="only these")
    parser.add_argument("--seed", type=int, default=1, help="where each sweep begins")
    return parser.parse_args()


def main() -> int:
    arguments = parse_arguments()
    names = subprocess.run(sim("safeguards", "--names"), capture_output=True, text=True, check=True)
    safeguards = arguments.without or names.stdout.split()
    starts = dict.fromkeys(safeguards, arguments.seed)
    targets_met = []
    if "speed" in arguments.only:
        targets_met.append(measure_speed())
    if "find" in arguments.only:
        finds = measure_finding(safeguards, arguments.seed)
        starts = {find.safeguard: find.run["seed"] for find in finds if find.run}
        targets_met.append(bool(arguments.without) or len(finds) >= LEAST_FOUND)
    if "shrink" in arguments.only:
        targets_met.append(measure_shrinking(starts))
    return 0 if all(targets_met) else 1


if __name__ == "__main__":
    sys.exit(main())
