"""A study's results in plain words. `table` and `trading` are indexed by strategy here."""

from collections.abc import Iterable

import pandas as pd

from peermap.statistics.sharpe import MIN_DAYS

LEVEL = 0.05
OURS = "TS"
AUTO = "TS_auto"
RANDOM = {"RND": "random groups of the same sizes", "RNDsel": "random groups selected the same way"}


def write_sentences(
    table: pd.DataFrame,
    trading: pd.DataFrame,
    tests: pd.DataFrame,
    edge_pvalues: pd.Series,
    figures: dict[str, float],
    heavy_days: pd.Series,
    days: int,
) -> list[str]:
    """One short paragraph for each question that the study can answer, the main one first."""
    if days < MIN_DAYS:
        return [f"No conclusion: the test has {days} returns, and at least {MIN_DAYS} are needed."]
    ours = table.loc[table["family"] == OURS, "sharpe"].dropna()
    if ours.empty:
        return ["No conclusion: none of the engine's strategies has a Sharpe ratio."]
    by_count = ours.drop(AUTO) if AUTO in ours and len(ours) > 1 else ours
    best = by_count.idxmax()
    paragraphs = [
        _edge(table, tests, edge_pvalues, best),
        _best(table, by_count, figures),
        _random(table, tests, by_count),
        _seeds(table, by_count),
        _validation(figures),
        _trading(table, trading, best),
        _tails(heavy_days),
    ]
    return [" ".join(parts) for parts in paragraphs if parts]


def _edge(table: pd.DataFrame, tests: pd.DataFrame, pvalues: pd.Series, best: str) -> list[str]:
    if pvalues.empty:
        return ["No conclusion on an edge: there is no benchmark to test against."]
    fixed = tests[~tests["benchmark"].map(table["family"]).isin(RANDOM)]
    benchmarks = fixed["benchmark"].unique()
    tried = f"the {len(pvalues)} strategies" if len(pvalues) > 1 else "the one strategy"
    rivals = ("all of " if len(benchmarks) > 1 else "") + _listed(benchmarks)
    winners = pvalues[pvalues <= LEVEL].sort_values(kind="stable")
    if len(winners):
        return [
            f"An edge is shown: {_listed(winners.index, 4)} beat {rivals} at the {LEVEL:.0%} "
            f"level, allowing for {tried} tried (adjusted p = {winners.min():.3f} at best)."
        ]
    parts = [
        f"No edge is shown: allowing for {tried} tried, none beats {rivals} at the {LEVEL:.0%} "
        f"level (adjusted p = {pvalues.min():.3f} at best)."
    ]
    if len(beaten := fixed.loc[fixed["pvalue_adjusted"] <= LEVEL, "benchmark"].unique()):
        parts.append(f"Taken one by one, {_listed(beaten)} can be beaten.")
    if len(own := fixed[fixed["strategy"] == best]):
        hardest = own.loc[own["difference"].idxmin()]
        parts.append(
            f"A small edge could go unseen: the gap between {best} and {hardest['benchmark']}, "
            f"{hardest['difference']:+.2f}, has a standard error of "
            f"{hardest['standard_error']:.2f}."
        )
    return parts


def _best(table: pd.DataFrame, ours: pd.Series, figures: dict[str, float]) -> list[str]:
    sharpe = table["sharpe"].dropna()
    naive = f", against {sharpe['N_full']:.2f} for equal weights" if "N_full" in sharpe else ""
    if len(ours) == 1:
        return [f"{ours.idxmax()} has a Sharpe ratio of {ours.max():.2f}{naive}."]
    parts = [
        f"The best of {len(ours)} group counts, picked with hindsight, is {ours.idxmax()} with a "
        f"Sharpe ratio of {ours.max():.2f}; their mean is {ours.mean():.2f}{naive}."
    ]
    if AUTO in sharpe:
        parts.append(f"Choosing the count in advance ({AUTO}) gives {sharpe[AUTO]:.2f}.")
    if "deflated_sharpe_ratio" in figures:
        parts.append(
            f"The best one's deflated Sharpe ratio is {figures['deflated_sharpe_ratio']:.2f} "
            "(0.95 would show it to be above zero), and the probability of backtest overfitting "
            f"is {figures['overfitting_probability']:.2f} (noise gives about 0.5)."
        )
    return parts


def _random(table: pd.DataFrame, tests: pd.DataFrame, ours: pd.Series) -> list[str]:
    parts = []
    for family, description in RANDOM.items():
        theirs = table["sharpe"].rename(lambda name, f=family: name.replace(f"{f}_", f"{OURS}_"))
        theirs = theirs[(table["family"] == family).to_numpy()].reindex(ours.index).dropna()
        if theirs.empty:
            continue
        ahead = (ours[theirs.index] > theirs).sum()
        tested = tests[tests["benchmark"].map(table["family"]) == family]
        significant = tested.loc[tested["strategy"].isin(theirs.index), "pvalue_adjusted"] <= LEVEL
        parts.append(
            f"{description.capitalize()} average {theirs.mean():.2f}; the engine's are ahead at "
            f"{ahead} of {len(theirs)} group counts, significantly at "
            f"{significant.sum() or 'none'}."
        )
    return parts


def _seeds(table: pd.DataFrame, ours: pd.Series) -> list[str]:
    spread = table.reindex(index=ours.index, columns=["seed_mean", "seed_sd"]).dropna()
    if spread.empty:
        return ["This is one seed. Run several to see how much of it is the luck of the draw."]
    parts = [
        f"From seed to seed, a strategy's Sharpe ratio has a standard deviation of "
        f"{spread['seed_sd'].mean():.2f} on average."
    ]
    if (best := ours.idxmax()) in spread.index:
        parts.append(f"Over all seeds, {best} averages {spread['seed_mean'][best]:.2f}.")
    return parts


def _validation(figures: dict[str, float]) -> list[str]:
    parts = []
    if "rank_correlation" in figures:
        correlation = figures["rank_correlation"]
        how = "do not" if correlation < 0.1 else "weakly" if correlation < 0.3 else "do"
        parts.append(
            f"Validation scores {how} predict test scores here: across candidates, their rank "
            f"correlation averages {correlation:.2f}."
        )
    if "winner_test_score" in figures:
        parts.append(
            f"The winners score {figures['winner_validation_score']:.3g} in validation and "
            f"{figures['winner_test_score']:.3g} in the test."
        )
    return parts


def _trading(table: pd.DataFrame, trading: pd.DataFrame, best: str) -> list[str]:
    held = table.loc[best]
    traded = trading.reindex([best]).iloc[0]
    parts = []
    if traded[["turnover", "sharpe_gross", "sharpe_at_10bp"]].notna().all():
        parts.append(
            f"{best} trades {traded['turnover']:,.1f} times its capital a year; costs of 10 basis "
            f"points take its Sharpe ratio from {traded['sharpe_gross']:.2f} to "
            f"{traded['sharpe_at_10bp']:.2f}."
        )
    if held["peak_leverage"] > 1.05:
        parts.append(f"The leverage of {best} peaks at {held['peak_leverage']:,.1f}.")
    if held["reversed_days"] > 0:
        parts.append(
            f"On {_days(held['reversed_days'])} it holds the reverse of the tangency portfolio."
        )
    if traded["ruin_days"] > 0:
        parts.append(f"On {_days(traded['ruin_days'])} it loses all its capital or more.")
    return parts


def _tails(heavy_days: pd.Series) -> list[str]:
    if heavy_days.empty:
        return []
    worst = heavy_days.sort_values(ascending=False)
    named = [f"{name} ({share:.0%})" for name, share in worst.items()]
    return [
        f"A single day carries much of the variance of {_listed(named, 3)}. The tests need finite "
        "fourth moments, so standard errors and p-values that involve these are doubtful."
    ]


def _days(count: float) -> str:
    return "1 day" if count == 1 else f"{count:,.0f} days"


def _listed(names: Iterable[str], most: int = 8) -> str:
    shown = list(names)
    if len(shown) > most + 1:
        shown = [*shown[:most], f"{len(shown) - most} others"]
    return " and ".join(filter(None, [", ".join(shown[:-1]), shown[-1]]))
