"""Time `peermap.read_returns` on a long CSV against a plain pandas read and pivot.

    python replication/speed/reading.py [--companies 3000] [--days 5000] [--repeats 3]

Each reading runs in a fresh process, so that its peak memory is its own.
"""

import argparse
import multiprocessing
import resource
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

import pandas as pd

from peermap import read_returns, simulate_market


def write_prices(path: Path, n_companies: int, n_days: int) -> None:
    """Write simulated prices with one row for each company and day."""
    prices = 100 * (1 + simulate_market(n_companies, n_days).returns).cumprod()
    days = prices.index.strftime("%Y-%m-%d").tolist()
    with path.open("w") as file:
        file.write("date,ticker,adj_close\n")
        for ticker, column in prices.items():
            rows = zip(days, column.tolist(), strict=True)
            file.writelines(f"{day},{ticker},{price:.8g}\n" for day, price in rows)


def with_pandas(path: Path) -> pd.DataFrame:
    """Read and pivot, without checks or returns."""
    return pd.read_csv(path).pivot(index="date", columns="ticker", values="adj_close")


def measure(read: Callable[[Path], pd.DataFrame], path: Path) -> tuple[float, float, float]:
    """Wall seconds, CPU seconds and the peak memory of this process in GB."""
    wall = time.perf_counter()
    cpu = time.process_time()
    read(path)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    unit = 1 if sys.platform == "darwin" else 1024
    return time.perf_counter() - wall, time.process_time() - cpu, peak * unit / 1e9


def in_fresh_process(function: Callable[..., Any], *arguments: Any) -> Any:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--companies", type=int, default=3000)
    parser.add_argument("--days", type=int, default=5000)
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()
    readers = {"pandas": with_pandas, "peermap": read_returns}
    runs: dict[str, list[tuple[float, float, float]]] = {name: [] for name in readers}
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "long.csv")
        in_fresh_process(write_prices, path, options.companies, options.days)
        size = path.stat().st_size / 1e6
        print(f"{options.companies:,} companies by {options.days:,} days, {size:,.0f} MB")
        for _ in range(options.repeats):
            for name, read in readers.items():
                runs[name].append(in_fresh_process(measure, read, path))
    medians = {name: [*map(statistics.median, zip(*runs[name], strict=True))] for name in runs}
    for name, (wall, cpu, peak) in medians.items():
        print(f"{name:8} {wall:6.1f} s wall {cpu:6.1f} s CPU {peak:5.2f} GB peak")
    wall, cpu, _ = (a / b for a, b in zip(medians["peermap"], medians["pandas"], strict=True))
    print(f"peermap takes {wall:.2f} times the wall time and {cpu:.2f} times the CPU time")


if __name__ == "__main__":
    main()
