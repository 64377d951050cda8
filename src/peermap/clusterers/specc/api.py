"""The public calls, and the checks on their arguments."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial.distance import cdist

from peermap.clusterers.specc.draws import set_seed
from peermap.clusterers.specc.search import affinities, choose_widths, cluster, eigenvectors
from peermap.core.errors import InputError
from peermap.core.limits import check_company_count
from peermap.core.protocols import Floats, Labels


@dataclass(frozen=True)
class SpeccResult:
    """One spectral clustering.

    Attributes
    ----------
    labels
        Each point's group: R's numbers less one.
    width
        The kernel's width, in the units of the points. None where no single width was used:
        with local scaling, and for one group or one point a group.
    within_ss
        Total within-group sum of squares of the spectral rows, which k-means minimised.
    """

    labels: Labels
    width: float | None
    within_ss: float

    @property
    def sigma(self) -> float | None:
        """The width as kernlab reports it: ``1 / (2 width^2)``."""
        return None if self.width is None else 0.5 / self.width / self.width


def specc(
    points: ArrayLike, k: int, *, seed: int = 0, width: str | float = "automatic"
) -> SpeccResult:
    """Cluster `points` into exactly `k` groups, as R's ``set.seed(seed); specc(points, k)``."""
    _check_width(width)
    table = _checked_points(points)
    return next(_solve(table, _checked_counts([k], len(table)), _checked_seeds([seed]), width))[2]


@dataclass(frozen=True)
class Specc:
    """`specc` as a clusterer, which shares work across numbers of groups and seeds."""

    width: str | float = "automatic"

    def __post_init__(self) -> None:
        _check_width(self.width)

    def partition(self, points: ArrayLike, n_groups: Iterable[int], seeds: Iterable[int]) -> Labels:
        """Labels (len(n_groups), len(seeds), points), each cell equal to `specc`'s."""
        table = _checked_points(points)
        counts, seeds = _checked_counts(n_groups, len(table)), _checked_seeds(seeds)
        labels = np.empty((len(counts), len(seeds), len(table)), dtype=np.int32)
        for row, column, result in _solve(table, counts, seeds, self.width):
            labels[row, column] = result.labels
        return labels


def _solve(
    points: Floats, counts: list[int], seeds: list[int], width: str | float
) -> Iterator[tuple[int, int, SpeccResult]]:
    unit = 2.0 ** (int(np.frexp(np.abs(points).max())[1]) - 1)
    squared = cdist(points / unit, points / unit, "sqeuclidean")
    spectra: dict[float | None, Floats] = {}
    for column, seed in enumerate(seeds):
        rows = [row for row, k in enumerate(counts) if 1 < k < len(points)]
        for row in set(range(len(counts))) - set(rows):
            yield row, column, SpeccResult(np.arange(len(points)) % counts[row], None, 0.0)
        with np.errstate(all="ignore"):
            if width == "automatic":
                chosen: Any = choose_widths(squared, [counts[row] for row in rows], set_seed(seed))
            else:
                fixed = None if width == "local" else float(width) / unit
                chosen = [(fixed, set_seed(seed)) for _ in rows]
            for own, _ in chosen:
                if own not in spectra:
                    spectra[own] = eigenvectors(affinities(squared, own))[:, : max(counts)].copy()
        for row, (own, generator) in zip(rows, chosen, strict=True):
            labels, within = cluster(spectra[own], counts[row], generator)
            yield row, column, SpeccResult(labels, own and float(own) * unit, within)


def _check_width(width: Any) -> None:
    if isinstance(width, str):
        is_valid = width in ("automatic", "local")
    else:
        is_valid = isinstance(width, Real) and 0 < float(width) < np.inf and width is not True
    if not is_valid:
        raise InputError(
            f"specc's width must be 'automatic', 'local' or a positive number, not {width!r}."
        )


def _checked_points(points: ArrayLike) -> Floats:
    try:
        if np.iscomplexobj(points):
            raise TypeError("they are complex")
        table = np.asarray(points, dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise InputError(f"specc needs points that are real numbers: {error}.") from None
    if table.ndim not in (1, 2) or table.size == 0:
        raise InputError(f"specc needs a table of points by coordinates, not shape {table.shape}.")
    check_company_count(len(table))
    table = np.ascontiguousarray(table.reshape(len(table), -1))
    gaps = np.flatnonzero(~np.isfinite(table).all(axis=1))
    if len(gaps):
        raise InputError(
            f"{len(gaps)} of the points hold NaN or infinity, the first in row {gaps[0]} "
            "(counted from 0). Drop or fill them before clustering."
        )
    return table


def _checked_counts(n_groups: Iterable[int], n_points: int) -> list[int]:
    counts = _whole_numbers(n_groups, "number of groups")
    for k in counts:
        if not 1 <= k <= n_points:
            raise InputError(
                f"Cannot make {k} groups of {n_points} points: ask for 1 to {n_points} groups."
            )
    return counts


def _checked_seeds(seeds: Iterable[int]) -> list[int]:
    seeds = _whole_numbers(seeds, "seed")
    for seed in seeds:
        if not -(2**31) < seed < 2**32:
            raise InputError(f"A seed must fit in 32 bits, and {seed} does not.")
    return seeds


def _whole_numbers(values: Iterable[Any], name: str) -> list[int]:
    if not np.iterable(values):
        raise InputError(f"Give each {name} in a list or a range, such as [{values!r}].")
    values = list(values)
    for value in values:
        if isinstance(value, bool) or not isinstance(value, Integral):
            raise InputError(f"A {name} must be a whole number, not {value!r}.")
    return [int(value) for value in values]
