"""The flags of a study. They are the API's keywords, and None leaves the default."""

from pathlib import Path
from typing import Annotated, Any

import typer

from peermap.cli.config_file import Config, options_in
from peermap.cli.options import (
    Corrections,
    Groups,
    Industries,
    Jobs,
    Out,
    Perplexities,
    Restarts,
    Seed,
    parse_assignments,
    parse_counts,
    parse_names,
    parse_numbers,
    parse_value,
    with_options,
)

DATA, GROUPS, WINDOWS = "Data", "Making groups", "Windows, in rows of returns"
TRADING, RIVALS, RUNNING = "Trading", "Rivals and inference", "Running"
Text = str | None
Count = int | None
Names = list[str] | None


def _flag(panel: str, text: str, default: str | bool = False, *names: str) -> Any:
    return typer.Option(*names, help=text, show_default=default, rich_help_panel=panel)


def _settings(
    config: Config = None,
    industries: Industries = None,
    groups: Groups = None,
    perplexities: Perplexities = None,
    restarts: Restarts = None,
    seed: Seed = 0,
    jobs: Jobs = None,
    out: Out = None,
    corrections: Corrections = None,
    membership: Annotated[Path | None, _flag(DATA, "File of who was in the universe when.")] = None,
    risk_free: Annotated[Text, _flag(DATA, "File of risk-free rates, or an annual rate.")] = None,
    universe: Annotated[Text, _flag(DATA, "refit, or complete (looks ahead).")] = None,
    features: Annotated[
        Text, _flag(GROUPS, "raw, standardised, residual or cleaned.", "raw")
    ] = None,
    embedder: Annotated[Names, _flag(GROUPS, "One or more, as tsne,pca.", "tsne")] = None,
    clusterer: Annotated[Names, _flag(GROUPS, "One or more, as specc,ward.", "specc")] = None,
    objective: Annotated[Text, _flag(GROUPS, "What the best grouping maximises.", "sharpe")] = None,
    validation_weights: Annotated[Text, _flag(GROUPS, "frozen or rolling.", "frozen")] = None,
    options: Annotated[
        Names,
        _flag(GROUPS, "A plugin's setting or grid axis: pca.n_components=2,5", False, "--set"),
    ] = None,
    training: Annotated[Count, _flag(WINDOWS, "Groups are formed on these.", "5 years")] = None,
    validation: Annotated[Count, _flag(WINDOWS, "They are compared on these.", "1 year")] = None,
    estimation: Annotated[Count, _flag(WINDOWS, "Weights come from these.", "2 years")] = None,
    refit: Annotated[Count, _flag(WINDOWS, "A grouping stands for these.", "1 year")] = None,
    folds: Annotated[Count, _flag(WINDOWS, "Validation windows to average.", "1")] = None,
    model: Annotated[Text, _flag(TRADING, "Portfolio model; see `peermap plugins`.")] = None,
    rebalance: Annotated[Text, _flag(TRADING, "daily, weekly, monthly or rows.", "daily")] = None,
    cost: Annotated[float | None, _flag(TRADING, "Basis points of the value traded.", "0")] = None,
    benchmarks: Annotated[
        Names,
        _flag(
            RIVALS, "Groupings to beat, or none.", "industry,random", "--benchmark", "--benchmarks"
        ),
    ] = None,
    full_model: Annotated[bool, _flag(RIVALS, "Run the model on single companies too.")] = True,
    random_paths: Annotated[Count, _flag(RIVALS, "Shuffles behind each RND row.", "100")] = None,
    selected_paths: Annotated[Count, _flag(RIVALS, "Paths behind each RNDsel row.", "1")] = None,
    bootstrap: Annotated[Count, _flag(RIVALS, "Samples behind a standard error.", "1000")] = None,
    seeds: Annotated[Count, _flag(RIVALS, "Repeat over this many root seeds.", "1")] = None,
    scheduler: Annotated[Text, _flag(RUNNING, "Address of a Dask scheduler.")] = None,
    cache: Annotated[bool, _flag(RUNNING, "Keep and reuse maps and candidate groups.")] = True,
) -> dict[str, Any]:
    settings = dict(locals())
    del settings["config"]
    return settings | {
        "groups": groups and parse_counts(groups),
        "perplexities": perplexities and parse_numbers(perplexities),
        "risk_free": risk_free
        and (risk_free if Path(risk_free).exists() else parse_value(risk_free)),
        "embedder": _names(embedder),
        "clusterer": _names(clusterer),
        "benchmarks": [] if benchmarks == ["none"] else _names(benchmarks),
        "options": parse_assignments(options or [], options_in(config)),
        "progress": True,
    }


takes_settings = with_options("settings", _settings)


def _names(flags: Names) -> Names:
    return parse_names(",".join(flags)) if flags else None
