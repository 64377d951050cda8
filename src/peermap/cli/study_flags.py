"""The flags that replicate, backtest and weights share. No heavy imports here."""

import re
from dataclasses import replace
from pathlib import Path

from peermap.cli import flags
from peermap.cli.command import Flag
from peermap.cli.parsing import parse_names


def _parse_benchmarks(texts: list[str]) -> list[str]:
    names = parse_names(texts)
    return [] if names == ["none"] else names


def _parse_rows(texts: list[str]) -> list[str]:
    """A model's settings stand in brackets in a row's name, with commas of their own."""
    return [name.strip() for text in texts for name in re.split(r",(?![^(]*\))", text)]


def _parse_files(texts: list[str]) -> list[str]:
    """Files between commas. A file's own name may hold one."""
    files = []
    for text in texts:
        files += [text] if Path(text).exists() else parse_names([text])
    return files


METHOD = (
    replace(flags.METHOD_NAME, usual="default; paper for replicate"),
    Flag(
        "methods",
        "Several methods, each with its own rows, as paper,default,ward.",
        list[str],
        parse=parse_names,
        heading=flags.METHOD_HEADING,
    ),
    replace(flags.GROUPS, keyword="groups", usual="10,25; 2-20 for a model of groups"),
    *flags.STEPS,
    *Flag.section(
        flags.METHOD_HEADING,
        Flag(
            "objective",
            "What the best grouping maximises.",
            usual="min-variance; sharpe for replicate",
        ),
        Flag("validation_weights", "frozen or rolling.", usual="frozen"),
    ),
)
WINDOWS = Flag.section(
    flags.WINDOWS_HEADING,
    flags.TRAINING,
    Flag("validation", "They are compared on these.", int, usual="1 year"),
    Flag("estimation", "Weights come from these.", int, usual="5 years; 2 for a model of groups"),
    flags.REFIT,
    Flag("folds", "Validation windows to average.", int, usual="1"),
    Flag("test_start", "The first test day (YYYY-MM-DD).", usual="as early as can be"),
)
TRADING = Flag.section(
    "Trading",
    Flag(
        "model",
        "Portfolio model, or several; see `peermap plugins`.",
        list[str],
        parse=parse_names,
        usual="least-variance; tangency for replicate",
    ),
    Flag("rebalance", "daily, weekly, monthly or rows.", usual="monthly; daily for replicate"),
    Flag("cost", "Basis points of the value traded.", float, usual="10; 0 for replicate"),
)
RIVALS = Flag.section(
    "Rivals and inference",
    Flag(
        "benchmarks",
        "Groupings to beat, or none.",
        list[str],
        parse=_parse_benchmarks,
        names=("--benchmarks", "--benchmark"),
        usual="industry,random",
    ),
    Flag(
        "full_model",
        "Run the model with no groups too.",
        bool,
        names=("--full-model/--no-full-model",),
    ),
    Flag(
        "random_paths", "Shuffles behind each RND row.", int, usual="1; 100 for a model of groups"
    ),
    Flag("selected_paths", "Paths behind each RNDsel row.", int, usual="1"),
    Flag("bootstrap", "Samples behind a standard error.", int, usual="1000"),
    Flag(
        "factors",
        "Files of factor returns, or french-monthly; they give alphas.",
        list[str],
        parse=_parse_files,
        is_path=True,
    ),
    Flag("save_weights", "Rows whose weights are saved too.", list[str], parse=_parse_rows),
    Flag("seeds", "Repeat over this many root seeds.", int, usual="1"),
)
RUNNING = Flag.section(
    flags.RUNNING_HEADING,
    *flags.RUNNING,
    Flag("scheduler", "Address of a Dask scheduler."),
    Flag("cache", "Keep and reuse groups, scores and trades.", bool, names=("--cache/--no-cache",)),
)
SETTINGS = (
    *flags.READING,
    *flags.DATA,
    flags.RISK_FREE,
    Flag("universe", "refit, or complete (looks ahead).", heading=flags.DATA_HEADING),
    *METHOD,
    *WINDOWS,
    *TRADING,
    *RIVALS,
    *RUNNING,
)
STUDY = (flags.PRICES, *SETTINGS)
ON_ANY_MARKETS = (
    replace(flags.PRICES, is_required=False),
    Flag(
        "markets",
        "In place of PRICES: several, each with a study of its own, joined in one table.",
        list[str],
        parse=_parse_files,
        heading=flags.DATA_HEADING,
        is_path=True,
    ),
    *SETTINGS,
)
