"""t-SNE on openTSNE, with the defaults of R's Rtsne."""

from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np

from peermap.core.counts import check_count
from peermap.core.errors import InputError
from peermap.core.limits import check_company_count, largest_perplexity
from peermap.core.protocols import Floats

EXAGGERATED_STEPS = 250
START_SPREAD = 1e-4


@dataclass(frozen=True)
class TSNE:
    """t-SNE with the defaults of R's Rtsne.

    Parameters
    ----------
    perplexity
        Roughly, how many neighbours each company attends to. It needs
        ``companies - 1 >= 3 * perplexity``, and is never lowered to fit.
    dimensions
        Axes of the map: 1, 2 or 3.
    initial_dimensions
        Principal components of the features that are kept.
    steps, learning_rate
        Length and pace of the gradient descent.
    exaggeration
        Factor on the affinities during the first 250 steps.
    """

    perplexity: float = 30.0
    dimensions: int = 2
    initial_dimensions: int = 50
    steps: int = 1000
    learning_rate: float = 200.0
    exaggeration: float = 12.0

    def __post_init__(self) -> None:
        for name in ("dimensions", "initial_dimensions", "steps"):
            check_count(getattr(self, name), f"t-SNE's {name}")
        for name in ("perplexity", "learning_rate", "exaggeration"):
            value = getattr(self, name)
            if not isinstance(value, Real) or not 1 <= float(value) < np.inf:
                raise InputError(f"t-SNE's {name} must be a number of 1 or more, not {value!r}.")
        if self.dimensions > 3:
            raise InputError(f"A t-SNE map has 1, 2 or 3 dimensions, not {self.dimensions}.")

    def check(self, n_companies: int) -> None:
        """Raise `InputError` if there are too few companies for the perplexity, or too many."""
        check_company_count(n_companies)
        if n_companies - 1 < 3 * self.perplexity:
            largest = largest_perplexity(n_companies)
            advice = f"The largest legal whole perplexity is {largest}: set --perplexities."
            raise InputError(
                f"Perplexity {self.perplexity:g} is too large for {n_companies} companies: t-SNE "
                f"needs n - 1 >= 3 x perplexity, but {n_companies - 1} < {3 * self.perplexity:g}. "
                + (advice if largest >= 1 else "It needs at least 4 companies.")
            )

    def embed(self, features: Floats, *, seed: int) -> Floats:
        """Map (companies, features) to (companies, dimensions)."""
        affinities = self.affinities(features)
        shape = (len(features), self.dimensions)
        return self.descend(affinities, np.random.default_rng(seed).normal(0, START_SPREAD, shape))

    def affinities(self, features: Floats) -> Any:
        """openTSNE's affinities between each company and its 3 x perplexity nearest."""
        from openTSNE.affinity import PerplexityBasedNN
        from openTSNE.nearest_neighbors import PrecomputedNeighbors
        from sklearn.neighbors import NearestNeighbors

        features = np.asarray(features, dtype=np.float64)
        if features.ndim != 2 or features.size == 0 or not np.isfinite(features).all():
            raise InputError("t-SNE needs a table of companies by features with no gaps.")
        self.check(len(features))
        scores = principal_scores(features, self.initial_dimensions)
        search = NearestNeighbors(n_neighbors=int(3 * self.perplexity), algorithm="brute")
        distances, neighbours = search.fit(scores).kneighbors()
        # openTSNE misses the perplexity of a company that is far from all the others, because its
        # kernel underflows. Measuring from the nearest neighbour cancels out, and prevents that.
        beyond_nearest = np.sqrt(distances**2 - distances[:, :1] ** 2)
        nearest = PrecomputedNeighbors(neighbours, beyond_nearest)
        return PerplexityBasedNN(perplexity=self.perplexity, knn_index=nearest)

    def descend(self, affinities: Any, start: Floats) -> Floats:
        """Move the points `start` (companies, dimensions) until they fit the affinities."""
        from openTSNE import TSNEEmbedding

        from peermap.embedders.tsne_barnes_hut import BarnesHutDescent

        embedding = TSNEEmbedding(
            start,
            affinities,
            optimizer=BarnesHutDescent() if self.dimensions == 2 else None,
            negative_gradient_method="bh",
            learning_rate=float(self.learning_rate),
            max_step_norm=None,
        )
        early = min(self.steps, EXAGGERATED_STEPS)
        embedding.optimize(early, exaggeration=self.exaggeration, momentum=0.5, inplace=True)
        embedding.optimize(self.steps - early, exaggeration=1, momentum=0.8, inplace=True)
        return np.array(embedding)


def principal_scores(features: Floats, n_components: int) -> Floats:
    """The leading principal components of the rows, scaled so that the largest entry is 1."""
    from scipy.linalg import eigh

    centred = _unit_scaled(features - features.mean(axis=0))
    rank = min(centred.shape)
    leading = (max(rank - n_components, 0), rank - 1)
    # The smaller of the two cross-products has the same spectrum, for a fraction of an SVD's cost.
    if len(centred) == rank:
        variances, vectors = eigh(centred @ centred.T, subset_by_index=leading)
        return _unit_scaled(vectors * np.sqrt(variances.clip(0)))
    return _unit_scaled(centred @ eigh(centred.T @ centred, subset_by_index=leading)[1])


def _unit_scaled(table: Floats) -> Floats:
    return table / (np.abs(table).max() or 1.0)
