"""Reprise beside Apache Kafka, under the same load.

Method, for one node

Each broker is one node on loopback, with its data in the temporary folder (TMPDIR), which must be
on the disk that you mean to measure and have 2 GB free. One client, bench_load on librdkafka,
drives them all. Its producers are idempotent, ask for acks=all, compress nothing and send only
full batches, so every broker gets the same requests. It fails the run unless the broker holds, or
has delivered in order, exactly the records that were meant.

"Cached" is Kafka's default, and write.caching=true on Reprise. "Synced" is Reprise's default, and
flush.messages=1 on Kafka. Kafka's other settings are in rows.py.

Kafka begins with over 100,000 small requests, for its JIT compiler. Before each row it repeats
that row's load until its CPU time stops falling; Reprise takes the load once. Then the brokers
take turns, in an order that reverses each round. Each round of writing has a fresh topic, reads
come from the page cache, and dirty pages are written back between rounds. A figure is the median
of the rounds, and its spread is half the way from the lowest to the highest.

Time runs from when the clients are connected to the last acknowledgement or record. MB/s counts
the records' values alone. CPU is the user and system time of the broker's process in that span,
without the kernel's own threads. Where client and broker share few cores, the client bounds the
rate, and CPU says more about the broker. Latency runs from handing a batch to librdkafka to its
acknowledgement. A producer sends more only as it is answered, so that is the latency at the rate
shown, not at a rate that is the same for both.

Method, for three nodes (--only cluster, about five minutes)

Each cluster runs alone, on loopback, with default settings; every node is a broker and a
controller. A topic has three replicas. For the faults, each node leads one of its three partitions,
and an idempotent acks=all producer sends each partition a record every 5 ms. The node that leads
the metadata quorum is struck. The figure is the longest that any partition goes without an
acknowledgement, until all have taken a second's worth of records sent after the fault. The run
fails unless each record gets the next offset. The node then returns and catches up before the next
round. The client is the same for both, and quick to notice failures (see tests/rdkafka/handle.cpp):
with its defaults, its own timeouts would be measured.

For "calm", producers write as fast as they are answered for 20 seconds, and the row counts how far
the partitions' leader epochs and the quorum's epoch have risen.

The exit status is 1 if a run fails or a target is missed. --quick judges no targets.
"""

import argparse
import json
import os
import platform
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import replace

from bench import failover
from bench.measure import measure, warm_jit
from bench.report import Outcome
from bench.rows import ROWS, Row, new_broker
from peer.java import kafka_version
from peer.process import PeerError

CLUSTER = "cluster"
ROUNDS = 5
FAULT_ROUNDS = 3
MOST_WARM_UPS = 6
QUICK_DIVISOR = 10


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
        epilog="rows:\n" + "\n".join(f"  {name:10}{title}" for name, title in titles.items()),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument(
        "--only", nargs="+", action="extend", choices=titles, metavar="ROW", help="only these rows"
    )
    parser.add_argument(
        "--rounds",
        type=positive,
        help=f"timed rounds a broker ({ROUNDS}; {FAULT_ROUNDS} of a fault)",
    )
    parser.add_argument(
        "--quick",
        action="store_true",
        help="one round of a tenth of the load, to see that it works: Kafka stays cold",
    )
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    return parser.parse_args()


def chosen_rows(arguments: argparse.Namespace) -> list[Row]:
    rows = [row for row in ROWS if not arguments.only or row.name in arguments.only]
    if not arguments.quick:
        return rows
    return [
        replace(row, load=row.load.divided_by(QUICK_DIVISOR), target_rate=None, must_save_cpu=False)
        for row in rows
    ]


def run_cluster_rows(arguments: argparse.Namespace) -> list[failover.Outcome]:
    only = arguments.only or [CLUSTER]
    names = [name for name in failover.TITLES if name in only or CLUSTER in only]
    rounds = arguments.rounds or (1 if arguments.quick else FAULT_ROUNDS)
    return failover.run(names, rounds, arguments.quick) if names else []


def run_rows(rows: Sequence[Row], rounds: int, is_quick: bool) -> Iterator[Outcome]:
    servers = sorted({contender.server for row in rows for contender in row.contenders})
    with ExitStack() as running:
        brokers = {server: running.enter_context(new_broker(server)) for server in servers}
        if rows and not is_quick:
            warm_jit(brokers["kafka"])
        for row in rows:
            yield Outcome(row, measure(row, brokers, rounds, 1 if is_quick else MOST_WARM_UPS))


def main() -> int:
    arguments = parse_arguments()
    rounds = arguments.rounds or (1 if arguments.quick else ROUNDS)
    setting = {
        "kafka": kafka_version(),
        "system": f"{platform.system()} {platform.release()} {platform.machine()}",
        "cores": len(os.sched_getaffinity(0)),
        "rounds": rounds,
    }
    outcomes: list[Outcome | failover.Outcome] = [
        *run_rows(chosen_rows(arguments), rounds, arguments.quick),
        *run_cluster_rows(arguments),
    ]

    if arguments.json:
        print(json.dumps({**setting, "rows": [outcome.as_json() for outcome in outcomes]}))
    else:
        print(", ".join(f"{key}: {value}" for key, value in setting.items()))
        for outcome in outcomes:
            print("", *outcome.lines(), sep="\n")
    return 0 if all(all(outcome.targets().values()) for outcome in outcomes) else 1


if __name__ == "__main__":
    try:
        sys.exit(main())
    except PeerError as error:
        sys.exit(f"bench: {error}")
    except KeyboardInterrupt:
        sys.exit(130)
