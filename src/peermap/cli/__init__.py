"""The command line. Commands are thin: they parse flags, call the API and print."""

import io
import logging
import sys
import warnings
from collections.abc import Callable
from functools import partial
from typing import Annotated

import typer

import peermap
from peermap.cli import (
    check,
    classify,
    compare,
    fetch,
    join,
    peers,
    plugins,
    risk,
    studies,
    value,
    verify,
    weights,
)
from peermap.cli.console import with_flags
from peermap.core.errors import LongRunWarning, PeermapError
from peermap.core.process import tune_process

COMMANDS: dict[str, list[Callable[..., None]]] = {
    "Studies": [
        studies.demo,
        studies.replicate,
        studies.backtest,
        weights.weights,
        verify.verify,
        join.join,
    ],
    "Peer groups": [classify.classify, peers.peers, compare.compare, risk.risk, value.value],
    "Data and plugins": [check.check, fetch.fetch, plugins.plugins],
}

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
for heading, commands in COMMANDS.items():
    for command in commands:
        app.command(rich_help_panel=heading)(command)


def _show_version(is_asked: bool) -> None:
    if is_asked:
        print(f"peermap {peermap.__version__}")
        raise typer.Exit


@app.callback()
def root(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
) -> None:
    """Group companies by how their returns move, and measure what the groups are worth."""


def _show_warning(usual: Callable[..., None], message: Warning | str, *details: object) -> None:
    """A long run is announced in a plain line, which names flags."""
    if isinstance(message, LongRunWarning):
        print(with_flags(str(message)), file=sys.stderr)
    else:
        usual(message, *details)


def main() -> None:
    """Run a command; bad input ends in status 2 and its cause, never a traceback."""
    tune_process()
    messages = logging.getLogger("peermap")
    messages.setLevel(logging.INFO)
    messages.handlers = [logging.StreamHandler()]
    # Redirected output may have a narrow code page, as on Windows, which lacks some letters.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        with warnings.catch_warnings():
            warnings.showwarning = partial(_show_warning, warnings.showwarning)
            app()
    except (PeermapError, OSError) as error:
        print(f"Error: {with_flags(str(error))}", file=sys.stderr)
        sys.exit(2)
