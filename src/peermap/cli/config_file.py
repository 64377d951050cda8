"""A TOML file that stands in for flags. Flags on the command line win."""

import tomllib
from pathlib import Path
from typing import Annotated, Any

import typer

from peermap.core.errors import InputError

FILES = ("prices", "industries", "membership", "risk_free", "corrections", "holdings")


def _read(path: Path) -> dict[str, Any]:
    try:
        table = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except ValueError as error:
        raise InputError(f"{path} is not valid TOML: {error}") from None
    return {key.replace("-", "_"): value for key, value in table.items()}


def options_in(path: Path | None) -> dict[str, Any]:
    """The plugins' settings, from tables such as ``[options.pca]``."""
    options = _read(path).get("options", {}) if path else {}
    if not (isinstance(options, dict) and all(isinstance(v, dict) for v in options.values())):
        raise InputError(f"{path}: write a plugin's settings under a heading like [options.pca].")
    return options


def _use_as_defaults(context: typer.Context, path: Path | None) -> Path | None:
    flags = {flag.name: flag for flag in context.command.params if flag.name != "config"}
    context.default_map = {}
    for key, value in (_read(path) if path else {}).items():
        if key not in flags:
            raise InputError(
                f"{path}: unknown setting '{key}'. Known: {', '.join(map(str, flags))}."
            )
        text = (",".join(map(str, value)) or "none") if isinstance(value, list) else str(value)
        beside = Path(str(path)).parent / Path(text).expanduser()
        if key == "out" or (key in FILES and beside.exists()):
            text = str(beside)
        if key != "options":
            context.default_map[key] = [text] if flags[key].multiple else text
    return path


Config = Annotated[
    Path | None,
    typer.Option(
        help="TOML file with any of these settings, PRICES included.",
        callback=_use_as_defaults,
        is_eager=True,
    ),
]
