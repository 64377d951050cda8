"""Running the decision engine at each refit, and putting its choices to two tests."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TypeVar

import numpy as np
import pandas as pd

from peermap.benchmarks.shuffled import shuffle
from peermap.core.errors import PluginError
from peermap.core.groups import distinct_groupings
from peermap.core.plugin import Plugin
from peermap.core.protocols import FAILED, OWN_COUNT, Floats, Labels
from peermap.core.seeds import derive_seed
from peermap.engine.candidates import Fold, Grid, score_groupings
from peermap.engine.recall import Arrays, recall_or_run
from peermap.engine.selection import Decision, best_position, decide_each
from peermap.studies.facts import known_on
from peermap.studies.plan import REFITS_IN_MEMORY, Plan
from peermap.studies.refits import Refit

Item = TypeVar("Item")


@dataclass(frozen=True)
class _BestShuffles(Arrays):
    """Labels (numbers of groups, paths, companies)."""

    labels: Labels


@dataclass(frozen=True)
class _TestScores(Arrays):
    scores: Floats


def decide_refits(plan: Plan, seed: int, *, may_all_fail: bool = False) -> list[Decision]:
    """One decision for each refit. Beside other methods, one's candidates `may_all_fail`."""
    decisions: list[Decision] = []
    for batch in _in_batches(plan.refits):
        for _, group in itertools.groupby(batch, key=lambda refit: _outline(plan.grids[refit])):
            refits = list(group)
            grid = plan.grids[refits[0]]
            problems = [plan.folds_of(refit) for refit in refits]
            decisions += decide_each(
                problems, grid, plan.objective, seed=seed, workers=plan.workers, cache=plan.cache
            )
    all_failed = all(decision.candidates["score"].isna().all() for decision in decisions)
    if all_failed and not may_all_fail:
        raise PluginError(" ".join(["Every candidate failed.", *decisions[0].causes[:3]]))
    return decisions


def _in_batches(items: Sequence[Item]) -> Iterator[Sequence[Item]]:
    """Refits, or what belongs to them, in lots whose windows fit in memory together."""
    for first in range(0, len(items), REFITS_IN_MEMORY):
        yield items[first : first + REFITS_IN_MEMORY]


def _outline(grid: Grid) -> tuple[list[str], tuple[int, ...]]:
    """What can differ between two refits' grids. Those that agree share a queue of tasks."""
    return [embedder.label for embedder in grid.embedders], grid.n_groups


def winning_rows(decision: Decision) -> dict[int, int | None]:
    """For each number of groups, the row of its winner; None if all its candidates failed."""
    winners = {}
    for count, scores in decision.candidates.groupby("groups")["score"]:
        position = best_position(scores.to_numpy())
        winners[int(count)] = None if position is None else int(scores.index[position])
    return winners


def overall_winner(decision: Decision) -> int | None:
    """The row that ``TS_auto`` takes: the best at the counts that were set, if any were."""
    scores = decision.candidates["score"]
    is_set = decision.candidates["groups"] != OWN_COUNT
    if is_set.any():
        scores = scores.where(is_set)
    return best_position(scores.to_numpy())


def distinct_rows(decision: Decision, count: int) -> Labels:
    """The first row of each different grouping into `count`. Restarts often repeat each other."""
    rows = np.flatnonzero(decision.candidates["groups"] == count)
    firsts, _ = distinct_groupings(decision.labels[rows])
    return rows[firsts]


def select_among_shuffles(
    plan: Plan, decisions: Sequence[Decision], seed: int
) -> list[dict[int, Labels]]:
    """Give random groups the engine's selection: shuffle each distinct candidate; pick the best.

    Returns, for each refit and number of groups, labels of shape (paths, companies).
    """
    if not plan.selected_paths:
        return [{} for _ in decisions]
    best: list[dict[int, Labels]] = []
    for batch in _in_batches(list(zip(plan.refits, decisions, strict=True))):
        tasks = []
        for refit, decision in batch:
            folds = [fold.without_features() for fold in plan.folds_of(refit)]
            distinct = {
                count: decision.labels[distinct_rows(decision, count)]
                for count in plan.grids[refit].n_groups
            }
            own_seed = derive_seed(seed, refit.key)
            tasks.append((plan.objective, folds, distinct, plan.selected_paths, own_seed))
        title = "Selecting random groups"
        found = recall_or_run(
            _best_shuffles, _BestShuffles, tasks, title, plan.workers, plan.results_cache
        )
        for (refit, _), shuffles in zip(batch, found, strict=True):
            best.append(dict(zip(plan.grids[refit].n_groups, shuffles.labels, strict=True)))
    return best


def _best_shuffles(
    objective: Plugin, folds: Sequence[Fold], candidates: dict[int, Labels], n_paths: int, seed: int
) -> _BestShuffles:
    best = np.full((len(candidates), n_paths, len(folds[-1].features)), FAILED, dtype=np.int16)
    causes = []
    for winners, (count, labels) in zip(best, candidates.items(), strict=True):
        for path in range(n_paths):
            shuffled = shuffle(labels, derive_seed(seed, "shuffle", count, path))
            scored = [score_groupings(objective, fold, shuffled) for fold in folds]
            causes += [cause for _, cause in scored if cause]
            position = best_position(np.mean([scores for scores, _ in scored], axis=0))
            if position is not None:
                winners[path] = shuffled[position]
    return _BestShuffles(labels=best, causes=causes)


def review_selections(plan: Plan, decisions: Sequence[Decision]) -> pd.DataFrame:
    """Score every candidate on its test days, after the choice: did validation foretell it?"""
    rows = []
    for batch in _in_batches(list(zip(plan.refits, decisions, strict=True))):
        tasks = [(plan.objective, _test_fold(plan, refit), own.labels) for refit, own in batch]
        title = "Reviewing the choices"
        tested = recall_or_run(_test, _TestScores, tasks, title, plan.workers, plan.results_cache)
        for (refit, decision), test in zip(batch, tested, strict=True):
            start = {"start": plan.dataset.returns.index[refit.days.start]}
            coverage = {}
            if share := plan.dataset.priced_share(refit.as_of):
                coverage = {"members_priced": share[0], "members": share[1]}
            rows += [start | row | coverage for row in _review(decision, test.scores)]
    table = pd.DataFrame(rows).assign(method=plan.variant.method, model=plan.variant.model)
    return table.rename(columns={"score": "validation_score"})


def _test(objective: Plugin, test: Fold, labels: Labels) -> _TestScores:
    scores, cause = score_groupings(objective, test, labels)
    return _TestScores(scores=scores, causes=[cause] if cause else [])


def _review(decision: Decision, test_scores: Floats) -> list[dict[str, object]]:
    scores = decision.candidates["score"].to_numpy()
    counts = decision.candidates["groups"].to_numpy()
    overall = overall_winner(decision)
    rows = []
    for count, row in winning_rows(decision).items():
        distinct = distinct_rows(decision, count)
        distinct = distinct[(decision.labels[distinct] != FAILED).all(axis=1)]
        pairs = pd.DataFrame(np.column_stack([scores[distinct], test_scores[distinct]]))
        if row is None:
            winner = dict.fromkeys([*decision.candidates, "test_score"], np.nan)
        else:
            winner = decision.candidates.loc[row].to_dict() | {"test_score": test_scores[row]}
        rows.append(
            {
                **winner,
                "groups": count,
                "chosen": row is not None and row == overall,
                "candidates": np.count_nonzero(counts == count),
                "distinct": len(distinct),
                "failed": np.isnan(scores[counts == count]).sum(),
                "rank_correlation": pairs.corr("spearman").iloc[0, 1],
            }
        )
    return rows


def _test_fold(plan: Plan, refit: Refit) -> Fold:
    split = plan.windows.training
    excess = refit.excess_returns(slice(refit.days.start - split, refit.days.stop))
    known = known_on(plan.dataset, refit.as_of).loc[refit.companies]
    return Fold(refit.key, known[[]], excess[:split], excess[split:], known)
