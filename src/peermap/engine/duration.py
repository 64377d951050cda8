"""How long work will take, roughly, and the warning before a long run.

Seconds are those of one core of the machine in docs/performance.md, on five years of daily returns.
A plugin tells its own cost by an optional method ``expected_seconds``. One that has none counts as
free, and `Workers.map` then warns as soon as its pace shows that the run is long.
"""

import time
import warnings
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Self, TypeVar

from peermap.core.errors import LongRunWarning
from peermap.core.plugin import Plugin
from peermap.engine.candidates import Grid

LONG_RUN = 600
# The first tasks also wait for workers to start and for kernels to compile.
SHORTEST_PACE = 45
# Scoring a candidate, for each company.
SCORING = 1e-6
# A day's moments and a plain model's weights: for each grouping, and for each pair of its groups.
SOLVING = 1e-6
SOLVING_A_PAIR = 1e-8
# Holding a company for a day, on one path.
HOLDING = 5e-9
USUAL_DAYS = 1260

Answer = TypeVar("Answer")


@dataclass(frozen=True, kw_only=True)
class Work:
    """What a run expects to do.

    Attributes
    ----------
    shared, alone
        Seconds of work that workers can share, and of work that one process must do.
    longest
        The part of `shared` that no number of workers shortens: one task of each stage.
    advice
        How to make it less, as a sentence.
    """

    shared: float = 0.0
    alone: float = 0.0
    longest: float = 0.0
    advice: str = ""

    def plus(self, *, shared: float = 0.0, alone: float = 0.0, n_tasks: int = 1) -> Self:
        """With one more stage, whose `shared` seconds come in so many equal tasks."""
        return replace(
            self,
            shared=self.shared + shared,
            alone=self.alone + alone,
            longest=self.longest + shared / n_tasks,
        )


def warn_if_long(seconds: float, advice: str) -> bool:
    """Give a `LongRunWarning` if the `seconds` call for one, and say whether they did."""
    if seconds <= LONG_RUN:
        return False
    span = f"{seconds / 60:.0f} minutes"
    if seconds > 2 * 3600:
        span = f"{seconds / 3600:,.0f} hours"
    message = f"This run may take about {span}. {advice}".strip()
    warnings.warn(LongRunWarning(message, seconds), stacklevel=2)
    return True


def watch_pace(answers: Iterable[Answer], total: int, at_once: int) -> Iterator[Answer]:
    """Pass on the answers to `total` tasks. Warn once, if the rest will take long at this pace."""
    start = time.monotonic()
    has_warned = False
    for n_done, answer in enumerate(answers, start=1):
        elapsed = time.monotonic() - start
        if not has_warned and elapsed > SHORTEST_PACE and n_done < total:
            seconds = elapsed * total / max(n_done, at_once)
            has_warned = warn_if_long(seconds, f"{n_done:,} of {total:,} tasks are done.")
        yield answer


def map_seconds(embedder: Plugin, n_companies: int) -> float:
    """Making one map."""
    return _own_seconds(embedder, n_companies)


def grid_seconds(grid: Grid, n_companies: int) -> float:
    """Making every candidate of a grid once, and scoring it."""
    total = SCORING * n_companies * grid.candidates_per_count * len(grid.n_groups)
    for embedder in grid.embedders:
        total += map_seconds(embedder, n_companies)
        # Only an embedder that keeps the days as they are leaves a clusterer many columns.
        n_columns = USUAL_DAYS if getattr(embedder.instance, "keeps_columns", False) else 2
        for clusterer in grid.clusterers:
            shape = (n_companies, n_columns)
            total += _own_seconds(clusterer, shape, len(grid.n_groups), grid.restarts)
    return total


def allocation_seconds(model: Plugin, n_companies: int, group_counts: list[int]) -> float:
    """One day's weights, for groupings that have these numbers of groups."""
    if model.weights_companies:
        return _own_seconds(model, n_companies, len(group_counts))
    total = 0.0
    for count in set(group_counts):
        n_groupings = group_counts.count(count)
        total += n_groupings * (SOLVING + SOLVING_A_PAIR * count**2)
        total += _own_seconds(model, count, n_groupings)
    return total


def _own_seconds(plugin: Plugin, *size: object) -> float:
    if not hasattr(plugin.instance, "expected_seconds"):
        return 0.0
    with plugin.blamed():
        return float(plugin.instance.expected_seconds(*size))
