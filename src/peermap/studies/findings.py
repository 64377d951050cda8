"""What alphas and confidence sets say, of one study or of several that are joined."""

from collections.abc import Collection

import numpy as np
import pandas as pd

from peermap.data.notes import listed
from peermap.statistics.comparisons import first_alike
from peermap.statistics.sentences import LEVEL


def holm(pvalues: pd.Series, strategies: pd.Series) -> pd.Series:
    """Holm's adjusted p-values. Rows that share a name in `strategies` count as one."""
    # statsmodels has this too, but takes a second to load and collects garbage at each call.
    ascending = pvalues.groupby(strategies).first().dropna().sort_values()
    tests_left = np.arange(len(ascending), 0, -1)
    return strategies.map((ascending * tests_left).cummax().clip(upper=1))


def adjusted_alphas(alphas: pd.DataFrame, on_trial: pd.DataFrame) -> pd.DataFrame:
    """`alphas` with p-values that allow for every row whose returns are `on_trial`."""
    adjusted = holm(alphas["alpha_pvalue"], alphas["strategy"].map(first_alike(on_trial)))
    table = alphas.copy()
    table.insert(table.columns.get_loc("alpha_pvalue") + 1, "alpha_pvalue_adjusted", adjusted)
    return table


def alpha_sentence(alphas: pd.DataFrame, may_win: Collection[str]) -> list[str]:
    """The strongest alpha among the strategies that `may_win`, if any has one."""
    alphas = alphas[alphas["strategy"].isin(may_win)].dropna(subset="alpha_t")
    if alphas.empty:
        return []
    best = alphas.loc[alphas["alpha_t"].idxmax()].dropna()
    factors = [name.removeprefix("beta_") for name in best.index if name.startswith("beta_")]
    is_shown = best["alpha"] > 0 and best["alpha_pvalue_adjusted"] <= LEVEL
    opening = "A positive alpha is shown" if is_shown else "No positive alpha is shown"
    return [
        f"{opening} against {', '.join(factors)}. The strongest is that of {best['strategy']}: "
        f"{best['alpha']:+.1%} a year over {best['periods']:,.0f} periods (t = "
        f"{best['alpha_t']:.2f}, adjusted p = {best['alpha_pvalue_adjusted']:.3f})."
    ]


def set_sentence(confidence_set: pd.DataFrame) -> str:
    """Which rows could be the best."""
    members = {}
    for measure in ("sharpe", "variance"):
        is_kept = confidence_set[f"in_{measure}_set"]
        kept = list(confidence_set.loc[is_kept, "strategy"])
        dropped = list(confidence_set.loc[~is_kept, "strategy"])
        members[measure] = f"{len(kept)} of {len(confidence_set)} rows"
        if len(kept) <= len(dropped):
            members[measure] += f" ({listed(kept)})"
        elif dropped:
            members[measure] += f" (all but {listed(dropped)})"
    return (
        f"The {1 - LEVEL:.0%} model confidence set keeps {members['sharpe']} for the highest "
        f"Sharpe ratio, and {members['variance']} for the lowest variance."
    )
