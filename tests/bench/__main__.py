"""Reprise beside Apache Kafka and beside the machine's floor, under the same load.

docs/performance.md has the method. The brokers keep their data in the temporary folder (TMPDIR),
which must be on the disk that you mean to measure, and have 15 GB free. All rows together take
about half an hour.

The exit status is 1 if a run fails or a target is missed. --quick judges no targets.
"""

import argparse
import json
import os
import platform
import sys
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from bench import chart, failover
from bench.measure import Effort, measure, warm_jit
from bench.model import Row
from bench.report import Outcome
from bench.rows import ROWS
from bench.servers import Servers
from peer.java import kafka_version
from peer.process import PeerError

CLUSTER = "cluster"
FULL = Effort(rounds=5, most_warm_ups=12)
QUICK = Effort(rounds=1, most_warm_ups=0, divisor=10)
FAULT_ROUNDS = 3


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("must be at least 1")
    return int(text)


def parse_arguments() -> argparse.Namespace:
    titles = {row.name: row.title for row in ROWS} | failover.TITLES
    titles[CLUSTER] = "all of " + ", ".join(failover.TITLES)
    parser = argparse.ArgumentParser(
        prog="./dev bench",
        description=__doc__,
        epilog="rows:\n" + "\n".join(f"  {name:21}{title}" for name, title in titles.items()),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument(
        "--only", nargs="+", action="extend", choices=titles, metavar="ROW", help="only these rows"
    )
    parser.add_argument(
        "--rounds",
        type=positive,
        help=f"timed rounds a broker ({FULL.rounds}; {FAULT_ROUNDS} of what starts brokers)",
    )
    parser.add_argument(
        "--quick",
        action="store_true",
        help="one round of a tenth of the load, to see that it works: Kafka stays cold",
    )
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    parser.add_argument("--chart", type=Path, metavar="FILE.svg", help="draw the ratios to Kafka")
    return parser.parse_args()


def run_rows(rows: Sequence[Row], effort: Effort, is_quick: bool) -> Iterator[Outcome]:
    servers = Servers(on_start=lambda site: None if is_quick else warm_jit(site))
    try:
        for number, row in enumerate(rows):
            still_to_come = [each for each in rows[number:] if each.warms_up]
            servers.stop_all_but({one.server for each in still_to_come for one in each.contenders})
            judged = replace(row, targets=()) if is_quick else row
            yield Outcome(judged, measure(row, servers, effort))
    finally:
        servers.stop_all_but()


def run_all(arguments: argparse.Namespace) -> Iterator[Outcome | failover.Outcome]:
    effort = QUICK if arguments.quick else FULL
    effort = replace(effort, rounds=arguments.rounds or effort.rounds)
    rows = [row for row in ROWS if not arguments.only or row.name in arguments.only]
    yield from run_rows(rows, effort, arguments.quick)

    only = arguments.only or [CLUSTER]
    if names := [name for name in failover.TITLES if name in only or CLUSTER in only]:
        rounds = arguments.rounds or min(effort.rounds, FAULT_ROUNDS)
        yield from failover.run(names, rounds, arguments.quick)


def main() -> int:
    arguments = parse_arguments()
    setting = {
        "kafka": kafka_version(),
        "system": f"{platform.system()} {platform.release()} {platform.machine()}",
        "cores": len(os.sched_getaffinity(0)),
    }
    if not arguments.json:
        print(", ".join(f"{key}: {value}" for key, value in setting.items()))
    outcomes = []
    for outcome in run_all(arguments):
        outcomes.append(outcome)
        if not arguments.json:
            print("", *outcome.lines(), sep="\n", flush=True)

    if arguments.json:
        print(json.dumps({**setting, "rows": [outcome.as_json() for outcome in outcomes]}))
    if arguments.chart:
        chart.draw([each for each in outcomes if isinstance(each, Outcome)], arguments.chart)
    return 0 if all(all(outcome.targets().values()) for outcome in outcomes) else 1


if __name__ == "__main__":
    try:
        sys.exit(main())
    except PeerError as error:
        sys.exit(f"bench: {error}")
    except KeyboardInterrupt:
        sys.exit(130)
