"""`backtest`, `replicate` and `demo`: one study, with three sets of defaults."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import pandas as pd

from peermap.core.threads import one_thread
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
from peermap.data.industries import Industries
from peermap.data.panel import ReturnsSource, read_panel
from peermap.data.readers.factors import FactorSources
from peermap.data.simulated import simulate_market
from peermap.engine.terms import Frequency
from peermap.report.study_page import study_page
from peermap.runs.run import start_run
from peermap.runs.tables import write_csv
from peermap.studies.manifest import details, recorded_settings
from peermap.studies.plans import factors_of_test, make_plans, plugins_of, with_workers_of
from peermap.studies.result import Study
from peermap.studies.running import run_study
from peermap.studies.settings import (
    PAPER,
    PAPER_TRADING,
    StudySettings,
    UniverseRule,
    ValidationWeights,
)
from peermap.studies.storage import write_record
from peermap.studies.strategies import refuse_unknown_rows

DEMO = PAPER_TRADING | {
    "model": "capped-tangency",
    "groups": range(2, 11),
    "preset_perplexities": (8, 18, 28),
    "restarts": 5,
    "random_paths": 20,
}


def backtest(
    returns: ReturnsSource,
    *,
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
) -> Study:
    """Choose groups on the past, trade them on the future, and judge the result.

    Parameters
    ----------
    returns
        Dates by companies, or anything that `read_returns` reads.
    industries
        Codes or labels. They are benchmarks, and never shape the groups.
    membership
        Who is in the universe when.
    corrections
        An expert's moves, merges and exclusions; see `read_corrections`.
    risk_free
        An annual rate, or a table of rates by date. By default, 0.
    as_of
        Nothing dated later is used. By default, the last date of the returns.
    universe
        ``"refit"`` chooses the companies at each refit from the past. ``"complete"`` keeps those
        with no gap in the whole sample, which looks ahead.
    method
        ``"default"`` (that of `classify`), ``"paper"``, or steps such as ``"residual+pca+ward"``.
        If none is named, the default, or the paper's where `perplexities` are given.
    methods
        Several methods in place of `method`, side by side on the same days and companies. Each has
        its own rows, such as ``ward:TS_10``. The keys of a dict name them.
    features
        What is clustered: a scaling of the returns, which replaces the method's, or a table of
        numbers about each company, with an ``as_of`` column that says when each row became known.
        A model of companies is given the table too.
    feature_weight
        The say of such a table beside the returns, from 0 to 1. By default 0.5, but 0 if the table
        brings ``market_cap`` to a model of companies.
    remove_factors
        Leading principal components to take out of the returns before they are clustered.
    embedder, clusterer
        Names or objects that replace that step of the method. All those in a list compete.
    groups, perplexities, restarts
        The grid of candidates. By default 10 and 25 groups, or 2 to 20 for a model of groups; for
        t-SNE, the perplexities 3, 8, ..., 53; and one restart, or 30 for t-SNE with a model of
        groups. Defaults that a refit has too few companies for are left out.
    objective, validation_weights
        What the winning candidate maximises in validation, and whether its weights are
        ``"frozen"`` there or ``"rolling"``.
    options
        Settings by plugin name, such as ``{"pca": {"n_components": [2, 5]}}``.
    training, validation, estimation, refit
        Rows of returns that groups are formed on, that they are compared on, that weights come
        from, and that a grouping stands for. By default five years, one, five (two for a model of
        groups) and one.
    folds
        Validation windows whose scores are averaged.
    test_start
        The first test day. By default, the first that the windows allow.
    model
        The portfolio model: a name or an object. Several, or several values of a setting in
        `options`, each get their own rows.
    rebalance
        ``"monthly"`` or ``"weekly"`` trades at the last close of each; or ``"daily"``, or the rows
        between trades.
    cost
        Basis points of the value traded.
    benchmarks, full_model
        The groupings to beat, and whether to run the model with no groups too.
    random_paths, selected_paths
        Paths behind each ``RND`` row (1 for a model of companies; 100 for one of groups, or 5 if it
        has no batched form) and each ``RNDsel`` row (1, if a benchmark shuffles the winner).
    bootstrap
        Samples behind each standard error.
    factors
        Returns of factors, as `read_factors` takes them. They give `Study.alphas`.
    save_weights
        The rows whose company weights go to `Study.saved_weights`.
    seed, seeds
        The first root seed, and how many the study is repeated on.
    jobs, scheduler
        Worker processes (all cores by default), or the address of a Dask scheduler.
    cache, progress
        Whether to keep and reuse finished work, and whether to draw progress bars.
    out
        A new folder for the tables, figures and report.

    Returns
    -------
    Study
        Table 1, the verdict, and every strategy's groups and returns.

    Examples
    --------
    >>> import peermap
    >>> returns = peermap.simulate_market(12, 170, 3).returns
    >>> study = peermap.backtest(
    ...     returns, method="ward", groups=3, restarts=1, training=100, validation=30
    ... )
    >>> study.table["strategy"].tolist()
    ['TS_3', 'RND_3', 'TS_auto', 'MW_full', 'N_full']
    """
    settings = StudySettings.parse(locals())
    return _run("backtest", returns, settings)


def replicate(
    returns: ReturnsSource,
    *,
    industries: TableSource | Industries | None = None,
    membership: TableSource | None = None,
    corrections: TableSource | Corrections | None = None,
    risk_free: TableSource | float | None = None,
    as_of: DateLike | None = None,
    universe: UniverseRule = "complete",
    method: PluginSpec = "paper",
    methods: Methods | None = None,
    features: Features | None = None,
    feature_weight: float | None = None,
    remove_factors: int = 0,
    embedder: PluginSpecs | None = None,
    clusterer: PluginSpecs | None = None,
    groups: Counts | None = None,
    perplexities: Numbers | None = None,
    restarts: int = 30,
    objective: PluginSpec = "sharpe",
    validation_weights: ValidationWeights = "frozen",
    options: Options | None = None,
    training: int | None = None,
    validation: int | None = None,
    estimation: int | None = None,
    refit: int | None = None,
    folds: int = 1,
    test_start: DateLike | None = None,
    model: PluginSpecs = "tangency",
    rebalance: int | Frequency = 1,
    cost: float = 0.0,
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
) -> Study:
    """Run the study of Husmann, Shivarova and Steinert with their settings.

    Parameters
    ----------
    returns
        As for `backtest`, like every keyword that is not explained here.
    method, objective, rebalance, cost
        The paper's: t-SNE and specc, chosen by the Sharpe ratio, and traded daily for nothing.
    universe, model
        The defaults are two of the paper's choices that an investor should not make: only the
        companies that are complete over the whole sample, and the unbounded tangency portfolio,
        which can be reversed.
    groups, perplexities
        By default the paper's whole grid. A market that is too small for it is refused.

    Returns
    -------
    Study
        Table 1, the verdict, and every strategy's groups and returns.

    Examples
    --------
    >>> import peermap
    >>> returns = peermap.simulate_market(12, 170, 3).returns
    >>> study = peermap.replicate(
    ...     returns, groups=3, perplexities=3, restarts=1, training=100, validation=30
    ... )
    >>> study.selections["embedder"].tolist()
    ['tsne(perplexity=3)']
    """
    settings = StudySettings.parse(locals(), PAPER)
    return _run("replicate", returns, settings)


def demo(
    *,
    industries: TableSource | Industries | None = None,
    membership: TableSource | None = None,
    corrections: TableSource | Corrections | None = None,
    risk_free: TableSource | float | None = None,
    as_of: DateLike | None = None,
    universe: UniverseRule = "refit",
    method: PluginSpec = "paper",
    methods: Methods | None = None,
    features: Features | None = None,
    feature_weight: float | None = None,
    remove_factors: int = 0,
    embedder: PluginSpecs | None = None,
    clusterer: PluginSpecs | None = None,
    groups: Counts | None = None,
    perplexities: Numbers | None = None,
    restarts: int = 5,
    objective: PluginSpec = "sharpe",
    validation_weights: ValidationWeights = "frozen",
    options: Options | None = None,
    training: int | None = None,
    validation: int | None = None,
    estimation: int | None = None,
    refit: int | None = None,
    folds: int = 1,
    test_start: DateLike | None = None,
    model: PluginSpecs = "capped-tangency",
    rebalance: int | Frequency = 1,
    cost: float = 0.0,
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
) -> Study:
    """Run the paper's method, with capped leverage, on a simulated market of six sectors.

    Parameters
    ----------
    industries
        By default, the market's own. Every keyword means what it does in `backtest`.
    groups, perplexities, restarts, random_paths
        A smaller study by default: 2 to 10 groups, perplexities 8, 18 and 28, and 20 paths.
    out
        A new folder. It also gets the invented prices and industries, to try other commands on.

    Returns
    -------
    Study
        Table 1, the verdict, and every strategy's groups and returns.

    Examples
    --------
    >>> import peermap
    >>> study = peermap.demo(method="ward", groups=6, restarts=1, benchmarks=[], full_model=False)
    >>> study.notes[0]
    'Simulated market: these companies are invented.'
    """
    arguments = dict(locals())
    market = simulate_market()
    settings = StudySettings.parse(arguments, DEMO | {"industries": market.industries})
    prices = (100 * (1 + market.returns).cumprod()).round(4)
    panel = replace(read_panel(prices, kind="prices"), source="a simulated market")
    inputs = {"prices.csv": prices.reset_index(), "industries.csv": market.industries.reset_index()}
    return _run("demo", panel, settings, inputs)


def _run(
    command: str,
    returns: ReturnsSource,
    settings: StudySettings,
    inputs: Mapping[str, pd.DataFrame] | None = None,
) -> Study:
    """Run a study. Its folder also gets any `inputs`, by file name."""
    dataset = settings.read_dataset(returns)
    plans = make_plans(dataset, settings)
    factors = factors_of_test(plans[0])
    refuse_unknown_rows(plans, settings.save_weights)

    @contextmanager
    def writing(study: Study, folder: Path) -> Iterator[None]:
        for name, table in (inputs or {}).items():
            write_csv(table, folder / name)
        # The figures are written here, so they are drawn here even if the study ran elsewhere.
        local = replace(plans[0].workers, scheduler=None)
        with study_page(study).writing(folder, local):
            write_record(study.record, folder)
            yield

    recorded = recorded_settings(plans)
    with start_run(command, dataset, recorded, plugins_of(plans), settings.out, [factors]) as run:
        plans = with_workers_of(plans, run)
        needed_later = "peermap.report.canvas" if run.folder else "peermap"
        with plans[0].workers.loading(needed_later), one_thread():
            study = run_study(plans, factors)
        return run.finish(study, study_page, details(plans, run) | study.manifest, writing)
