"""Consensus clustering: a vote among many runs."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from peermap.clusterers.kmeans import KMeans
from peermap.clusterers.ward import Ward, own_axes
from peermap.core.counts import check_count
from peermap.core.protocols import Floats, Labels


@dataclass(frozen=True)
class Consensus:
    """Group the companies that `runs` k-means runs, on resampled features, most often join.

    Each run weights the features at random; on a map, its principal axes.
    """

    runs: int = 20

    def __post_init__(self) -> None:
        check_count(self.runs, "runs")

    def expected_seconds(self, shape: tuple[int, int], n_counts: int, n_seeds: int) -> float:
        """About how long `partition` takes."""
        voting = KMeans(starts=self.runs).expected_seconds(shape, n_counts, n_seeds)
        return voting + n_counts * n_seeds * Ward().expected_seconds(shape, 1, 1)

    def partition(self, points: Floats, n_groups: Sequence[int], seeds: Sequence[int]) -> Labels:
        points = own_axes(points)
        return np.array([[self._cell(points, k, seed) for seed in seeds] for k in n_groups])

    def _cell(self, points: Floats, k: int, seed: int) -> Labels:
        random = np.random.default_rng(seed)
        votes = []
        for run_seed in random.integers(2**31, size=self.runs):
            weighted = points * np.sqrt(random.exponential(size=points.shape[1]))
            labels = KMeans(starts=1).partition(weighted, [k], [run_seed])[0, 0]
            votes.append(np.eye(k)[labels])
        # The squared distance between two rows of votes counts the runs that parted them.
        return Ward().partition(np.hstack(votes), [k], [seed])[0, 0]
