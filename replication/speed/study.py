"""The speed of the paper's whole study, through the command line, beside its rivals.

    replication/parity/with-r.sh python -m replication.speed.study PRICES --industries FILE

Each part saves one file in results/. Only the part `r` needs R. The parts `first-run` and `rerun`
also time release 0.1.0, which they take from the git history.
"""

import argparse
import statistics
import subprocess
import tempfile
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from shutil import unpack_archive
from typing import Any

import joblib
import numpy as np

import peermap
from peermap.core.protocols import Floats
from peermap.engine.windows import Windows
from replication.parity.markets import complete_returns
from replication.parity.r import r_versions
from replication.speed import rivals
from replication.speed.measuring import Run, replicate, results_folder, save

PARTS = ("first-run", "study", "rerun", "workers", "r", "scikit-learn")
SMALL_GRID = ("--groups", "2,20", "--perplexities", "3,53", "--restarts", 1, "--random-paths", 2)
RELEASE = "8b4f6b9"
# Each rerun has a cost of its own, so that none finds its own results in the cache.
COSTS = (5, 10, 20)


@dataclass
class Version:
    """One version's source, with empty caches of its own in `scratch`."""

    source: Path
    scratch: Path
    arguments: tuple[object, ...]
    jobs: int

    def run(self, *flags: object, jobs: int | None = None) -> Run:
        return replicate(
            *self.arguments,
            *flags,
            "--jobs",
            jobs or self.jobs,
            PYTHONPATH=str(self.source),
            PEERMAP_CACHE=str(self.scratch / "peermap"),
            NUMBA_CACHE_DIR=str(self.scratch / "numba"),
        )

    @cached_property
    def compile_seconds(self) -> float:
        """How much longer a small study takes the first time than the second."""
        first = self.run(*SMALL_GRID, "--no-cache")
        second = self.run(*SMALL_GRID, "--no-cache")
        return first.seconds - second.seconds

    @cached_property
    def whole(self) -> Run:
        """The study, once the kernels are compiled. It fills the cache."""
        _ = self.compile_seconds
        return self.run()

    def reruns(self) -> dict[str, float]:
        _ = self.whole
        return {
            "new_cost": statistics.median(self.run("--cost", cost).seconds for cost in COSTS),
            "new_model": self.run("--model", "min-variance").seconds,
        }


@dataclass
class Benchmark:
    """The parts, which share one timing of the whole study."""

    prices: str
    present: Version
    released: Version

    @property
    def whole(self) -> Run:
        return self.present.whole

    def first_run(self) -> dict[str, Any]:
        return _beside_release(self.present.compile_seconds, self.released.compile_seconds)

    def study(self) -> dict[str, Any]:
        stages = self.whole.manifest["seconds"]
        rest = self.whole.seconds - sum(stages.values())
        return {
            "peak_gb": self.whole.peak_gb,
            "seconds_by_stage": stages | {"start-up and report": rest},
            "share_of_inference": stages["inference"] / self.whole.seconds,
        }

    def rerun(self) -> dict[str, Any]:
        present = self.present.reruns()
        released = self.released.reruns()
        winners = [
            run.groups[run.groups["strategy"].str.startswith("TS_")].reset_index(drop=True)
            for run in (self.whole, self.released.whole)
        ]
        return {
            "empty_cache": _beside_release(self.whole.seconds, self.released.whole.seconds),
            "same_winning_groups": winners[0].equals(winners[1]),
            **{name: _beside_release(present[name], released[name]) for name in present},
        }

    def workers(self) -> dict[str, Any]:
        _ = self.present.compile_seconds
        several = self.present.run("--no-cache")
        one = self.present.run("--no-cache", jobs=1)
        return {
            "seconds_without_cache": several.seconds,
            "one_worker_seconds": one.seconds,
            "one_worker_peak_gb": one.peak_gb,
            "speed_up": one.seconds / several.seconds,
        }

    def r(self) -> dict[str, Any]:
        return {"rival_versions": r_versions()} | self._against(rivals.rtsne, rivals.kernlab)

    def scikit_learn(self) -> dict[str, Any]:
        return self._against(rivals.opentsne, rivals.one_start_spectral)

    def _against(self, embed: Any, cluster: Any) -> dict[str, Any]:
        settings = self.whole.manifest["settings"]
        rival = rivals.estimate_study(embed, cluster, self._windows(), settings, self.present.jobs)
        return {"rival": rival, "times_as_fast": rival["seconds"] / self.whole.seconds}

    def _windows(self) -> list[Floats]:
        """Each refit's features, companies by training days."""
        returns = complete_returns(self.prices).to_numpy()
        rows = self.whole.manifest["schedule"]
        windows = Windows(
            training=rows["training"],
            validation=rows["validation"],
            test=rows["refit"],
            folds=rows["folds"],
        )
        blocks = windows.test_blocks(len(returns), shortest_test=2)
        folds = [windows.fold_rows(days.start)[0] for days in blocks]
        return [np.ascontiguousarray(returns[training].T) for training, _ in folds]


def _beside_release(present: float, released: float) -> dict[str, float]:
    return {"present": present, "release_0.1.0": released, "ratio": present / released}


def _released_source(folder: Path) -> Path:
    archive = folder / "release.tar"
    subprocess.run(["git", "archive", "--output", archive, RELEASE, "src"], check=True)
    unpack_archive(archive, folder, filter="data")
    return folder / "src"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("prices", help="a price file or a fetched data set's name")
    parser.add_argument("--industries", help="a file of industry codes")
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--jobs", type=int, default=joblib.cpu_count())
    parser.add_argument("--small", action="store_true", help="try a small grid, saved apart")
    arguments = parser.parse_args()
    prices = arguments.prices
    if not Path(prices).exists():
        prices = str(peermap.fetch(prices).prices)  # the timed runs have caches of their own
    flags: tuple[object, ...] = (prices,)
    if arguments.industries:
        flags += ("--industries", arguments.industries)
    if arguments.small:
        flags += SMALL_GRID
    if "r" in arguments.parts:
        r_versions()  # a missing R stops the run before any long work

    results = results_folder(arguments.small)
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        source = Path(peermap.__file__).parents[1]
        present = Version(source, scratch / "present", flags, arguments.jobs)
        released = Version(_released_source(scratch), scratch / "released", flags, arguments.jobs)
        benchmark = Benchmark(prices, present, released)
        for part in sorted(set(arguments.parts), key=PARTS.index):
            figures = getattr(benchmark, part.replace("-", "_"))()
            data = benchmark.whole.manifest["data"]
            study = {"companies": data["companies"], "dates": data["dates"], "jobs": arguments.jobs}
            save(results / f"{part}.json", study | {"seconds": benchmark.whole.seconds} | figures)


if __name__ == "__main__":
    main()
