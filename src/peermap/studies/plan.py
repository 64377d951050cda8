"""Turning settings into plugins and refits, and refusing what cannot work before it starts."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

import numpy as np

from peermap.core.errors import InputError, PluginError
from peermap.core.limits import largest_perplexity
from peermap.core.plugin import BrokenContractError, Plugin
from peermap.core.protocols import OWN_COUNT
from peermap.data.dataset import Dataset
from peermap.engine.cache import Cache
from peermap.engine.candidates import Fold, Grid
from peermap.engine.market import Facts
from peermap.engine.terms import TradingTerms
from peermap.engine.windows import Windows
from peermap.engine.workers import Workers
from peermap.registry.method import Method
from peermap.studies.facts import facts_over_time
from peermap.studies.features import blocks_from, clusters_features, first_known
from peermap.studies.refits import Refit
from peermap.studies.settings import PAPER_GROUPS, PAPER_RESTARTS, StudySettings
from peermap.studies.variants import Variant

SHORTEST_TEST = 2
REFITS_IN_MEMORY = 12
RANDOM_PATHS = 100
# A model with no batched form is called once for every path and day.
RANDOM_PATHS_UNBATCHED = 5
# A model of companies solves the whole market for each grouping, so it gets few: about as many
# groups as there are sectors and industry groups, and one shuffle of each.
COMPANY_MODEL_GROUPS = (10, 25)
RANDOM_PATHS_COMPANY_MODEL = 1


@dataclass(frozen=True, eq=False, kw_only=True)
class Plan:
    """Everything that a study will do with one method and one model.

    Attributes
    ----------
    dataset
        The data of the study's universe, up to its last day.
    grids
        Each refit's candidates. The default ones depend on its number of companies.
    """

    settings: StudySettings
    variant: Variant
    dataset: Dataset
    windows: Windows
    terms: TradingTerms
    method: Method
    grids: dict[Refit, Grid]
    model: Plugin
    objective: Plugin
    benchmarks: tuple[Plugin, ...]
    workers: Workers
    notes: tuple[str, ...] = ()

    @property
    def refits(self) -> list[Refit]:
        return list(self.grids)

    @cached_property
    def folds_of(self) -> Callable[[Refit], list[Fold]]:
        """`Refit.folds`, with the latest kept, since candidates and their shuffles share them."""
        return lru_cache(REFITS_IN_MEMORY)(Refit.folds)

    @property
    def periods(self) -> list[range]:
        """The test rows, split wherever groups can change."""
        return [days for refit in self.refits for days in refit.periods(self.terms)]

    def facts(self) -> Facts:
        """What the model is told of the companies over the test."""
        if not self.model.weights_companies:
            return {}
        trade_days = [day for days in self.periods for day in self.terms.trade_days(days)]
        return facts_over_time(self.dataset, trade_days)

    @property
    def cache(self) -> Cache | None:
        return Cache() if self.settings.cache else None

    @property
    def results_cache(self) -> Cache | None:
        return Cache().results if self.settings.cache else None

    @property
    def embedders(self) -> list[Plugin]:
        """Those that any refit uses."""
        by_label = {each.label: each for grid in self.grids.values() for each in grid.embedders}
        return list(by_label.values())

    @property
    def plugins(self) -> list[Plugin]:
        clusterers = self.method.clusterers
        return [*self.embedders, *clusterers, self.objective, self.model, *self.benchmarks]

    @property
    def selected_paths(self) -> int:
        """Paths of random groups that get the engine's selection."""
        if self.settings.selected_paths is not None:
            return self.settings.selected_paths
        has_a_choice = any(grid.candidates_per_count > 1 for grid in self.grids.values())
        if self.model.weights_companies and not has_a_choice:
            return 0  # they would cost as much as the RND rows, and be more of the same
        if any(benchmark.shuffles_the_winner for benchmark in self.benchmarks):
            return 1
        return 0


def make_plan(
    dataset: Dataset,
    settings: StudySettings,
    variant: Variant,
    method: Method,
    model: Plugin,
    for_next_day: bool,
) -> Plan:
    """Plan every refit of a variant, or those behind the weights of the day after the data end."""
    year = dataset.periods_per_year
    windows = settings.windows(year)
    factory = method.factory
    if settings.restarts is None and method.perplexities_used and not model.weights_companies:
        method = replace(method, restarts=PAPER_RESTARTS)
    terms = settings.trading_terms(dataset, model)

    n_rows = len(dataset.returns)
    shortest_test = SHORTEST_TEST
    if for_next_day:
        windows.check(n_rows, shortest_test=0)
        n_rows += 1
        shortest_test = 1
    first_row = settings.first_test_row(dataset.returns.index, n_rows - shortest_test, windows)
    blocks = terms.aligned(windows.test_blocks(n_rows, shortest_test, first_row))
    are_clustered, feature_notes = clusters_features(dataset, settings.feature_weight, model)
    if known := first_known(dataset, model, are_clustered):
        blocks, waiting_notes = blocks_from(known, dataset, blocks, windows, shortest_test)
        if waiting_notes and first_row is not None:
            raise InputError(f"`test_start` is too early for the features. {waiting_notes[0]}")
        feature_notes += waiting_notes
    if for_next_day:
        blocks = _blocks_behind_next_day(blocks, dataset, model)

    objective = factory.make_one(
        "objective",
        settings.objective,
        model=model,
        estimation_days=terms.estimation,
        periods_per_year=year,
        validation_weights=settings.validation_weights,
    )
    if getattr(objective.instance, "cross_sectional", False):
        raise InputError(f"{objective} scores fundamentals, not returns. Use peermap value.")
    paths = settings.random_paths or _usual_paths(model)
    benchmarks = factory.make_all("benchmark", settings.benchmarks, paths=paths)

    refits = [
        Refit.before(days, dataset, windows, method.preparation, clusters_features=are_clustered)
        for days in blocks
    ]
    others = [model, objective, *benchmarks]
    counts = COMPANY_MODEL_GROUPS if model.weights_companies else PAPER_GROUPS
    plan = Plan(
        settings=settings,
        variant=variant,
        dataset=dataset,
        windows=windows,
        terms=terms,
        method=method,
        grids={refit: _checked_grid(refit, method, counts, others, settings) for refit in refits},
        model=model,
        objective=objective,
        benchmarks=benchmarks,
        workers=Workers(settings.jobs, settings.scheduler, settings.progress),
    )
    _try_model(plan)
    notes = [
        *feature_notes,
        *refits[-1].feature_notes(),
        *_size_notes(plan, counts),
    ]
    return replace(plan, notes=tuple(notes))


def _blocks_behind_next_day(blocks: list[range], dataset: Dataset, model: Plugin) -> list[range]:
    """The last test blocks, back to one whose first trade owes nothing to earlier holdings.

    A model of companies is told its holdings, and a paused company keeps them.
    """
    if model.weights_companies:
        return blocks
    has_pauses = dataset.paused.to_numpy().any(axis=1)
    fresh = [place for place, days in enumerate(blocks) if not has_pauses[days.start - 1]]
    return blocks[max(fresh, default=0) :]


def _usual_paths(model: Plugin) -> int:
    if model.weights_companies:
        return RANDOM_PATHS_COMPANY_MODEL
    return RANDOM_PATHS if model.is_batched else RANDOM_PATHS_UNBATCHED


def _checked_grid(
    refit: Refit,
    method: Method,
    counts: tuple[int, ...],
    others: list[Plugin],
    settings: StudySettings,
) -> Grid:
    """A refit's grid, once it and the `others` among the plugins accept that many companies."""
    n_companies = len(refit.companies)
    usual_counts = [count for count in counts if count <= n_companies] or [max(n_companies // 2, 2)]
    try:
        grid = method.grid(n_companies, usual_counts)
        for plugin in others:
            plugin.check(n_companies)
    except InputError as error:
        if settings.universe == "complete":
            raise
        raise InputError(
            f"{error} (The refit of {refit.as_of:%Y-%m-%d} has {n_companies:,} companies with "
            f"{refit.windows.history:,} past returns.)"
        ) from None
    if all(clusterer.chooses_count for clusterer in method.clusterers):
        return replace(grid, n_groups=(OWN_COUNT, *(method.counts or ())))
    return grid


def _try_model(plan: Plan) -> None:
    """Raise if the model refuses the largest problem it will meet, or can solve none."""
    if plan.model.weights_companies:
        return  # each refit's validation tries it on the whole market
    failures: list[PluginError] = []
    has_solved = False
    for refit, grid in plan.grids.items():
        rows = slice(refit.days.start - plan.terms.estimation, refit.days.start)
        window = refit.excess_returns(rows)
        n_companies = window.shape[1]
        asked = [count for count in grid.n_groups if count != OWN_COUNT] or [1]
        counts = {min(asked), max(asked)}
        if plan.settings.full_model and plan.model.is_batched:
            counts.add(n_companies)
        for count in sorted(counts):
            # Not `group_returns`, which a first run would compile here while the workers wait.
            means = window.T.groupby(np.arange(n_companies) % count).mean().T
            try:
                plan.model.weights(means.to_numpy())
                has_solved = True
            except BrokenContractError:
                raise
            except PluginError as error:
                if isinstance(error.__cause__, InputError):
                    message = str(error.__cause__)
                    if count not in asked:
                        message += " `full_model=False` skips MW_full."
                    raise InputError(message) from None
                failures.append(error)
    if not has_solved:
        raise PluginError(str(failures[0]))


def _size_notes(plan: Plan, usual_counts: tuple[int, ...]) -> list[str]:
    """How many companies the refits take, and what the smallest has no room for."""
    notes = []
    sizes = [len(refit.companies) for refit in plan.refits]
    n_companies = len(plan.dataset.companies)
    fewest = min(sizes)
    if plan.settings.universe == "refit" or fewest < n_companies:
        ever = set().union(*(refit.companies for refit in plan.refits))
        notes.append(
            f"Each refit takes the companies with {plan.windows.history:,} past returns: "
            f"{sizes[0]:,} at the first and {sizes[-1]:,} at the last; "
            f"{n_companies - len(ever):,} of {n_companies:,} never qualify."
        )
    smallest = plan.grids[plan.refits[sizes.index(fewest)]]
    if len(smallest.embedders) < len(plan.method.embedders):
        notes.append(
            f"Default perplexities above {largest_perplexity(fewest)} are left out where a "
            f"refit has only {fewest:,} companies."
        )
    if plan.method.counts is None and smallest.n_groups not in (usual_counts, (OWN_COUNT,)):
        notes.append(f"Default numbers of groups stop at a refit's companies, as few as {fewest}.")
    return notes
