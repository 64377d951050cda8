"""The one way in which hot loops are compiled."""

from collections.abc import Callable
from typing import Any, TypeVar

import numba

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(**options: Any) -> Callable[[Function], Function]:
    """Compile with numba, keeping the machine code on disk where a folder is writable."""
    options = {"nogil": True, "error_model": "numpy", **options}

    def compile_lazily(function: Function) -> Any:
        try:
            return numba.njit(cache=True, **options)(function)
        except RuntimeError:  # numba found no writable cache folder
            return numba.njit(**options)(function)

    return compile_lazily
