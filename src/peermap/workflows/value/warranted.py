"""The multiple that a company's traits warrant, after Bhojraj and Lee (2002).

It only says who is comparable with whom. Values still come from the peers' actual multiples.
"""

import numpy as np
import pandas as pd

from peermap.core.protocols import Floats
from peermap.objectives.valuation import MIN_PEERS

# All in natural logarithms.
LARGEST_RATIO = 4.0
USUAL_MISS = 0.35


def accounting_traits(figures: pd.DataFrame, driver: str) -> Floats:
    """Size, and each other figure's ratio to the driver: margins, returns and turnover."""
    logs = np.log(figures)
    ratios = logs.drop(columns=driver).sub(logs[driver], axis=0)
    centred = (ratios - ratios.median()).clip(-LARGEST_RATIO, LARGEST_RATIO).fillna(0)
    size = (logs[driver] - logs[driver].median()).fillna(0)
    # High and low ratios get their own slopes, and a loss or a gap gets its own level.
    return np.column_stack([np.ones(len(logs)), size, centred, centred.clip(0), ratios.isna()])


def warranted_multiples(traits: Floats, yields: Floats) -> Floats:
    """Each company's log multiple as the other companies with a yield predict it.

    A ridge regression, fitted again with less weight on the companies that it missed by far.
    """
    known = ~np.isnan(yields)
    if known.sum() <= MIN_PEERS:
        return np.zeros(len(traits))
    rows, actual = traits[known], -np.log(yields[known])
    actual -= np.median(actual)
    weights = np.ones(len(rows))
    for _ in range(2):
        weighted = rows * weights[:, None]
        solved = weighted @ np.linalg.inv(weighted.T @ rows + np.eye(rows.shape[1]))
        slopes = actual @ solved
        leverage = np.einsum("ij,ij->i", solved, rows)
        misses = (actual - rows @ slopes) / (1 - leverage)  # as if each were left out of the fit
        weights = 1.5 / (1 + (misses / USUAL_MISS) ** 2)
    warranted = traits @ slopes
    warranted[known] = actual - misses
    return warranted
