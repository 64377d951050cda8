"""Ward's hierarchical clustering."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from peermap.core.groups import renumber
from peermap.core.protocols import Floats, Labels


@dataclass(frozen=True)
class Ward:
    """Ward's method: merge the two groups whose union adds the least variance. Ignores seeds."""

    def partition(self, points: Floats, n_groups: Sequence[int], seeds: Sequence[int]) -> Labels:
        tree = ward_tree(points)
        cuts = np.array([cut(tree, k) for k in n_groups])
        return np.repeat(cuts[:, None], len(seeds), axis=1)


def ward_tree(points: Floats) -> Floats:
    """SciPy's linkage matrix, with distances from one matrix product, which is much faster."""
    from scipy.cluster.hierarchy import linkage
    from scipy.spatial.distance import squareform

    if len(points) < 2:
        return np.empty((0, 4))
    centred = points - points.mean(axis=0)
    squares = centred @ centred.T
    norms = squares.diagonal().copy()
    squares *= -2
    squares += norms
    squares += norms[:, None]
    return linkage(np.sqrt(np.maximum(squareform(squares, checks=False), 0)), "ward")


def cut(tree: Floats, n_groups: int) -> Labels:
    """Stop merging at exactly `n_groups`, which SciPy's `fcluster` does not do on ties."""
    n_points = len(tree) + 1
    root = np.arange(2 * n_points - 1)
    children = tree[:, :2].astype(int)
    for merge in reversed(range(n_points - n_groups)):
        root[children[merge]] = root[n_points + merge]
    return renumber(root[:n_points])
