"""The analyst's own choice of peers for one company."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Self

import numpy as np

from peermap.core.errors import InputError
from peermap.core.protocols import Floats, Labels
from peermap.data.notes import listed
from peermap.valuation.similarity import in_industry
from peermap.valuation.snapshot import Snapshot

Names = str | Sequence[str]


@dataclass(frozen=True)
class PeerChoice:
    """The `peers`, `drop` and `within` of `Valuation.explain`."""

    peers: tuple[str, ...] | None = None
    drop: tuple[str, ...] = ()
    within: str | None = None

    @classmethod
    def read(cls, peers: Names | None, drop: Names | None, within: str | None) -> Self:
        if peers is not None and within is not None:
            raise InputError(
                "Give `peers` or `within`, not both: named peers are taken as they are."
            )
        return cls(
            peers=None if peers is None else _names(peers),
            drop=() if drop is None else _names(drop),
            within=None if within is None else str(within),
        )

    @property
    def is_made(self) -> bool:
        return self != PeerChoice()

    def restrict(self, snapshot: Snapshot, row: int, scores: Floats) -> Floats:
        """One company's `similarity` scores, with minus infinity for whoever is ruled out."""
        is_allowed = np.isfinite(scores)
        if self.peers is not None:
            named = _main_rows(snapshot, self.peers, "peers")
            if row in named:
                raise InputError(
                    f"{snapshot.companies[row]} cannot be its own peer, under any of its "
                    "listings. Take it out of `peers`."
                )
            if unfit := list(snapshot.companies[named[~is_allowed[named]]]):
                raise InputError(
                    f"No multiple to use from {listed(unfit)}. Each of the `peers` needs a market "
                    "cap, and a positive driver that the company has too."
                )
            is_allowed = np.isin(np.arange(len(scores)), named)
        if self.within is not None:
            members = in_industry(snapshot, row, self.within)
            if not members.any():
                levels = [*snapshot.levels, *snapshot.labels]
                own = [*snapshot.levels.iloc[row].dropna(), *snapshot.labels.iloc[row].dropna()]
                hint = "It needs an industry in `industries`."
                if own:
                    hint = f"Try one of: {listed(list(dict.fromkeys([*own, *levels])), 20)}."
                raise InputError(f"`within` finds no industry '{self.within}'. {hint}")
            is_allowed &= members
        is_allowed[_main_rows(snapshot, self.drop, "drop")] = False
        if not is_allowed.any():
            raise InputError("No peer is left. Loosen `peers`, `drop` or `within`.")
        return np.where(is_allowed, scores, -np.inf)

    def __str__(self) -> str:
        parts = []
        if self.peers is not None:
            parts.append("named peers")
        if self.within is not None:
            parts.append(f"within {self.within}")
        if self.drop:
            parts.append(f"without {listed(self.drop)}")
        return ", ".join(parts)


def did_you_mean(name: str, names: Iterable[str]) -> str:
    """A sentence, with a space before it, that names the likeliest matches; empty if none."""
    likely = get_close_matches(name.upper(), list(names), n=2)
    return f" Did you mean {' or '.join(likely)}?" if likely else ""


def _names(given: Names) -> tuple[str, ...]:
    if isinstance(given, str):
        names = given.split(",")
    elif isinstance(given, Iterable):
        names = list(given)
    else:  # one id that is a number
        names = [given]
    stripped = [str(name).strip() for name in names]
    return tuple(dict.fromkeys(name for name in stripped if name))


def _main_rows(snapshot: Snapshot, names: Sequence[str], keyword: str) -> Labels:
    for name in names:
        if name not in snapshot.companies:
            raise InputError(
                f"'{name}' in `{keyword}` is not among the companies with fundamentals on "
                f"{snapshot.date:%Y-%m-%d}.{did_you_mean(name, snapshot.companies)}"
            )
    return np.asarray(snapshot.main[snapshot.companies.get_indexer(list(names))])
