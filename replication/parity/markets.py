"""The markets on which R and peermap are compared, and how many of them."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

import peermap


def complete_returns(prices: str) -> pd.DataFrame:
    """The returns of the companies that have no gaps. Odd moves do not matter to a comparison."""
    with warnings.catch_warnings(action="ignore", category=peermap.DataWarning):
        return peermap.read_returns(prices).dropna(axis=1)


@dataclass(frozen=True)
class Market:
    """A sample of companies, drawn from `prices` (a path or a fetched name) or else simulated."""

    n_companies: int
    n_days: int
    seed: int
    sector_strength: float = 0.6
    prices: str | None = None

    @property
    def source(self) -> str:
        return "real" if self.prices else "simulated"

    def returns(self) -> pd.DataFrame:
        """Complete returns, dates by companies."""
        if self.prices is None:
            market = peermap.simulate_market(
                self.n_companies, self.n_days, sector_strength=self.sector_strength, seed=self.seed
            )
            # Four decimals keep a recording small.
            return market.returns.round(4)
        random = np.random.default_rng(self.seed)
        complete = complete_returns(self.prices)
        first = random.integers(max(len(complete) - self.n_days, 0) + 1)
        companies = np.sort(random.permutation(complete.shape[1])[: self.n_companies])
        return complete.iloc[first : first + self.n_days, companies]

    def features(self) -> np.ndarray:
        """What t-SNE sees: companies by days."""
        return np.ascontiguousarray(self.returns().to_numpy().T)


@dataclass(frozen=True)
class Scope:
    """How much to ask R: the live suite, or the little that the tests keep a recording of."""

    is_full: bool
    prices: str | None = None


# One job for R. It returns its inputs and R's answers as numbers, text, arrays, lists and dicts.
Answer = dict[str, Any]
Question = Callable[[], Answer]
