"""The one call to ARPACK, for graphs too large to reduce in full."""

from collections.abc import Callable

import numpy as np
from scipy.sparse.linalg import LinearOperator, eigsh

from peermap.core.protocols import Floats

TOLERANCE = 1e-10
MAX_RESTARTS = 100


def lanczos(product: Callable[[Floats], Floats], n: int, count: int) -> Floats:
    """Eigenvectors of the `count` largest eigenvalues of a symmetric operator, largest first."""
    operator = LinearOperator((n, n), product, dtype=np.float64)
    values, vectors = eigsh(operator, count, which="LA", tol=TOLERANCE, maxiter=MAX_RESTARTS, rng=0)
    return np.ascontiguousarray(vectors[:, np.argsort(-values)])
