"""The columns that a user names, and the record of the role that each column was given."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import pandas as pd

from peermap.core.errors import InputError
from peermap.data.notes import listed
from peermap.data.readers.values import key

_NAMED_IN_A_ROLE = 12


@dataclass(frozen=True, kw_only=True)
class Choices:
    """What a user has said about a source. The reader works out whatever is None."""

    sheet: str | None = None
    id_column: str | None = None
    date_column: str | None = None
    field: str | None = None
    date_order: str | None = None
    decimal: str | None = None
    # False where each column is a series of its own, even if it is called Value or Vol.
    has_fields: bool = True


@dataclass
class Roles:
    """The names of a table's columns, and the role given so far to each, by position."""

    names: list[str] = field(default_factory=list)
    given: dict[int, str] = field(default_factory=dict)

    def give(self, role: str, columns: Iterable[int]) -> None:
        self.given.update(dict.fromkeys(columns, role))

    def __str__(self) -> str:
        by_role = defaultdict(list)
        for column, name in enumerate(self.names):
            if name or column in self.given:
                role = self.given.get(column, "not used")
                by_role[role].append(name[:40] or f"column {column + 1}")
        parts = [
            f"{listed(list(dict.fromkeys(names)), _NAMED_IN_A_ROLE)} ({role})"
            for role, names in by_role.items()
        ]
        return f"Columns: {'; '.join(parts)}"


def find_column(names: Sequence[str], wanted: str, keyword: str) -> int:
    """The position of the column that a user named with `keyword`, in any case or punctuation."""
    if wanted in names:
        return names.index(wanted)
    for column, name in enumerate(names):
        if key(name) and key(name) == key(wanted):
            return column
    raise InputError(f"There is no column {wanted!r} for `{keyword}`.")


def first_column(table: pd.DataFrame, names: Iterable[str]) -> str | None:
    """The first of `names` that the table has."""
    return next((name for name in names if name in table), None)


def matching_columns(table: pd.DataFrame, *patterns: str) -> list[str]:
    """The columns whose names fit the patterns, those of the first pattern first."""
    names = [name for pattern in patterns for name in table if re.search(pattern, name)]
    return list(dict.fromkeys(names))
