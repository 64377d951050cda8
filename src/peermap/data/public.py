"""Public data sets."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from peermap.core.errors import InputError


@dataclass(frozen=True)
class Fetched:
    name: str
    prices: Path
    industries: Path | None
    fundamentals: Path | None
    membership: Path | None
    terms: str


def fetch(name: str) -> Fetched:
    raise InputError(f"There is no public data set called {name!r}.")


def companion(panel: Any, what: str) -> Path | None:
    return getattr(fetch(panel.name), what) if panel.name else None
