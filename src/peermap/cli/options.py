"""Flags that several commands share. Nothing here may import a heavy library."""

import functools
import inspect
import tomllib
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Annotated, Any

import typer

from peermap.core.errors import InputError

Industries = Annotated[Path | None, typer.Option(help="File of industry codes or labels.")]
Corrections = Annotated[Path | None, typer.Option(help="File of an expert's corrections.")]
Groups = Annotated[str | None, typer.Option(help="Numbers of groups, as 2-20 or 6,10.")]
Perplexities = Annotated[str | None, typer.Option(help="t-SNE perplexities, as 3,8,13.")]
Restarts = Annotated[int | None, typer.Option(help="Clusterings for each map and group count.")]
AsOf = Annotated[str | None, typer.Option(help="Use data up to this date (YYYY-MM-DD).")]
Seed = Annotated[int, typer.Option(help="Root seed.")]
Jobs = Annotated[int | None, typer.Option(help="Worker processes.", show_default="all cores")]
Out = Annotated[Path | None, typer.Option(help="Folder to write.", show_default="under runs/")]


def with_options(
    name: str, build: Callable[..., Any], also: Sequence[str] = ()
) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Give a command the flags of `build`, and pass it what `build` returns as `name`.

    `build` also sees those of the command's own flags that are named in `also`.
    """
    shared = inspect.signature(build).parameters

    def decorate(command: Callable[..., None]) -> Callable[..., None]:
        @functools.wraps(command)
        def run(**flags: Any) -> None:
            seen = {flag: flags[flag] for flag in also if flag in flags}
            built = build(**seen, **{flag: flags.pop(flag) for flag in shared})
            command(**flags, **{name: built})

        parameters = [
            parameter.replace(kind=inspect.Parameter.KEYWORD_ONLY)
            for own in inspect.signature(command).parameters.values()
            for parameter in (shared.values() if own.name == name else [own])
        ]
        run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        return run

    return decorate


def parse_names(text: str | None) -> list[str] | None:
    """Split a flag's value at its commas."""
    return None if text is None else [name.strip() for name in text.split(",")]


def parse_counts(text: str) -> list[int]:
    """Turn ``2-5,10`` into ``[2, 3, 4, 5, 10]``."""
    from peermap.core.limits import MAX_COMPANIES

    counts: list[int] = []
    for part in text.split(","):
        ends = [end.strip() for end in part.split("-")]
        if len(ends) > 2 or not all(end.isdecimal() for end in ends):
            raise InputError(f"Cannot read {text!r} as numbers of groups. Write 2-20 or 6,10.")
        first, last = int(ends[0]), int(ends[-1])
        if not 1 <= first <= last <= MAX_COMPANIES:
            raise InputError(f"{part!r}: numbers of groups run upwards from 1 to {MAX_COMPANIES}.")
        counts.extend(range(first, last + 1))
    return counts


def parse_numbers(text: str) -> list[float]:
    """Turn ``3,8,13`` into numbers."""
    try:
        return [float(part) for part in text.split(",")]
    except ValueError:
        raise InputError(f"Cannot read {text!r} as numbers. Write them as 3,8,13.") from None


def parse_assignments(assignments: list[str], options: dict[str, Any]) -> dict[str, Any]:
    """Add each ``plugin.setting=a,b`` to `options`."""
    for assignment in assignments:
        name, _, values = assignment.partition("=")
        plugin, _, setting = name.strip().rpartition(".")
        if not (plugin and setting and values):
            raise InputError(f"Cannot read --set {assignment}. Write it as pca.n_components=2,5.")
        axis = [parse_value(value.strip()) for value in values.split(",")]
        options.setdefault(plugin, {})[setting.replace("-", "_")] = axis
    return options


def parse_value(text: str) -> Any:
    """A number or truth value as TOML would read it, or else the text."""
    try:
        return tomllib.loads(f"value = {text.lower()}")["value"]
    except tomllib.TOMLDecodeError:
        return text
