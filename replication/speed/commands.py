"""Seconds for every command, and for the same call in Python, on a small and a whole market.

    python -m replication.speed.commands

A command starts a new process and writes its folder. A call does neither.
"""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import chdir
from functools import partial

import peermap
from replication.speed.measuring import results_folder, save
from replication.speed.value import simulate_fundamentals

COMPANIES, DAYS, PRICES = (100, 3000), 1764, "prices.parquet"
FLAGS = "--groups 6,11 --perplexities 13 --restarts 2 --no-cache"
GRID = {"groups": [6, 11], "perplexities": [13], "restarts": 2, "cache": False}
# Each command line, and the same work in Python.
WORK: dict[str, Callable[[], object]] = {
    f"check {PRICES}": partial(peermap.read_panel, PRICES),
    f"classify {PRICES} --groups 11": partial(peermap.classify, PRICES, n_groups=11),
    f"peers SIM00007 {PRICES}": partial(peermap.peers, PRICES, "SIM00007"),
    f"compare {PRICES} --groups 11": partial(peermap.compare, PRICES, n_groups=11),
    f"risk {PRICES}": partial(peermap.latent_risk, PRICES),
    f"value {PRICES} --fundamentals accounts.csv": partial(peermap.value, PRICES, "accounts.csv"),
    f"backtest {PRICES} {FLAGS} --out run": partial(peermap.backtest, PRICES, **GRID),
    f"weights {PRICES} {FLAGS}": partial(peermap.weights, PRICES, **GRID),
    "verify run": partial(peermap.verify, "run"),
}


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def command(line: str) -> Callable[[], object]:
    words = [sys.executable, "-m", "peermap", *line.split()]
    return partial(subprocess.run, words, check=True, capture_output=True)


def measure(n_companies: int) -> dict[str, dict[str, float]]:
    market = peermap.simulate_market(n_companies, DAYS + 1, 11)
    (1 + market.returns).cumprod().to_parquet(PRICES)
    accounts = simulate_fundamentals(market.sectors, market.returns.index[[-253, -1]])
    accounts.to_csv("accounts.csv", index=False)
    return {
        line.split()[0]: {"command": seconds(command(line)), "call": seconds(call)}
        for line, call in WORK.items()
    }


def main() -> None:
    figures: dict[str, object] = {"days": DAYS, "help": seconds(command("--help"))}
    for n_companies in COMPANIES:
        with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
            os.environ["PEERMAP_CACHE"] = scratch
            figures[f"{n_companies} companies"] = measure(n_companies)
    save(results_folder(False) / "commands.json", figures)


if __name__ == "__main__":
    main()
