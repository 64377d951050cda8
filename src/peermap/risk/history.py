"""The returns that the risk model is given, and the listings in them that are one company."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from peermap.covariances.moving import deviations_of
from peermap.covariances.twins import find_twins
from peermap.data.dataset import Dataset
from peermap.data.listings import join_listings, same_returns
from peermap.embedders.components import leading_components
from peermap.embedders.features import cleaned, standardise

LISTING_FACTORS = 10


def risk_history(past: Dataset, n_rows: int, companies: pd.Index) -> pd.DataFrame:
    """The last rows, with their gaps.

    Where closing times differ, a row sums several days. Only rows that share no day are kept,
    since the model tests itself on each row from the others.
    """
    window = past.comparable_returns.tail(n_rows)[companies]
    return window.iloc[(len(window) - 1) % past.span :: past.span]


def priced_history(past: Dataset, n_rows: int, also: Sequence[str] | pd.Index = ()) -> pd.DataFrame:
    """The history of those that can be classified, recent listings too, and of some others."""
    companies = past.recent_universe(n_rows).companies.union(also, sort=True)
    return risk_history(past, n_rows, companies)


def first_listings(window: pd.DataFrame) -> pd.Series:
    """From each listing to the first one of its company, as far as the returns show."""
    names = window.columns
    scaled = standardise(cleaned(window.fillna(0.0).to_numpy())).T / np.sqrt(len(window))
    loadings = leading_components(scaled, LISTING_FACTORS).scores
    pairs = same_returns(names, scaled, loadings)
    # These also cover a class that was listed lately, and many funds on one index.
    twins = find_twins(deviations_of(window.to_numpy()))
    originals = names[twins.originals[twins.sources]]
    is_copy = (originals != names) & (twins.slopes == 1)
    pairs += zip(originals[is_copy], names[is_copy], strict=True)
    return join_listings(names.to_series(), pairs)
