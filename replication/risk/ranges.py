"""How often next month's volatility falls inside the 80% range of `peermap risk --holdings`.

    python replication/risk/ranges.py sp500

Every fourth month, random portfolios of ten companies are forecast, with their tracking errors
against equal weights. Writes results/ranges.csv beside this file.
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd

from peermap.core.threads import one_thread
from peermap.covariances.group_model import MONTH, forecast_covariance
from peermap.data.dataset import read_dataset
from peermap.risk.portfolio import range_multiples

WINDOW = 1260
MONTHS_APART = 4
PORTFOLIOS = 10
HOLDINGS = 10


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data")
    returns = read_dataset(parser.parse_args().data).complete().returns.to_numpy()
    n_companies = returns.shape[1]
    random = np.random.default_rng(0)
    rows = []
    for start in range(WINDOW, len(returns) - MONTH + 1, MONTHS_APART * MONTH):
        window = returns[start - WINDOW : start]
        covariance = forecast_covariance(window)
        for _ in range(PORTFOLIOS):
            held = np.zeros(n_companies)
            held[random.choice(n_companies, HOLDINGS, replace=False)] = 1 / HOLDINGS
            active = held - 1 / n_companies
            for measure, weights in (("volatility", held), ("tracking error", active)):
                forecast = np.sqrt(covariance.variances(weights))
                low, high = forecast * range_multiples(window @ weights)
                realised = (returns[start : start + MONTH] @ weights).std(ddof=1)
                rows.append((measure, realised < low, low <= realised <= high, realised > high))
    table = pd.DataFrame(rows, columns=["measure", "below", "inside", "above"])
    shares = table.groupby("measure").mean().round(3)
    print(shares, f"{len(table) // 2} forecasts of each.", sep="\n")
    shares.to_csv(Path(__file__).parent / "results" / "ranges.csv")


if __name__ == "__main__":
    with one_thread():
        main()
