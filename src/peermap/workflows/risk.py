"""`latent_risk`: fit on each formation window, then look at the block after it."""

from dataclasses import asdict, replace

from peermap.core.threads import one_thread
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
from peermap.data.holdings import Holdings
from peermap.data.industries import Industries
from peermap.data.panel import ReturnsSource
from peermap.engine.duration import Work
from peermap.engine.workers import Workers
from peermap.grouping.classifier import Classifier
from peermap.grouping.work import classification_work
from peermap.registry.method import Method, feature_table, sole_method
from peermap.report.risk_page import risk_page
from peermap.risk.own import OwnPositions, read_own_positions
from peermap.risk.refits import refit_dates, risk_windows, with_group_counts
from peermap.risk.result import LatentRisk
from peermap.risk.settings import RiskSettings
from peermap.risk.walk_forward import walk_forward
from peermap.runs.run import start_run

# Seconds to fit and test the risk models of one refit, for each company.
FITTING = 2e-3
# And to make one forecast for the user's own positions.
FORECASTING = 8e-4


def latent_risk(
    returns: ReturnsSource,
    n_factors: int = 5,
    *,
    holdings: TableSource | Holdings | None = None,
    benchmark: TableSource | Holdings | None = None,
    hedge: str | None = None,
    hedge_size: int = 5,
    on: str = "correlation",
    representation: str = "pca",
    pairs_per_group: int = 5,
    formation: int | None = None,
    block: int | None = None,
    features: Features | None = None,
    industries: TableSource | Industries | None = None,
    membership: TableSource | None = None,
    corrections: TableSource | Corrections | None = None,
    as_of: DateLike | None = None,
    n_groups: Counts | None = None,
    method: PluginSpec = "default",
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
) -> LatentRisk:
    """Forecast a portfolio's risk, find the factors behind returns, and test both on later data.

    Parameters
    ----------
    returns
        Dates by companies, or anything that `read_returns` reads.
    n_factors
        Principal components, and the length of the autoencoder's code.
    holdings, benchmark
        A portfolio whose risk to forecast, and one to measure its tracking error against. Each
        is anything that `read_holdings` reads.
    hedge, hedge_size
        A company to hedge, and the most companies in the basket. With `holdings`, it is by
        default the one that adds most risk.
    on
        ``"correlation"`` weighs companies equally; ``"covariance"`` by their volatility.
    representation
        ``"pca"`` or ``"autoencoder"``: which gives the reconstruction, anomalies and pairs.
    pairs_per_group
        Pair candidates listed in each group.
    formation, block
        Rows that each fit sees, and rows to which it is then applied. The defaults are five
        years and one. In a shorter sample the block takes a year or a third, whichever is less.
    features, feature_weight, remove_factors
        What is clustered, as for `classify`. A table of features must be dated.
    industries, membership, corrections
        As for `classify`. A company that leaves or is excluded has no returns from then on.
    as_of
        Nothing dated later is used. The blocks are counted back from it.
    n_groups
        A number, or several to choose among at each refit. By default 11, or fewer in a small
        market.
    method, embedder, clusterer, perplexities, restarts, options
        As for `classify`, which gives the same groups and numbers on the date of each refit.
    seed, jobs, progress
        The root seed, worker processes (all cores by default), and whether to draw progress bars.
    out
        A new folder for the tables, the figures and ``report.html``.

    Returns
    -------
    LatentRisk
        Factors, anomalies, pairs and the test of the risk forecasts, at each refit. If asked for,
        also the `portfolio`'s risk and a `hedge`.

    Examples
    --------
    >>> import peermap
    >>> returns = peermap.simulate_market(20, 150, 2).returns
    >>> risk = peermap.latent_risk(returns, 2, holdings={"SIM00001": 0.6, "SIM00002": 0.4})
    >>> list(risk.portfolio.summary)
    ['measure', 'forecast', 'low', 'high']
    >>> risk.loadings.shape
    (20, 2)
    """
    dataset = read_dataset(
        returns,
        industries=industries,
        features=feature_table(features),
        membership=membership,
        corrections=corrections,
        as_of=as_of,
    )
    chosen = sole_method(
        method,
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
    chosen.refuse_ignored_perplexities()
    windows = risk_windows(dataset, formation, block)
    own = read_own_positions(dataset, holdings, benchmark, hedge, hedge_size)
    dates = refit_dates(dataset, windows)
    chosen = with_group_counts(chosen, dataset.until(dates[0]), windows.training)
    settings = RiskSettings(
        n_factors=n_factors,
        on=on,
        representation=representation,
        pairs_per_group=pairs_per_group,
        formation=windows.training,
        block=windows.test,
        seed=seed,
        periods_per_year=dataset.periods_per_year,
    )
    workers = Workers(jobs, progress=progress)

    recorded = chosen.settings | asdict(settings)
    with start_run("risk", dataset, recorded, chosen.plugins, out, own.inputs) as run:
        workers = run.begin(workers, _work(chosen, own, len(dataset.companies), len(dates)))
        classifier = Classifier(
            method=chosen, training=windows.training, seed=seed, workers=workers
        )
        risk = walk_forward(dataset, dates, classifier, settings, workers)
        with one_thread():
            risk = own.add_to(risk, dataset, dates, workers)
        return run.finish(risk, risk_page, {"headlines": risk.headlines()})


def _work(method: Method, own: OwnPositions, n_companies: int, n_refits: int) -> Work:
    work = classification_work(method, n_companies, n_refits)
    work = work.plus(shared=FITTING * n_companies * n_refits, n_tasks=n_refits)
    if own.holdings is not None or own.hedge is not None:
        forecast = FORECASTING * n_companies
        # Each earlier refit has its hedge. Today has one too, and the holdings' risk.
        work = work.plus(shared=forecast * n_refits, n_tasks=n_refits, alone=2 * forecast)
    return replace(work, advice=f"{work.advice} So does a longer `block`.")
