"""`weights`: what the backtest would hold on the next day."""

from collections.abc import Sequence

from peermap.core.errors import InputError
from peermap.core.types import (
    Counts,
    DateLike,
    Features,
    Methods,
    Numbers,
    Options,
    PathName,
    PluginSpec,
    PluginSpecs,
    TableSource,
)
from peermap.data.corrections import Corrections
from peermap.data.holdings import read_holdings
from peermap.data.industries import Industries
from peermap.data.panel import ReturnsSource
from peermap.data.readers.factors import FactorSources
from peermap.engine.terms import Frequency
from peermap.report.weights_page import weights_page
from peermap.runs.run import start_run
from peermap.studies.manifest import details, recorded_settings
from peermap.studies.plans import make_plans, plugins_of, with_workers_of
from peermap.studies.portfolio import Portfolio, next_portfolio
from peermap.studies.settings import StudySettings, UniverseRule, ValidationWeights


def weights(
    returns: ReturnsSource,
    *,
    holdings: TableSource | None = None,
    industries: TableSource | Industries | None = None,
    membership: TableSource | None = None,
    corrections: TableSource | Corrections | None = None,
    risk_free: TableSource | float | None = None,
    as_of: DateLike | None = None,
    universe: UniverseRule = "refit",
    method: PluginSpec | None = None,
    methods: Methods | None = None,
    features: Features | None = None,
    feature_weight: float | None = None,
    remove_factors: int = 0,
    embedder: PluginSpecs | None = None,
    clusterer: PluginSpecs | None = None,
    groups: Counts | None = None,
    perplexities: Numbers | None = None,
    restarts: int | None = None,
    objective: PluginSpec = "min-variance",
    validation_weights: ValidationWeights = "frozen",
    options: Options | None = None,
    training: int | None = None,
    validation: int | None = None,
    estimation: int | None = None,
    refit: int | None = None,
    folds: int = 1,
    test_start: DateLike | None = None,
    model: PluginSpecs = "least-variance",
    rebalance: int | Frequency = "monthly",
    cost: float = 10.0,
    benchmarks: PluginSpecs = ("industry", "random"),
    full_model: bool = True,
    random_paths: int | None = None,
    selected_paths: int | None = None,
    bootstrap: int = 1000,
    factors: FactorSources | None = None,
    save_weights: str | Sequence[str] = (),
    seed: int = 0,
    seeds: int = 1,
    jobs: int | None = None,
    scheduler: str | None = None,
    cache: bool = True,
    progress: bool = False,
    out: PathName | None = None,
) -> Portfolio:
    """The weights that `backtest`'s ``TS_auto`` holds on the day after `as_of`.

    Parameters
    ----------
    returns
        As for `backtest`, like every keyword that is not explained here. Refits count from the
        first row, so keep it fixed from one day to the next.
    holdings
        A file, DataFrame or Series of each company's weight or value now.
    as_of
        The last date to use. By default, the last date of the returns.
    groups
        With one number, such as 6, the weights are those of ``TS_6``.
    cost, benchmarks, full_model, random_paths, selected_paths, bootstrap, factors
        They change nothing here, and are taken so that a backtest's settings can be reused.
    save_weights, seeds
        Nor do these.
    out
        A new folder for the tables and ``report.html``.

    Returns
    -------
    Portfolio
        Each company's weight and group and, with `holdings`, the trades that lead there.

    Examples
    --------
    >>> import peermap
    >>> returns = peermap.simulate_market(12, 170, 3).returns
    >>> today = peermap.weights(
    ...     returns, method="ward", groups=3, restarts=1, training=100, validation=30
    ... )
    >>> print(f"{today.weights.sum():.2f}")
    1.00
    """
    settings = StudySettings.parse(locals() | {"full_model": False})
    dataset = settings.read_dataset(returns)
    held = None
    inputs: list[object] = []
    if holdings is not None:
        held = read_holdings(holdings, dataset.companies)
        inputs = [held.amounts, held.wealth]
    plans = make_plans(dataset, settings, for_next_day=True)
    if len(plans) > 1:
        raise InputError("One portfolio has one method and one `model`, with one value a setting.")
    recorded = recorded_settings(plans)
    with start_run("weights", dataset, recorded, plugins_of(plans), out, inputs) as run:
        [plan] = with_workers_of(plans, run, for_next_day=True)
        portfolio = next_portfolio(plan, held)
        return run.finish(portfolio, weights_page, details(plans, run))
