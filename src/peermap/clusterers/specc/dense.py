"""The leading eigenvectors of a small symmetric matrix whose eigenvalues lie in [-1, 1].

The steps are the textbook's (Golub and Van Loan, Matrix Computations, chapter 8): Householder
reduction, bisection, inverse iteration. They beat LAPACK at this size by passing over the matrix
once for each reflection, and by giving each eigenvector a lane of its own.
"""

import math

import numpy as np

from peermap.clusterers.specc.affinity import NEGLIGIBLE
from peermap.clusterers.specc.lanes import (
    LANES,
    TRIPLE_LANES,
    WIDE_LANES,
    LaneValues,
    load,
    load_triple,
    load_wide,
    padded_zeros,
    spread,
    spread_triple,
    spread_wide,
    store,
    total,
    where,
)
from peermap.core.compiled import kernel, subroutine
from peermap.core.protocols import Floats

MAX_SIZE = 640
BISECTIONS = 51
# Shifts stand just clear of their eigenvalues, so that a solve favours none of several that tie.
CLEARANCE = 4e-15
INVERSE_ITERATIONS = 3
STARTS = np.random.default_rng(0).uniform(-1, 1, (MAX_SIZE, WIDE_LANES))


def leading_vectors(matrix: Floats, n: int) -> Floats:
    """`WIDE_LANES` eigenvectors as columns, largest first. The padded `matrix` is overwritten."""
    diagonal, beside, reflectors = _tridiagonalise(matrix, n)
    shifts = _bisect(diagonal, beside) + CLEARANCE
    vectors = padded_zeros(n, WIDE_LANES)
    vectors[:] = STARTS[:n]
    for _ in range(INVERSE_ITERATIONS):
        _solve_shifted(diagonal, beside, shifts, vectors)
        _orthonormalise(vectors)
    _reflect_back(reflectors, vectors)
    return vectors


@kernel()
def _tridiagonalise(matrix: Floats, n: int) -> tuple[Floats, Floats, Floats]:
    """Reduce from the last row up, by reflections I - uu'. ``beside[m]`` joins m - 1 to m."""
    diagonal = np.zeros(n)
    beside = np.zeros(n + 1)
    reflectors = padded_zeros(n + 1, n)
    work = padded_zeros(2, n)
    w = work[0]
    product = work[1]
    for m in range(n - 1, -1, -1):
        # The last reflection's update, matrix -= vw' + wv', is still owed. Row m gets it first.
        u = reflectors[m]
        v = reflectors[m + 1]
        for j in range(0, m + 1, LANES):
            store(u, j, load(matrix, (m, j)) - load(w, j) * v[m] - load(v, j) * w[m])
        diagonal[m] = u[m]
        for j in range(m, min(m + LANES, len(u))):
            u[j] = 0.0
        length = math.sqrt(_dot(u, u, m))
        scale = 0.0
        if length > NEGLIGIBLE:
            beside[m] = -math.copysign(length, u[m - 1])
            u[m - 1] -= beside[m]
            scale = 1 / math.sqrt(length * abs(u[m - 1]))
        for j in range(0, m, LANES):
            store(u, j, load(u, j) * scale)
            store(product, j, spread(0.0))
        _update_and_multiply(matrix, m, v, w, u, product)
        half = _dot(u, product, m) / 2
        for j in range(0, m, LANES):
            store(w, j, load(product, j) - load(u, j) * half)
    return diagonal, beside, reflectors


@subroutine()
def _dot(left: Floats, right: Floats, size: int) -> float:
    sums = spread(0.0)
    for j in range(0, size, LANES):
        sums += load(left, j) * load(right, j)
    return total(sums)


@subroutine()
def _update_and_multiply(
    matrix: Floats, size: int, v: Floats, w: Floats, u: Floats, product: Floats
) -> None:
    """``matrix -= vw' + wv'`` and ``product += matrix u``, in one pass over the leading rows.

    Only the lower triangle is kept, with whole square blocks on the diagonal.
    """
    for i in range(0, size, 4):
        first, second = _update_two_rows(matrix, i, v, w, u, product)
        third, fourth = _update_two_rows(matrix, i + 2, v, w, u, product)
        product[i] += first
        product[i + 1] += second
        product[i + 2] += third
        product[i + 3] += fourth


@subroutine()
def _update_two_rows(
    matrix: Floats, i: int, v: Floats, w: Floats, u: Floats, product: Floats
) -> tuple[float, float]:
    """Do rows i and i + 1, and return what their mirror images owe to the product.

    The two share the loads of the vectors. With more, 16 registers would not hold the values.
    """
    v0, w0, u0 = v[i], w[i], u[i]
    v1, w1, u1 = v[i + 1], w[i + 1], u[i + 1]
    sum0 = sum1 = spread(0.0)
    for j in range(0, i + 1, LANES):
        vj = load(v, j)
        wj = load(w, j)
        row0 = load(matrix, (i, j)) - wj * v0 - vj * w0
        row1 = load(matrix, (i + 1, j)) - wj * v1 - vj * w1
        store(matrix, (i, j), row0)
        store(matrix, (i + 1, j), row1)
        store(product, j, load(product, j) + row0 * u0 + row1 * u1)
        if j + LANES <= i:  # a block below the diagonal also stands for its mirror image
            sum0 += row0 * load(u, j)
            sum1 += row1 * load(u, j)
    return total(sum0), total(sum1)


@kernel()
def _bisect(diagonal: Floats, beside: Floats) -> Floats:
    """The largest eigenvalues: as many lie below x as the minors of T - xI change sign."""
    n = len(diagonal)
    values = np.empty(WIDE_LANES)
    for lane in range(WIDE_LANES):
        values[lane] = n - lane
    couplings = np.empty(n)
    for i in range(n):
        # With NEGLIGIBLE, one zero does not end the sequence.
        couplings[i] = beside[i] * beside[i] + NEGLIGIBLE**2
    for first in range(0, WIDE_LANES, TRIPLE_LANES):
        place = load_triple(values, first)
        guess = spread_triple(1e-3)
        step = 0.502
        for _ in range(BISECTIONS):
            minor = spread_triple(1.0)
            previous = spread_triple(0.0)
            below = spread_triple(0.0)
            for start in range(0, n, 8):
                # Unsigned indices spare numba a test for negative ones.
                for i in range(np.uint64(start), np.uint64(min(start + 8, n))):
                    minor, previous = (diagonal[i] - guess) * minor - couplings[i] * previous, minor
                    below += where((minor < 0.0) ^ (previous < 0.0), 1.0, 0.0)
                # Only the signs matter, and the minors would soon underflow.
                scale = 1.0 / (_magnitude(minor) + _magnitude(previous))
                minor = minor * scale
                previous = previous * scale
            guess += where(below < place, step, -step)
            step /= 2
        store(values, first, guess)
    return values


@subroutine()
def _magnitude(lanes: LaneValues) -> LaneValues:
    return where(lanes < 0.0, 0.0 - lanes, lanes)


@kernel()
def _solve_shifted(diagonal: Floats, beside: Floats, shifts: Floats, vectors: Floats) -> None:
    """Solve (T - shift I) x = vector for each column, in place, with partial pivoting."""
    n = len(diagonal)
    shift = load_wide(shifts, 0)
    upper = padded_zeros(2 * n, WIDE_LANES)
    # The equation still to be used: first x[i] + second x[i + 1] = right.
    first = diagonal[0] - shift
    second = spread_wide(beside[1])
    right = load_wide(vectors, (0, 0))
    for i in range(n):
        below = min(i + 1, n - 1)  # after the last row, `beside` is 0 and nothing is swapped
        new_first = beside[i + 1]
        new_second = diagonal[below] - shift
        new_third = beside[below + 1]
        new_right = load_wide(vectors, (below, 0))
        swap = first * first < new_first * new_first
        pivot = where(swap, new_first, first)
        inverse = 1.0 / where(pivot * pivot < 1e-34, 1e-17, pivot)
        used_second = where(swap, new_second, second) * inverse
        used_third = where(swap, new_third, 0.0) * inverse
        used_right = where(swap, new_right, right) * inverse
        store(upper, (2 * i, 0), used_second)
        store(upper, (2 * i + 1, 0), used_third)
        store(vectors, (i, 0), used_right)
        factor = where(swap, first, new_first)
        first = where(swap, second, new_second) - factor * used_second
        second = where(swap, 0.0, new_third) - factor * used_third
        right = where(swap, right, new_right) - factor * used_right
    after = after_next = spread_wide(0.0)
    for i in range(n - 1, -1, -1):
        solved = load_wide(vectors, (i, 0)) - load_wide(upper, (2 * i + 1, 0)) * after_next
        after, after_next = solved - load_wide(upper, (2 * i, 0)) * after, after
        store(vectors, (i, 0), after)


@kernel()
def _orthonormalise(vectors: Floats) -> None:
    """Modified Gram-Schmidt on the columns, in place."""
    overlaps = np.empty(WIDE_LANES)
    scales = np.empty(WIDE_LANES)
    for column in range(WIDE_LANES):
        sums = spread_wide(0.0)
        for i in range(len(vectors)):
            sums += load_wide(vectors, (i, 0)) * vectors[i, column]
        store(overlaps, 0, sums)
        squared_length = overlaps[column] + 1e-300
        scales[column] = 1 / math.sqrt(squared_length)
        for finished in range(column + 1):
            overlaps[finished] = 0.0
        shares = load_wide(overlaps, 0) / squared_length
        for i in range(len(vectors)):
            store(vectors, (i, 0), load_wide(vectors, (i, 0)) - shares * vectors[i, column])
    for i in range(len(vectors)):
        store(vectors, (i, 0), load_wide(vectors, (i, 0)) * load_wide(scales, 0))


@kernel()
def _reflect_back(reflectors: Floats, vectors: Floats) -> None:
    """Turn eigenvectors of the tridiagonal matrix into those of the original, in place."""
    for first in range(0, WIDE_LANES, TRIPLE_LANES):
        overlap = spread_triple(0.0)
        for m in range(len(vectors)):
            next_overlap = spread_triple(0.0)
            for i in range(m + 1):
                row = load_triple(vectors, (i, first)) - overlap * reflectors[m, i]
                store(vectors, (i, first), row)
                next_overlap += row * reflectors[m + 1, i]
            overlap = next_overlap
