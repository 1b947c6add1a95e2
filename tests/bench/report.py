"""From rounds to medians, ratios and verdicts; as a table or as JSON."""

import statistics
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass

from bench.model import Measure, Readings, Row, Target

NAME_WIDTH = 30
CELL_WIDTH = 19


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
        return (self.highest - self.lowest) / 2 / abs(self.median) if self.median else 0


class Outcome:
    def __init__(self, row: Row, rounds: Mapping[str, Sequence[Readings]]) -> None:
        self.row = row
        self.figures = {
            name: {key: Figure.of([run[key] for run in runs]) for key in runs[0]}
            for name, runs in rounds.items()
        }

    def targets(self) -> dict[str, bool]:
        """Whether each of this row's targets holds, by its figure and bound in words."""
        return dict(map(self._judge, self.row.targets))

    def _judge(self, target: Target) -> tuple[str, bool]:
        value = self.figures[target.contender.name][target.measure].median
        words = f"{target.measure.heading} of {target.contender.name}"
        if target.beside:
            value /= self.figures[target.beside.name][
                target.beside_measure or target.measure
            ].median
            words += f" / {target.beside.name}"
        if target.at_least is not None:
            return f"{words} is {value:.2f}; at least {target.at_least}", value >= target.at_least
        assert target.at_most is not None
        return f"{words} is {value:.2f}; at most {target.at_most:.3g}", value <= target.at_most

    def as_json(self) -> dict[str, object]:
        return {
            "name": self.row.name,
            "title": self.row.title,
            "load": asdict(self.row.load),
            "brokers": {
                name: {measure.key: asdict(figure) for measure, figure in figures.items()}
                for name, figures in self.figures.items()
            },
            "targets": self.targets(),
        }

    def lines(self) -> Iterator[str]:
        shown = self.row.shown
        yield f"{self.row.name}: {self.row.title}"
        yield table_line("", [measure.heading.rjust(CELL_WIDTH) for measure in shown])
        for name, figures in self.figures.items():
            yield table_line(name, [cell(measure, figures.get(measure)) for measure in shown])
        yield from verdict_lines(self.targets())


def verdict_lines(targets: Mapping[str, bool]) -> Iterator[str]:
    for target, holds in targets.items():
        yield f"  {'met' if holds else 'MISSED'}: {target}"


def cell(measure: Measure, figure: Figure | None) -> str:
    text = f"{figure.median:{measure.format}} ±{figure.spread:3.0%}" if figure else ""
    return text.rjust(CELL_WIDTH)


def table_line(name: str, cells: Sequence[str]) -> str:
    return (f"  {name}".ljust(NAME_WIDTH) + "".join(cells)).rstrip()
