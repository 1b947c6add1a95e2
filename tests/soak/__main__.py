"""Three real brokers under kills, pauses, partitions and full disks, judged by the simulator's
checkers. All of it happens in namespaces of its own, so it needs no privileges, and touches neither
the machine's network nor its mounts. The logs and the clients' testimony stay in build/soak.
"""

import argparse
import os
import random
import shutil
import socket
import subprocess
import sys
import time
from contextlib import ExitStack
from pathlib import Path

from peer.java import class_path
from peer.paths import BUILD, SOAK_JUDGE
from peer.process import PeerError, wait_until
from soak.faults import SURVIVOR, strike
from soak.site import Site
from soak.vitals import Vitals, judge_flatness
from soak.witnesses import Witness, read_back, start_witnesses

HOME = BUILD / "soak"
INSIDE = "REPRISE_SOAK_INSIDE"


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="./dev soak real", description=__doc__)
    parser.add_argument("--minutes", type=float, default=30, help="of faults (30)")
    parser.add_argument("--seed", type=int, default=int(time.time()), help="draws the faults")
    return parser.parse_args()


def enter_namespaces() -> None:
    if INSIDE in os.environ:
        if [name for _, name in socket.if_nameindex()] != ["lo"]:
            raise PeerError(f"{INSIDE} is set, but this is no fresh network namespace")
        return
    # It may have to be fetched, which cannot be done from inside.
    class_path()
    unshare = ["unshare", "--map-root-user", "--net", "--mount"]
    command = [*unshare, sys.executable, "-m", "soak", *sys.argv[1:]]
    os.execvpe("unshare", command, {**os.environ, INSIDE: "1"})


def run_faults(site: Site, witnesses: list[Witness], minutes: float, seed: int) -> list[Vitals]:
    """Returns the survivor's vitals after each."""
    draw = random.Random(seed)
    began = time.monotonic()
    vitals = []
    while (passed := time.monotonic() - began) < minutes * 60:
        with strike(site, draw) as what:
            print(f"{passed:7.1f}s  {what}", flush=True)
            time.sleep(draw.uniform(1, 14))
        site.wait_until_healthy()
        for witness in witnesses:
            witness.wait_for_progress()
        vitals.append(Vitals.of(site.nodes[SURVIVOR].pid))
    return vitals


def gather_testimony(site: Site, witnesses: list[Witness]) -> list[Path]:
    for witness in witnesses:
        witness.stop_sending()
    kept = HOME / "kept.testimony"
    count = read_back(site, kept)
    try:
        wait_until(lambda: all(each.count("read") >= count for each in witnesses), "all is read")
    except PeerError as error:
        print(f"{error}; the judge will say what is missing")
    return [*(witness.testimony for witness in witnesses), kept]


def main() -> int:
    arguments = parse_arguments()
    enter_namespaces()
    shutil.rmtree(HOME, ignore_errors=True)
    HOME.mkdir()
    print(f"seed {arguments.seed}", flush=True)
    with ExitStack() as cleanup:
        site = Site(HOME, cleanup)
        witnesses = start_witnesses(site, HOME, cleanup)
        vitals = run_faults(site, witnesses, arguments.minutes, arguments.seed)
        testimony = gather_testimony(site, witnesses)
        for witness in witnesses:
            witness.end()
    is_flat = judge_flatness(vitals)
    verdict = subprocess.run([SOAK_JUDGE, *testimony], check=False)
    return 0 if is_flat and verdict.returncode == 0 else 1


if __name__ == "__main__":
    try:
        sys.exit(main())
    except PeerError as error:
        sys.exit(f"soak: {error}")
    except KeyboardInterrupt:
        sys.exit(130)
