"""peermap classify"""

from typing import TYPE_CHECKING

import peermap
from peermap.cli import flags
from peermap.cli.command import Flag, Keywords, takes
from peermap.cli.console import say, show_table, sign_off
from peermap.cli.inputs import workflow_keywords
from peermap.core.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

MOVES_SHOWN = 10


def parse_sizes(text: str) -> list[int]:
    """Turn ``11,25,70`` into whole numbers. Unlike --groups, these take no range."""
    parts = [part.strip() for part in text.split(",")]
    if not all(part.isdecimal() for part in parts):
        raise InputError(f"Cannot read {text!r} as whole numbers. Write them as 11,25,70.")
    return [int(part) for part in parts]


LEVELS = Flag(
    "levels",
    "Numbers of nested groups, as 11,25,70, in place of --groups.",
    parse=parse_sizes,
    heading=flags.METHOD_HEADING,
)


@takes(
    flags.PRICES_OR_FEATURES,
    *flags.READING,
    *flags.DATA,
    *flags.METHOD,
    *Flag.section(
        flags.METHOD_HEADING,
        LEVELS,
        Flag(
            "min_size", "Fewest companies in a finest group, or for each level.", parse=parse_sizes
        ),
        Flag("max_size", "Most companies in a finest group, or for each level.", parse=parse_sizes),
    ),
    flags.TRAINING,
    flags.REFIT,
    *Flag.section(
        "Over time",
        Flag("history", "Also classify at this many earlier refits.", int),
        Flag("previous", "Folder of an earlier run, whose codes and names carry on.", is_path=True),
        Flag(
            "steady",
            "Update the earlier groups, so that few move.",
            bool,
            names=("--steady/--no-steady",),
            usual="with --previous",
        ),
        Flag("names", "File of your own names for groups: code,name.", is_path=True),
    ),
    *flags.RUNNING,
    Flag(
        "draw_map",
        "Write the map page.",
        bool,
        names=("--map/--no-map",),
        heading=flags.RUNNING_HEADING,
    ),
)
def classify(given: Keywords) -> None:
    """Group companies as of a date, by returns, features or both, and draw their map."""
    result = peermap.classify(**workflow_keywords(given, "classify"))
    say("", *result.headlines())
    show_table(result.overview(), digits=2)
    turnover = result.turnover
    if len(turnover):
        show_table(turnover.astype({"as_of": str}), "Changes since the refit before")
        _show_moves(result.moves)
    sign_off(result)


def _show_moves(moves: "pd.DataFrame") -> None:
    if moves.empty:
        return
    latest = moves.tail(MOVES_SHOWN).astype({"as_of": str})
    title = f"Moves: the last {len(latest)} of {len(moves):,}"
    show_table(latest[["as_of", "company", "from_name", "to_name"]], title)
