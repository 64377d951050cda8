"""Pair candidates, chosen with and without the representation and followed into the next block."""

from itertools import pairwise

import numpy as np
import pandas as pd

from peermap.core.protocols import Floats, Labels
from peermap.embedders.features import standardise
from peermap.workflows.risk.fit import Fit

# The first is the selection that `LatentRisk.pairs` shows.
SELECTIONS = ("residuals within groups", "returns within groups", "returns anywhere")
ROWS_AT_ONCE = 500


def pair_candidates(fit: Fit, later: pd.DataFrame) -> pd.DataFrame:
    """The same number of pairs from each selection, measured on both windows."""
    residuals = fit.residuals(fit.window)
    members = list(fit.groups.groupby(fit.groups).indices.values())

    def within_groups(series: Floats) -> Labels:
        count = fit.settings.pairs_per_group
        return np.vstack([ids[most_correlated(series[:, ids], count)] for ids in members])

    chosen = [within_groups(residuals.to_numpy()), within_groups(fit.window.to_numpy())]
    chosen.append(most_correlated(fit.window.to_numpy(), len(chosen[0])))
    first, second = fit.window.columns.to_numpy()[np.vstack(chosen).T]

    def both_sides(table: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
        one, other = (table[ids].set_axis(range(len(ids)), axis=1) for ids in (first, second))
        return one.where(other.notna()), other.where(one.notna())

    one, other = both_sides(fit.window)
    hedge_ratio = _correlation(one, other) * one.std() / other.std()

    def measures(returns: pd.DataFrame, errors: pd.DataFrame, prefix: str) -> dict[str, pd.Series]:
        one, other = both_sides(returns)
        spread = (one - other * hedge_ratio).std() * np.sqrt(fit.settings.periods_per_year)
        return {
            f"{prefix}residual_correlation": _correlation(*both_sides(errors)),
            f"{prefix}correlation": _correlation(one, other),
            f"{prefix}spread_volatility": spread,
        }

    pairs = {
        "selection": np.repeat(SELECTIONS, len(chosen[0])),
        "group": fit.groups[first].to_numpy(),
        "company": first,
        "partner": second,
        "hedge_ratio": hedge_ratio,
    }
    pairs |= measures(fit.window, residuals, "") | measures(later, fit.residuals(later), "later_")
    return pd.DataFrame(pairs).sort_values("residual_correlation", ascending=False, kind="stable")


def most_correlated(series: Floats, count: int) -> Labels:
    """(count, 2): the pairs of columns with the highest correlations, or all if they are fewer."""
    series = standardise(series)
    best, pairs = [], []
    # In strips, since a large market's whole matrix would not fit in memory.
    for start in range(0, series.shape[1], ROWS_AT_ONCE):
        strip = series[:, start : start + ROWS_AT_ONCE].T @ series[:, start:]
        rows, columns = np.triu_indices(len(strip), 1, strip.shape[1])
        values = strip[rows, columns]
        top = np.argpartition(-values, count)[:count] if len(values) > count else slice(None)
        best.append(values[top])
        pairs.append(start + np.column_stack([rows[top], columns[top]]))
    return np.vstack(pairs)[np.argsort(-np.concatenate(best), kind="stable")[:count]]


def compare_selections(pairs: pd.DataFrame) -> pd.DataFrame:
    """How each selection's pairs fared in the next block, and the share replaced at a refit."""
    rows = []
    for selection in SELECTIONS:
        own = pairs[pairs["selection"] == selection]
        sets = [set(zip(of.company, of.partner, strict=True)) for _, of in own.groupby("as_of")]
        replaced = [len(new - old) / len(new) for old, new in pairwise(sets)]
        means = own.filter(like="later_").mean()
        rows.append({"selection": selection, **means, "turnover": pd.Series(replaced).mean()})
    return pd.DataFrame(rows)


def _correlation(one: pd.DataFrame, other: pd.DataFrame) -> pd.Series:
    one, other = one - one.mean(), other - other.mean()
    size = np.sqrt((one**2).sum() * (other**2).sum())
    return (one * other).sum() / size.where(size > 0)
