"""scikit-learn estimators as embedders and clusterers."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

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
        return _seeded_clone(self.estimator, seed).fit_transform(features)


@dataclass(frozen=True)
class EstimatorClusterer:
    """Fits a fresh, seeded clone of a clusterer for each cell of the grid.

    One that chooses its own number of groups, as DBSCAN does, gives a candidate only where
    that number is the one asked for. Its noise points form one more group.
    """

    estimator: Any

    def partition(self, points: Floats, n_groups: Sequence[int], seeds: Sequence[int]) -> Labels:
        return np.array([[self._cell(points, k, seed) for seed in seeds] for k in n_groups])

    def _cell(self, points: Floats, k: int, seed: int) -> Labels:
        estimator = _seeded_clone(self.estimator, seed)
        last_step = estimator[-1] if hasattr(estimator, "steps") else estimator
        # Mixture models count their groups in n_components.
        for name in ("n_clusters", "n_components"):
            if name in last_step.get_params():
                last_step.set_params(**{name: k})
                break
        return np.unique(estimator.fit_predict(points), return_inverse=True)[1]


def _seeded_clone(estimator: Any, seed: int) -> Any:
    from sklearn.base import clone

    seeds = {name: seed for name in estimator.get_params() if name.endswith("random_state")}
    return clone(estimator).set_params(**seeds)
