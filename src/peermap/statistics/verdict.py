"""What may be concluded from a study."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import stdtr

from peermap.core.frequency import period_name
from peermap.statistics.comparisons import TEST_COLUMNS, first_alike, run_tests, study_comparisons
from peermap.statistics.overfitting import deflated_sharpe_ratio, overfitting_probability
from peermap.statistics.roles import (
    ENGINE,
    EQUAL_WEIGHTS,
    STANDALONE,
    contenders,
    matched_families,
    mostly_failed,
    roles,
)
from peermap.statistics.sentences import LEVEL, coverage, matched_pairs, write_sentences
from peermap.statistics.sharpe import MIN_DAYS, has_heavy_day, largest_day_share, sharpe_ratios
from peermap.statistics.sharpe_tests import studentised


@dataclass(frozen=True)
class Verdict:
    """The inference on a study, found at `Study.verdict`.

    Attributes
    ----------
    sentences : list of str
        The conclusions in plain words, the main one first.
    tests : DataFrame
        One row for each ``strategy`` and ``benchmark``: the ``difference`` in annualised Sharpe
        ratios, its ``standard_error``, and one-sided p-values for "the strategy is no better":
        ``pvalue_hac``, ``pvalue_bootstrap``, and ``pvalue_adjusted`` for having tried every
        strategy against that kind of benchmark. For variance: the strategy's ``volatility_ratio``
        to the benchmark, the ``log_variance_error`` of the difference in log variances, and the
        same three p-values, named ``variance_pvalue_...``, for "the strategy is no less volatile".
        The ``TS_auto`` rows of several methods or models are also each other's benchmarks.
    figures : dict of str to float
        Those of ``edge_pvalue``, ``beats_all_pvalue``, ``deflated_sharpe_ratio``,
        ``overfitting_probability``, ``rank_correlation``, ``rank_correlation_pvalue``,
        ``winner_validation_score``, ``winner_test_score``, ``largest_day_share``,
        ``variance_pvalue`` (against equal weights) and ``lowest_priced_share`` (of members)
        that the study allows; and means over the group counts: ``mean_sharpe``, the same for each
        matched family (``mean_sharpe_RND``), ``seed_mean`` and ``seed_sd``.

    Examples
    --------
    >>> import peermap
    >>> returns = peermap.simulate_market(12, 170, 3).returns
    >>> study = peermap.backtest(
    ...     returns, embedder="pca", clusterer="ward", groups=[2, 3],
    ...     training=60, validation=30, refit=40, jobs=1,
    ... )
    >>> study.verdict.edge
    False
    >>> study.verdict.sentences[0][:16]
    'No edge is shown'
    """

    sentences: list[str]
    tests: pd.DataFrame
    figures: dict[str, float]

    @property
    def edge(self) -> bool:
        """Whether a strategy beats equal weights at 5%, allowing for all that were tried."""
        return self.figures.get("edge_pvalue", 1) <= LEVEL

    @property
    def beats_all(self) -> bool:
        """Whether one strategy likewise beats every standalone benchmark, industries included."""
        return self.figures.get("beats_all_pvalue", 1) <= LEVEL


def judge(
    excess_returns: pd.DataFrame,
    table: pd.DataFrame,
    trading: pd.DataFrame,
    selections: pd.DataFrame,
    *,
    periods_per_year: float,
    seed: int,
    cost: float = 0.0,
) -> Verdict:
    """Test a study's strategies against its benchmarks, given the frames of a `Study`."""
    priced_shares = _priced_shares(selections)
    days = len(excess_returns)
    if days < MIN_DAYS:
        sentence = (
            f"No conclusion: the test has {days} returns, and needs at least {MIN_DAYS}. Give a "
            "longer history, or shorten `training`."
        )
        return Verdict([sentence, *coverage(priced_shares)], pd.DataFrame(columns=TEST_COLUMNS), {})
    comparisons = study_comparisons(excess_returns, table)
    returns = comparisons.returns
    role = roles(table)[returns.columns]
    all_tests = run_tests([comparisons], periods_per_year, seed)
    # A row that mostly failed was tried, so the correction counts it. But it cannot win.
    tests = all_tests[~all_tests["strategy"].isin(mostly_failed(table))]
    n_tried = first_alike(returns.loc[:, role == ENGINE]).nunique()

    # To beat them all, a strategy must pass its weakest test.
    standalone = tests[tests["benchmark"].map(role) == STANDALONE]
    weakest = standalone.groupby("strategy", sort=False)["pvalue_adjusted"].max()
    # The trials are the numbers of groups; TS_auto only switches between them.
    trials = returns.filter(contenders(table).index)
    trials = trials[first_alike(trials).unique()]
    decisive = returns.loc[:, role.isin([ENGINE, STANDALONE])]
    shares = pd.Series(largest_day_share(decisive), decisive.columns)
    heavy_days = shares[has_heavy_day(decisive)]
    naive = tests[tests["benchmark"] == EQUAL_WEIGHTS]
    figures = {
        "edge_pvalue": naive["pvalue_adjusted"].min(),
        "variance_pvalue": naive["variance_pvalue_adjusted"].min(),
        "lowest_priced_share": priced_shares.min(),
        "beats_all_pvalue": weakest.min(),
        **_overfitting_figures(trials, periods_per_year),
        **_validation_figures(selections, excess_returns.index),
        "largest_day_share": shares.max(),
        **{f"largest_day_share_{name}": share for name, share in heavy_days.items()},
        **_averages(table),
    }
    figures = {name: float(value) for name, value in figures.items() if np.isfinite(value)}
    sentences = write_sentences(
        table,
        trading,
        tests,
        weakest,
        figures,
        heavy_days,
        n_tried=n_tried,
        cost=cost,
        unit=period_name(periods_per_year),
    )
    return Verdict(sentences + coverage(priced_shares), all_tests, figures)


def _averages(table: pd.DataFrame) -> dict[str, float]:
    """Means over the numbers of groups."""
    ours = contenders(table)
    over_seeds = ours.reindex(columns=["seed_mean", "seed_sd"]).dropna()
    averages = {"mean_sharpe": ours["sharpe"].mean()}
    averages |= {name: over_seeds[name].mean() for name in ("seed_mean", "seed_sd")}
    for family in matched_families(table):
        averages[f"mean_sharpe_{family}"] = matched_pairs(table, family)["theirs"].mean()
    return averages


def _priced_shares(selections: pd.DataFrame) -> pd.Series:
    """By each refit's first test day, the share of the members that had prices, if it is known."""
    if "members" not in selections:
        return pd.Series(dtype=float)
    refits = selections.groupby("start")[["members_priced", "members"]].first()
    return refits["members_priced"] / refits["members"]


def _overfitting_figures(returns: pd.DataFrame, periods_per_year: float) -> dict[str, float]:
    ratios = pd.Series(sharpe_ratios(returns, periods_per_year), returns.columns)
    if len(ratios) < 2:
        return {}
    best = returns[ratios.idxmax()]
    standardised = (best - best.mean()) / best.std(ddof=0)
    deflated = deflated_sharpe_ratio(
        ratios.max(),
        days=len(best),
        trials=len(ratios),
        trial_variance=ratios.var(),
        skew=(standardised**3).mean(),
        kurtosis=(standardised**4).mean(),
        periods_per_year=periods_per_year,
    )
    return {
        "deflated_sharpe_ratio": deflated,
        "overfitting_probability": overfitting_probability(returns),
    }


def _validation_figures(selections: pd.DataFrame, dates: pd.Index) -> dict[str, float]:
    """Means over the refits, each counted by its test days."""
    if selections.empty:
        return {}
    days = _test_days(selections["start"], dates)
    scores = selections[["rank_correlation", "validation_score", "test_score"]]
    scores = scores.astype(float).replace([np.inf, -np.inf], np.nan)
    scores = scores.set_index(selections["start"])
    scores = scores[scores.index.isin(days.index)]
    winners = scores[["validation_score", "test_score"]].dropna()
    # The candidates of one refit share their test days, so each refit is one observation.
    refits = scores["rank_correlation"].groupby("start").mean().dropna()
    correlation = _mean_by_days(refits, days)
    figures = {
        "rank_correlation": correlation,
        "winner_validation_score": _mean_by_days(winners["validation_score"], days),
        "winner_test_score": _mean_by_days(winners["test_score"], days),
    }
    if len(refits) > 1:
        degrees = len(refits) - 1
        error = np.sqrt(_mean_by_days((refits - correlation) ** 2, days) / degrees)
        pvalue = stdtr(degrees, -studentised(correlation, error))
        # Few candidates give equal correlations, and so no spread. By chance, every refit's sign is
        # positive this often.
        figures["rank_correlation_pvalue"] = max(pvalue, 0.5 ** len(refits))
    return figures


def _test_days(starts: pd.Series, dates: pd.Index) -> pd.Series:
    """The length of each refit's test, by its first day.

    A stub is left out: a Sharpe ratio of three returns can be large enough to outweigh its weight.
    """
    firsts = pd.Index(starts).unique().sort_values()
    days = pd.Series(np.diff([*dates.searchsorted(firsts), len(dates)]), firsts)
    return days[days >= min(MIN_DAYS, days.max() / 2)]


def _mean_by_days(values: pd.Series, days: pd.Series) -> float:
    if values.empty:
        return np.nan
    return float(np.average(values, weights=days[values.index]))
