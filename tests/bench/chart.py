"""One picture of a run: by what factor Reprise is ahead of Kafka in each row, or behind it."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import matplotlib
from matplotlib.figure import Figure

from bench import model
from bench.report import Outcome

AHEAD, BEHIND = "#2a7f62", "#c0562e"
TICKS = (0.5, 1, 2, 5, 10, 20, 50, 100)
WORDS = {
    model.RATE: "throughput",
    model.CPU_PER_RECORD: "CPU",
    model.CPU_PER_BYTE: "CPU",
    model.P99: "p99",
    model.MEMORY: "memory",
    model.START: "start",
}


def advantages(outcome: Outcome) -> Iterator[tuple[str, float]]:
    """For what the row's targets compare with Kafka; without any, for the first that it shows."""
    row, figures = outcome.row, outcome.figures
    if "Kafka" not in figures:
        return
    judged = [each.measure for each in row.targets if each.beside and each.beside.is_kafka]
    for measure in judged or [next(each for each in row.shown if each in WORDS)]:
        ratio = figures["Reprise"][measure].median / figures["Kafka"][measure].median
        yield f"{row.name}: {WORDS[measure]}", ratio if measure == model.RATE else 1 / ratio


def draw(outcomes: Sequence[Outcome], path: Path) -> None:
    bars = dict(bar for outcome in outcomes for bar in advantages(outcome))
    factors = list(bars.values())
    figure = Figure(figsize=(8, 1 + 0.3 * len(bars)), layout="constrained")
    axes = figure.subplots()
    colours = [AHEAD if factor >= 1 else BEHIND for factor in factors]
    drawn = axes.barh(list(bars), [factor - 1 for factor in factors], left=1, color=colours)
    axes.bar_label(drawn, [f"{factor:.2f}" for factor in factors], padding=3)
    axes.axvline(1, color="black", linewidth=0.8)
    axes.set_xscale("log")
    axes.set_xticks(TICKS, map(str, TICKS))
    axes.set_xlim(min(1, *factors) / 1.6, max(factors) * 1.8)
    axes.minorticks_off()
    axes.invert_yaxis()
    axes.set_xlabel("How many times better than Kafka (below 1: worse)")
    axes.spines[["top", "right"]].set_visible(False)
    with matplotlib.rc_context({"svg.fonttype": "none"}):
        figure.savefig(path, metadata={"Date": None})
