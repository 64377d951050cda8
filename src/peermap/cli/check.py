"""peermap check: what was read, dropped and flagged."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from peermap.cli.console import say
from peermap.cli.inputs import load
from peermap.cli.options import Industries, with_options

if TYPE_CHECKING:
    from peermap.data.panel import Panel


@with_options("panel", load)
def check(
    panel: "Panel",
    industries: Industries = None,
    features: Annotated[Path | None, typer.Option(help="File of features or fundamentals.")] = None,
    membership: Annotated[Path | None, typer.Option(help="File of spells in the universe.")] = None,
) -> None:
    """Say what was read and how, what was dropped, and what looks wrong."""
    from peermap.data import company_tables as tables
    from peermap.data.notes import listed
    from peermap.data.public import companion

    say(*panel.summary(limit=None))
    companies = panel.returns.columns
    if source := industries or companion(panel, "industries"):
        codes = tables.read_industries(source)
        counts = codes.levels(companies).nunique()
        say(f"Industries: {listed([f'{n} groups in {level}' for level, n in counts.items()])}.")
        say(*codes.notes(companies))
    if features:
        table = tables.read_features(features)
        dating = f"on {table['as_of'].nunique():,} dates" if "as_of" in table else "undated"
        say(f"Features, {dating}: {listed(list(table.select_dtypes('number')), None) or 'none'}.")
        say(*tables.unmatched_notes(table["company"], companies, "features"))
    if membership:
        table = tables.read_membership(membership)
        say(f"Membership: {len(table):,} spells of {table['company'].nunique():,} companies.")
        say(*tables.unmatched_notes(table["company"], companies, "membership"))
