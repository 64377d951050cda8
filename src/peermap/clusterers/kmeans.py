"""k-means clustering."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from peermap.core.counts import check_count
from peermap.core.groups import renumber
from peermap.core.protocols import Floats, Labels


@dataclass(frozen=True)
class KMeans:
    """scikit-learn's k-means: the best of `starts` runs from k-means++ centres."""

    starts: int = 10

    def __post_init__(self) -> None:
        check_count(self.starts, "starts")

    def expected_seconds(self, shape: tuple[int, int], n_counts: int, n_seeds: int) -> float:
        """About how long `partition` takes."""
        return n_seeds * n_counts * self.starts * (1e-3 + 4e-8 * shape[0] * shape[1])

    def partition(self, points: Floats, n_groups: Sequence[int], seeds: Sequence[int]) -> Labels:
        return np.array([[self._cell(points, k, seed) for seed in seeds] for k in n_groups])

    def _cell(self, points: Floats, k: int, seed: int) -> Labels:
        from sklearn import cluster
        from sklearn.exceptions import ConvergenceWarning

        with warnings.catch_warnings():
            warnings.simplefilter("ignore", ConvergenceWarning)  # too few groups, mended below
            labels = cluster.KMeans(k, n_init=self.starts, random_state=seed).fit_predict(points)
        # Fewer than k distinct points leave groups empty: split off copies to fill them.
        for empty in np.setdiff1d(np.arange(k), labels):
            largest = np.bincount(labels).argmax()
            labels[np.flatnonzero(labels == largest)[0]] = empty
        return renumber(labels)
