"""Choosing a grouping on the folds of a split, and scoring it on the test."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from peermap.benchmarks.shuffled import shuffle
from peermap.core.errors import PluginError
from peermap.core.plugin import Plugin
from peermap.core.protocols import Floats, Objective
from peermap.core.seeds import derive_seed
from peermap.data.corrections import Corrections
from peermap.decisions.result import Choice
from peermap.decisions.split import Split
from peermap.engine.candidates import Fold, Grid, score_groupings
from peermap.engine.duration import Work, grid_seconds
from peermap.engine.selection import decide_each
from peermap.engine.workers import Workers
from peermap.grouping.fitting import usual_counts
from peermap.registry.method import Method

MOST_GROUPS_TRIED = 20
GROUPINGS_A_TASK = 25
CAUSES_NOTED = 3


def _grid(split: Split, method: Method) -> Grid:
    """The candidates, which must suit the smallest fold."""
    n_companies = min(len(fold.features) for fold in split.folds)
    return method.grid(n_companies, usual_counts(n_companies, MOST_GROUPS_TRIED))


def choosing_work(split: Split, method: Method) -> Work:
    """The work of making every fold's candidates. An objective's cost shows only in its pace."""
    grid = _grid(split, method)
    seconds = sum(grid_seconds(grid, len(fold.features)) for fold in split.folds)
    advice = "Fewer `folds`, `n_groups`, `perplexities` or `restarts` shorten it."
    return Work(advice=advice).plus(shared=seconds, n_tasks=len(split.folds) * len(grid.embedders))


def choose_and_test(
    split: Split,
    method: Method,
    objective: Plugin,
    *,
    minimise: bool,
    shuffles: int,
    seed: int,
    workers: Workers,
) -> Choice:
    """Score every candidate on the folds, and the winner against shuffles on the test."""
    grid = _grid(split, method)
    sign = -1 if minimise else 1
    signed = replace(objective, instance=_Signed(objective.instance, sign))
    [decision] = decide_each([split.folds], grid, signed, seed=seed, workers=workers)
    candidates = decision.candidates.sort_values("score", ascending=False, kind="stable")

    winner = decision.groups()
    tested = _corrected(winner, split.test_corrections)
    for company, peer in split.closest_peers.items():
        if company not in tested.index:
            tested[company] = tested[peer]
    scores = _test_scores(objective, split.test, tested, shuffles, seed, workers)
    data_notes = split.dataset.notes(last_rows=split.n_rows)
    notes = [*data_notes, *method.notes, *split.notes, *decision.causes[:CAUSES_NOTED]]
    return Choice(
        groups=_corrected(winner, split.dataset.corrections),
        candidates=candidates.assign(score=sign * candidates["score"]).reset_index(drop=True),
        test_score=float(scores[0]),
        ungrouped_score=float(scores[1]),
        shuffled_scores=pd.Series(scores[2:], name="score"),
        minimise=minimise,
        notes=tuple(notes),
    )


@dataclass(frozen=True)
class _Signed:
    """The engine maximises, so a loss changes its sign on the way in."""

    objective: Objective
    sign: int

    def score(self, train: pd.DataFrame, later: pd.DataFrame, groupings: pd.DataFrame) -> Floats:
        return self.sign * np.asarray(self.objective.score(train, later, groupings))


def _corrected(groups: pd.Series, corrections: Corrections) -> pd.Series:
    """Corrections name companies in text, and a user's table may be indexed by numbers."""
    ids = groups.index.map(str)
    corrected = corrections.apply(groups.set_axis(ids), as_of=None)
    return corrected.set_axis(groups.index[ids.isin(corrected.index)])


def _test_scores(
    objective: Plugin, test: Fold, groups: pd.Series, shuffles: int, seed: int, workers: Workers
) -> Floats:
    """Scores of the winner, of one group, and of the shuffles."""
    winner = pd.factorize(groups[test.features.index])[0]
    shuffled = shuffle(np.tile(winner, (shuffles, 1)), derive_seed(seed, "shuffles"))
    groupings = np.array([winner, np.zeros_like(winner), *shuffled])
    batches = np.array_split(groupings, 1 + len(groupings) // GROUPINGS_A_TASK)
    tasks = [(objective, test, batch) for batch in batches]
    results = list(workers.map(score_groupings, tasks, len(tasks), "Testing"))
    scores = np.concatenate([batch_scores for batch_scores, _ in results])
    if np.isnan(scores[0]):
        _, cause = results[0]
        raise PluginError(
            f"The chosen grouping failed on the test data. {cause} One NaN, as from a group "
            "with nothing but missing figures, fails a whole grouping: drop such rows first."
        )
    return scores
