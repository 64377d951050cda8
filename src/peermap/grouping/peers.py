"""Finding a company by its id or name, and ranking the others by their likeness to it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from difflib import get_close_matches

import numpy as np
import pandas as pd

from peermap.core.errors import InputError
from peermap.core.protocols import Floats, Labels
from peermap.data.industries import Industries
from peermap.data.notes import listed
from peermap.data.universe import Universe
from peermap.grouping.points import Points
from peermap.runs.result import Result

GUESSES = 3
PEERS_NAMED = 3
COMPANIES_IN_HEADLINES = 8
# Under this similarity, a peer is not close.
CLOSE = 0.2
ROWS_AT_ONCE = 500  # bounds the memory of a large market's table of similarities


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class PeerList(Result):
    """The ranked peers of one or more companies, in the form in which they are saved."""

    companies: tuple[str, ...]
    table: pd.DataFrame

    def headlines(self) -> list[str]:
        n_peers = len(self.table) // len(self.companies)
        lines = []
        for position, company in enumerate(self.companies[:COMPANIES_IN_HEADLINES]):
            nearest = self.table[position * n_peers :].head(min(n_peers, PEERS_NAMED))
            named = [f"{row.company} ({row.similarity:.2f})" for row in nearest.itertuples()]
            lines.append(f"The closest peers of {company}, by similarity: {listed(named)}.")
        return lines

    def overview(self) -> pd.DataFrame:
        return self.table

    def tables(self) -> dict[str, pd.DataFrame]:
        return {"peers": self.table}


def find_company(wanted: str, universe: Universe, industries: Industries | None) -> str:
    """The id of a company in the universe, from its id or full name in any case."""
    ids = universe.companies.append(universe.left_out.index)
    names = {} if industries is None else industries.company_names.reindex(ids).dropna().to_dict()
    spellings = {str(name).casefold(): company for company, name in names.items()}
    spellings |= {company.casefold(): company for company in ids}
    company = wanted if wanted in ids else spellings.get(wanted.casefold())
    if company is None:
        raise InputError(f"There is no company {wanted!r}. {_hint(wanted, spellings, ids)}")
    if company in universe.left_out.index:
        raise InputError(f"{company} has no peers on this date: {universe.left_out[company]}.")
    return company


def nearest_peers(points: Points, companies: Sequence[str], n: int) -> pd.DataFrame:
    """The `n` most similar to each of the `companies`: company, rank, peer and similarity."""
    ids = points.table.index
    rows = ids.get_indexer(companies)
    n = min(n, len(ids) - 1)
    nearest = []
    similarities = []
    for block, similarity in _similarities(points, rows):
        similarity[np.arange(len(block)), block] = -np.inf
        best = np.argpartition(-similarity, n, axis=1)[:, :n]
        values = np.take_along_axis(similarity, best, axis=1)
        order = np.lexsort((best, -values))
        nearest.append(np.take_along_axis(best, order, axis=1))
        similarities.append(np.take_along_axis(values, order, axis=1))
    columns = {
        "company": ids[rows].repeat(n),
        "rank": np.tile(np.arange(1, n + 1), len(rows)),
        "peer": ids[np.concatenate(nearest).ravel()],
        "similarity": np.concatenate(similarities).ravel(),
    }
    return pd.DataFrame(columns)


def rank_peers(points: Points, groups: pd.Series, company: str, n: int) -> pd.DataFrame:
    """One company's nearest peers, and whether each is in its group."""
    nearest = nearest_peers(points, [company], n)
    table = nearest[["rank", "peer", "similarity"]].rename(columns={"peer": "company"})
    table = table.set_index("company", drop=False)
    window = points.universe.window
    if window is not None:
        table["correlation"] = window[table.index].corrwith(window[company])
    table["same_group"] = groups[table.index] == groups[company]
    return table.reset_index(drop=True)


def cautions(points: Points, company: str, ranked: pd.DataFrame) -> list[str]:
    """Why a company's ranked peers may mean little."""
    notes = []
    best = ranked["similarity"].max()
    if best < CLOSE:
        notes.append(
            f"{company} has no close peer: the best similarity is {best:.2f}, and close ones "
            f"start at {CLOSE:.2f}."
        )
    universe = points.universe
    if universe.window is not None and company in universe.companies[~universe.established]:
        notes.append(
            f"{company} has a short history, {universe.window[company].count():,} of "
            f"{len(universe.window):,} returns, which lowers its similarities and makes their "
            "order less sure."
        )
    return notes


def _hint(wanted: str, spellings: dict[str, str], ids: pd.Index) -> str:
    likely = [spelling for spelling in spellings if spelling.startswith(wanted.casefold())]
    likely += get_close_matches(wanted.casefold(), spellings)
    guesses = list(dict.fromkeys(spellings[spelling] for spelling in likely))
    if guesses:
        return f"Did you mean {', '.join(guesses[:GUESSES])}?"
    return f"Ids look like {', '.join(ids[:GUESSES])}."


def _similarities(points: Points, rows: Labels) -> Iterator[tuple[Labels, Floats]]:
    """Blocks of the `rows` against all: 1 for a twin, and about 0 for a company at random."""
    table = points.table.to_numpy()
    centred = table - table.mean(axis=0)
    has_returns = points.universe.window is not None
    if has_returns:  # gaps count as 0, so that a short overlap cannot give a high value by chance
        centred *= points.known
    squares = (centred**2).sum(axis=1)
    tiny = np.finfo(float).tiny
    for start in range(0, len(rows), ROWS_AT_ONCE):
        block = rows[start : start + ROWS_AT_ONCE]
        products = centred[block] @ centred.T
        if has_returns:
            yield block, products / np.maximum(np.sqrt(np.outer(squares[block], squares)), tiny)
        else:
            # With few features, direction is not enough: a giant and a mid-cap point the same way.
            distances = squares[block, None] + squares - 2 * products
            yield block, 1 - distances / np.maximum(distances.mean(axis=1, keepdims=True), tiny)
