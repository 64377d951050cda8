"""Score GroupCovariance against quadratic-inverse shrinkage and skfolio's estimators.

    python replication/risk/run.py sp500
    python replication/risk/run.py eikon-315 --industries codes.csv

Give a folder with prices.parquet in place of the name to use your own copy. Writes NAME.csv and
NAME-months.csv under results, beside this file. It needs skfolio.
"""

import argparse
import time
import warnings
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
from qis import quadratic_inverse_shrinkage
from skfolio import moments

import peermap
from peermap.core.threads import one_thread
from peermap.data.dataset import read_dataset
from peermap.risk.forecasts import random_portfolios

RESULTS = Path(__file__).parent / "results"
WINDOW = 1260
MONTH = 21
YEAR = 252
TWIN_CORRELATION = 0.97
# The model and its constants were fixed on sp500 up to this date.
DEVELOPED_UNTIL = pd.Timestamp("2018-12-31")
BASELINE = "QIS"
OURS = "GroupCovariance"

Forecaster = Callable[[np.ndarray], np.ndarray]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data")
    parser.add_argument("--industries")
    arguments = parser.parse_args()
    folder = Path(arguments.data)
    prices = folder / "prices.parquet" if folder.is_dir() else arguments.data
    dataset = read_dataset(prices, industries=arguments.industries).complete()
    returns = dataset.returns
    is_repeat = (np.triu(returns.corr(), 1) > TWIN_CORRELATION).any(axis=0)
    returns = returns.loc[:, ~is_repeat]
    print(f"{returns.shape[1]} companies.", flush=True)

    months = score_months(returns, forecasters(dataset.industry_levels(returns.columns)))
    periods = {"all": months}
    if (is_later := months["start"] > DEVELOPED_UNTIL).any():
        periods |= {"to 2018": months[~is_later], "from 2019": months[is_later]}
    summary = pd.concat({name: summarise(part) for name, part in periods.items()}, names=["period"])
    print(summary.round(3).to_string())
    RESULTS.mkdir(exist_ok=True)
    summary.round(4).to_csv(RESULTS / f"{folder.name}.csv")
    realised = months.pivot(index="start", columns="model", values="realised")
    realised.round(5).to_csv(RESULTS / f"{folder.name}-months.csv")


class Online(moments.BaseCovariance):
    """Feeds an estimator only the rows that are new since last month, as it is meant to be used.

    It thus remembers rows before the window too. Copies share that memory.
    """

    def __init__(self, estimator: moments.BaseCovariance) -> None:
        super().__init__()
        self.estimator = estimator
        self.last_row = None

    def __sklearn_clone__(self) -> "Online":
        return self

    def fit(self, X: np.ndarray, y: None = None) -> "Online":
        if self.last_row is None:
            self.estimator.partial_fit(X)
        elif not np.array_equal(self.last_row, X[-1]):
            self.estimator.partial_fit(X[-MONTH:])
        self.last_row = X[-1]
        self.covariance_ = self.estimator.covariance_.copy()
        return self


def forecasters(industries: pd.DataFrame) -> dict[str, Forecaster]:
    """Ours with each kind of groups, and the rivals."""
    # Its default of 40 days is far too few for the correlations of so many companies.
    slow_regime = Online(moments.RegimeAdjustedEWCovariance(corr_half_life=400))
    estimators = {
        OURS: peermap.GroupCovariance(store_precision=False),
        "no groups": peermap.GroupCovariance(None, store_precision=False),
        "LedoitWolf": moments.LedoitWolf(),
        "Denoise": moments.DenoiseCovariance(),
        "Gerber": moments.GerberCovariance(),
        "Geodesic": moments.GeodesicShrinkageCovariance(),
        "EW, 400 days": moments.EWCovariance(half_life=400),
        "RegimeAdjusted": Online(moments.RegimeAdjustedEWCovariance()),
        "RegimeAdjusted, 400 days": slow_regime,
        "RegimeAdjusted, 400 days, denoised": moments.DenoiseCovariance(slow_regime),
        "RegimeAdjusted, 400 days, geodesic": moments.GeodesicShrinkageCovariance(slow_regime),
    }
    if industries.shape[1]:
        codes = industries.to_numpy()
        shuffled = np.random.default_rng(0).permutation(codes)
        estimators["industry codes"] = peermap.GroupCovariance(codes, store_precision=False)
        estimators["shuffled codes"] = peermap.GroupCovariance(shuffled, store_precision=False)
    return {BASELINE: quadratic_inverse_shrinkage} | {
        name: lambda window, estimator=estimator: estimator.fit(window).covariance_
        for name, estimator in estimators.items()
    }


def score_months(returns: pd.DataFrame, models: dict[str, Forecaster]) -> pd.DataFrame:
    """A row for each month and model. A bias is realised over forecast volatility."""
    values = returns.to_numpy()
    equal = np.full(values.shape[1], 1 / values.shape[1])
    rows = []
    for start in range(WINDOW, len(values) - MONTH + 1, MONTH):
        later = values[start : start + MONTH]
        random = random_portfolios(values.shape[1], seed=start)
        for name, forecast in models.items():
            began = time.process_time()
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")  # skfolio warns of each matrix that it repairs
                covariance = forecast(values[start - WINDOW : start])
            seconds = time.process_time() - began
            safest = np.linalg.solve(covariance, equal)
            portfolios = np.column_stack([safest / safest.sum(), equal, random])
            realised = (later @ portfolios).std(axis=0, ddof=1)
            biases = realised / np.sqrt((covariance @ portfolios * portfolios).sum(axis=0))
            rows.append(
                {
                    "start": returns.index[start],
                    "model": name,
                    "realised": realised[0] * np.sqrt(YEAR),
                    "mean": (later @ portfolios[:, 0]).mean() * YEAR,
                    "bias_least_variance": biases[0],
                    "bias_equal": biases[1],
                    "bias_random": np.median(biases[2:]),
                    "leverage": np.abs(portfolios[:, 0]).sum(),
                    "seconds": seconds,
                }
            )
    return pd.DataFrame(rows)


def summarise(months: pd.DataFrame) -> pd.DataFrame:
    """A row for each model. `volatility` is that of all the days together."""
    realised = months.pivot(index="start", columns="model", values="realised")
    means = months.pivot(index="start", columns="model", values="mean")
    within = (MONTH - 1) / MONTH * (realised**2).mean()
    logs = np.log(realised)
    to_baseline = logs.sub(logs[BASELINE], axis=0)
    to_ours = logs.sub(logs[OURS], axis=0)
    table = pd.DataFrame(
        {
            "months": len(realised),
            "volatility": np.sqrt(within + means.var(ddof=0) / YEAR),
            "log_ratio": to_baseline.mean(),
            "standard_error": to_baseline.sem(),
            "log_ratio_to_ours": to_ours.mean(),
            "standard_error_to_ours": to_ours.sem(),
        }
    )
    medians = months.drop(columns=["start", "realised", "mean"]).groupby("model").median()
    return table.join(medians).sort_values("log_ratio")


if __name__ == "__main__":
    with one_thread():
        main()
