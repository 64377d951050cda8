"""`peermap peers`."""

from typing import Annotated, Any

import typer

from peermap.cli import options
from peermap.cli.console import say, show_table
from peermap.cli.grouping_flags import reads_evidence


@reads_evidence
def peers(
    company: Annotated[str, typer.Argument(help="The company's id or name.")],
    evidence: dict[str, Any],
    top: Annotated[int, typer.Option("--top", "-n", help="How many peers to list.")] = 10,
    groups: Annotated[
        int | None,
        typer.Option(help="Number of groups behind same_group.", show_default="up to 25"),
    ] = None,
    as_of: options.AsOf = None,
) -> None:
    """Rank a company's peers by how closely their returns or features match its own."""
    from peermap.workflows import peers as workflow

    table = workflow.peers(company=company, n=top, n_groups=groups, as_of=as_of, **evidence)
    about = table.attrs
    date = "" if about["as_of"] is None else f" as of {about['as_of']:%Y-%m-%d}"
    say(*about["notes"], "", f"Peers of {about['company']}{date}. Its group: {about['group_name']}")
    show_table(
        table.assign(same_group=table["same_group"].map({True: "yes", False: "no"})), digits=2
    )
