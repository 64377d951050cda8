"""How much work a planned study is."""

import numpy as np

from peermap.core.plugin import Plugin
from peermap.engine.candidates import Grid
from peermap.engine.duration import HOLDING, Work, allocation_seconds, grid_seconds, map_seconds
from peermap.studies.ledger import Ledger
from peermap.studies.maps import GROUPS_OF_FIGURE, PERPLEXITIES
from peermap.studies.plan import Plan
from peermap.studies.result import Record

ADVICE = (
    "Fewer `groups`, `perplexities`, `restarts` or `random_paths` shorten it, as do a later "
    "`test_start` and candidates that are in the cache."
)
# Reading a refit's window and describing it, for each company.
REFITTING = 3e-4


def study_work(plans: list[Plan], for_next_day: bool) -> Work:
    """The work of every refit. Tomorrow's weights need no rivals, and are traded in one process."""
    shared = 0.0
    alone = 0.0
    for plan in plans:
        for refit, grid in plan.grids.items():
            n_companies = len(refit.companies)
            candidates = list(grid.n_groups) * grid.candidates_per_count
            scoring = allocation_seconds(plan.model, n_companies, candidates)
            if plan.settings.validation_weights == "rolling":
                scoring *= plan.windows.validation
            choosing = plan.windows.folds * (grid_seconds(grid, n_companies) + scoring)
            n_trades = len(plan.terms.trade_days(refit.days))
            alone += REFITTING * n_companies
            if for_next_day:
                shared += choosing
                alone += n_trades * allocation_seconds(plan.model, n_companies, [grid.n_groups[-1]])
                continue
            # Candidates are scored again on the test days, and as shuffles on each fold.
            reviewing = (1 + plan.selected_paths * plan.windows.folds) * scoring
            paths = _group_counts_of_paths(plan, grid.n_groups, n_companies)
            trading = trading_seconds(plan.model, n_companies, paths, n_trades, len(refit.days))
            shared += plan.settings.seeds * (choosing + reviewing + trading)
    with_maps = [plan for plan in plans if plan.method.perplexities_used]
    if with_maps and not for_next_day:
        shared += _figures_seconds(with_maps[0])
    return Work(shared=shared, alone=alone, advice=ADVICE)


def _figures_seconds(plan: Plan) -> float:
    """The maps of Figure 1, and the groups of Figures 2 and 3."""
    refit = plan.refits[-1]
    grid = plan.grids[refit]
    n_companies = len(refit.companies)
    one_coloured = Grid(grid.embedders[:1], grid.clusterers[:1], (1,), len(GROUPS_OF_FIGURE))
    others = (len(PERPLEXITIES) - 1) * map_seconds(grid.embedders[0], n_companies)
    return grid_seconds(one_coloured, n_companies) + others


def verification_work(record: Record, ledgers: list[Ledger]) -> Work:
    """The work of trading a saved study's groups again."""
    shared = 0.0
    for strategies in record.labels.values():
        last_period = np.concatenate([labels[-1] for labels in strategies.values()])
        paths = (last_period.max(axis=1) + 1).tolist()
        for ledger in ledgers:  # each has its share of the rows
            n_trades = sum(len(ledger.terms.trade_days(days)) for days in ledger.periods)
            n_days = sum(map(len, ledger.periods))
            seconds = trading_seconds(ledger.model, last_period.shape[1], paths, n_trades, n_days)
            shared += seconds / len(ledgers)
    return Work(shared=shared)


def trading_seconds(
    model: Plugin, n_companies: int, paths: list[int], n_trades: int, n_days: int
) -> float:
    """Trading `paths` that have these numbers of groups."""
    holding = HOLDING * n_companies * len(paths) * n_days
    return holding + n_trades * allocation_seconds(model, n_companies, paths)


def _group_counts_of_paths(plan: Plan, counts: tuple[int, ...], n_companies: int) -> list[int]:
    """The winners and their random rivals at each count, ``TS_auto``, and any full model."""
    n_random = sum(benchmark.settings.get("paths", 0) for benchmark in plan.benchmarks)
    paths = [*counts] * (1 + plan.selected_paths + n_random) + [counts[-1]]
    if plan.settings.full_model:
        paths.append(n_companies)
    return paths
