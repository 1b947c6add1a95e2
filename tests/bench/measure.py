"""Running a row: warming up, then rounds in which the contenders take turns."""

import sys
from contextlib import ExitStack
from dataclasses import dataclass, replace

from bench import model
from bench.loads import apply_load, fill, fresh_topic
from bench.model import Contender, PlayRound, Readings, Row
from bench.rows import JIT_LOAD
from bench.servers import Servers, Site, nodes_of
from peer.kafka import Kafka

# Kafka is warm when so many rounds running cost it more than this share of its cheapest before.
STEADY_ROUNDS = 3
WARM_SHARE = 0.9


@dataclass(frozen=True)
class Effort:
    rounds: int
    most_warm_ups: int
    # Of every load.
    divisor: int = 1


def warm_jit(site: Site) -> None:
    if site.name != Kafka.name:
        return
    print("warming Kafka's JIT compiler", file=sys.stderr)
    # Among three, every request is also fetched twice.
    load = replace(JIT_LOAD, records=JIT_LOAD.records // len(nodes_of(site)))
    with fresh_topic(site, load, {}) as topic:
        fill(site, topic, load)
        apply_load(site, topic, "consume", load)


def play_and_tell(row: Row, label: str, contender: Contender, play: PlayRound) -> Readings:
    readings = play()
    shown = [each for each in row.shown if each in readings]
    words = ", ".join(f"{readings[each]:{each.format}} {each.heading}" for each in shown)
    print(f"{row.name}, {label}, {contender.name}: {words}", file=sys.stderr)
    return readings


def warm_up(row: Row, contender: Contender, play: PlayRound, most_rounds: int) -> None:
    costs: list[float] = []
    for _ in range(most_rounds if contender.is_kafka else 1):
        readings = play_and_tell(row, "warm-up", contender, play)
        cost = readings.get(model.CPU_PER_BYTE) or readings[model.P50]
        costs.append(cost)
        earlier, latest = costs[:-STEADY_ROUNDS], costs[-STEADY_ROUNDS:]
        if earlier and min(latest) > WARM_SHARE * min(earlier):
            return


def measure(row: Row, servers: Servers, effort: Effort) -> dict[str, list[Readings]]:
    """Each contender's rounds, by its name."""
    results: dict[str, list[Readings]] = {contender.name: [] for contender in row.contenders}
    with ExitStack() as cleanup:
        turns = []
        for contender in row.contenders:
            load = (contender.load or row.load).divided_by(effort.divisor)
            turns.append((contender, cleanup.enter_context(row.trial(servers, contender, load))))
        for contender, play in turns if row.warms_up else ():
            warm_up(row, contender, play, effort.most_warm_ups)
        for number in range(1, min(effort.rounds, row.most_rounds or effort.rounds) + 1):
            for contender, play in turns:
                readings = play_and_tell(row, f"round {number}", contender, play)
                results[contender.name].append(readings)
            turns.reverse()
    return results
