"""Seconds for every command, and for the same call in Python, on real prices at several sizes.

    python -m replication.speed.commands
    python -m replication.speed.commands my/prices.parquet --only risk value --companies 1000

A command starts a new process and writes its folder. A call does neither, and its libraries are
loaded. `markets.py` says how the prices are grown to a size.
"""

import argparse
import os
import signal
import statistics
import subprocess
import sys
import tempfile
import time
import warnings
from collections.abc import Callable, Iterator
from contextlib import chdir, contextmanager, suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from unittest import mock

import pandas as pd
import psutil

import peermap
from peermap.core.paths import cache_folder
from peermap.engine import duration
from replication.speed.markets import DAYS, write_market
from replication.speed.measuring import results_folder, save

COMPANIES = [100, 1000, 5000]
LIMIT_SECONDS = 90
WARM_UP_COMPANIES = 60
WARM_UP_SECONDS = 600
START_UP = "start-up"
START_UP_REPEATS = 9
PRICES = "prices.parquet"
CODES = "industries.csv"
MARKET = f"{PRICES} --industries {CODES}"
# The paper's whole grid would take hours on thousands of companies.
SMALL_GRID = {"groups": [6, 11], "perplexities": [13], "restarts": 2, "full_model": False}
SMALL_GRID_FLAGS = "--groups 6,11 --perplexities 13 --restarts 2 --no-full-model"

Figures = dict[str, float | str]


@dataclass(frozen=True)
class Case:
    """A command line, the same work in Python, and the cases whose folders they read."""

    line: str | None
    call: Callable[..., object]
    needs: tuple[str, ...] = ()
    takes_jobs: bool = True


class OutOfTime(BaseException):
    """No `Exception`, which would be taken for a plugin's failure and passed over."""


def cases(company: str) -> dict[str, Case]:
    def on_market(workflow: Callable[..., object], **keywords: object) -> Callable[..., object]:
        return partial(workflow, PRICES, industries=CODES, **keywords)

    return {
        "check": Case(f"check {PRICES}", partial(peermap.read_panel, PRICES), takes_jobs=False),
        "peers": Case(f"peers {company} {MARKET}", on_market(peermap.peers, company=company)),
        "classify": Case(f"classify {MARKET}", on_market(peermap.classify)),
        "classify-levels": Case(
            f"classify {MARKET} --levels 5,11,25", on_market(peermap.classify, levels=[5, 11, 25])
        ),
        "compare": Case(f"compare {MARKET} --groups 11", on_market(peermap.compare, n_groups=11)),
        "risk": Case(f"risk {MARKET}", on_market(peermap.latent_risk)),
        "risk-holdings": Case(
            f"risk {MARKET} --holdings holdings.csv",
            on_market(peermap.latent_risk, holdings="holdings.csv"),
        ),
        "value": Case(
            f"value {MARKET} --fundamentals accounts.csv",
            on_market(peermap.value, fundamentals="accounts.csv"),
        ),
        "decide": Case(None, partial(peermap.decide, PRICES, "peer-r2")),
        "weights": Case(f"weights {MARKET} --no-cache", on_market(peermap.weights, cache=False)),
        "backtest": Case(
            f"backtest {MARKET} --no-cache --out backtest", on_market(peermap.backtest, cache=False)
        ),
        "replicate": Case(
            f"replicate {MARKET} {SMALL_GRID_FLAGS} --no-cache --out replicate",
            on_market(peermap.replicate, cache=False, **SMALL_GRID),
        ),
        "verify": Case("verify backtest", partial(peermap.verify, "backtest"), ("backtest",)),
        "join": Case(
            "join backtest replicate",
            partial(peermap.join_studies, ["backtest", "replicate"]),
            ("backtest", "replicate"),
            takes_jobs=False,
        ),
    }


def run_python(*words: str) -> None:
    """A new process, which is ended if time runs out. Its workers end with it."""
    with subprocess.Popen(
        [sys.executable, *words], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True
    ) as process:
        try:
            _, errors = process.communicate()
        finally:
            process.terminate()
    if process.returncode:
        raise peermap.PeermapError(errors.strip().splitlines()[-1])


def run_command(line: str) -> None:
    run_python("-m", "peermap", *line.split())


@contextmanager
def no_kept_groups() -> Iterator[None]:
    """A cache that holds the public sets and nothing else."""
    downloads = cache_folder() / "data"
    with tempfile.TemporaryDirectory() as empty, mock.patch.dict(os.environ, PEERMAP_CACHE=empty):
        Path(empty, "data").symlink_to(downloads)
        yield


def run_afresh(line: str) -> None:
    with no_kept_groups():
        run_command(line)


@contextmanager
def time_limit(seconds: float) -> Iterator[None]:
    def stop(*_: object) -> None:
        raise OutOfTime

    signal.signal(signal.SIGALRM, stop)
    signal.setitimer(signal.ITIMER_REAL, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)


def cpu_seconds() -> float:
    """Of this process and all that it started, whether they have ended or not."""
    total = 0.0
    for process in [psutil.Process(), *psutil.Process().children(recursive=True)]:
        with suppress(psutil.NoSuchProcess):
            used = process.cpu_times()
            total += used.user + used.system + used.children_user + used.children_system
    return total


def measure(name: str, work: Callable[[], object], limit: float) -> Figures:
    """Wall and CPU seconds under `name` and ``name_cpu``, or why there are none."""
    start = time.perf_counter()
    cpu_before = cpu_seconds()
    try:
        with time_limit(limit):
            work()
    except OutOfTime:
        return {name: f"over {limit:g}"}
    except peermap.PeermapError as error:
        return {name: f"failed: {error}"}
    return {name: time.perf_counter() - start, f"{name}_cpu": cpu_seconds() - cpu_before}


def measure_case(case: Case, jobs: int | None, limit: float) -> Figures:
    """The command, the call, and the seconds that the call expected to take."""
    keywords = {}
    flags = ""
    if jobs and case.takes_jobs:
        keywords["jobs"] = jobs
        flags = f" --jobs {jobs}"
    figures: Figures = {}
    if case.line is not None:
        figures |= measure("command", partial(run_afresh, case.line + flags), limit)
    # If every run counts as long, each says what it expects.
    with mock.patch.object(duration, "LONG_RUN", 0), warnings.catch_warnings(record=True) as said:
        warnings.simplefilter("always", peermap.LongRunWarning)
        with no_kept_groups():
            figures |= measure("call", partial(case.call, **keywords), limit)
    estimates = [each.message for each in said if each.category is peermap.LongRunWarning]
    if estimates:
        figures["expected"] = estimates[0].seconds
    return figures


def warm_up(source: str, names: list[str], jobs: int | None) -> None:
    """Make each call once on a small market, which loads its libraries and compiles its kernels."""
    with market_cases(source, WARM_UP_COMPANIES) as every:
        for name in names:
            if not every[name].needs:
                measure_case(replace(every[name], line=None), jobs, WARM_UP_SECONDS)


@contextmanager
def market_cases(source: str, n_companies: int) -> Iterator[dict[str, Case]]:
    """The cases, in a temporary folder that holds their market."""
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
        write_market(source, n_companies)
        yield cases(company=pd.read_csv("holdings.csv")["company"][0])


def measure_size(
    source: str, n_companies: int, names: list[str], jobs: int | None, limit: float
) -> dict[str, Figures]:
    with market_cases(source, n_companies) as every:
        wanted = {*names, *(needed for name in names for needed in every[name].needs)}
        figures = {}
        for name in every:
            if name in wanted:
                figures[name] = measure_case(every[name], jobs, limit)
                print(n_companies, name, figures[name], file=sys.stderr, flush=True)
    return figures


def measure_start_up(limit: float) -> dict[str, object]:
    """Medians of small commands, in turn with Python loading pandas and numba, and their ratios."""
    public = peermap.fetch("sp500")
    as_a_file = f"{public.prices} --industries {public.industries}"
    work = {
        "python": partial(run_python, "-c", "import pandas, numba"),
        "peers, first question": partial(run_afresh, "peers AAPL sp500"),
        "peers, later questions": partial(run_command, "peers AAPL sp500"),
        "from a file, first question": partial(run_afresh, f"peers AAPL {as_a_file}"),
        "from a file, later questions": partial(run_command, f"peers AAPL {as_a_file}"),
        "--help": partial(run_command, "--help"),
    }
    for once in work.values():  # compiles, and screens the public set
        once()
    rounds = [
        {name: measure("seconds", once, limit) for name, once in work.items()}
        for _ in range(START_UP_REPEATS)
    ]
    figures: dict[str, object] = {}
    for name in work:
        figures[name] = {}
        for clock in ("seconds", "seconds_cpu"):
            own = statistics.median(each[name][clock] for each in rounds)
            python = statistics.median(each["python"][clock] for each in rounds)
            figures[name] |= {clock: own, clock.replace("seconds", "ratio"): own / python}
    return figures


def as_table(by_size: dict[int, dict[str, Figures]]) -> str:
    """Markdown for docs/performance.md."""
    lines = [
        ["Seconds: command / call / expected", *(f"{size:,} companies" for size in by_size)],
        ["---"] * (1 + len(by_size)),
    ]
    for name in next(iter(by_size.values())):
        lines.append([name, *(_as_cell(figures[name]) for figures in by_size.values())])
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)


def _as_cell(figures: Figures) -> str:
    shown = [figures.get(name, "-") for name in ("command", "call", "expected")]
    return " / ".join(each if isinstance(each, str) else f"{each:.1f}" for each in shown)


def main() -> None:
    names = list(cases(company=""))
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("prices", nargs="?", default="sp500", help="a file, or a public set")
    parser.add_argument("--only", nargs="+", choices=[START_UP, *names], default=[START_UP, *names])
    parser.add_argument("--companies", nargs="+", type=int, default=COMPANIES)
    parser.add_argument("--limit", type=float, default=LIMIT_SECONDS, help="seconds for one run")
    parser.add_argument("--jobs", type=int, help="by default, each command chooses")
    arguments = parser.parse_args()
    source = arguments.prices
    if Path(source).exists():
        source = str(Path(source).absolute())
    figures: dict[str, object] = {"prices": arguments.prices, "days": DAYS, "jobs": arguments.jobs}

    if START_UP in arguments.only:
        figures[START_UP] = measure_start_up(arguments.limit)
    if chosen := [name for name in names if name in arguments.only]:
        warm_up(source, chosen, arguments.jobs)
        by_size = {
            size: measure_size(source, size, chosen, arguments.jobs, arguments.limit)
            for size in arguments.companies
        }
        figures |= {f"{size} companies": of_size for size, of_size in by_size.items()}
        print(as_table(by_size))
    is_trial = arguments != parser.parse_args([])
    save(results_folder(is_trial) / "commands.json", figures)


if __name__ == "__main__":
    main()
