"""`value`: each company's value from its peers' multiples."""

from collections.abc import Sequence
from dataclasses import asdict

import pandas as pd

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
from peermap.data.industries import Industries
from peermap.data.panel import ReturnsSource
from peermap.data.readers.dates import parse_bound
from peermap.engine.workers import Workers
from peermap.registry.method import feature_table, sole_method
from peermap.report.value_page import value_page
from peermap.runs.run import start_run
from peermap.valuation.choice import PeerChoice
from peermap.valuation.clusters import (
    Clusters,
    cluster_snapshots,
    clustering_seconds,
    without_prices,
)
from peermap.valuation.fundamentals import (
    NO_FUNDAMENTALS,
    accounts_by_date,
    dates_to_value,
    published,
)
from peermap.valuation.history import History
from peermap.valuation.result import Valuation, check_company, with_explanation
from peermap.valuation.walk import valuation_work, value_in_turn


def value(
    returns: ReturnsSource | None = None,
    fundamentals: TableSource | None = None,
    *,
    drivers: str | Sequence[str] | None = None,
    company: str | None = None,
    peers: str | Sequence[str] | None = None,
    drop: str | Sequence[str] | None = None,
    within: str | None = None,
    test_from: DateLike | None = None,
    industries: TableSource | Industries | None = None,
    membership: TableSource | None = None,
    corrections: TableSource | Corrections | None = None,
    as_of: DateLike | None = None,
    method: PluginSpec | None = None,
    n_groups: Counts | None = None,
    features: Features | None = None,
    embedder: PluginSpecs | None = None,
    clusterer: PluginSpecs | None = None,
    perplexities: Numbers | None = None,
    restarts: int | None = None,
    options: Options | None = None,
    feature_weight: float = 0.5,
    remove_factors: int = 0,
    seed: int = 0,
    jobs: int | None = None,
    progress: bool = False,
    out: PathName | None = None,
) -> Valuation:
    """Value companies from the multiples of ten comparable companies each.

    A company's own market cap, on any date, has no effect on its estimates. Nor has that of
    another listing with near-identical accounts or returns, such as a second share class. Nor has
    anything dated after the snapshot.

    Parameters
    ----------
    returns
        Dates by companies, or anything that `read_returns` reads. A company that has none is
        valued from its fundamentals and industry.
    fundamentals
        A table or file with ``as_of``, ``company``, ``market_cap`` (blank if unknown) and drivers.
        ``debt`` and ``cash``, ``net_debt`` or ``enterprise_value`` set EBITDA and sales against
        enterprise value, and ``shares`` gives a value per share.
    drivers
        Columns to value by; by default earnings, ebitda, book_value and sales.
    company
        A company whose comparables and workbook are written to `out`. `Valuation.explain` takes
        any company.
    peers, drop, within
        Your own choice of peers for `company` alone, as in `Valuation.explain`.
    test_from
        The first date to value; by default the second snapshot. Earlier ones give growth.
    industries
        Codes or labels. They help to find peers, and each level is scored as a rival.
    membership
        Who is in the universe when. Only the members on a date are valued on it, or are peers.
    corrections
        An expert's moves, merges and exclusions; see `read_corrections`.
    as_of
        Nothing dated later is used.
    method, n_groups, embedder, clusterer, perplexities, restarts
        Any of these scores clustered peers as a rival, formed as in `classify`. Those not given
        are the paper's: t-SNE at perplexity 13 and specc, in 11 or 25 groups.
    features
        What is clustered: a scaling of the returns, or a table. Columns named for the price, such
        as ``market_cap``, are left out of it.
    options, feature_weight, remove_factors
        Settings by plugin name, a table's say beside the returns, and leading principal components
        to take out of the returns before they are clustered.
    seed, jobs, progress
        The root seed, cores for the clusters (all by default), and whether to draw progress bars.
    out
        A new folder for the tables and ``report.html``.

    Returns
    -------
    Valuation
        The values with their ranges, and every method's errors.

    Examples
    --------
    >>> import pandas as pd
    >>> import peermap
    >>> accounts = pd.DataFrame({"company": list("ABCDE"), "earnings": [1, 2, 3, 4, 5]})
    >>> accounts = accounts.assign(as_of="2024-03-28", market_cap=[10, 20, 30, 40, None])
    >>> round(peermap.value(fundamentals=accounts).explain("E").value)
    50
    """
    if returns is None and fundamentals is None:
        raise InputError(NO_FUNDAMENTALS)
    choice = PeerChoice.read(peers, drop, within)
    if choice.is_made and company is None:
        raise InputError(
            "`peers`, `drop` and `within` are for one company. Name it with `company`."
        )
    table_of_features = feature_table(features)
    dataset = read_dataset(
        returns,
        fundamentals=fundamentals,
        industries=industries,
        features=table_of_features,
        membership=membership,
        corrections=corrections,
        as_of=as_of,
        companions=("industries", "fundamentals"),
    )
    dataset = without_prices(dataset)
    dated_accounts = accounts_by_date(dataset, drivers)
    if len(dated_accounts) > 1:
        dataset.refuse_undated_features()
    tested = dates_to_value(dated_accounts, parse_bound(test_from, "`test_from`", first_day=True))
    if company is not None:
        rows = published(dataset)
        check_company(company, rows.loc[rows["as_of"].isin(tested), "company"])

    chosen = sole_method(
        "paper" if method is None else method,
        options,
        features=features,
        embedder=embedder,
        clusterer=clusterer,
        n_groups=n_groups,
        perplexities=perplexities,
        restarts=restarts,
        feature_weight=feature_weight,
        remove_factors=remove_factors,
    )
    requests = (method, n_groups, embedder, clusterer, perplexities, restarts, features)
    scores_clusters = any(given is not None for given in requests)
    workers = Workers(jobs, progress=progress)
    settings = chosen.settings | {
        "scores_clusters": scores_clusters,
        "drivers": dated_accounts[-1].drivers,
        "drivers_are_named": drivers is not None,
        "tested": [f"{date:%Y-%m-%d}" for date in tested],
        "company": company,
        **asdict(choice),
        "seed": seed,
    }
    with start_run("value", dataset, settings, chosen.plugins, out) as run:
        clusters: dict[pd.Timestamp, Clusters] = {}
        notes: list[str] = []
        reported = [accounts for accounts in dated_accounts if accounts.date in tested]
        work = valuation_work(dated_accounts, reported)
        if scores_clusters:
            n_maps = len(reported) * len(chosen.embedders)
            work = work.plus(shared=clustering_seconds(reported, chosen), n_tasks=n_maps)
        workers = run.begin(workers, work)
        if scores_clusters:
            clusters, notes = cluster_snapshots(dataset, reported, chosen, workers, seed)
        valuation = value_in_turn(History(dataset, dated_accounts, seed), tested, clusters, notes)
        if company is not None:
            explanation = valuation.explain(company, peers=peers, drop=drop, within=within)
            valuation = with_explanation(valuation, explanation)
        return run.finish(valuation, value_page)
