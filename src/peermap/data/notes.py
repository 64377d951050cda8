"""One sentence about the data: how it was read, what was dropped, or what looks wrong."""

from collections.abc import Sequence, Set
from dataclasses import dataclass

import numpy as np
import pandas as pd

NAMED_IN_A_WARNING = 3
NAMED_IN_A_DIGEST = 2


@dataclass(frozen=True)
class Place:
    """Where in the returns something is amiss. No `companies` or no `days` means any."""

    text: str
    companies: tuple[str, ...] = ()
    days: tuple[str, ...] = ()

    def lies_in(self, companies: Set[str], first: str, last: str) -> bool:
        """Whether it is among the `companies`, between two ISO dates."""
        if self.companies and companies.isdisjoint(self.companies):
            return False
        return not self.days or any(first <= day <= last for day in self.days)


@dataclass(frozen=True)
class Note:
    """A statement, the companies or dates that it concerns, and whether it is a warning.

    A warning about parts of the returns has their `places`, and a `topic` of a few words.
    """

    text: str
    items: tuple[str, ...] = ()
    warns: bool = False
    topic: str = ""
    places: tuple[Place, ...] = ()

    def brief(self, limit: int | None) -> str:
        """The sentence, naming at most `limit` items."""
        if not self.items:
            return f"{self.text}."
        return f"{self.text}: {listed(self.items, limit)}."

    def __str__(self) -> str:
        return self.brief(None)


def iso_days(dates: pd.DatetimeIndex) -> list[str]:
    """The dates as YYYY-MM-DD."""
    return list(np.datetime_as_string(dates.to_numpy(), unit="D").tolist())


def on_days(dates: pd.DatetimeIndex) -> list[Place]:
    """A place for each date, which concerns all companies."""
    return [Place(day, days=(day,)) for day in iso_days(dates)]


def flag(text: str, items: Sequence[str]) -> list[Note]:
    """A warning about `items`, or nothing if there are none."""
    if len(items) == 0:
        return []
    return [Note(f"{text} ({len(items):,})", tuple(items), warns=True)]


def flag_places(topic: str, text: str, places: Sequence[Place]) -> list[Note]:
    """A warning that a result repeats only if it used one of the `places`."""
    if not places:
        return []
    items = tuple(place.text for place in places)
    return [Note(f"{text} ({len(items):,})", items, warns=True, topic=topic, places=tuple(places))]


def warnings_within(notes: Sequence[Note], companies: Set[str], first: str, last: str) -> list[str]:
    """The warnings on the places that a result used, in two lines at most; the first in full."""
    bearing = []
    for note in notes:
        used = [place for place in note.places if place.lies_in(companies, first, last)]
        statement = note.text.rpartition(" (")[0]  # without the count
        bearing += flag_places(note.topic, statement, used)
    if len(bearing) <= 2:
        return [f"Warning: {note.brief(NAMED_IN_A_WARNING)}" for note in bearing]
    others = "; ".join(map(_digest, bearing[1:]))
    return [
        f"Warning: {bearing[0].brief(NAMED_IN_A_WARNING)}",
        f"Warning: also {others}. The check command lists them all.",
    ]


def _digest(note: Note) -> str:
    names = [company for place in note.places for company in place.companies]
    return f"{note.topic} ({listed(list(dict.fromkeys(names or note.items)), NAMED_IN_A_DIGEST)})"


def listed(items: Sequence[str], limit: int | None = 8) -> str:
    """Join the first `limit` items, and count the rest."""
    shown = list(items)[:limit]
    rest = len(items) - len(shown)
    text = ", ".join(shown)
    if rest:
        text += f" and {rest:,} more"
    return text
