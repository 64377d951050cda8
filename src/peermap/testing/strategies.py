"""Hypothesis strategies for the inputs of plugins. They need peermap's `testing` extra.

Sizes and a seed are drawn, and NumPy fills in the numbers. Examples are therefore free of the
exact ties at which rounding decides an answer, and a failure shrinks to the smallest size.
"""

import numpy as np
import pandas as pd
from hypothesis import strategies as st

from peermap.core.groups import renumber
from peermap.core.protocols import Floats, Labels
from peermap.data.simulated import simulate_market

__all__ = ["groupings", "points", "returns", "rotations", "seeds"]


def seeds() -> st.SearchStrategy[int]:
    """Seeds in the range that plugins are given."""
    return st.integers(0, 2**31 - 1)


@st.composite
def returns(
    draw: st.DrawFn, companies: tuple[int, int] = (1, 12), days: tuple[int, int] = (30, 90)
) -> pd.DataFrame:
    """Returns (days, companies) of a rising, flat or falling market; sizes are (least, most)."""
    n_companies, n_days = draw(st.integers(*companies)), draw(st.integers(*days))
    n_sectors = draw(st.integers(1, min(n_companies, 5)))
    market = simulate_market(n_companies, n_days, n_sectors, seed=draw(seeds()))
    return market.returns + draw(st.sampled_from([0.0, 0.003, -0.003, -0.02]))


@st.composite
def points(
    draw: st.DrawFn, companies: tuple[int, int] = (12, 40), dimensions: tuple[int, int] = (2, 4)
) -> Floats:
    """A map (companies, dimensions) of one to five clumps, overlapping or apart."""
    n_companies, n_dimensions = draw(st.integers(*companies)), draw(st.integers(*dimensions))
    random = np.random.default_rng(draw(seeds()))
    centres = random.normal(size=(draw(st.integers(1, 5)), n_dimensions)) * draw(st.floats(1, 5))
    return random.choice(centres, n_companies) + random.normal(size=(n_companies, n_dimensions))


@st.composite
def groupings(
    draw: st.DrawFn, n_companies: int, rows: tuple[int, int] = (1, 5), max_groups: int = 6
) -> Labels:
    """Labels (rows, companies), each row numbered from 0 with no empty group."""
    label = st.integers(0, max_groups - 1)
    row = st.lists(label, min_size=n_companies, max_size=n_companies)
    return renumber(np.array(draw(st.lists(row, min_size=rows[0], max_size=rows[1]))))


@st.composite
def rotations(draw: st.DrawFn, dimensions: int) -> Floats:
    """Orthogonal matrices (dimensions, dimensions): sign flips, alone or after a rotation."""
    signs = [draw(st.sampled_from([-1.0, 1.0])) for _ in range(dimensions)]
    if draw(st.booleans()):
        random = np.random.default_rng(draw(seeds()))
        return np.linalg.qr(random.normal(size=(dimensions, dimensions)))[0] * signs
    return np.diag(signs)
