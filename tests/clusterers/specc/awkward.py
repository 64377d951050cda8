"""Generated inputs of the kinds on which kernlab throws.

``python -m tests.clusterers.specc.awkward 10000`` checks that many.
"""

import sys
import warnings

import numpy as np

from peermap import specc


def blobs(random, n, dimensions=2, spread=0.05, count=6):
    centres = random.normal(size=(count, dimensions))
    return centres[random.integers(count, size=n)] + spread * random.normal(size=(n, dimensions))


def _with_outliers(random, points):
    for row in random.permutation(len(points))[: random.integers(1, 4)]:
        points[row] *= 10.0 ** random.choice([1, 2, 6, 30, 200])
    return points


def _copies(random, points):
    return points[random.integers(random.integers(1, len(points) + 1), size=len(points))]


def _jitter(random, points):
    return 10.0 ** random.uniform(-17, -6) * random.normal(size=points.shape)


# Each kind spoils a cloud of standard normal points.
KINDS = {
    "clean": lambda random, x: x,
    "pieces": lambda random, x: blobs(random, *x.shape, 10 ** random.uniform(-9, -1), count=30),
    "outliers": _with_outliers,
    "duplicates": _copies,
    "near-equal": lambda random, x: _copies(random, x) + _jitter(random, x),
    "all equal": lambda random, x: np.full_like(x, random.choice([0, 3.0])),
    "lattice": lambda random, x: np.round(2 * x),
    "line": lambda random, x: np.outer(np.arange(len(x)), x[0]),
    "equidistant": lambda random, x: np.eye(len(x)),
    "zero rows": lambda random, x: x * (random.random((len(x), 1)) < 0.5),
    "heavy tails": lambda random, x: x * np.exp(5 * random.normal(size=(len(x), 1))),
    "huge or tiny": lambda random, x: x * 10.0 ** random.choice([-320, -300, -160, 160, 307]),
    "far from zero": lambda random, x: x + 10.0 ** random.uniform(8, 17),
}


def check(case, n=None):
    """Cluster the input numbered `case`; raise unless that quietly gives exactly k groups."""
    random = np.random.default_rng(case)
    n = n or int(random.integers(1, random.choice([8, 40, 130, 220])))
    kind = list(KINDS)[case % len(KINDS)]
    dimensions = random.choice([1, 2, 3, 20, 1260], p=[0.15, 0.6, 0.1, 0.13, 0.02])
    points = KINDS[kind](random, random.normal(size=(n, dimensions)))
    counts = [1, n, n - 1, 3 * n // 4, *random.integers(2, 26, size=12)]
    k = int(np.clip(random.choice(counts), 1, n))
    fixed = 10.0 ** random.choice([-300, -3, -1, 0, 2, 300])
    width = ["automatic", "automatic", "local", fixed][random.integers(4)]
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        result = specc(points, k, seed=case, width=width)
    where = f"case {case}: {kind}, {points.shape}, k = {k}, width {width}"
    assert result.labels.shape == (n,), where
    assert set(result.labels) == set(range(k)), where
    assert 0 <= result.within_ss <= n + 1e-6, where
    assert result.sigma is None or result.sigma >= 0, where


if __name__ == "__main__":
    for number in range(int(sys.argv[1])):
        check(number)
    print(f"No failure in {int(sys.argv[1]):,} inputs.")
