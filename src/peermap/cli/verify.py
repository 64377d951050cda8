"""peermap verify"""

import typer

import peermap
from peermap.cli import flags
from peermap.cli.command import Flag, Keywords, takes
from peermap.cli.console import say, show_table


@takes(
    Flag("run", "The folder of a finished study.", is_argument=True, is_required=True),
    Flag("prices", "Its prices, if they are not where the study read them.", is_argument=True),
    flags.JOBS,
)
def verify(given: Keywords) -> None:
    """Recompute a saved study's tables from its groups and prices; status 1 if they differ."""
    folder = given.pop("run")
    result = peermap.verify(folder, **given)
    show_table(result.tables.assign(difference=result.tables["difference"].map("{:.1e}".format)))
    if not result.same_data:
        say("These returns do not have the hash that the study recorded.")
    if result.changed_files:
        say(f"Changed or missing since the study: {', '.join(result.changed_files)}.")
    if not result.ok:
        say("Not verified.")
        raise typer.Exit(1)
    if result.revised_models:
        say(
            f"Verified in part, since {', '.join(result.revised_models)} has been revised: the "
            "returns of TS_auto follow from its saved weights and the prices, and the tests from "
            "the saved returns. The peermap that made the study can check the rest."
        )
    else:
        say("Verified: the tables follow from the groups and prices.")
