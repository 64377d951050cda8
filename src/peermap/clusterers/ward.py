"""Ward's hierarchical clustering."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from peermap.core.groups import renumber
from peermap.core.protocols import Floats, Labels

# The most columns that points can have and still count as a map.
MAP_DIMENSIONS = 50


@dataclass(frozen=True)
class Ward:
    """Ward's method: merge the two groups whose union adds the least variance. Ignores seeds."""

    def expected_seconds(self, shape: tuple[int, int], n_counts: int, n_seeds: int) -> float:
        """About how long `partition` takes."""
        return 6e-8 * shape[0] ** 2

    def partition(self, points: Floats, n_groups: Sequence[int], seeds: Sequence[int]) -> Labels:
        tree = ward_tree(points)
        cuts = renumber(np.array([cut(tree, k) for k in n_groups]))
        return np.repeat(cuts[:, None], len(seeds), axis=1)


def centred_gram(points: Floats) -> Floats:
    """The inner product of each pair of points, measured from their mean."""
    centred = points - points.mean(axis=0)
    return centred @ centred.T


def own_axes(points: Floats) -> Floats:
    """Turn a map to its principal axes, so that weights on the axes ignore how it lay.

    Points with many columns are no map but a sample, of days for instance, and stay as they are.
    """
    if points.shape[1] > MAP_DIMENSIONS:
        return points
    centred = points - points.mean(axis=0)
    _, _, axes = np.linalg.svd(centred, full_matrices=False)
    return centred @ axes.T


def ward_tree(points: Floats) -> Floats:
    """SciPy's linkage matrix, with distances from one matrix product, which is much faster."""
    from scipy.cluster.hierarchy import linkage
    from scipy.spatial.distance import squareform

    if len(points) < 2:
        return np.empty((0, 4))
    squares = centred_gram(points)
    norms = squares.diagonal().copy()
    squares *= -2
    squares += norms
    squares += norms[:, None]
    return linkage(np.sqrt(np.maximum(squareform(squares, checks=False), 0)), "ward")


def cut(tree: Floats, n_groups: int) -> Labels:
    """Stop merging at exactly `n_groups`, which SciPy's `fcluster` does not do on ties."""
    n_points = len(tree) + 1
    n_merges = n_points - n_groups
    root = np.arange(2 * n_points - 1)
    root[tree[:n_merges, :2].astype(int)] = n_points + np.arange(n_merges)[:, None]
    while (root != root[root]).any():  # from parents to grandparents, and on to the top
        root = root[root]
    return np.unique(root[:n_points], return_inverse=True)[1]
