"""How a small study's time and memory grow with companies and with days, on simulated markets.

    python -m replication.speed.growth

Start-up and the report cost the same at any size and flatter a curve, so the study's own stages,
one map and one clustering are also timed without them. The last two are of real returns.
"""

import argparse
import tempfile
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

import peermap
from peermap.report.style import PALETTE
from replication.speed.measuring import replicate, results_folder, save
from replication.speed.one_map import SECTORS, features_of, time_peermap

BASE = {"companies": 300, "test_days": 252, "training_days": 1260}
VALIDATION_DAYS = 252
# MW_full is left out: over 504 days, more than 503 companies have a singular covariance.
FLAGS = "--groups 6,11,20 --perplexities 13,33 --restarts 2 --no-full-model --no-cache"
# The steepest growth allowed, as a power of each size.
LIMITS = {"companies": 2, "test_days": 1, "training_days": 1}
CURVES = {
    "seconds": "whole command",
    "stage_seconds": "the study's stages",
    "map_seconds": "one map",
    "specc_seconds": "one specc call",
}


@cache
def measure(companies: int, test_days: int, training_days: int) -> dict[str, float]:
    """Time the command on a simulated market of this size."""
    n_prices = training_days + VALIDATION_DAYS + test_days + 1
    prices = (1 + peermap.simulate_market(companies, n_prices, SECTORS).returns).cumprod()
    prices.index = pd.bdate_range(end="2020-12-31", periods=n_prices, name="date")
    with tempfile.TemporaryDirectory() as scratch:
        prices.to_parquet(path := Path(scratch, "prices.parquet"))
        run = replicate(path, *FLAGS.split(), "--training", training_days)
    stages = sum(run.manifest["seconds"].values())
    return {"seconds": run.seconds, "stage_seconds": stages, "peak_gb": run.peak_gb}


def curve(axis: str, factors: tuple[float, ...]) -> pd.DataFrame:
    """Measurements by size, growing along one axis."""
    rows = {}
    for size in (round(BASE[axis] * factor) for factor in factors):
        rows[size] = measure(**BASE | {axis: size})
        if axis == "companies":
            map_seconds, specc_seconds, *_ = time_peermap(features_of(size))
            rows[size] = rows[size] | {"map_seconds": map_seconds, "specc_seconds": specc_seconds}
    return pd.DataFrame(rows).T


def summarise(table: pd.DataFrame) -> dict[str, Any]:
    """The curve, and the power of the size at which each column grows from end to end."""
    powers = np.log(table.iloc[-1] / table.iloc[0]) / np.log(table.index[-1] / table.index[0])
    return {"sizes": table.index.tolist(), **table.to_dict("list"), "powers": powers.to_dict()}


def draw(curves: dict[str, pd.DataFrame], path: Path) -> None:
    figure = Figure(figsize=(11, 5.2), layout="constrained")
    panels = figure.subplots(2, len(curves), sharex="col", sharey="row", height_ratios=[2, 1])
    for (axis, table), (time, memory) in zip(curves.items(), panels.T, strict=True):
        for column, colour in zip(table.filter(CURVES), PALETTE, strict=False):
            time.loglog(table[column], "o-", color=colour, label=CURVES[column])
        limit = table["stage_seconds"].iloc[0] * (table.index / table.index[0]) ** LIMITS[axis]
        time.loglog(table.index, limit, ":", color="grey", label="limit: companies², days¹")
        memory.plot(table["peak_gb"], "o-", color=PALETTE[0])
        memory.set(
            xlabel=axis.replace("_", " ").capitalize(),
            ylim=(0, max(4, 1.1 * table["peak_gb"].max())),
        )
        memory.set_xticks(table.index, [f"{size:,}" for size in table.index])
        memory.set_xticks([], minor=True)
    panels[0, 0].set_ylabel("Seconds")
    panels[1, 0].set_ylabel("Peak memory, GB")
    figure.legend(*panels[0, 0].get_legend_handles_labels(), loc="outside upper center", ncols=5)
    figure.savefig(path, dpi=110)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--small", action="store_true", help="try it on small sizes, saved apart")
    arguments = parser.parse_args()
    measure.__wrapped__(**BASE)  # compiles
    curves = {axis: curve(axis, (1, 1.2) if arguments.small else (1, 10 / 3, 10)) for axis in BASE}
    results = results_folder(arguments.small)
    figures = {axis: summarise(table) for axis, table in curves.items()}
    save(results / "growth.json", {"flags": FLAGS, "base": BASE} | figures)
    draw(curves, results / "growth.png")


if __name__ == "__main__":
    main()
