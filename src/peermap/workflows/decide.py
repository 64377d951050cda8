"""`decide`: section 3 of the paper, for any model."""

from collections.abc import Callable
from typing import cast

import pandas as pd

from peermap.core.counts import check_count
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
from peermap.data.dataset import read_dataset
from peermap.data.panel import ReturnsSource
from peermap.decisions.by_company import TableFeatures, is_company_table, split_companies
from peermap.decisions.by_date import split_dates
from peermap.decisions.choosing import choose_and_test, choosing_work
from peermap.decisions.objective import Aggregate, make_objective, name_of
from peermap.decisions.result import Choice
from peermap.engine.workers import Workers
from peermap.registry import PluginFactory
from peermap.registry.method import feature_table, make_method
from peermap.report.group_pages import choice_page
from peermap.runs.run import start_run


def decide(
    data: ReturnsSource,
    objective: Callable[..., float] | PluginSpec,
    *,
    minimise: bool = False,
    aggregate: Aggregate = "weighted",
    model: PluginSpec | None = None,
    features: TableFeatures | None = None,
    membership: TableSource | None = None,
    corrections: TableSource | Corrections | None = None,
    as_of: DateLike | None = None,
    n_groups: Counts | None = None,
    method: PluginSpec = "cleaned+none+ward",
    embedder: PluginSpecs | None = None,
    clusterer: PluginSpecs | None = None,
    perplexities: Numbers | None = None,
    restarts: int | None = None,
    options: Options | None = None,
    feature_weight: float = 0.5,
    remove_factors: int = 0,
    folds: int = 3,
    training: int | None = None,
    validation: int | None = None,
    test: int | None = None,
    shuffles: int = 99,
    seed: int = 0,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: bool = False,
    out: PathName | None = None,
) -> Choice:
    """Find the grouping under which a model does best, and test it on untouched data.

    Parameters
    ----------
    data
        Returns (dates by companies, or a file), which are split in time. Or a DataFrame with one
        row for each company, which is split by company.
    objective
        A function that fits on `train` and returns its score on `later`: either
        ``f(train, later, groups)``, or ``f(train, later)``, which is applied to each group.
        Or the name of a registered objective, or an objective object.
    minimise
        Whether the function returns a loss. Otherwise higher is better.
    aggregate
        How results for each group become one: ``weighted`` by size, ``mean``, ``sum`` or a
        function of their Series.
    model
        The portfolio model of the ``sharpe`` and ``min-variance`` objectives.
    features
        What is clustered. For returns, as for `classify`: a scaling, or a dated table. For a
        table: its column names, another table, or returns or their file.
    membership, corrections, as_of
        As for `classify`. Each fold and the test see what was known when they began.
    n_groups
        The numbers of groups to try; by default 2 to 20, with 3 companies a group or more.
    method, embedder, clusterer, perplexities, restarts, options, feature_weight, remove_factors
        The rest of the grid, as for `classify`. Without `perplexities`, t-SNE keeps its own.
    folds
        Validation folds whose scores are averaged.
    training, validation, test
        Rows in each window of returns: by default up to five years, one and one. For a table,
        `test` counts companies and defaults to a quarter.
    shuffles
        Random groupings to score on the test data, as the baseline.
    seed, jobs, scheduler, progress
        The root seed, local processes (all cores by default), a Dask scheduler's address, and
        whether to draw progress bars.
    out
        A new folder for the tables and ``report.html``.

    Returns
    -------
    Choice
        The best grouping, every candidate's validation score, and the winner's test.

    Examples
    --------
    >>> import peermap
    >>> returns = peermap.simulate_market(30, 300, 3).returns
    >>> choice = peermap.decide(returns, "peer-r2", n_groups=[2, 3])
    >>> choice.n_groups, choice.gain > 0
    (3, True)
    """
    _check_counts(
        folds=folds, shuffles=shuffles, training=training, validation=validation, test=test
    )
    is_table = is_company_table(data, features)
    features_of_returns = None if is_table else cast(Features | None, features)
    factory = PluginFactory(options)
    chosen = make_method(
        factory,
        method,
        features=features_of_returns,
        embedder=embedder,
        clusterer=clusterer,
        n_groups=n_groups,
        perplexities=perplexities,
        restarts=restarts,
        feature_weight=feature_weight,
        remove_factors=remove_factors,
        usual_perplexities=(),
    )
    if is_table:
        if features is None or training or validation:
            raise InputError(
                "A table of companies is split by company. Say what to group on with "
                "`features`, and leave out `training` and `validation`."
            )
        split = split_companies(
            cast(pd.DataFrame, data),
            features,
            chosen.preparation,
            membership=membership,
            corrections=corrections,
            as_of=as_of,
            folds=folds,
            test=test,
            seed=seed,
        )
    else:
        dataset = read_dataset(
            data,
            features=feature_table(features_of_returns),
            membership=membership,
            corrections=corrections,
            as_of=as_of,
            companions=(),
        )
        split = split_dates(
            dataset,
            chosen.preparation,
            folds=folds,
            training=training,
            validation=validation,
            test=test,
        )
    scorer, *models = make_objective(
        factory, objective, split, aggregate=aggregate, minimise=minimise, model=model
    )
    factory.refuse_unused_options()
    workers = Workers(jobs, scheduler, progress)
    settings = {
        **chosen.settings,
        **split.settings,
        "minimise": minimise,
        "aggregate": name_of(aggregate),
        "shuffles": shuffles,
        "seed": seed,
    }

    plugins = [*chosen.plugins, scorer, *models]
    with start_run("decide", split.dataset, settings, plugins, out, split.tables) as run:
        workers = run.begin(workers, choosing_work(split, chosen))
        choice = choose_and_test(
            split, chosen, scorer, minimise=minimise, shuffles=shuffles, seed=seed, workers=workers
        )
        return run.finish(choice, choice_page, {"headlines": choice.headlines()})


def _check_counts(**counts: int | None) -> None:
    for name, count in counts.items():
        if count is not None:
            check_count(count, f"`{name}`")
