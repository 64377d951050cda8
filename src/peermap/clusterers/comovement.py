"""The default clusterer: make each company as like the others in its group as possible."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from numbers import Real

import numpy as np

from peermap.clusterers.moves import company_problem, improve, search, shaped
from peermap.clusterers.nesting import Hierarchy
from peermap.clusterers.settling import Problem
from peermap.clusterers.ward import cut, own_axes, ward_tree
from peermap.core.counts import check_count
from peermap.core.errors import InputError
from peermap.core.groups import renumber
from peermap.core.protocols import UNPLACED, Floats, Labels

DEFAULT_TRIES = 10
MOST_INERTIA = 1
# Ward's cost grows with the square of the companies, and a start need not see them all.
START_COMPANIES = 600

Start = tuple[Labels, Floats]  # a sample of the companies, and their Ward tree


@dataclass(frozen=True)
class Comovement:
    """Predict each company as well as possible by the mean of the others in its group.

    This is k-means with the company left out of its own group's mean, as it is when peers are
    used, and with that mean shrunk by a third. Each start is Ward's grouping under random weights
    on the features (on a map, its principal axes), improved by moving one company at a time. The
    best goes on: each try dissolves a group, founds another on three close companies, and stands
    if that fits better. Nested levels grow from one of middling size, whose groups are joined into
    coarser ones and divided into finer ones.

    Parameters
    ----------
    starts
        How many starts are made.
    tries
        Tries for each group. `nest` makes many more, and a market of over 600 companies fewer.
    inertia
        What a company must gain to leave its earlier group, as a share of the mean company's fit.
        Nested levels ask a quarter more.

    Examples
    --------
    >>> import numpy as np
    >>> from peermap.clusterers import Comovement
    >>> points = np.array([[0.0, 1], [0, 2], [5, 0], [6, 0]])
    >>> Comovement().partition(points, [2], [0]).tolist()
    [[[0, 0, 1, 1]]]
    """

    starts: int = 4
    tries: int = DEFAULT_TRIES
    inertia: float = 0.04

    def __post_init__(self) -> None:
        check_count(self.starts, "starts")
        check_count(self.tries, "tries", least=0)
        if not (isinstance(self.inertia, Real) and 0 <= self.inertia <= MOST_INERTIA):
            raise InputError(f"inertia runs from 0 to {MOST_INERTIA}, not {self.inertia!r}.")

    def expected_seconds(self, shape: tuple[int, int], n_counts: int, n_seeds: int) -> float:
        """About how long `partition` takes."""
        return n_seeds * shape[0] * (1.2e-4 + 3e-6 * self.tries * n_counts)

    def partition(self, points: Floats, n_groups: Sequence[int], seeds: Sequence[int]) -> Labels:
        companies = company_problem(points)
        points = own_axes(points)
        labels = np.empty((len(n_groups), len(seeds), len(points)), dtype=np.int32)
        for column, seed in enumerate(seeds):
            trees: dict[int, list[Start]] = {}
            for row, k in enumerate(n_groups):
                size = _sample_size(len(points), k)
                if size not in trees:
                    trees[size] = self._trees(points, size, seed)
                problem = shaped(companies, k, (1, len(points)))
                found = _settled_starts(problem, trees[size])[0]
                search(problem, found, self.tries, np.random.default_rng([seed, k]))
                labels[row, column] = found
        return renumber(labels)

    def for_screening(self) -> "Comovement":
        """A quicker copy for choosing the number of groups, unless the user chose `tries`."""
        if self.tries != DEFAULT_TRIES:
            return self
        return replace(self, tries=0)

    def nest(
        self,
        points: Floats,
        n_groups: Sequence[int],
        *,
        seed: int,
        bounds: Sequence[tuple[int, int]],
        earlier: Labels,
    ) -> Labels:
        """Nested groups (levels, companies) within `bounds`, near to any `earlier` ones."""
        companies = company_problem(points)
        hierarchy = Hierarchy(companies, n_groups, bounds, renumber(earlier), self.inertia)

        def starts(problem: Problem) -> list[Labels]:
            size = _sample_size(len(points), len(problem.bonus))
            return _settled_starts(problem, self._trees(own_axes(points), size, seed))

        return renumber(hierarchy.fit(starts, self.tries, seed))

    def _trees(self, points: Floats, size: int, seed: int) -> list[Start]:
        random = np.random.default_rng(seed)
        # Single precision halves the cost, and is ample for a start.
        centred = points - points.mean(axis=0)
        rough = (centred / (np.abs(centred).max() or 1)).astype(np.float32)
        trees: list[Start] = []
        for _ in range(self.starts):
            sample = random.permutation(len(points))[:size]
            weights = np.asarray(random.exponential(size=points.shape[1]), dtype=np.float32)
            trees.append((sample, ward_tree(rough[sample] * np.sqrt(weights))))
        return trees


def _sample_size(n_companies: int, n_groups: int) -> int:
    return min(n_companies, max(START_COMPANIES, 4 * n_groups))


def _settled_starts(problem: Problem, trees: list[Start]) -> list[Labels]:
    """Each tree's groups, improved until no move gains. The best fit comes first."""
    n_groups, n_companies = problem.bonus.shape
    labels = np.full((len(trees), n_companies), UNPLACED)
    fits = []
    for start, (sample, tree) in zip(labels, trees, strict=True):
        start[sample] = cut(tree, n_groups)
        fits.append(improve(problem, start))
    return list(labels[np.argsort(np.negative(fits), kind="stable")])
