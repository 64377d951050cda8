"""One BLAS thread, so that the number of cores changes no result."""

from collections.abc import Iterator
from contextlib import contextmanager

from threadpoolctl import threadpool_limits


@contextmanager
def one_thread() -> Iterator[None]:
    """BLAS rounds differently on different numbers of threads, and t-SNE magnifies that."""
    import scipy.linalg  # noqa: F401  (the limit reaches only libraries that are loaded)

    with threadpool_limits(1):
        yield
