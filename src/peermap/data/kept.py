"""A public set's screened returns, kept beside its prices so that it is screened only once.

A user's own prices are never copied to the cache. The file holds arrays and text, and no pickle.
"""

import hashlib
import json
import tempfile
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path

import numpy as np
import pandas as pd

from peermap.core.source import own_source_hash
from peermap.data.notes import Note, Place
from peermap.data.screening import Screened

FILE_NAME = "screened.npz"

Arrays = Mapping[str, np.ndarray]


def screened_once(prices: Path, screen: Callable[[], Screened]) -> Screened:
    """What `screen` gives, from the kept file if the prices and the code are unchanged."""
    path = prices.with_name(FILE_NAME)
    key = _key(prices)
    # The file may be absent, and damage can show as almost any error.
    with suppress(Exception), np.load(path, allow_pickle=False) as saved:
        if saved["key"] == key:
            return _from_arrays(saved)
    screened = screen()
    # A full or read-only disk costs another screening, never the run.
    with suppress(OSError), tempfile.TemporaryDirectory(dir=path.parent) as folder:
        draft = Path(folder, FILE_NAME)
        np.savez(draft, allow_pickle=False, key=key, **_as_arrays(screened))
        draft.replace(path)
    return screened


def _key(prices: Path) -> str:
    contents = hashlib.sha256(prices.read_bytes()).hexdigest()
    return f"{contents} {own_source_hash()} {np.__version__} {pd.__version__}"


def _as_arrays(screened: Screened) -> Arrays:
    edits = screened.edits
    about = {
        "periods_per_year": screened.periods_per_year,
        "notes": [asdict(note) for note in screened.notes],
    }
    arrays = {
        "about": np.array(json.dumps(about)),
        "edits": np.asarray(edits.to_records(index=False)),
        "edited_cells": np.array(edits.index.codes),
        **_table_as_arrays(screened.returns, "returns"),
    }
    if screened.gap_moves is not None:
        arrays |= _table_as_arrays(screened.gap_moves, "gap_moves")
    return arrays


def _from_arrays(arrays: Arrays) -> Screened:
    about = json.loads(arrays["about"].item())
    returns = _table_from_arrays(arrays, "returns")
    gap_moves = None
    if "gap_moves" in arrays:
        gap_moves = _table_from_arrays(arrays, "gap_moves")
    cells = pd.MultiIndex([returns.index, returns.columns], list(arrays["edited_cells"]))
    edits = pd.DataFrame(arrays["edits"], cells)
    notes = [_note(**fields) for fields in about["notes"]]
    return Screened(returns, gap_moves, edits, about["periods_per_year"], notes)


def _table_as_arrays(table: pd.DataFrame, name: str) -> dict[str, np.ndarray]:
    return {
        name: table.to_numpy(),
        f"{name}_dates": table.index.to_numpy(),
        f"{name}_companies": np.array(table.columns.tolist()),
    }


def _table_from_arrays(arrays: Arrays, name: str) -> pd.DataFrame:
    dates = pd.DatetimeIndex(arrays[f"{name}_dates"], name="date")
    companies = pd.Index(arrays[f"{name}_companies"], dtype="str", name="company")
    return pd.DataFrame(arrays[name], dates, companies, copy=False)


def _note(text: str, items: list[str], warns: bool, topic: str, places: list[dict]) -> Note:
    """JSON gives lists for a note's tuples."""
    where = [Place(one["text"], tuple(one["companies"]), tuple(one["days"])) for one in places]
    return Note(text, tuple(items), warns, topic, tuple(where))
