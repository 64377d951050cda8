"""Valuation by multiples: a company's driver times the harmonic mean of its peers' multiples.

The code works with yields (driver / market cap), whose plain mean is one over that harmonic mean.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import pandas as pd

from peermap.core.errors import InputError
from peermap.core.protocols import Floats, Labels

STANDARD_DRIVERS = ("earnings", "ebitda", "book_value", "sales")
MIN_PEERS = 3


def positive(values: Floats) -> Floats:
    """NaN in place of losses, zeros and infinities, which give no multiple."""
    return np.where((values > 0) & np.isfinite(values), values, np.nan)


def group_yields(yields: Floats, labels: Labels) -> Floats:
    """The mean yield of the others in each company's group; a NaN yield is no one's peer.

    A company labelled -1, or with fewer than `MIN_PEERS` peers, gets the rest of the market.
    """
    own_group = _mean_of_others(yields, labels.astype(np.int64))
    market = _mean_of_others(yields, np.zeros(len(labels), dtype=np.int64))
    return np.where(np.isnan(own_group), market, own_group)


def _mean_of_others(values: Floats, labels: Labels) -> Floats:
    # Adds those before a company to those after it. Taking it out of its group's total would
    # leave a trace of its own value in the rounding.
    members = np.flatnonzero(labels >= 0)
    members = members[np.argsort(labels[members], kind="stable")]
    groups = labels[members]
    is_known = ~np.isnan(values[members])
    # A row for each group, with a 0 before its first member and after its last.
    places = 1 + np.arange(len(members)) - np.searchsorted(groups, groups)
    table = np.zeros((labels.max() + 1, places.max(initial=0) + 2))
    table[groups, places] = np.where(is_known, values[members], 0)
    before = table.cumsum(axis=1)[groups, places - 1]
    after = table[:, ::-1].cumsum(axis=1)[:, ::-1][groups, places + 1]
    counts = np.bincount(groups, is_known)[groups] - is_known
    means = np.full(len(values), np.nan)
    means[members] = (before + after) / np.where(counts >= MIN_PEERS, counts, np.nan)
    return means


@dataclass(frozen=True)
class _ValuationError(ABC):
    """Values the companies in `later` from their peers in `train`; both have a row a company."""

    driver: str | None = None
    cross_sectional: ClassVar[bool] = True

    def score(self, train: pd.DataFrame, later: pd.DataFrame, groupings: pd.DataFrame) -> Floats:
        """Minus the loss of each grouping, averaged over the drivers."""
        drivers = [name for name in STANDARD_DRIVERS if name in train]
        if self.driver:
            drivers = [self.driver]
        if not drivers or not {"market_cap", *drivers} <= set(train):
            wanted = self.driver or f"one of {', '.join(STANDARD_DRIVERS)}"
            raise InputError(f"Valuation needs the columns market_cap and {wanted}.")
        scored = groupings.columns.get_indexer(later.index)
        losses = []
        for driver in drivers:
            known = _yields(train, driver).reindex(groupings.columns).to_numpy(copy=True)
            actual = _yields(later, driver).to_numpy()
            if not np.isnan(actual).all():
                peers = np.array([group_yields(known, row) for row in groupings.to_numpy()])
                errors = actual / peers[:, scored] - 1
                losses.append(self._loss(errors[:, ~np.isnan(actual)]))
        if not losses:
            return np.full(len(groupings), np.nan)
        return -np.mean(losses, axis=0)

    @abstractmethod
    def _loss(self, errors: Floats) -> Floats:
        """From relative errors (groupings, companies) to one loss a grouping."""


class MeanSquaredError(_ValuationError):
    """Minus the mean squared relative error of values from peers' multiples.

    `driver` names a column; by default the standard drivers present are averaged.
    """

    def _loss(self, errors: Floats) -> Floats:
        return np.mean(errors**2, axis=1)


class MedianAbsoluteError(_ValuationError):
    """Minus the median absolute relative error of values from peers' multiples.

    `driver` names a column; by default the standard drivers present are averaged.
    """

    def _loss(self, errors: Floats) -> Floats:
        return np.median(np.abs(errors), axis=1)


def _yields(table: pd.DataFrame, driver: str) -> pd.Series:
    figures = positive(table[driver].to_numpy(float))
    caps = positive(table["market_cap"].to_numpy(float))
    return pd.Series(figures / caps, table.index)
