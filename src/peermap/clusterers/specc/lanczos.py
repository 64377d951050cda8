"""The leading eigenvectors of a large graph, by ARPACK's Lanczos iteration.

A wide kernel has low rank, so products with it are cheap. A narrow one is banded once the points
are sorted along an axis, so it is cheap to invert, which spreads out the eigenvalues near 1.
"""

from collections.abc import Callable

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.linalg import blas, lapack
from scipy.sparse.linalg import LinearOperator, eigsh

from peermap.clusterers.specc.affinity import NEGLIGIBLE
from peermap.core.protocols import Floats

Product = Callable[[Floats], Floats]

# A scaled affinity of exp(-REACH) or less is under rounding error, and is left out of the band.
REACH = 37.0
RANK_TOLERANCE = 1e-13
MAX_RANK = 400
SHIFT = 1 + 1e-8
TOLERANCE = 1e-10
MAX_RESTARTS = 100


class LargeGraph:
    """Squared distances, the greatest of them to a nearest neighbour, and the self-affinity."""

    def __init__(self, squared: Floats, loneliest: float, diagonal: float) -> None:
        self.squared, self.loneliest, self.diagonal = squared, loneliest, diagonal
        n, one_end = len(squared), squared[0].argmax()
        self.order = np.argsort(squared[one_end] - squared[squared[one_end].argmax()])
        # bands[i, t] is from the point that is i-th along the axis to the one t places later.
        self.bands = np.full((n, n), np.inf)
        for place, point in enumerate(self.order):
            self.bands[place, : n - place] = squared[point].take(self.order[place:])
        self.least_in_band = self.bands.min(axis=0)

    def vectors(self, rate: float, count: int) -> Floats:
        """Leading eigenvectors for the affinities ``exp(-rate * squared)``."""
        n = len(self.squared)
        n_bands = np.flatnonzero(self.least_in_band <= self.loneliest + REACH / rate)[-1] + 1
        # Low rank needs a true Gaussian kernel, and no degree so small that it cancels away.
        may_have_low_rank = n_bands > 0.9 * n and not self.diagonal and rate * self.loneliest < 5
        if may_have_low_rank and (product := self._low_rank_product(rate)):
            return _lanczos(product, n, count)
        return _lanczos(self._inverse_product(rate, n_bands), n, count)[np.argsort(self.order)]

    def _low_rank_product(self, rate: float) -> Product | None:
        """Multiplication by the scaled affinities, through a pivoted Cholesky factor if short."""
        n = len(self.squared)
        factor, unexplained = np.empty((MAX_RANK, n)), np.ones(n)
        for rank in range(MAX_RANK):
            pivot = unexplained.argmax()
            if unexplained[pivot] < RANK_TOLERANCE:
                break
            row = np.exp(-rate * self.squared[pivot]) - factor[:rank, pivot] @ factor[:rank]
            factor[rank] = row / np.sqrt(unexplained[pivot])
            unexplained -= factor[rank] ** 2
        else:
            return None
        degrees = factor[:rank].sum(axis=1) @ factor[:rank] - 1
        factor = factor[:rank] / np.sqrt(degrees)
        return lambda x: (factor @ x) @ factor - x / degrees

    def _inverse_product(self, rate: float, n_bands: int) -> Product:
        """Multiplication by the inverse of SHIFT I less the scaled affinities, in sorted order."""
        n = len(self.squared)
        with np.errstate(over="ignore"):
            bands = self.bands[:, :n_bands] * -rate
        np.exp(bands, out=bands)
        bands[:, 0] = self.diagonal
        degrees = blas.dsbmv(n_bands - 1, 1.0, bands.T, np.ones(n), lower=1)
        scales = np.append(degrees.clip(1e-300) ** -0.5, np.zeros(n_bands - 1))
        bands *= -scales[:n, None]
        bands *= sliding_window_view(scales, n_bands)
        bands[bands > -NEGLIGIBLE] = 0
        bands[:, 0] += SHIFT
        factor = lapack.dpbtrf(bands.T, lower=1, overwrite_ab=1)[0]
        return lambda x: lapack.dpbtrs(factor, x, lower=1)[0]


def _lanczos(product: Product, n: int, count: int) -> Floats:
    operator = LinearOperator((n, n), product, dtype=np.float64)
    values, vectors = eigsh(operator, count, which="LA", tol=TOLERANCE, maxiter=MAX_RESTARTS, rng=0)
    return np.ascontiguousarray(vectors[:, np.argsort(-values)])
