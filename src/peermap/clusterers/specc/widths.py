"""The widths that the automatic search tries."""

import numpy as np

from peermap.core.protocols import Floats


def candidate_widths(distances: Floats) -> Floats:
    """kernlab's widths, in its order, for the distance matrix of two or more distinct points."""
    least = np.min(distances, where=distances > 0, initial=np.inf)
    mean, greatest = distances.mean(), distances.max()
    low, high = max(mean / 2, least), min(2 * mean, greatest)
    return np.concatenate(
        [
            2 ** _exponents(np.log2(least), np.log2(low) - 0.5),
            _run(float(low), 0.9 * mean, 0.05 * mean),
            _run(mean, high, 0.08 * mean),
            2 ** _exponents(np.log2(high) + 0.5, np.log2(greatest)),
        ]
    )


def _exponents(start: float, end: float) -> Floats:
    return np.array([start, end]) if end - start < 0.5 else _run(start, end, 0.5)


def _run(start: float, end: float, step: float) -> Floats:
    steps = np.floor((end - start) / step + 1e-10)
    return np.minimum(start + step * np.arange(steps + 1), end)
