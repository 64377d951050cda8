"""peermap fetch: download a public data set."""

from typing import Annotated

import typer

from peermap.cli.console import say


def fetch(name: Annotated[str, typer.Argument(help="eikon-315 or sp500.")]) -> None:
    """Download a public data set, which any command then takes by name."""
    from peermap.data import public

    fetched = public.fetch(name, progress=say)
    say(f"Source and terms: {fetched.terms}")
    for what in ("prices", "industries", "fundamentals", "membership"):
        if path := getattr(fetched, what):
            say(f"{what.capitalize()}: {path}")
    say(f"Use it by name, as in: peermap replicate {name}")
