"""The R session inside this process. Data goes in as values and is never part of R code."""

import subprocess
import sys
import threading
import warnings
from functools import cache
from typing import Any

import numpy as np

from peermap import PluginError

# One process has one R, which serves one thread at a time.
_LOCK = threading.Lock()
_PROBE = "import sys, rpy2.rinterface as r; r.initr(); r.baseenv['loadNamespace'](sys.argv[1])"


class RError(PluginError):
    """R ran, and the function that it was given threw an error."""


@cache
def require(package: str) -> None:
    """Raise `PluginError` unless R starts and has `package`."""
    # A broken R can abort the process that loads it, so another process tries first.
    command = [sys.executable, "-c", _PROBE, package]
    probe = subprocess.run(command, capture_output=True, text=True, errors="replace", check=False)
    if probe.returncode:
        cause = probe.stderr.strip().rpartition("\n")[2]
        raise PluginError(
            f"peermap-r cannot load R's {package} package: {cause}\nInstall R, {package} and "
            "rpy2, then activate their environment or set R_HOME."
        )


def call(function: str, *arguments: Any) -> Any:
    """Call the R function whose source is `function` on numbers, arrays and strings.

    Vectors and matrices come back as NumPy arrays, and lists as lists.
    """
    with _LOCK:
        rinterface = _started()
        values = [_to_r(rinterface, argument) for argument in arguments]
        # Errors come back as values, or R would also print them over the progress bar.
        attempt = _compiled("function(f, ...) tryCatch(suppressWarnings(f(...)), error = identity)")
        answer = attempt(_compiled(function), *values)
        if "error" in answer.rclass:
            raise RError(f"R stopped: {answer[0][0]}")
        return _from_r(rinterface, answer)


@cache
def _started() -> Any:
    from rpy2 import rinterface

    with warnings.catch_warnings(action="ignore"):  # rpy2 3.5 warns of each variable that R sets
        rinterface.initr()
    return rinterface


@cache
def _compiled(function: str) -> Any:
    return _started().evalr(function)


def _to_r(rinterface: Any, value: Any) -> Any:
    if isinstance(value, str):
        return rinterface.StrSexpVector([value])
    array = np.asarray(value, dtype=np.float64)
    vector = rinterface.FloatSexpVector.from_memoryview(memoryview(array.flatten(order="F")))
    if array.ndim > 1:
        vector.do_slot_assign("dim", rinterface.IntSexpVector(array.shape))
    return vector


def _from_r(rinterface: Any, value: Any) -> Any:
    if isinstance(value, rinterface.ListSexpVector):
        return [_from_r(rinterface, item) for item in value]
    array = np.array(list(value))
    if "dim" in value.list_attrs():
        return np.ascontiguousarray(array.reshape(tuple(value.do_slot("dim")), order="F"))
    return array
