"""The command line. Commands are thin: they parse flags, call the API and print."""

import sys
from importlib import import_module
from importlib.util import find_spec

import typer

from peermap.core.errors import PeermapError

app = typer.Typer(
    help="Group companies by how their returns move, and measure what the groups are worth.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
from peermap.cli import studies
for command in (studies.demo, studies.replicate, studies.backtest):
    app.command()(command)
for name in ["weights", "verify", "classify", "peers", "compare", "risk", "value", "check", "fetch", "plugins"]:
    if find_spec(f"peermap.cli.{name}"):
        try:
            app.command(name)(getattr(import_module(f"peermap.cli.{name}"), name))
        except Exception as error:
            print(f"cannot load command {name}: {error!r}", file=sys.stderr)


@app.callback()
def root() -> None:
    pass


def main() -> None:
    """Run a command; bad input ends in status 2 and its cause, never a traceback."""
    try:
        app()
    except (PeermapError, OSError) as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(2)
