"""The flags that classify, peers and compare share. They are the API's keywords."""

import inspect
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from peermap.cli import options
from peermap.cli.console import say
from peermap.cli.inputs import load
from peermap.cli.options import parse_assignments
from peermap.core.errors import InputError

if TYPE_CHECKING:
    from peermap.data.panel import Panel

Prices = Annotated[
    str | None,
    typer.Argument(help="A file of prices or returns, or eikon-315 or sp500; or use --features."),
]


def _load_if_given(prices: str | None, **flags: Any) -> "Panel | None":
    if prices is None:
        if any(flag is not None for flag in flags.values()):
            raise InputError("Flags for reading prices need PRICES. To date features, use --as-of.")
        return None
    panel = load(prices, **flags)
    say(*panel.summary())
    return panel


_prices, *_reading_flags = inspect.signature(load).parameters.values()
_load_if_given.__signature__ = inspect.Signature(  # type: ignore[attr-defined]
    [_prices.replace(annotation=Prices, default=None), *_reading_flags]
)


def _evidence(
    panel: "Panel | None",
    features: Annotated[
        Path | None, typer.Option(help="File of numbers about each company, to group by.")
    ] = None,
    industries: options.Industries = None,
    corrections: options.Corrections = None,
    training: Annotated[
        int | None, typer.Option(help="Returns that groups are formed on.", show_default="5 years")
    ] = None,
    feature_weight: Annotated[
        float, typer.Option(help="The features' say beside the returns, from 0 to 1.")
    ] = 0.5,
    remove_factors: Annotated[
        int, typer.Option(help="Leading factors to take out of the returns first.")
    ] = 0,
    seed: options.Seed = 0,
) -> dict[str, Any]:
    from peermap.data.public import companion

    return {
        "returns": panel,
        "features": features,
        "industries": industries or (None if panel is None else companion(panel, "industries")),
        "corrections": corrections,
        "training": training,
        "feature_weight": feature_weight,
        "remove_factors": remove_factors,
        "seed": seed,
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
        "options": parse_assignments(assignments or [], {}),
        "jobs": jobs,
        "progress": True,
    }


def reads_evidence(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command PRICES and the flags about its data, as the keywords `evidence`."""
    with_flags = options.with_options("evidence", _evidence)(command)
    return options.with_options("panel", _load_if_given)(with_flags)


reads_search = options.with_options("search", _search)
