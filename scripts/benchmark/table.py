"""Figures and goals, and the Markdown that shows them."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from statistics import median

MIB = 1 << 20


@dataclass(frozen=True)
class Figure:
    value: float
    text: str


@dataclass(frozen=True)
class Goal:
    text: str
    limit: float
    is_on_ratio: bool = False


@dataclass(frozen=True)
class Row:
    measure: str
    ours: Figure
    beside: Figure | None = None
    goal: Goal | None = None

    def cells(self) -> list[str]:
        ratio = self.ours.value / self.beside.value if self.beside and self.beside.value else None
        judged = ratio if self.goal and self.goal.is_on_ratio else self.ours.value
        return [
            self.measure,
            self.ours.text,
            self.beside.text if self.beside else "",
            "" if ratio is None else _rounded(ratio),
            self.goal.text if self.goal else "",
            "" if not self.goal else "yes" if judged is not None and judged <= self.goal.limit else "**no**",
        ]


Unit = Callable[[float], str]


def seconds(value: float) -> str:
    return f"{_rounded(value * 1000)} ms" if value < 0.9995 else f"{_rounded(value)} s"


def mebibytes(value: float) -> str:
    return f"{value / MIB:.1f} MiB"


def megabytes(value: float) -> str:
    return f"{value / 1e6:.2f} MB"


def number(value: float) -> str:
    return f"{value:,.0f}"


def figure(unit: Unit, samples: Iterable[float], label: str = "{}") -> Figure:
    """The median of the samples, shown in the place of `{}` in the label."""
    value = median(samples)
    return Figure(value, label.format(unit(value)))


def at_most(unit: Unit, limit: float, label: str = "{}") -> Goal:
    return Goal(f"at most {label.format(unit(limit).replace('.00 ', ' ').replace('.0 ', ' '))}", limit)


def ratio_at_most(limit: float) -> Goal:
    return Goal(f"ratio at most {limit:.2g}", limit, True)


def render(rows: list[Row]) -> str:
    lines = [["Measure", "readygate", "Beside", "Ratio", "Goal", "Met"], ["---"] * 6, *(row.cells() for row in rows)]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)


def _rounded(value: float) -> str:
    return f"{value:.0f}" if value >= 99.95 else f"{value:#.3g}"
