"""The one way in which hot loops are compiled.

The first run after installing waits for the compiler, so write kernels as plain loops over
numbers. Array expressions, masks and slice assignments each take it up to a second.
"""

from collections.abc import Callable
from typing import Any, TypeVar

import numba
from numba.extending import register_jitable

Function = TypeVar("Function", bound=Callable[..., Any])

# Division by zero gives NaN or infinity, and no entry point for C is needed.
OPTIONS = {"error_model": "numpy", "no_cfunc_wrapper": True}


def kernel(**options: Any) -> Callable[[Function], Function]:
    """Compile with numba, keeping the machine code on disk where a folder is writable."""
    options = {**OPTIONS, "nogil": True, **options}

    def compile_lazily(function: Function) -> Any:
        try:
            return numba.njit(cache=True, **options)(function)
        except RuntimeError:  # numba found no writable cache folder
            return numba.njit(**options)(function)

    return compile_lazily


def subroutine(**options: Any) -> Callable[[Function], Function]:
    """Compile as a part of the kernels that call it, which is quicker. Python calls it as it is."""
    return register_jitable(**OPTIONS, **options)
