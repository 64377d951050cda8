"""Which companies are comparable, and how much each counts. No share price has a say."""

import numpy as np
import pandas as pd

from peermap.core.protocols import Flags, Floats, Labels
from peermap.valuation.arithmetic import quantiles
from peermap.valuation.snapshot import Snapshot

N_PEERS = 10
NO_PEER = -1
ROWS_AT_ONCE = 16  # so that their scores stay in the processor's cache

# Similarity is measured in units of correlation. Sharing every industry level adds this much,
SAME_INDUSTRY = 0.1
# or this much where there are no returns to show what business a company is in.
SAME_INDUSTRY_ALONE = 0.6
# The coarsest level adds this too, or staples get utilities, which move alike as rates change.
SAME_SECTOR = 0.12
# A gap of 1 in each trait takes away this much.
GAP_COSTS = {"size": 0.04, "margins": 0.08, "debt": 0.1, "risk": 0.3}
# Beyond this gap all are equally far, so that a tiny company is not matched on its size alone.
WIDEST_GAP = 3.0
UNKNOWN_GAP = 0.5
# Taken away for each of the company's multiples that a peer lacks.
MISSING_MULTIPLE = 0.03

# A peer with this much more similarity than the middle one counts e times as much,
WEIGHT_SCALE = 0.1
# but never more than this many times as much, nor less than one over it.
MOST_WEIGHT = 4.0


def likeness_traits(snapshot: Snapshot) -> dict[str, Floats]:
    """The traits in `GAP_COSTS` that some company has."""
    figures = snapshot.figures.reindex(columns=["ebitda", "earnings", "sales"])
    # Earnings are about half of EBITDA.
    profit = figures["ebitda"].fillna(2 * figures["earnings"])
    margin = (profit / figures["sales"].where(figures["sales"] > 0)).to_numpy()
    traits = {
        "size": np.log(snapshot.size),
        "margins": np.arcsinh(10 * margin).clip(-WIDEST_GAP, WIDEST_GAP),
        "debt": np.arcsinh(snapshot.net_debt / snapshot.size),
        "risk": np.log(snapshot.volatility),
    }
    return {name: trait for name, trait in traits.items() if not np.isnan(trait).all()}


def similarity(snapshot: Snapshot, rows: Labels) -> Floats:
    """(rows, companies): correlation, plus shared industry, less the gaps in traits.

    It is minus infinity for the company itself, and for any with no multiple that it could use.
    """
    scores = snapshot.moves[rows] @ snapshot.moves.T
    traits = likeness_traits(snapshot)
    for start in range(0, len(rows), ROWS_AT_ONCE):
        block = slice(start, start + ROWS_AT_ONCE)
        _add_industries(scores[block], snapshot, rows[block])
        _take_off_gaps(scores[block], traits, rows[block])
        _take_off_missing_multiples(scores[block], snapshot, rows[block])
    scores[np.arange(len(rows)), rows] = -np.inf
    return np.asarray(scores)


def _add_industries(scores: Floats, snapshot: Snapshot, rows: Labels) -> None:
    bonus = SAME_INDUSTRY if snapshot.has_returns.any() else SAME_INDUSTRY_ALONE
    for level, codes in enumerate(snapshot.industries):
        gain = bonus / len(snapshot.industries)
        if level == 0:
            gain += SAME_SECTOR
        scores += gain * ((codes[rows, None] == codes) & (codes >= 0))


def _take_off_gaps(scores: Floats, traits: dict[str, Floats], rows: Labels) -> None:
    for name, trait in traits.items():
        gaps = trait[rows, None] - trait
        np.abs(gaps, out=gaps)
        np.minimum(gaps, WIDEST_GAP, out=gaps)
        gaps[np.isnan(gaps)] = UNKNOWN_GAP
        gaps *= GAP_COSTS[name]
        scores -= gaps


def _take_off_missing_multiples(scores: Floats, snapshot: Snapshot, rows: Labels) -> None:
    wanted = np.isfinite(snapshot.amounts[rows]).astype(float)
    n_shared = wanted @ np.isfinite(snapshot.multiples).T
    scores -= MISSING_MULTIPLE * (wanted.sum(axis=1, keepdims=True) - n_shared)
    scores[n_shared == 0] = -np.inf


def most_similar(scores: Floats, count: int) -> Labels:
    """The columns of the `count` highest finite scores of each row, in order; then `NO_PEER`."""
    n_found = min(count, scores.shape[1])
    columns = np.argpartition(scores, -n_found, axis=1)[:, -n_found:]
    found = np.take_along_axis(scores, columns, axis=1)
    order = np.lexsort((columns, -found))
    columns[np.isinf(found)] = NO_PEER
    return np.take_along_axis(columns, order, axis=1)


def peer_weights(scores: Floats, peers: Labels) -> Floats:
    """(rows, peers): weights that fall with similarity, and add up to 1."""
    own = np.where(peers == NO_PEER, np.nan, np.take_along_axis(scores, peers, axis=1))
    lead = (own - quantiles(own, 0.5, axis=1)) / WEIGHT_SCALE
    weights = np.nan_to_num(np.exp(lead).clip(1 / MOST_WEIGHT, MOST_WEIGHT))
    total = weights.sum(axis=1, keepdims=True)
    return weights / np.where(total > 0, total, 1)


def in_industry(snapshot: Snapshot, row: int, industry: str) -> Flags:
    """Who is in an industry, given by its code or label, or by a level at which `row` has one."""
    wanted = industry.strip().casefold()
    found = np.zeros(len(snapshot.companies), dtype=bool)
    for level, codes in [*snapshot.levels.items(), *snapshot.labels.items()]:
        if str(level).casefold() == wanted and pd.notna(codes.iloc[row]):
            return np.asarray(codes == codes.iloc[row])
        found |= np.asarray(codes.astype(str).str.casefold() == wanted)
    return found
