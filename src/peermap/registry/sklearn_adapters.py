"""scikit-learn estimators as embedders and clusterers."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from peermap.clusterers.ward import Ward
from peermap.core.protocols import Floats, Labels


def adapt(kind: str, instance: Any) -> Any:
    """Wrap a scikit-learn estimator; return anything else as it is."""
    if kind == "embedder" and not hasattr(instance, "embed") and hasattr(instance, "fit_transform"):
        return TransformerEmbedder(instance)
    if kind == "clusterer" and not hasattr(instance, "partition"):
        return EstimatorClusterer(instance) if hasattr(instance, "fit_predict") else instance
    return instance


@dataclass(frozen=True)
class TransformerEmbedder:
    """Fits a fresh, seeded clone of a transformer for each map."""

    estimator: Any

    def embed(self, features: Floats, *, seed: int) -> Floats:
        from scipy.sparse import issparse

        points = _seeded_clone(self.estimator, seed).fit_transform(features)
        return points.toarray() if issparse(points) else points


@dataclass(frozen=True)
class EstimatorClusterer:
    """Fits a fresh, seeded clone of a clusterer for each cell of the grid.

    Some choose their own number of groups, as DBSCAN does, whose noise points form one more
    group. Too many groups are merged by Ward's method. Too few are never split, because the
    estimator would then get credit for groups that it did not find.
    """

    estimator: Any

    def partition(self, points: Floats, n_groups: Sequence[int], seeds: Sequence[int]) -> Labels:
        return np.stack([self._column(points, n_groups, seed) for seed in seeds], axis=1)

    def _column(self, points: Floats, n_groups: Sequence[int], seed: int) -> Labels:
        def fit(**count: int) -> Labels:
            estimator = _seeded_clone(self.estimator, seed).set_params(**count)
            # Some estimators work in place, which must not reach the next cell.
            return np.unique(estimator.fit_predict(points.copy()), return_inverse=True)[1]

        if name := _count_parameter(self.estimator):
            return np.array([fit(**{name: k}) for k in n_groups])
        found = fit()
        centres = np.array([points[found == group].mean(axis=0) for group in np.unique(found)])
        # With every company at its group's centre, Ward's method merges whole groups.
        counts = [min(k, len(centres)) for k in n_groups]
        return Ward().partition(centres[found], counts, [seed])[:, 0]


def _count_parameter(estimator: Any) -> str | None:
    """The parameter that sets the number of groups, unless the estimator is left to choose."""
    if hasattr(estimator, "steps"):
        step, last = estimator.steps[-1]
        name = _count_parameter(last)
        return name and f"{step}__{name}"
    given = estimator.get_params()
    # Mixture models count their groups in n_components.
    name = "n_clusters" if "n_clusters" in given else "n_components"
    return name if isinstance(given.get(name), int | np.integer) else None


def _seeded_clone(estimator: Any, seed: int) -> Any:
    from sklearn.base import clone

    seeds = {name: seed for name in estimator.get_params() if name.endswith("random_state")}
    return clone(estimator).set_params(**seeds)
