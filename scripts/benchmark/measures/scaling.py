"""Rows that set runs of one size beside runs of a smaller one."""

from collections.abc import Callable, Iterator

from ..process import Run
from ..table import Row, Unit, figure, mebibytes, ratio_at_most, seconds

Aspect = tuple[str, Unit, Callable[[Run], float]]
TIME: Aspect = ("time", seconds, lambda run: run.seconds)
CPU_TIME: Aspect = ("CPU time", seconds, lambda run: run.cpu_seconds)
MEMORY: Aspect = ("memory", mebibytes, lambda run: run.peak_bytes)


def growth(title: str, runs: dict[int, list[Run]], *aspects: Aspect) -> Iterator[Row]:
    """A figure may grow as much as the size does, and no more."""
    small, large = sorted(runs)
    for name, unit, read in aspects:
        yield Row(
            f"{title}: growth in {name} ({len(runs[large])})",
            figure(unit, map(read, runs[large])),
            figure(unit, map(read, runs[small]), f"{{}} for {small:,}"),
            ratio_at_most(large / small),
        )
