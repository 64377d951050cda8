"""CPU seconds of one day's portfolio of 3,000 columns of real returns.

    python replication/portfolio/one_day.py MODEL PRICES.parquet [PRICES.parquet ...]

No public set has 3,000 companies. So the files are cut into stretches of days that do not
overlap, and the complete companies of each stretch are set side by side as if on the same days.
Each series is real, and so are the correlations within a stretch. Between stretches there are none.

For CappedTangency it uses only names that every release has, so that releases can be compared.
"""

import argparse
import time
from importlib import import_module
from pathlib import Path

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

MODULES = {"CappedTangency": "capped", "Shrinkage": "shrinkage", "LeastVariance": "least_variance"}


def side_by_side(paths: list[Path], n_days: int) -> np.ndarray:
    """(days, columns): the first file's stretches, latest first, and then the next file's."""
    stretches = []
    for path in paths:
        returns = pd.read_parquet(path).select_dtypes(float).pct_change(fill_method=None)
        for end in range(len(returns), n_days, -n_days):
            stretches.append(returns[end - n_days : end].dropna(axis="columns").to_numpy())
    return np.hstack(stretches)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", choices=MODULES)
    parser.add_argument("prices", nargs="+", type=Path)
    parser.add_argument("--columns", type=int, default=3000)
    parser.add_argument("--days", type=int, default=504)
    given = parser.parse_args()
    returns = side_by_side(given.prices, given.days)[:, : given.columns]
    model = getattr(import_module(f"peermap.portfolios.{MODULES[given.model]}"), given.model)()
    model.weights(returns[:30, :50])  # compiles the solver
    start = time.process_time()
    print(f"Started after {start:.1f} CPU seconds.", flush=True)
    with threadpool_limits(1):
        weights = model.weights(returns)
    seconds = time.process_time() - start
    print(f"{len(weights):,} columns: {seconds:.2f} s, {np.count_nonzero(weights):,} held")


if __name__ == "__main__":
    main()
