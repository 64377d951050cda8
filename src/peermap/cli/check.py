"""peermap check: what was read, dropped and flagged."""

from typing import TYPE_CHECKING

from peermap.cli.console import say
from peermap.cli.inputs import load
from peermap.cli.options import Industries, with_options

if TYPE_CHECKING:
    from peermap.data.panel import Panel


@with_options("panel", load)
def check(panel: "Panel", industries: Industries = None) -> None:
    """Say what was read and how, what was dropped, and what looks wrong."""
    from peermap.data.company_tables import read_industries
    from peermap.data.public import companion

    say(*panel.summary(limit=None))
    if source := industries or companion(panel, "industries"):
        codes, companies = read_industries(source), panel.returns.columns
        notes = codes.notes(companies)
        counts = codes.levels(companies).nunique()
        say("Industries: " + ", ".join(f"{n} groups in {level}" for level, n in counts.items()) + ".")
        say(*notes)
