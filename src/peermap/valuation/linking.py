"""Making the listings of one company count as one, from the day they are first seen to be."""

from dataclasses import replace

import numpy as np
import pandas as pd

from peermap.data.listings import Pairs, join_listings
from peermap.valuation.snapshot import Snapshot, draw_of


def add_listings(first_listing: pd.Series, companies: pd.Index, pairs: Pairs) -> pd.Series:
    """Extend a map from each listing to its company's first, in order of first appearance."""
    new = companies.difference(first_listing.index, sort=False)
    return join_listings(pd.concat([first_listing, new.to_series()]), pairs)


def link_listings(snapshot: Snapshot, first_listing: pd.Series, seed: int) -> Snapshot:
    """Give the listings of each company one main row, and the draw of its first listing.

    The main row is the best listing: with new accounts, then with returns, then the oldest.
    """
    listings = pd.DataFrame(
        {
            "row": range(len(snapshot.companies)),
            "company": first_listing[snapshot.companies].to_numpy(),
            "is_stale": ~snapshot.is_new,
            "lacks_returns": ~snapshot.has_returns,
            "appearance": first_listing.index.get_indexer(snapshot.companies),
        }
    )
    best_first = listings.sort_values(["is_stale", "lacks_returns", "appearance"])
    best_row = best_first.groupby("company")["row"].first()
    draws = snapshot.draws.copy()
    for row in np.flatnonzero(listings["company"] != snapshot.companies):
        draws[row] = draw_of(listings["company"][row], seed)
    return replace(snapshot, draws=draws, main=np.asarray(best_row[listings["company"]]))
