"""How much work a planned study is."""

import numpy as np

from peermap.core.plugin import Plugin
from peermap.engine.candidates import Grid
from peermap.engine.duration import HOLDING, Work, allocation_seconds, grid_seconds, map_seconds
from peermap.studies.ledger import Ledger, count_batches
from peermap.studies.maps import GROUPS_OF_FIGURE, PERPLEXITIES
from peermap.studies.plan import Plan
from peermap.studies.refits import Refit
from peermap.studies.result import Record

ADVICE = (
    "Fewer `groups`, `perplexities`, `restarts` or `random_paths` shorten it, as do a later "
    "`test_start` and candidates that are in the cache."
)
# Reading a refit's window and describing it, for each company.
REFITTING = 3e-4


def study_work(plans: list[Plan], for_next_day: bool) -> Work:
    """The work of every refit. Tomorrow's weights need no rivals, and are traded in one process."""
    work = Work(advice=ADVICE)
    for plan in plans:
        n_seeds = 1 if for_next_day else plan.settings.seeds
        choosing = 0.0
        trading = 0.0
        n_maps = 0
        for refit, grid in plan.grids.items():
            work = work.plus(alone=REFITTING * len(refit.companies))
            choosing += _choosing_seconds(plan, refit, for_next_day)
            trading += _trading_seconds(plan, refit, for_next_day)
            n_maps += plan.windows.folds * len(grid.embedders)
        # The seeds come in turn, so more of them make no more tasks at once.
        work = work.plus(shared=n_seeds * choosing, n_tasks=n_maps)
        if for_next_day:
            work = work.plus(alone=trading)
        else:
            n_counts = len(plan.grids[plan.refits[-1]].n_groups)
            work = work.plus(shared=n_seeds * trading, n_tasks=count_batches(plan.model, n_counts))
    with_maps = [plan for plan in plans if plan.method.perplexities_used]
    if with_maps and not for_next_day:
        work = work.plus(shared=_figures_seconds(with_maps[0]), n_tasks=len(PERPLEXITIES))
    return work


def _choosing_seconds(plan: Plan, refit: Refit, for_next_day: bool) -> float:
    """Making a refit's candidates, and scoring them as often as a study does."""
    grid = plan.grids[refit]
    n_companies = len(refit.companies)
    candidates = list(grid.n_groups) * grid.candidates_per_count
    scoring = allocation_seconds(plan.model, n_companies, candidates)
    if plan.settings.validation_weights == "rolling":
        scoring *= plan.windows.validation
    seconds = plan.windows.folds * (grid_seconds(grid, n_companies) + scoring)
    if for_next_day:
        return seconds
    # Candidates are scored again on the test days, and as shuffles on each fold.
    return seconds + (1 + plan.selected_paths * plan.windows.folds) * scoring


def _trading_seconds(plan: Plan, refit: Refit, for_next_day: bool) -> float:
    """Trading ``TS_auto`` through a refit's test days and, in a study, every other row."""
    counts = plan.grids[refit].n_groups
    n_companies = len(refit.companies)
    paths = [counts[-1]]
    if not for_next_day:
        n_random = sum(benchmark.settings.get("paths", 0) for benchmark in plan.benchmarks)
        paths += [*counts] * (1 + plan.selected_paths + n_random)
        paths += refit.levels.nunique().tolist()  # the industries
        if plan.settings.full_model:
            paths.append(n_companies)
    n_trades = len(plan.terms.trade_days(refit.days))
    return _paths_seconds(plan.model, n_companies, paths, n_trades, len(refit.days))


def _figures_seconds(plan: Plan) -> float:
    """The maps of Figure 1, and the groups of Figures 2 and 3."""
    refit = plan.refits[-1]
    grid = plan.grids[refit]
    n_companies = len(refit.companies)
    one_coloured = Grid(grid.embedders[:1], grid.clusterers[:1], tuple(GROUPS_OF_FIGURE.values()))
    others = (len(PERPLEXITIES) - 1) * map_seconds(grid.embedders[0], n_companies)
    return grid_seconds(one_coloured, n_companies) + others


def verification_work(record: Record, ledgers: list[Ledger]) -> Work:
    """The work of trading a saved study's groups again."""
    seconds = 0.0
    for strategies in record.labels.values():
        last_period = np.concatenate([labels[-1] for labels in strategies.values()])
        paths = (last_period.max(axis=1) + 1).tolist()
        for ledger in ledgers:  # each has its share of the rows
            n_trades = sum(len(ledger.terms.trade_days(days)) for days in ledger.periods)
            n_days = sum(map(len, ledger.periods))
            own = _paths_seconds(ledger.model, last_period.shape[1], paths, n_trades, n_days)
            seconds += own / len(ledgers)
    return Work().plus(shared=seconds, n_tasks=count_batches(ledgers[0].model, len(set(paths))))


def _paths_seconds(
    model: Plugin, n_companies: int, paths: list[int], n_trades: int, n_days: int
) -> float:
    """Trading `paths` that have these numbers of groups."""
    holding = HOLDING * n_companies * len(paths) * n_days
    return holding + n_trades * allocation_seconds(model, n_companies, paths)
