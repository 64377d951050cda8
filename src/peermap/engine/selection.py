"""The decision engine: make candidates on each fold, average their scores, pick the best."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from peermap.core.errors import PluginError
from peermap.core.plugin import Plugin
from peermap.core.protocols import FAILED, Floats, Labels
from peermap.engine.cache import Cache, content_key
from peermap.engine.candidates import Fold, Grid, MapResult, MapSeeds, evaluate_map, score_groupings
from peermap.engine.recall import task_keys
from peermap.engine.workers import Workers


def best_position(scores: Floats) -> int | None:
    """Where the highest finite score is, the first on a tie; None if there is none."""
    finite = np.isfinite(scores)
    return int(np.where(finite, scores, -np.inf).argmax()) if finite.any() else None


@dataclass(frozen=True)
class Decision:
    """Every candidate of one choice.

    Attributes
    ----------
    candidates
        ``groups``, ``embedder``, ``clusterer``, ``restart`` and ``score``: the mean over the
        folds, NaN if the candidate failed on any.
    labels
        Shape (candidates, companies), as formed on the last fold.
    causes
        Why candidates failed.
    """

    companies: pd.Index
    candidates: pd.DataFrame
    labels: Labels
    causes: tuple[str, ...]

    def best(self, n_groups: int | None = None) -> int:
        """Row of the winner with this many groups, or with any number."""
        scores = self.candidates["score"]
        if n_groups is not None:
            scores = scores.where(self.candidates["groups"] == n_groups)
        row = best_position(scores.to_numpy())
        if row is None:
            which = "" if n_groups is None else f" with {n_groups} groups"
            raise PluginError(" ".join([f"Every candidate{which} failed.", *self.causes[:3]]))
        return row

    def groups(self, n_groups: int | None = None) -> pd.Series:
        """The winning grouping, from company to group."""
        return pd.Series(self.labels[self.best(n_groups)], self.companies, int, "group")


def decide_each(
    problems: Sequence[Sequence[Fold]],
    grid: Grid,
    objective: Plugin,
    *,
    seed: int,
    workers: Workers,
    cache: Cache | None = None,
) -> Iterator[Decision]:
    """Yield one `Decision` for each problem, which is a sequence of folds.

    All problems share one queue of tasks, so no worker waits for another between them.
    """
    for folds in problems:
        for fold in folds:
            grid.check(len(fold.features))
    maps = []
    for fold in itertools.chain(*problems):
        data_key = ""
        scoring_key = None
        if cache:
            data_key = content_key(fold.features.to_numpy())
            [scoring_key] = task_keys(score_groupings, [(objective, fold.without_features())])
        for embedder in grid.embedders:
            seeds = MapSeeds.derive(seed, fold, embedder, grid.restarts)
            maps.append(_MapTask(fold, grid, embedder, seeds, data_key, scoring_key))
    finished_before = [task.recall_result(cache) for task in maps]
    missing = [task for task, known in zip(maps, finished_before, strict=True) if known is None]
    tasks = (
        (task.fold, grid, task.embedder, objective, task.seeds, *task.recall(cache))
        for task in missing
    )
    fresh = workers.map(evaluate_map, tasks, len(missing), "Mapping and clustering")
    unfinished = iter(problems)
    folds = next(unfinished, ())
    finished: list[MapResult] = []
    for task, result in zip(maps, finished_before, strict=True):
        if result is None:
            result = next(fresh)
            task.remember(cache, result)
        finished.append(result)
        if len(finished) == len(folds) * len(grid.embedders):
            if cache and missing:
                cache.trim()
            yield _decision(folds[-1].features.index, grid, finished)
            folds = next(unfinished, ())
            finished = []
    next(fresh, None)  # ends the progress bar


def _decision(companies: pd.Index, grid: Grid, results: list[MapResult]) -> Decision:
    n_maps = len(grid.embedders)
    by_fold = [results[start : start + n_maps] for start in range(0, len(results), n_maps)]
    scores = [np.stack([result.scores for result in fold], axis=1) for fold in by_fold]
    labels = np.stack([result.labels for result in by_fold[-1]], axis=1)
    axes = {
        "groups": grid.n_groups,
        "embedder": [embedder.label for embedder in grid.embedders],
        "clusterer": [clusterer.label for clusterer in grid.clusterers],
        "restart": range(grid.restarts),
    }
    candidates = pd.MultiIndex.from_product(axes.values(), names=list(axes)).to_frame(index=False)
    candidates["score"] = np.mean(scores, axis=0).ravel()
    causes = dict.fromkeys(cause for result in results for cause in result.causes)
    return Decision(companies, candidates, labels.reshape(-1, len(companies)), tuple(causes))


@dataclass(frozen=True)
class _MapTask:
    """One map's place in the cache. Only the parent reads and writes, so workers need no disk."""

    fold: Fold
    grid: Grid
    embedder: Plugin
    seeds: MapSeeds
    data_key: str
    scoring_key: str | None

    def keys(self) -> tuple[str | None, str | None]:
        """Keys of the map and of its labels; None where the code behind them is unknown."""
        if self.embedder.fingerprint is None:
            return None, None
        points = content_key(
            self.data_key, self.embedder.label, self.embedder.fingerprint, self.seeds.map
        )
        code = [(clusterer.label, clusterer.fingerprint) for clusterer in self.grid.clusterers]
        if any(fingerprint is None for _, fingerprint in code):
            return points, None
        return points, content_key(points, code, self.grid.n_groups, self.seeds.restarts)

    def recall(self, cache: Cache | None) -> list[np.ndarray | None]:
        return [cache.get(key) if cache and key else None for key in self.keys()]

    def scores_key(self) -> str | None:
        _, labels_key = self.keys()
        if labels_key is None or self.scoring_key is None:
            return None
        return content_key(labels_key, self.scoring_key)

    def recall_result(self, cache: Cache | None) -> MapResult | None:
        """The whole result, if the cache holds its scores too."""
        key = self.scores_key()
        scores = cache.get(key) if cache and key else None
        if scores is None:
            return None
        points, labels = self.recall(cache)
        return None if labels is None else MapResult(points, labels, [], scores)

    def remember(self, cache: Cache | None, result: MapResult) -> None:
        # A failure may be a passing one, such as a lack of memory, so it is never stored.
        labels = None if (result.labels == FAILED).any() else result.labels
        scores = None if result.causes else result.scores
        keys = [*self.keys(), self.scores_key()]
        for key, array in zip(keys, [result.points, labels, scores], strict=True):
            if cache and key and array is not None:
                cache.put(key, array)
