"""The one way in which hot loops are compiled.

The first run after installing waits for the compiler, so write kernels as plain loops over
numbers. Array expressions, masks and slice assignments each take it up to a second.
"""

import logging
from collections.abc import Callable
from typing import Any, TypeVar

import numba
from numba.core import event
from numba.extending import register_jitable

Function = TypeVar("Function", bound=Callable[..., Any])

# Division by zero gives NaN or infinity, and no entry point for C is needed.
OPTIONS = {"error_model": "numpy", "no_cfunc_wrapper": True}


class _FirstCompiling(event.Listener):
    """Says, once, why the first run after installing is slower."""

    has_begun = False

    def on_start(self, compiling: event.Event) -> None:
        is_ours = compiling.data["dispatcher"].py_func.__module__.startswith("peermap.")
        if is_ours and not self.has_begun:
            self.has_begun = True
            logging.getLogger("peermap").info(
                "Compiling for this processor, which takes some seconds. Each part is done once."
            )

    def on_end(self, compiling: event.Event) -> None:
        pass


_first_compiling = _FirstCompiling()
event.register("numba:compile", _first_compiling)


def has_compiled() -> bool:
    """Whether this process has had to compile a kernel, as opposed to loading it."""
    return _first_compiling.has_begun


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
