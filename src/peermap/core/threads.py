"""One BLAS thread, so that the number of cores changes no result."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache

from threadpoolctl import ThreadpoolController


@contextmanager
def one_thread() -> Iterator[None]:
    """BLAS rounds differently on different numbers of threads, and t-SNE magnifies that."""
    import scipy.linalg  # noqa: F401  (the limit reaches only libraries that are loaded)

    with _loaded_libraries(len(sys.modules)).limit(limits=1):
        yield


@lru_cache(maxsize=1)
def _loaded_libraries(n_modules: int) -> ThreadpoolController:
    """Finding them is slow, and only an import can bring another."""
    return ThreadpoolController()
