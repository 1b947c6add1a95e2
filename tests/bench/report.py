"""From rounds to medians, ratios and verdicts; as a table or as JSON."""

import statistics
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass

from bench.measure import Round
from bench.rows import Load, Row


@dataclass(frozen=True)
class Figure:
    median: float
    lowest: float
    highest: float

    @classmethod
    def of(cls, values: Sequence[float]) -> "Figure":
        return cls(statistics.median(values), min(values), max(values))

    @property
    def spread(self) -> float:
        return (self.highest - self.lowest) / 2 / self.median


@dataclass(frozen=True)
class Column:
    key: str
    heading: str
    format: str
    shows_spread: bool = True


RATE = Column("records_per_second", "records/s", ",.0f")
CPU = Column("cpu_seconds_per_million_records", "CPU s/million", ".3f")
COLUMNS = (
    RATE,
    Column("megabytes_per_second", "MB/s", ".1f", shows_spread=False),
    Column("cpu_seconds", "CPU s", ".2f", shows_spread=False),
    CPU,
    Column("ack_p50_ms", "ack p50 ms", ".2f", shows_spread=False),
    Column("ack_p99_ms", "ack p99 ms", ".2f"),
)
NAME_WIDTH = 30


def readings(load: Load, run: Round) -> dict[str, float | None]:
    return {
        RATE.key: load.records / run.seconds,
        "megabytes_per_second": load.records * load.record_bytes / 1e6 / run.seconds,
        "cpu_seconds": run.broker_cpu_seconds,
        CPU.key: run.broker_cpu_seconds / load.records * 1e6,
        "ack_p50_ms": run.p50_ms,
        "ack_p99_ms": run.p99_ms,
    }


def summarise(load: Load, rounds: Sequence[Round]) -> dict[str, Figure]:
    figures = {}
    for column in COLUMNS:
        read = (readings(load, run)[column.key] for run in rounds)
        if values := [value for value in read if value is not None]:
            figures[column.key] = Figure.of(values)
    return figures


class Outcome:
    def __init__(self, row: Row, rounds: Mapping[str, Sequence[Round]]) -> None:
        self.row = row
        self._figures = {name: summarise(row.load, runs) for name, runs in rounds.items()}
        kafka = self._figures[row.kafka.name]
        self._ratios = {
            name: {key: figure.median / kafka[key].median for key, figure in figures.items()}
            for name, figures in self._figures.items()
            if name != row.kafka.name
        }

    def targets(self) -> dict[str, bool]:
        """Whether each of this row's targets holds."""
        ours = self.row.reprise.name
        held = {}
        if self.row.must_save_cpu:
            held["less CPU than Kafka"] = self._ratios[ours][CPU.key] < 1
        if rate := self.row.target_rate:
            held[f"{rate:,} records a second"] = self._figures[ours][RATE.key].median >= rate
        return held

    def as_json(self) -> dict[str, object]:
        return {
            "name": self.row.name,
            "title": self.row.title,
            "load": asdict(self.row.load),
            "brokers": {
                name: {key: asdict(figure) for key, figure in figures.items()}
                for name, figures in self._figures.items()
            },
            "ratios_to_kafka": self._ratios,
            "targets": self.targets(),
        }

    def lines(self) -> Iterator[str]:
        columns = [each for each in COLUMNS if each.key in self._figures[self.row.kafka.name]]
        yield f"{self.row.name}: {self.row.title}"
        yield table_line("", [cell(each, each.heading) for each in columns])
        for name, figures in self._figures.items():
            yield table_line(name, [figure_cell(each, figures[each.key]) for each in columns])
        for name, ratios in self._ratios.items():
            cells = [cell(each, f"{ratios[each.key]:.2f}") for each in columns]
            yield table_line(f"{name} / Kafka", cells)
        yield from verdict_lines(self.targets())


def verdict_lines(targets: Mapping[str, bool]) -> Iterator[str]:
    for target, holds in targets.items():
        yield f"  {'met' if holds else 'MISSED'}: {target}"


def cell(column: Column, value: str, spread: str = "") -> str:
    padded = value.rjust(max(len(column.heading), 6) + 2)
    return f"{padded} {spread:<5}" if column.shows_spread else padded


def figure_cell(column: Column, figure: Figure) -> str:
    return cell(column, format(figure.median, column.format), f"±{figure.spread:.0%}")


def table_line(name: str, cells: Sequence[str]) -> str:
    return (f"  {name}".ljust(NAME_WIDTH) + "".join(cells)).rstrip()
