"""The public calls."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from peermap.clusterers.specc.checks import (
    checked_counts,
    checked_points,
    checked_seeds,
    checked_starts,
)
from peermap.clusterers.specc.hartigan_wong import MAX_ROUNDS
from peermap.clusterers.specc.options import SUBSAMPLE, Affinity, SpeccOptions, Width
from peermap.clusterers.specc.point_set import PointSet
from peermap.clusterers.specc.result import SpeccResult
from peermap.core.protocols import Labels


def specc(
    points: ArrayLike,
    k: int,
    *,
    seed: int = 0,
    width: Width = "automatic",
    affinity: Affinity = "gaussian",
    kernel_options: Mapping[str, float] | None = None,
    subsample: float = SUBSAMPLE,
    iterations: int = MAX_ROUNDS,
    nystrom: bool | int = False,
    starts: ArrayLike | None = None,
) -> SpeccResult:
    """Cluster `points` into exactly `k` groups, as R's ``set.seed(seed); specc(points, k)``.

    Parameters
    ----------
    points
        Points by coordinates, in any number of dimensions. With ``affinity="precomputed"``, a
        symmetric matrix of affinities, which is used as it is, diagonal included.
    k
        Number of groups, from 1 to the number of points.
    seed
        Seeds R's generator, which draws the subsample and k-means' starting centres.
    width
        ``"automatic"`` searches for the kernel width that gives the tightest groups.
        ``"local"`` gives each point its own scale. A number is a width in the points' units.
        Only the Gaussian kernel has one.
    affinity
        ``"gaussian"``, ``"precomputed"``, ``"laplace"``, ``"linear"``, ``"polynomial"``,
        ``"tanh"``, ``"bessel"``, ``"anova"``, ``"spline"``, or a function that takes two tables
        of points and returns the matrix of their affinities.
    kernel_options
        The kernel's parameters under kernlab's names, such as ``{"degree": 2}``.
    subsample
        The share of the points on which the automatic width is chosen: R's ``mod.sample``.
    iterations
        The most rounds that k-means may take.
    nystrom
        Approximate the eigenvectors from this many random points. True means a sixth of them.
    starts
        k-means' starting centres in the spectral space, in place of random rows: a row for each
        group and a column for each eigenvector.

    Returns
    -------
    SpeccResult
        Each point's group, the width used, and each group's size, centre and sum of squares.

    Raises
    ------
    InputError
        If a point holds NaN or infinity, or an argument is out of range.

    References
    ----------
    Ng, Jordan and Weiss (2001), On spectral clustering: analysis and an algorithm.

    Examples
    --------
    >>> import peermap
    >>> labels = peermap.specc([[0, 0], [0, 1], [9, 9], [9, 8]], 2, width=1.0).labels
    >>> bool(labels[0] == labels[1] != labels[2] == labels[3])
    True
    >>> matrix = [[1, 0.9, 0.1], [0.9, 1, 0.1], [0.1, 0.1, 1]]
    >>> sorted(peermap.specc(matrix, 2, affinity="precomputed").size.tolist())
    [1, 2]
    """
    options = SpeccOptions(
        width=width,
        affinity=affinity,
        kernel_options=kernel_options,
        subsample=subsample,
        iterations=iterations,
        nystrom=nystrom,
    )
    table = checked_points(points)
    [k] = checked_counts([k], len(table))
    [seed] = checked_seeds([seed])
    centres = None if starts is None else checked_starts(starts, k, len(table))
    point_set = PointSet(table, options, centres)
    [fit] = point_set.solve([k], seed)
    return point_set.describe(fit)


@dataclass(frozen=True)
class Specc(SpeccOptions):
    """`specc` as a clusterer, which shares work across numbers of groups and seeds.

    Parameters
    ----------
    width
        ``"automatic"``, ``"local"`` or a number, as for `specc`.
    affinity
        The kernel's name, a function or ``"precomputed"``, as for `specc`.
    kernel_options
        The kernel's parameters.
    subsample
        The share of the points on which the automatic width is chosen.
    iterations
        The most rounds that k-means may take.
    nystrom
        Approximate the eigenvectors from this many random points. True means a sixth of them.

    Examples
    --------
    >>> import peermap
    >>> points = [[0, 0], [0, 1], [9, 9], [9, 8], [0, 9], [1, 9]]
    >>> peermap.Specc(width=2.0).partition(points, n_groups=[2, 3], seeds=range(5)).shape
    (2, 5, 6)
    """

    def expected_seconds(self, shape: tuple[int, int], n_counts: int, n_seeds: int) -> float:
        """About how long `partition` takes."""
        pairs = shape[0] ** 2
        return n_seeds * (1.5e-7 * pairs + n_counts * (3e-4 + 7e-9 * pairs))

    def partition(self, points: ArrayLike, n_groups: Iterable[int], seeds: Iterable[int]) -> Labels:
        """Cluster the points once for each number of groups and each seed.

        Parameters
        ----------
        points
            Points by coordinates, in any number of dimensions.
        n_groups
            Numbers of groups, each from 1 to the number of points.
        seeds
            Seeds of R's generator.

        Returns
        -------
        numpy.ndarray
            Labels (len(n_groups), len(seeds), points), each cell equal to `specc`'s.
        """
        table = checked_points(points)
        counts = checked_counts(n_groups, len(table))
        seeds = checked_seeds(seeds)
        labels = np.empty((len(counts), len(seeds), len(table)), dtype=np.int32)
        point_set = PointSet(table, self)
        for column, seed in enumerate(seeds):
            for row, fit in enumerate(point_set.solve(counts, seed)):
                labels[row, column] = fit.labels
        return labels
