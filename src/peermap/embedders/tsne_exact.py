"""The exact t-SNE gradient and its descent, compiled, as an optimiser that openTSNE accepts.

For a few thousand companies, all pairs in single precision cost less than building a tree, and
for a few hundred a step costs less than NumPy's overhead in openTSNE's own loop.
"""

from typing import Any

import numpy as np
from openTSNE.tsne import gradient_descent

from peermap.core.compiled import kernel
from peermap.core.protocols import Floats

# Rows are padded to whole vector registers, so that no slow scalar loop finishes each one.
PADDING = 32
# Smaller affinities move nothing, and their products would be denormal, which is slow.
NEGLIGIBLE = 1e-20


class ExactDescent(gradient_descent):
    """Gradient descent with momentum and gains (van der Maaten and Hinton 2008), in the plane."""

    def __call__(
        self,
        embedding: Floats,
        P: Any,
        n_iter: int,
        learning_rate: float,
        momentum: float,
        exaggeration: float,
        **_: Any,
    ) -> tuple[None, Floats]:
        points = np.array(embedding.T, order="C")
        if self.gains is None:  # type: ignore[has-type]
            self.gains, self.update = np.ones_like(points), np.zeros_like(points)
        affinities = padded_affinities(P * exaggeration)
        _descend(points, affinities, self.gains, self.update, n_iter, learning_rate, momentum)
        embedding[:] = points.T
        return None, embedding


def padded_affinities(sparse: Any) -> Floats:
    """A dense single-precision copy of sparse affinities, padded with zeros to a square."""
    size = -(-sparse.shape[0] // PADDING) * PADDING
    padded = sparse.astype(np.float32)
    padded.data[padded.data < NEGLIGIBLE] = 0
    padded.resize(size, size)
    return padded.toarray()


@kernel()
def _descend(
    points: Floats,
    affinities: Floats,
    gains: Floats,
    update: Floats,
    n_steps: int,
    learning_rate: float,
    momentum: float,
) -> None:
    n_points = points.shape[1]
    for _ in range(n_steps):
        slopes = gradient(points, affinities)
        for axis in range(2):
            place, slope, gain, step = points[axis], slopes[axis], gains[axis], update[axis]
            for i in range(n_points):
                turned = np.sign(slope[i]) == np.sign(step[i])
                gain[i] = max(gain[i] * 0.8, 0.01) if turned else gain[i] + 0.2
                step[i] = momentum * step[i] - learning_rate * gain[i] * slope[i]
                place[i] += step[i]
            total = 0.0
            for i in range(n_points):
                total += place[i]
            for i in range(n_points):
                place[i] -= total / n_points


@kernel(fastmath={"contract"})
def gradient(points: Floats, affinities: Floats) -> Floats:
    """A quarter of the gradient of the KL divergence at `points` (2, companies).

    Rtsne and openTSNE both leave out the factor 4, so their learning rates mean the same.
    """
    n_points, size = points.shape[1], len(affinities)
    one = np.float32(1)
    # Padding sits so far away that it adds nothing to any sum.
    x, y = np.full(size, 1e9, np.float32), np.full(size, 1e9, np.float32)
    for i in range(n_points):
        x[i], y[i] = points[0, i], points[1, i]
    pull_x, pull_y = np.zeros(size, np.float32), np.zeros(size, np.float32)
    push_x, push_y = np.zeros(size, np.float32), np.zeros(size, np.float32)
    closeness = np.zeros(size, np.float32)
    # Each pass adds two points' forces on all the others. Summing in this direction vectorises
    # without reordering any sum, and taking two halves the traffic to memory.
    for j in range(0, n_points, 2):
        xa, ya, pa = x[j], y[j], affinities[j]
        xb, yb, pb = x[j + 1], y[j + 1], affinities[j + 1]
        for i in range(size):
            dxa, dya, dxb, dyb = x[i] - xa, y[i] - ya, x[i] - xb, y[i] - yb
            qa, qb = one / (one + dxa * dxa + dya * dya), one / (one + dxb * dxb + dyb * dyb)
            dxa, dya, dxb, dyb = qa * dxa, qa * dya, qb * dxb, qb * dyb
            pull_x[i] = pull_x[i] + pa[i] * dxa + pb[i] * dxb
            pull_y[i] = pull_y[i] + pa[i] * dya + pb[i] * dyb
            push_x[i] = push_x[i] + qa * dxa + qb * dxb
            push_y[i] = push_y[i] + qa * dya + qb * dyb
            closeness[i] += qa + qb
    total = 0.0
    for i in range(n_points):
        total += closeness[i] - 1.0  # a point's closeness to itself does not count
    share = 1 / max(total, 1e-12)
    slopes = np.empty((2, n_points))
    for i in range(n_points):
        slopes[0, i], slopes[1, i] = pull_x[i] - share * push_x[i], pull_y[i] - share * push_y[i]
    return slopes
