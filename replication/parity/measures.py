"""How far apart two answers are."""

import numpy as np
from numpy.typing import ArrayLike


def relative_error(ours: ArrayLike, theirs: ArrayLike) -> float:
    """The largest difference, as a share of R's largest entry; infinite if the shapes differ."""
    ours, theirs = np.asarray(ours), np.asarray(theirs)
    if ours.shape != theirs.shape:
        return np.inf
    return np.abs(ours - theirs).max() / np.abs(theirs).max()


def projector_error(ours: np.ndarray, theirs: np.ndarray) -> float:
    """The largest difference between the projectors onto two sets of columns."""
    first, second = np.linalg.qr(ours).Q, np.linalg.qr(theirs).Q
    return np.abs(first @ first.T - second @ second.T).max()
