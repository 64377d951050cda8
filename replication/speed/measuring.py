"""Timing a call or a command, and saving the result with its hardware and versions."""

import json
import os
import platform
import re
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any

import joblib
import pandas as pd
import psutil
from threadpoolctl import threadpool_limits

PACKAGES = ("peermap", "numpy", "scipy", "numba", "openTSNE", "scikit-learn")


@dataclass(frozen=True)
class Run:
    """One `peermap replicate`: wall time, peak memory, and its manifest and groups."""

    seconds: float
    peak_gb: float
    manifest: dict[str, Any]
    groups: pd.DataFrame


def replicate(*arguments: object, **variables: str) -> Run:
    """Run the real command, from start-up to the written report, with more of an environment."""
    # with-r.sh limits threads for R's sake; a user's shell does not.
    environment = {key: value for key, value in os.environ.items() if "_NUM_THREADS" not in key}
    environment |= variables
    with tempfile.TemporaryDirectory() as scratch:
        out = Path(scratch, "run")
        log = Path(scratch, "log")
        command = [sys.executable, "-m", "peermap", "replicate", *map(str, arguments), "--out", out]
        peak = 0
        start = time.perf_counter()
        with log.open("w") as file:
            process = psutil.Popen(command, stdout=file, stderr=file, env=environment)
        while process.poll() is None:
            peak = max(peak, _resident_bytes(process))
            with suppress(psutil.TimeoutExpired):
                process.wait(0.2)
        seconds = time.perf_counter() - start
        if not (out / "manifest.json").exists():
            sys.exit(f"peermap replicate failed:\n{log.read_text()}")
        manifest = json.loads((out / "manifest.json").read_text())
        return Run(seconds, peak / 1e9, manifest, pd.read_csv(out / "groups.csv"))


def _resident_bytes(process: psutil.Process) -> int:
    """The sum over a process and its descendants, which counts shared libraries in each."""
    total = 0
    with suppress(psutil.NoSuchProcess):
        for member in (process, *process.children(recursive=True)):
            total += member.memory_info().rss
    return total


def timed(work: Callable[..., Any], *arguments: Any, **keywords: Any) -> tuple[float, Any]:
    """The wall time and the result of a call on one thread."""
    with threadpool_limits(1):
        start = time.perf_counter()
        result = work(*arguments, **keywords)
        return time.perf_counter() - start, result


def results_folder(is_trial: bool) -> Path:
    """Where results go. A trial on small sizes must not replace the real ones."""
    folder = Path("runs/speed") if is_trial else Path(__file__).parent / "results"
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def save(path: Path, figures: dict[str, Any]) -> None:
    """Write and print the figures, to four digits, with what they were measured on."""
    rounded = json.loads(json.dumps(figures), parse_float=lambda text: float(f"{float(text):.4g}"))
    versions = {"python": platform.python_version()} | {name: version(name) for name in PACKAGES}
    text = json.dumps(rounded | {"hardware": _hardware(), "versions": versions}, indent=2)
    path.write_text(text + "\n")
    print(f"{path}: {json.dumps(rounded, indent=2)}", flush=True)


def _hardware() -> dict[str, Any]:
    processor = platform.processor()
    with suppress(OSError, IndexError):  # Linux gives the model's name only here
        processor = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())[0]
    return {
        "processor": processor,
        "cores": joblib.cpu_count(),
        "memory_gb": round(psutil.virtual_memory().total / 1e9),
        "system": f"{platform.system()} {platform.machine()}",
    }
