"""All that is known of the companies on one date, and the ways to choose peers from it."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd
import scipy.linalg

from peermap.core.protocols import Flags, Floats, Labels
from peermap.core.seeds import derive_seed
from peermap.data.company_tables import Industries
from peermap.data.corrections import Corrections
from peermap.data.panel import Panel
from peermap.data.universe import usable_window
from peermap.embedders.features import cleaned, standardise
from peermap.objectives.valuation import positive

N_FOLDS = 5
RETURN_YEARS = 2
# A window of monthly returns is stretched to the first; under the second it says nothing.
SHORTEST_WINDOW, FEWEST_RETURNS = 60, 20
N_FACTORS = 40
RANDOM_GROUP_SIZE = 20


class Candidate(NamedTuple):
    """One way to choose peers."""

    method: str
    granularity: str


MARKET = Candidate("market", "all companies")
RANDOM = Candidate("random", f"groups of {RANDOM_GROUP_SIZE}")


@dataclass(frozen=True, eq=False)
class Snapshot:
    """Arrays with one row for each company. Only `market_cap` and `yields` hold market values.

    Attributes
    ----------
    figures
        Fundamentals; NaN where one is missing or not positive.
    is_new
        Whether the row was published on this very date.
    lots
        A random number that a company keeps on all dates. It settles folds and samples.
    loadings
        On the leading factors of returns, so that products approximate correlations net of the
        market. All 0 for a company without returns.
    industries
        (companies, levels) labels, coarsest first.
    groupings
        Labels of each candidate that puts companies in groups.
    """

    date: pd.Timestamp
    figures: pd.DataFrame
    market_cap: Floats
    is_new: Flags
    lots: Labels
    loadings: Floats
    industries: Labels
    groupings: dict[Candidate, Labels]

    @property
    def companies(self) -> pd.Index:
        return self.figures.index

    @property
    def folds(self) -> Labels:
        return self.lots % N_FOLDS

    @cached_property
    def has_returns(self) -> Flags:
        return np.asarray(self.loadings.any(axis=1))

    def yields(self, driver: str) -> Floats:
        """One over each company's multiple."""
        return self.figures[driver].to_numpy() / self.market_cap


def recent_returns(
    panel: Panel | None, date: pd.Timestamp, companies: pd.Index, years: int
) -> pd.DataFrame:
    """The returns up to `date` of those companies that have them throughout."""
    if panel is not None:
        length = max(SHORTEST_WINDOW, years * panel.periods_per_year)
        window = panel.returns.loc[:date].tail(length)
        window = window[companies.intersection(window.columns)].dropna(how="all")
        if len(window) >= FEWEST_RETURNS:
            return usable_window(window)
    return pd.DataFrame()


def take_snapshot(
    date: pd.Timestamp,
    rows: pd.DataFrame,
    panel: Panel | None,
    industries: Industries | None,
    clusters: dict[Candidate, pd.Series],
    corrections: Corrections,
    seed: int,
) -> Snapshot:
    """Describe the companies in `rows`, the fundamentals known on `date`."""
    companies = rows.index

    def corrected(groups: pd.Series) -> Labels:
        return pd.factorize(corrections.apply(groups.reindex(companies), date))[0]

    lots = np.array([derive_seed(seed, "lot", company) for company in companies])
    n_random_groups = max(1, len(companies) // RANDOM_GROUP_SIZE)
    groupings = {MARKET: 0 * lots, RANDOM: lots.argsort().argsort() % n_random_groups}
    # Nearest peers have no groups to move between, so a moved company takes its target's place.
    place = corrections.apply(pd.Series(range(len(companies)), companies), date).to_numpy()
    levels = pd.DataFrame(index=companies)
    if industries is not None:
        levels = industries.levels(companies, date).iloc[place].set_axis(companies)
    codes = {Candidate(str(name), "industry"): pd.factorize(levels[name])[0] for name in levels}
    groupings |= codes | {candidate: corrected(groups) for candidate, groups in clusters.items()}
    figures = rows.drop(columns=["as_of", "market_cap"])
    return Snapshot(
        date,
        pd.DataFrame(positive(figures.to_numpy(float)), companies, figures.columns),
        positive(rows["market_cap"].to_numpy()),
        (rows["as_of"] == date).to_numpy(),
        lots,
        _loadings(recent_returns(panel, date, companies, RETURN_YEARS), companies)[place],
        np.array(list(codes.values()), dtype=int).reshape(-1, len(companies)).T,
        groupings,
    )


def _loadings(returns: pd.DataFrame, companies: pd.Index) -> Floats:
    loadings = np.zeros((len(companies), N_FACTORS))
    if returns.shape[1] > 1:
        scaled = standardise(cleaned(returns.to_numpy())) / np.sqrt(len(returns))
        n_days, n_factors = len(scaled), min(N_FACTORS, *scaled.shape)
        leading = [n_days - n_factors, n_days - 1]
        factors = scipy.linalg.eigh(scaled @ scaled.T, subset_by_index=leading)[1]
        loadings[companies.get_indexer(returns.columns), :n_factors] = scaled.T @ factors
    return loadings
