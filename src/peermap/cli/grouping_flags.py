"""The flags that classify, peers, compare and risk share. They are the API's keywords."""

import functools
import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import typer

from peermap.cli import options
from peermap.cli.inputs import load, load_and_summarise
from peermap.core.errors import InputError

Command = Callable[..., None]
Prices = Annotated[
    str | None,
    typer.Argument(help="A file of prices or returns, or eikon-315 or sp500; or use --features."),
]
Embedders = Annotated[str | None, typer.Option(help="One or more, as tsne,pca.")]
Clusterers = Annotated[str | None, typer.Option(help="One or more, as specc,ward.")]


def _market(
    prices: str | None,
    industries: options.Industries = None,
    membership: Annotated[
        Path | None, typer.Option(help="File of who was in the universe when.")
    ] = None,
    corrections: options.Corrections = None,
    as_of: options.AsOf = None,
    remove_factors: Annotated[
        int, typer.Option(help="Leading factors to take out of the returns before grouping.")
    ] = 0,
    seed: options.Seed = 0,
    **reading: Any,
) -> dict[str, Any]:
    from peermap.data.public import companion

    panel = None
    if prices is not None:
        panel = load_and_summarise(as_of=as_of, prices=prices, **reading)
    elif any(flag is not None for flag in reading.values()):
        raise InputError("Flags for reading prices need PRICES. To date features, use --as-of.")
    return {
        "returns": panel,
        "industries": industries or (panel and companion(panel, "industries")),
        "membership": membership,
        "corrections": corrections,
        "as_of": as_of,
        "remove_factors": remove_factors,
        "seed": seed,
    }


def _evidence(
    market: dict[str, Any],
    features: Annotated[
        Path | None, typer.Option(help="File of numbers about each company, to group by.")
    ] = None,
    feature_weight: Annotated[
        float, typer.Option(help="The features' say beside the returns, from 0 to 1.")
    ] = 0.5,
    training: Annotated[
        int | None, typer.Option(help="Returns that groups are formed on.", show_default="5 years")
    ] = None,
) -> dict[str, Any]:
    return market | {"features": features, "feature_weight": feature_weight, "training": training}


def _steps(
    method: Annotated[
        str, typer.Option(help="default, paper, or steps such as standardised+pca+ward.")
    ] = "default",
    embedder: Embedders = None,
    clusterer: Clusterers = None,
) -> dict[str, Any]:
    return {
        "method": method,
        "embedder": options.parse_names(embedder),
        "clusterer": options.parse_names(clusterer),
    }


def _search(
    groups: options.Groups = None,
    perplexities: options.Perplexities = None,
    restarts: options.Restarts = None,
    assignments: Annotated[
        list[str] | None,
        typer.Option("--set", help="A plugin's setting or grid axis: pca.n_components=2,5"),
    ] = None,
    jobs: options.Jobs = None,
) -> dict[str, Any]:
    return {
        "n_groups": None if groups is None else options.parse_counts(groups),
        "perplexities": None if perplexities is None else options.parse_numbers(perplexities),
        "restarts": restarts,
        "options": options.parse_assignments(assignments or [], {}),
        "jobs": jobs,
        "progress": True,
    }


def reads_market(command: Command, **changes: Any) -> Command:
    """Give a command PRICES, with any `changes`, and its flags, as the keywords `market`."""
    prices, *reading = inspect.signature(load).parameters.values()
    _, *own, _ = inspect.signature(_market).parameters.values()
    build = functools.partial(_market)
    flags = [prices.replace(**changes), *own, *reading]
    build.__signature__ = inspect.Signature(flags)  # type: ignore[attr-defined]
    return options.with_options("market", build)(command)


def reads_evidence(command: Command) -> Command:
    """Likewise as `evidence`, for a command that can do with features in place of prices."""
    with_features = options.with_options("evidence", _evidence)(command)
    return reads_market(with_features, annotation=Prices, default=None)


reads_search = options.with_options("search", _search)
reads_method = options.with_options("steps", _steps)
