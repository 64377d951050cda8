"""Does confidence predict staying, are newcomers placed well, and what does --steady trade?

python replication/classification/diagnostics.py PRICES
"""

import argparse
from itertools import pairwise

import numpy as np
import pandas as pd

import peermap
from peermap.statistics.quality import peer_correlations, peer_r2

N_GROUPS, YEAR, MONTH = 11, 252, 21


def staying_by_confidence(returns):
    result = peermap.classify(returns, N_GROUPS, history=len(returns) // YEAR - 5)
    both = pd.concat(
        pd.DataFrame({"confidence": old.confidence, "stayed": old.groups == new.groups})
        for old, new in pairwise([*result.earlier, result])
    )
    bands = pd.cut(both["confidence"], [0, 0.7, 0.9, 0.99, 1])
    return both.groupby(bands)["stayed"].agg(["mean", "size"])


def newcomers_placed_alike(returns):
    """Hide all but the last days of a tenth of the companies, and see where they go."""
    full, shares = peermap.classify(returns, N_GROUPS), {}
    for days in (63, 252, 756):
        hidden, new = returns.copy(), returns.columns[::10]
        hidden.loc[: returns.index[-days - 1], new] = np.nan
        groups = peermap.classify(hidden, N_GROUPS, previous=full).groups
        alike = groups == full.groups
        shares[days] = {"newcomers": alike[new].mean(), "others": alike.drop(new).mean()}
    return pd.DataFrame(shares).T.rename_axis("days")


def monthly_refits(returns):
    """Three years of monthly refits, each scored on the month after it."""
    rows = {}
    for steady in (False, True):
        result = peermap.classify(
            returns.iloc[:-MONTH], N_GROUPS, history=35, refit=MONTH, steady=steady
        )
        scores = []
        for refit in [*result.earlier, result]:
            later = returns[returns.index > refit.as_of].head(MONTH)[refit.groups.index]
            scores.append(
                peer_r2(peer_correlations(later.to_numpy(), refit.groups.to_numpy()[None]))
            )
        rows[steady] = {"turnover": result.turnover["turnover"].mean(), "peer_r2": np.mean(scores)}
    return pd.DataFrame(rows).T.rename_axis("steady")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("prices")
    returns = peermap.read_panel(parser.parse_args().prices).returns.dropna(axis="columns")
    for measure in (staying_by_confidence, newcomers_placed_alike, monthly_refits):
        print(measure.__name__, measure(returns).round(3).to_string(), "", sep="\n", flush=True)


if __name__ == "__main__":
    main()
