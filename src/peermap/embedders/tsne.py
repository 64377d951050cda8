"""t-SNE on openTSNE, with the defaults of R's Rtsne."""

from dataclasses import dataclass
from numbers import Real
from typing import TYPE_CHECKING

import numpy as np

from peermap.core.counts import check_count
from peermap.core.errors import InputError
from peermap.core.limits import check_company_count, largest_perplexity
from peermap.core.protocols import Floats
from peermap.embedders.components import leading_components

if TYPE_CHECKING:
    from openTSNE.affinity import Affinities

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
            check_count(getattr(self, name), f"t-SNE's `{name}`")
        for name in ("perplexity", "learning_rate", "exaggeration"):
            check_at_least_one(getattr(self, name), name)
        if self.dimensions > 3:
            raise InputError(f"A t-SNE map has 1, 2 or 3 dimensions, not {self.dimensions}.")

    def check(self, n_companies: int) -> None:
        """Raise `InputError` if there are too few companies for the perplexity, or too many."""
        check_perplexity_fits(self.perplexity, n_companies)

    def expected_seconds(self, n_companies: int) -> float:
        """About how long one map takes."""
        return 6e-7 * self.steps * n_companies

    def embed(self, features: Floats, *, seed: int) -> Floats:
        """Map (companies, features) to (companies, dimensions)."""
        affinities = self.affinities(features)
        shape = (len(features), self.dimensions)
        start = np.random.default_rng(seed).normal(0, START_SPREAD, shape)
        return self.descend(affinities, start)

    def affinities(self, features: Floats) -> "Affinities":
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

    def descend(self, affinities: "Affinities", start: Floats) -> Floats:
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


def check_at_least_one(value: object, name: str) -> None:
    """Refuse a setting of t-SNE that is not a finite number of 1 or more."""
    if not isinstance(value, Real) or not 1 <= float(value) < np.inf:
        raise InputError(f"t-SNE's `{name}` must be a number of 1 or more, not {value!r}.")


def check_perplexity_fits(perplexity: float, n_companies: int) -> None:
    """Refuse too few companies for the perplexity, or too many for memory."""
    check_company_count(n_companies)
    if n_companies - 1 >= 3 * perplexity:
        return
    largest = largest_perplexity(n_companies)
    if largest >= 1:
        advice = f"The largest legal whole perplexity is {largest}: set `perplexities`."
    else:
        advice = "It needs at least 4 companies."
    raise InputError(
        f"Perplexity {perplexity:g} is too large for {n_companies} companies: t-SNE "
        f"needs n - 1 >= 3 x perplexity, but {n_companies - 1} < {3 * perplexity:g}. {advice}"
    )


def principal_scores(features: Floats, n_components: int) -> Floats:
    """The leading principal components of the rows, scaled so that the largest entry is 1."""
    centred = _unit_scaled(features - features.mean(axis=0))
    return _unit_scaled(leading_components(centred, n_components).scores)


def _unit_scaled(table: Floats) -> Floats:
    return table / (np.abs(table).max() or 1.0)
