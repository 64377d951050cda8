"""A study's results in plain words."""

from collections.abc import Iterable

import pandas as pd

from peermap.core.counts import counted
from peermap.statistics.roles import (
    ENGINE,
    EQUAL_WEIGHTS,
    RANDOM_FAMILIES,
    STANDALONE,
    auto_rows,
    best_strategy,
    contenders,
    counterpart,
    in_words,
    matched_families,
    mostly_failed,
    prefixes,
    roles,
)

LEVEL = 0.05


def write_sentences(
    table: pd.DataFrame,
    trading: pd.DataFrame,
    tests: pd.DataFrame,
    against_all: pd.Series,
    figures: dict[str, float],
    heavy_days: pd.Series,
    *,
    n_tried: int,
    cost: float,
    unit: str,
) -> list[str]:
    """One short paragraph for each question that the study can answer, the main one first.

    `against_all` is each strategy's p-value for beating every standalone benchmark, `n_tried` the
    number of distinct strategies on trial, and `unit` what a row of the returns is called.
    """
    rows = table.set_index("strategy")
    sharpe = rows["sharpe"].dropna().drop(mostly_failed(table), errors="ignore")
    best = best_strategy(table)
    if best not in sharpe:
        none = "No conclusion: no strategy on trial has a Sharpe ratio of its own making."
        return [" ".join([none, *_failures(table, unit)])]
    autos = [name for name in auto_rows(table) if name in sharpe]
    # The first, since to pick the best of several would take hindsight.
    subject = autos[0] if autos else best
    tests = tests.assign(
        role=tests["benchmark"].map(roles(table)), variant=tests["strategy"].map(prefixes(table))
    )
    paragraphs = [
        _answer(sharpe, tests, subject),
        _failures(table, unit),
        *_volatility(tests, autos),
        _every_strategy(tests, against_all, n_tried),
        _head_to_head(tests[(tests["role"] == ENGINE) & tests["benchmark"].isin(autos)]),
        _hindsight(sharpe, contenders(table)["sharpe"], best, autos, figures),
        _matched(table, tests, figures),
        _seeds(rows, subject, figures),
        _validation(figures),
        _trading(rows, trading.set_index("strategy"), subject, cost, unit),
        _tails(heavy_days, unit),
    ]
    return [" ".join(parts) for parts in paragraphs if parts]


def matched_pairs(table: pd.DataFrame, family: str) -> pd.DataFrame:
    """By strategy on trial, its Sharpe ratio (``ours``) and that of its match (``theirs``)."""
    ours = contenders(table)["sharpe"]
    matches = [counterpart(name, family) for name in ours.index]
    theirs = contenders(table, family)["sharpe"].reindex(matches).to_numpy()
    return pd.DataFrame({"ours": ours, "theirs": theirs}).dropna()


def coverage(priced_shares: pd.Series) -> list[str]:
    """A paragraph on the share of members that had prices at each refit, if that is known."""
    if priced_shares.empty:
        return []
    if priced_shares.min() == 1:
        return ["Every member had prices at every refit."]
    shares = [f"{share:.1%} ({start:%Y-%m-%d})" for start, share in priced_shares.items()]
    return [
        f"Members that had prices at each refit: {_listed(shares, most=24)}. If the others are "
        "those that failed or were bought, every row favours survivors."
    ]


def _failures(table: pd.DataFrame, unit: str) -> list[str]:
    """The rows that could not trade as they should on some days. Random groups follow theirs."""
    if "failed_share" not in table:
        return []
    is_main = table["strategy"].map(roles(table)).isin([ENGINE, STANDALONE])
    failed = table[is_main & (table["failed_share"] > 0)]
    if failed.empty:
        return []
    failed = failed.sort_values("failed_share", ascending=False, kind="stable")
    named = [
        f"{row.strategy} ({counted(row.failed_days, unit)}, {row.failed_share:.0%} of the test)"
        for row in failed.itertuples()
    ]
    parts = [
        f"Some rows failed, having no groups or no weights, and left their holdings alone: "
        f"{_listed(named)}."
    ]
    if barred := mostly_failed(failed):
        parts.append(f"A row that failed in most {unit}s cannot win: {_listed(barred)}.")
    return parts


def _head_to_head(duels: pd.DataFrame) -> list[str]:
    """Which methods or models are shown to beat each other."""
    if duels.empty:
        return []
    parts = [f"Methods and models meet head to head, allowing for all {len(duels)} comparisons."]
    columns = {"Sharpe ratio": "pvalue_adjusted", "low variance": "variance_pvalue_adjusted"}
    for measure, column in columns.items():
        won = duels[duels[column] <= LEVEL].groupby("strategy", sort=False)["benchmark"]
        wins = [f"{name} beats {_listed(beaten, most=3)}" for name, beaten in won]
        parts.append(f"In {measure}, {'; '.join(wins) or 'none is shown to beat another'}.")
    return parts


def _volatility(tests: pd.DataFrame, autos: list[str]) -> list[list[str]]:
    """Two paragraphs: what the row without hindsight gains in variance, and what its groups add.

    Of several such rows, it is the least volatile.
    """
    naives = tests[tests["strategy"].isin(autos) & (tests["benchmark"] == EQUAL_WEIGHTS)]
    if naives.empty:
        return []
    naive = naives.loc[naives["volatility_ratio"].idxmin()]
    tests = tests[(tests["variant"] == naive["variant"]) & (tests["role"] != ENGINE)]
    is_standalone = tests["role"] == STANDALONE
    own = tests[is_standalone & (tests["strategy"] == naive["strategy"])].set_index("benchmark")
    subject = naive["strategy"]
    if len(autos) > 1:
        subject += f", the lowest of {len(autos)},"
    verb = "is" if naive["variance_pvalue_adjusted"] <= LEVEL else "is not"
    gain = [
        f"A lower variance than equal weights' {verb} shown: the volatility of {subject} is "
        f"{_against(naive)}."
    ]
    rivals = [
        f"{_against(test)} than with {in_words(str(name))}"
        for name, test in own.drop(EQUAL_WEIGHTS).iterrows()
    ]
    parts = []
    if rivals:
        parts.append(f"The volatility of {naive['strategy']} is {_listed(rivals)}.")
    for family, matched in tests[~is_standalone].groupby("role", sort=False):
        n_significant = (matched["variance_pvalue_adjusted"] <= LEVEL).sum()
        how = _how_often("significantly lower", n_significant, len(matched))
        parts.append(f"Against {_family_in_words(str(family))}, the variance is {how}.")
    return [gain, parts]


def _against(test: pd.Series) -> str:
    ratio = test["volatility_ratio"]
    direction = "lower" if ratio <= 1 else "higher"
    return f"{abs(ratio - 1):.1%} {direction} (p = {test['variance_pvalue_adjusted']:.3f})"


def _answer(sharpe: pd.Series, tests: pd.DataFrame, subject: str) -> list[str]:
    """Whether the strategy that needs no hindsight beats equal weights."""
    naive = tests[tests["benchmark"] == EQUAL_WEIGHTS].set_index("strategy")
    if subject not in naive.index:
        return ["No conclusion on an edge: there is no test against equal weights."]
    test = naive.loc[subject]
    ratios = (
        f"a Sharpe ratio of {sharpe[subject]:z.2f}, against {sharpe[EQUAL_WEIGHTS]:z.2f} for "
        f"{in_words(EQUAL_WEIGHTS)}"
    )
    pvalue = f"adjusted p = {test['pvalue_adjusted']:.3f}"
    if test["pvalue_adjusted"] <= LEVEL:
        return [f"An edge is shown: {in_words(subject)} has {ratios}, with {pvalue}."]
    opening = f"No edge is shown: {in_words(subject)} has"
    if (naive["pvalue_adjusted"] <= LEVEL).any():
        opening = f"An edge is shown, but not for {in_words(subject)}. That has"
    gap = (
        f"The gap of {test['difference']:+z.2f} has a standard error of "
        f"{test['standard_error']:.2f} ({pvalue})"
    )
    if test["difference"] > 0:
        gap += ", so an edge could go unseen"
    return [f"{opening} {ratios}.", f"{gap}."]


def _every_strategy(tests: pd.DataFrame, against_all: pd.Series, n_tried: int) -> list[str]:
    """Whether any strategy on trial beats equal weights, and the other benchmarks too."""
    naive = tests[tests["benchmark"] == EQUAL_WEIGHTS].set_index("strategy")
    if naive.empty:
        return []
    pvalues = naive["pvalue_adjusted"].sort_values(kind="stable")
    claim = f"equal weights in Sharpe ratio at the {LEVEL:.0%} level"
    if n_tried > 1:
        claim += f", allowing for the {n_tried} tried"
    claim += f" (adjusted p = {pvalues.min():.3f})."
    rival_tests = tests[(tests["role"] == STANDALONE) & (tests["benchmark"] != EQUAL_WEIGHTS)]
    winners = pvalues.index[pvalues <= LEVEL]
    if winners.empty:
        return [f"No strategy on trial beats {claim}", *_rivals_without_an_edge(rival_tests)]
    return [
        f"Of the strategies on trial, {_beat(winners)} {claim}",
        *_rivals_with_an_edge(rival_tests, against_all),
        *_lead_over_random(tests, winners),
    ]


def _rivals_with_an_edge(rival_tests: pd.DataFrame, against_all: pd.Series) -> list[str]:
    if rival_tests.empty:
        return []
    rivals = rival_tests["benchmark"].unique()
    named = _listed(map(in_words, rivals))
    leaders = against_all.index[against_all <= LEVEL]
    if not leaders.empty:
        return [f"{_beat(leaders)} {named} as well."]
    if len(rivals) == 2:
        named = f"both {named}"
    elif len(rivals) > 2:
        named = f"all of {named}"
    return [f"But none is shown to beat {named} too, so it may not need these groups."]


def _lead_over_random(tests: pd.DataFrame, winners: pd.Index) -> list[str]:
    random = tests[tests["role"].isin(RANDOM_FAMILIES) & tests["strategy"].isin(winners)]
    weakest = random.groupby("strategy")["pvalue_adjusted"].max()
    if weakest.min() > LEVEL:
        return ["Its lead over random groups could be chance."]
    return []


def _rivals_without_an_edge(rival_tests: pd.DataFrame) -> list[str]:
    if rival_tests.empty:
        return []
    beaten = rival_tests.loc[rival_tests["pvalue_adjusted"] <= LEVEL, "benchmark"]
    if not beaten.empty:
        return [f"At least one does beat {_listed(map(in_words, beaten.unique()))}."]
    rivals = map(in_words, rival_tests["benchmark"].unique())
    return [f"Nor is any shown to beat {_listed(rivals, word='or')}."]


def _hindsight(
    sharpe: pd.Series, ours: pd.Series, best: str, autos: list[str], figures: dict[str, float]
) -> list[str]:
    if len(ours) < 2:
        return []
    choices = "rows" if len(autos) > 1 else "group counts"
    parts = [
        f"The best of {len(ours)} {choices}, picked with hindsight, is {in_words(best)} with a "
        f"Sharpe ratio of {ours.max():z.2f}; their mean is {figures['mean_sharpe']:z.2f}."
    ]
    if len(autos) > 1:
        results = [f"{sharpe[name]:z.2f} ({name})" for name in autos]
        parts.append(f"Choosing the count in advance gives {_listed(results)}.")
    if "deflated_sharpe_ratio" in figures:
        parts.append(
            f"The deflated Sharpe ratio of {best} is {figures['deflated_sharpe_ratio']:z.2f} "
            "(0.95 would show that its true ratio is above zero), and the probability of backtest "
            f"overfitting is {figures['overfitting_probability']:z.2f} (noise gives about 0.5)."
        )
    return parts


def _matched(table: pd.DataFrame, tests: pd.DataFrame, figures: dict[str, float]) -> list[str]:
    parts = []
    for family in matched_families(table):
        pairs = matched_pairs(table, family)
        if pairs.empty:
            continue
        own = tests[(tests["role"] == family) & tests["strategy"].isin(pairs.index)]
        n_ahead = (pairs["ours"] > pairs["theirs"]).sum()
        n_significant = (own["pvalue_adjusted"] <= LEVEL).sum()
        how = _how_often("ahead", n_ahead, len(pairs))
        if n_ahead and len(pairs) > 1:
            how += f", significantly at {n_significant or 'none'}"
        elif n_ahead and n_significant:
            how += ", significantly"
        elif n_ahead:
            how += ", but not significantly"
        parts.append(
            f"The mean Sharpe ratio of {_family_in_words(family)} is "
            f"{figures[f'mean_sharpe_{family}']:z.2f}; the chosen groups are {how}."
        )
    return parts


def _how_often(claim: str, n_true: int, n_counts: int) -> str:
    if n_counts == 1:
        return claim if n_true else f"not {claim}"
    return f"{claim} at {n_true or 'none'} of {n_counts} group counts"


def _family_in_words(family: str) -> str:
    return f"{RANDOM_FAMILIES.get(family, 'the matched benchmark')} ({family})"


def _seeds(rows: pd.DataFrame, subject: str, figures: dict[str, float]) -> list[str]:
    if "seed_sd" not in figures:
        return ["This is one seed. Run several (`seeds`) to see how much is the luck of the draw."]
    return [
        "From seed to seed, the Sharpe ratio of one group count has a standard deviation of "
        f"{figures['seed_sd']:z.2f} on average.",
        f"Over all seeds, {subject} averages {rows['seed_mean'][subject]:z.2f} and all group "
        f"counts {figures['seed_mean']:z.2f}.",
    ]


def _validation(figures: dict[str, float]) -> list[str]:
    parts = []
    if "rank_correlation" in figures:
        pvalue = figures.get("rank_correlation_pvalue")
        how = "are not shown to"
        evidence = "too few refits to test"
        if pvalue is not None:
            evidence = f"p = {pvalue:.3f} over refits"
            if pvalue <= LEVEL:
                how = "do"
        parts.append(
            f"Validation scores {how} predict test scores: across candidates, their rank "
            f"correlation averages {figures['rank_correlation']:z.2f} ({evidence})."
        )
    if "winner_test_score" in figures:
        parts.append(
            f"The winners score {figures['winner_validation_score']:.3g} in validation and "
            f"{figures['winner_test_score']:.3g} in the test, each refit counted by its length. "
            "These are the objective's scores, not the results of trading."
        )
    return parts


def _trading(
    rows: pd.DataFrame, trading: pd.DataFrame, subject: str, cost: float, unit: str
) -> list[str]:
    held = rows.loc[subject]
    traded = trading.reindex([subject]).iloc[0]
    parts = []
    if traded[["turnover", "sharpe_gross", "sharpe_at_10bp"]].notna().all():
        costs = f"its costs of {cost:g} basis points take"
        after_costs = held["sharpe"]
        if cost == 0:
            costs = "no costs were charged, and 10 basis points would take"
            after_costs = traded["sharpe_at_10bp"]
        parts.append(
            f"{subject} trades {traded['turnover']:,.1f} times its capital a year; {costs} its "
            f"Sharpe ratio from {traded['sharpe_gross']:z.2f} to {after_costs:z.2f}."
        )
    if held["peak_leverage"] > 1.05:
        owner = "Its" if parts else subject
        parts.append(f"{owner} leverage peaks at {held['peak_leverage']:,.1f}.")
    if held["reversed_days"] > 0:
        reversed_for = counted(held["reversed_days"], unit)
        parts.append(f"For {reversed_for} it holds the reverse of the tangency portfolio.")
    if traded["ruin_days"] > 0:
        parts.append(f"In {counted(traded['ruin_days'], unit)} it loses all its capital or more.")
    return parts


def _tails(heavy_days: pd.Series, unit: str) -> list[str]:
    if heavy_days.empty:
        return []
    worst = heavy_days.sort_values(ascending=False)
    named = [f"{name} ({share:.0%})" for name, share in worst.items()]
    return [
        f"A single {unit} carries much of the variance of {_listed(named, most=3)}. The tests "
        "need finite fourth moments, so standard errors and p-values that involve such a strategy "
        "are doubtful."
    ]


def _beat(strategies: pd.Index) -> str:
    verb = "beats" if len(strategies) == 1 else "beat"
    return f"{_listed(strategies, most=4)} {verb}"


def _listed(names: Iterable[str], most: int = 8, word: str = "and") -> str:
    shown = list(names)
    if len(shown) > most + 1:
        shown = [*shown[:most], f"{len(shown) - most} others"]
    if len(shown) == 1:
        return shown[0]
    return f"{', '.join(shown[:-1])} {word} {shown[-1]}"
