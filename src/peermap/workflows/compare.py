"""`compare`: methods and industry codes, formed on the past and scored on what followed."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from itertools import product

from peermap.core.counts import check_count, counted
from peermap.core.errors import InputError
from peermap.core.types import (
    Counts,
    DateLike,
    Features,
    Numbers,
    Options,
    PathName,
    PluginSpec,
    PluginSpecs,
    TableSource,
)
from peermap.data.corrections import Corrections
from peermap.data.dataset import Dataset, read_dataset
from peermap.data.industries import Industries
from peermap.data.notes import listed
from peermap.data.panel import ReturnsSource
from peermap.data.universe import MIN_RETURNS
from peermap.engine.duration import Work, grid_seconds
from peermap.engine.windows import Windows
from peermap.engine.workers import Workers
from peermap.grouping.comparison import Comparison, periods_table, scoreboard
from peermap.grouping.levels import read_levels
from peermap.grouping.scoring import ScoringPeriod, match_granularities, score_period
from peermap.registry import PluginFactory
from peermap.registry.making import as_list
from peermap.registry.method import Method, feature_table, make_method
from peermap.report.compare_page import compare_page
from peermap.runs.run import start_run

USUAL_METHODS = ("default", "paper", "standardised+ward")
FEW_PERIODS = 5
SEEDS_A_PERIOD = 2
# Seconds to score one grouping, for each pair of companies.
SCORING_A_PAIR = 1e-7


def compare(
    returns: ReturnsSource,
    methods: PluginSpecs | Mapping[str, PluginSpec] | None = None,
    n_groups: Counts | None = None,
    *,
    levels: Counts | None = None,
    features: Features | None = None,
    industries: TableSource | Industries | None = None,
    membership: TableSource | None = None,
    corrections: TableSource | Corrections | None = None,
    as_of: DateLike | None = None,
    embedder: PluginSpecs | None = None,
    clusterer: PluginSpecs | None = None,
    perplexities: Numbers | None = None,
    restarts: int | None = None,
    options: Options | None = None,
    training: int | None = None,
    feature_weight: float = 0.5,
    remove_factors: int = 0,
    test: int | None = None,
    complete: bool = False,
    seed: int = 0,
    jobs: int | None = None,
    progress: bool = False,
    out: PathName | None = None,
) -> Comparison:
    """Score methods and industry codes, walking forward, at matched numbers of groups.

    Parameters
    ----------
    returns
        As for `classify`, like every keyword that is not explained here.
    methods
        Names such as ``"paper"`` or ``"standardised+ward"``, or clusterer objects; or a mapping
        from your own names to these. By default: the default, the paper's and Ward's.
    n_groups
        Numbers of groups. By default those of the two coarsest industry levels, or 10 and 25.
    levels
        In place of `n_groups`, the numbers of nested groups. A level within a tenth of an industry
        level's number of groups takes that number, so that the two can meet.
    embedder, clusterer
        Each pair of one and the other enters too, against `methods` or the default.
    complete
        Keep only the companies with no gap in the whole sample, which looks ahead.
    training, test
        Returns on which groups are formed (by default five years) and then scored (one year).
        A shorter sample gives half to the first, and splits the rest into three periods or more.
    out
        A new folder for the tables and ``report.html``.

    Returns
    -------
    Comparison
        The scoreboard, and each period's scores.

    Examples
    --------
    >>> import peermap
    >>> market = peermap.simulate_market()
    >>> peermap.compare(market.returns, "default", industries=market.industries).table.shape[0]
    4
    """
    dataset = read_dataset(
        returns,
        industries=industries,
        features=feature_table(features),
        membership=membership,
        corrections=corrections,
        as_of=as_of,
    )
    factory = PluginFactory(options)
    if not dataset.has_returns:
        raise InputError("Groups are scored on returns. Give prices as well as features.")
    dataset.refuse_undated_features()
    notes = []
    if complete:
        n_before = len(dataset.companies)
        dataset = dataset.complete()
        dropped = n_before - len(dataset.companies)
        notes.append(f"Dropped {dropped:,} companies with a gap at any time, which looks ahead.")

    nested = read_levels(levels, n_groups)
    make = partial(
        make_method,
        factory,
        features=features,
        n_groups=nested or n_groups,
        perplexities=perplexities,
        restarts=restarts,
        feature_weight=feature_weight,
        remove_factors=remove_factors,
    )
    entrants = _entrants(make, methods, embedder, clusterer)
    factory.refuse_unused_options()
    windows = _windows(dataset, training, test)
    periods = _periods(dataset, windows, entrants, seed, is_nested=nested is not None)
    notes += [*_industry_notes(dataset, periods), _span_note(periods, windows)]
    met = sorted({level.n_groups for period in periods for level in period.granularities})
    if nested and (changed := [str(count) for count in met if count not in nested]):
        notes.append(f"To match the industries, some levels had {listed(changed)} groups.")
    settings = {
        "methods": [method.settings for method in entrants],
        "training": windows.training,
        "test": windows.test,
        "levels": nested and list(nested),
        "complete": complete,
        "seed": seed,
    }
    plugins = [plugin for method in entrants for plugin in method.plugins]

    with start_run("compare", dataset, settings, plugins, out) as run:
        workers = run.begin(Workers(jobs, progress=progress), _work(periods))
        scored = workers.map(score_period, zip(periods), len(periods), "Scoring")
        by_period = periods_table([row for rows in scored for row in rows])
        notes = [*dataset.notes(), *notes]
        result = Comparison(table=scoreboard(by_period), periods=by_period, notes=tuple(notes))
        return run.finish(result, compare_page)


def _work(periods: list[ScoringPeriod]) -> Work:
    seconds = 0.0
    for period in periods:
        n_companies = period.later.shape[1]
        for _, grid in period.methods.values():
            seconds += SEEDS_A_PERIOD * grid_seconds(grid, n_companies)
            seconds += SCORING_A_PAIR * len(period.granularities) * n_companies**2
    advice = "Fewer `methods`, `n_groups` or `restarts` shorten it, as does a longer `test`."
    return Work(advice=advice).plus(shared=seconds, n_tasks=len(periods))


def _entrants(
    make: partial[Method],
    methods: PluginSpecs | Mapping[str, PluginSpec] | None,
    embedders: PluginSpecs | None,
    clusterers: PluginSpecs | None,
) -> list[Method]:
    entrants = []
    usual: PluginSpecs = USUAL_METHODS
    if embedders is not None or clusterers is not None:
        usual = "default"
        for embedder, clusterer in product(as_list(embedders), as_list(clusterers)):
            entrants.append(make("default", embedder=embedder, clusterer=clusterer))
    if isinstance(methods, Mapping):
        entrants += [replace(make(spec), name=str(name)) for name, spec in methods.items()]
    else:
        entrants += map(make, as_list(usual if methods is None else methods))
    if not entrants or len({method.name for method in entrants}) < len(entrants):
        raise InputError("Give one or more methods, each once. A mapping can name them apart.")
    if all(method.ignores_perplexities for method in entrants):
        raise InputError("Perplexities are for t-SNE, and none of these methods uses it.")
    return entrants


def _windows(dataset: Dataset, training: int | None, test: int | None) -> Windows:
    if training is not None:
        check_count(training, "`training`", least=MIN_RETURNS)
    if test is not None:
        check_count(test, "`test`", least=2)
    return Windows.for_several_tests(
        len(dataset.returns),
        dataset.periods_per_year,
        training=training,
        test=test,
        shortest_training=MIN_RETURNS,
    )


def _periods(
    dataset: Dataset, windows: Windows, methods: list[Method], seed: int, is_nested: bool
) -> list[ScoringPeriod]:
    """Every whole period whose groups can be formed, each planned from its own past."""
    # A company that leaves the universe is scored no further.
    scored = dataset.while_members(dataset.comparable_returns)
    periods = []
    for block in windows.test_blocks(len(scored)):
        past = dataset.before(block.start).select(last_rows=windows.training)
        if past.awaits_features:
            continue
        universe = past.recent_universe(windows.training)
        companies, granularities = match_granularities(
            past, universe.companies, methods[0].counts, is_nested
        )
        counts = tuple(sorted({granularity.n_groups for granularity in granularities}))
        n_companies = int(universe.established.sum())
        later = scored.iloc[block][companies]
        grids = {}
        for method in methods:
            matched = replace(method, counts=counts)
            grids[method.name] = (method.preparation, matched.grid(n_companies, counts))
        period = ScoringPeriod(
            past=past,
            training=windows.training,
            later=later,
            corrections=dataset.corrections.until(later.index[-1]),
            granularities=granularities,
            methods=grids,
            is_nested=is_nested,
            seed=seed,
        )
        periods.append(period)
    if not periods:
        raise InputError(
            f"The last period is formed on {past.date:%Y-%m-%d}, before any of the features "
            "became known. Give earlier features, or shorten `test`."
        )
    return periods


def _industry_notes(dataset: Dataset, periods: list[ScoringPeriod]) -> list[str]:
    if dataset.industries is None:
        return []
    has_codes = [
        any(granularity.codes is not None for granularity in period.granularities)
        for period in periods
    ]
    if not any(has_codes):
        return ["The industries are not scored: no level has a matching number of groups."]
    notes = []
    if not all(has_codes):
        notes.append(
            f"The industries are scored in {sum(has_codes)} of {len(periods)} periods: in the "
            "others, no level that was known had a matching number of groups."
        )
    if dataset.industries.notes(dataset.companies):
        notes.append("Every entrant is scored on the companies that have an industry.")
    return notes


def _span_note(periods: list[ScoringPeriod], windows: Windows) -> str:
    first = periods[0].later.index[0]
    last = periods[-1].later.index[-1]
    note = (
        f"Formed on {windows.training:,} returns and scored on the next {windows.test:,}, in "
        f"{counted(len(periods), 'period')} from {first:%Y-%m-%d} to {last:%Y-%m-%d}."
    )
    if len(periods) < FEW_PERIODS:
        note += " Standard errors come from the spread of the periods; a shorter `test` gives more."
    return note
