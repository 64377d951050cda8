"""Solving with covariances that may be singular."""

import numpy as np

from peermap.core.compiled import kernel
from peermap.core.protocols import Floats

# A group is redundant if the groups before it leave less than this share of its variance.
REDUNDANT_SHARE = 1e-10
# A variance this far below the largest one is rounding error around a constant return.
CONSTANT_SHARE = 1e-14
# Above this size, LAPACK on one matrix is faster than a loop across the batch.
LARGEST_SMALL_MATRIX = 32


def solve(covariances: Floats, vectors: Floats) -> Floats:
    """Solve (batch, groups, groups) against (batch, groups); NaN where a matrix is singular."""
    covariances = np.ascontiguousarray(covariances, dtype=np.float64)
    vectors = np.ascontiguousarray(vectors, dtype=np.float64)
    if vectors.shape[1] <= LARGEST_SMALL_MATRIX:
        return _solve_small(covariances, vectors)
    return np.array([_solve_large(*pair) for pair in zip(covariances, vectors, strict=True)])


def _solve_large(covariance: Floats, vector: Floats) -> Floats:
    from scipy.linalg.lapack import dpotrf, dpotrs

    # The transpose is the same matrix, already in Fortran's order.
    factor, failed = dpotrf(covariance.T, lower=True, clean=False)
    variances = covariance.diagonal()
    floor = REDUNDANT_SHARE * variances + CONSTANT_SHARE * variances.max()
    if failed or not (factor.diagonal() ** 2 > floor).all():
        return np.full(len(vector), np.nan)
    return dpotrs(factor, vector, lower=True)[0]


@kernel()
def _solve_small(covariances: Floats, vectors: Floats) -> Floats:
    """Cholesky with the batch as the innermost loop, so that it fills the vector registers.

    There is no fast-math here, so a row gets the same bits wherever it stands in the batch.
    """
    n_rows, size = vectors.shape
    # The vector rides along as a last row, which does the forward substitution. The
    # diagonal holds reciprocals.
    factor = np.empty((size + 1, size, n_rows))
    rest = np.empty(n_rows)
    largest = np.empty(n_rows)
    for row in range(n_rows):
        largest[row] = 0
        for i in range(size):
            largest[row] = max(largest[row], covariances[row, i, i])
            factor[size, i, row] = vectors[row, i]
            for j in range(i + 1):
                factor[i, j, row] = covariances[row, i, j]
    for j in range(size):
        for i in range(j, size + 1):
            for row in range(n_rows):
                rest[row] = factor[i, j, row]
            for earlier in range(j):
                for row in range(n_rows):
                    rest[row] -= factor[i, earlier, row] * factor[j, earlier, row]
            if i == j:
                for row in range(n_rows):
                    floor = REDUNDANT_SHARE * factor[j, j, row] + CONSTANT_SHARE * largest[row]
                    factor[j, j, row] = 1 / np.sqrt(rest[row]) if rest[row] > floor else np.nan
            else:
                for row in range(n_rows):
                    factor[i, j, row] = rest[row] * factor[j, j, row]
    solutions = np.empty((n_rows, size))
    for i in range(size - 1, -1, -1):
        for row in range(n_rows):
            rest[row] = factor[size, i, row] * factor[i, i, row]
            solutions[row, i] = rest[row]
        for j in range(i):
            for row in range(n_rows):
                factor[size, j, row] -= factor[i, j, row] * rest[row]
    return solutions
