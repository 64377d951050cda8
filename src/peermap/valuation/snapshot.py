"""All that is known of the companies on one date."""

import re
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from peermap.core.protocols import Flags, Floats, Labels
from peermap.core.seeds import derive_seed
from peermap.data.dataset import Dataset
from peermap.data.listings import Pairs, same_accounts, same_returns
from peermap.embedders.components import leading_components
from peermap.embedders.features import cleaned, standardise
from peermap.objectives.valuation import positive
from peermap.valuation.fundamentals import Accounts

N_FOLDS = 5
RETURN_YEARS = 2
# A window of monthly returns is stretched to this many.
SHORTEST_WINDOW = 60
# Fewer returns say nothing of how companies move together.
FEWEST_RETURNS = 20
# A company needs returns on this share of the window's dates.
LEAST_SHARE = 0.25
N_FACTORS = 30
# These are earned for lenders and shareholders together.
ENTERPRISE_DRIVERS = ("ebitda", "ebit", "sales", "revenue")
# Banks and insurers, by the words in a label or by the start of a code.
FINANCIAL_WORDS = re.compile(r"\b(bank|insur|reinsur|savings|thrift)", re.IGNORECASE)
FINANCIAL_CODES = {"GICS4": ("4010", "4030"), "TRBC6": ("551010", "553010")}


@dataclass(frozen=True, eq=False)
class Snapshot:
    """One row for each listing. Only `market_cap`, `company_cap` and `multiples` hold prices.

    Attributes
    ----------
    figures, growth, drivers
        As in `Accounts`.
    net_debt
        NaN where unknown, and for everyone if most companies give none.
    is_new
        Whether the row was published on this very date.
    moves
        (companies, days), whose products are correlations net of the market; 0 without returns.
    loadings, volatility
        On the leading factors of `moves`, and the mean absolute return; NaN without returns.
    levels, labels
        Industries by level, coarsest first: as groups, and in words where there are any.
    draws
        A random number that all listings of a company share. It settles folds and samples.
    main
        The row that stands for each listing's company, both as a peer and when it is valued.
    """

    date: pd.Timestamp
    figures: pd.DataFrame
    growth: pd.DataFrame
    drivers: list[str]
    market_cap: Floats
    net_debt: Floats
    shares: Floats
    is_new: Flags
    moves: Floats
    loadings: Floats
    volatility: Floats
    levels: pd.DataFrame
    labels: pd.DataFrame
    names: pd.Series
    draws: Labels
    main: Labels

    @property
    def companies(self) -> pd.Index:
        return self.figures.index

    @property
    def folds(self) -> Labels:
        return self.draws % N_FOLDS

    @property
    def has_returns(self) -> Flags:
        return ~np.isnan(self.volatility)

    @cached_property
    def amounts(self) -> Floats:
        """(companies, drivers); NaN for a loss, which gives no multiple."""
        return positive(self.figures[self.drivers].to_numpy())

    @cached_property
    def size(self) -> Floats:
        """The figures added up, whatever their signs: a scale that a loss-maker has too."""
        return positive(np.nansum(np.abs(self.figures.to_numpy()), axis=1))

    @cached_property
    def on_enterprise(self) -> Flags:
        """For each driver, whether its multiple is of enterprise value rather than of equity."""
        return np.isin(self.drivers, ENTERPRISE_DRIVERS) & ~np.isnan(self.net_debt).all()

    @cached_property
    def bridge(self) -> Floats:
        """(companies, drivers): what lies between the value that a multiple gives and equity."""
        return np.where(self.on_enterprise, self.net_debt[:, None], 0.0)

    @cached_property
    def company_cap(self) -> Floats:
        """On each company's main row, the mean market cap of its listings; NaN on the others."""
        means = pd.Series(self.market_cap).groupby(self.main).mean()
        return np.asarray(means.reindex(range(len(self.main))))

    @cached_property
    def multiples(self) -> Floats:
        """(companies, drivers): what each company trades at; NaN if it can be no one's peer."""
        return positive(self.company_cap[:, None] + self.bridge) / self.amounts

    @cached_property
    def industries(self) -> Labels:
        """(levels, companies): a number for each industry, and -1 for none."""
        numbers = [pd.factorize(codes)[0] for _, codes in self.levels.items()]
        return np.array(numbers, dtype=int).reshape(-1, len(self.main))

    @cached_property
    def is_financial(self) -> Flags:
        """Whether each company is a bank or an insurer, whose debt is its raw material."""
        found = np.zeros(len(self.main), dtype=bool)
        for level in self.levels.columns.intersection(list(FINANCIAL_CODES)):
            found |= self.levels[level].isin(FINANCIAL_CODES[level]).to_numpy()
        for _, words in self.labels.items():
            matching = [word for word in words.dropna().unique() if FINANCIAL_WORDS.search(word)]
            found |= words.isin(matching).to_numpy()
        return found

    def without_returns(self) -> Self:
        return replace(
            self,
            moves=self.moves[:, :0],
            loadings=self.loadings[:, :0],
            volatility=np.full_like(self.volatility, np.nan),
        )

    def without_debt(self) -> Self:
        return replace(self, net_debt=np.full_like(self.net_debt, np.nan))

    def without_figures(self, names: tuple[str, ...]) -> Self:
        blanks = dict.fromkeys(names, np.nan)
        return replace(
            self, figures=self.figures.assign(**blanks), growth=self.growth.assign(**blanks)
        )


def recent_returns(past: Dataset, companies: pd.Index, years: int) -> pd.DataFrame:
    """The last years' returns, with their gaps; empty if there are too few dates."""
    window = past.comparable_returns.tail(max(SHORTEST_WINDOW, years * past.periods_per_year))
    window = window[companies.intersection(window.columns)].dropna(how="all")
    if len(window) < FEWEST_RETURNS:
        return pd.DataFrame()
    return window


def draw_of(company: str, seed: int) -> int:
    """A company's entry in `Snapshot.draws`, which is the same on every date."""
    return derive_seed(seed, "lot", company)


def take_snapshot(past: Dataset, accounts: Accounts, seed: int) -> tuple[Snapshot, Pairs]:
    """Describe the companies in `accounts`, and find the listings that look like one company.

    Until `link_listings`, each listing stands alone.
    """
    rows = accounts.rows
    companies = rows.index
    returns = recent_returns(past, companies, RETURN_YEARS)
    moves, loadings, moving_as_one = co_movement(returns)
    volatility = (returns - returns.mean()).abs().mean()[moves.index]

    # Comparable companies are no group to move to, so a moved company takes its target's place.
    own_places = pd.Series(range(len(companies)), companies)
    stand_ins = companies[past.corrections.apply(own_places, past.date).to_numpy()]
    levels = past.industry_levels(companies)
    labels = levels
    names = pd.Series(dtype="str")
    if past.industries is not None:
        labels = past.industries.labels(companies, past.date)
        names = past.industries.company_names

    snapshot = Snapshot(
        date=accounts.date,
        figures=accounts.figures,
        growth=accounts.growth,
        drivers=accounts.drivers,
        market_cap=rows["market_cap"].to_numpy(),
        net_debt=rows["net_debt"].to_numpy(),
        shares=rows["shares"].to_numpy(),
        is_new=(rows["as_of"] == accounts.date).to_numpy(),
        moves=moves.reindex(stand_ins, fill_value=0.0).to_numpy(),
        loadings=loadings.reindex(stand_ins).to_numpy(),
        volatility=positive(volatility.reindex(stand_ins).to_numpy(float)),
        levels=levels.loc[stand_ins].set_axis(companies),
        labels=labels.loc[stand_ins].set_axis(companies),
        names=names.reindex(companies),
        draws=np.array([draw_of(company, seed) for company in companies]),
        main=np.arange(len(companies)),
    )
    if rows["net_debt"].notna().mean() < 0.5:
        snapshot = snapshot.without_debt()
    return snapshot, moving_as_one + same_accounts(accounts.figures)


def co_movement(returns: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame, Pairs]:
    """Each company's moves and factor loadings, and the listings that move as one."""
    has_enough = returns.count() >= max(FEWEST_RETURNS, LEAST_SHARE * len(returns))
    returns = returns.loc[:, has_enough & (returns.max() > returns.min())]
    if returns.shape[1] < 2:
        return pd.DataFrame(dtype=float), pd.DataFrame(dtype=float), []
    # The mean is the rise in a company's own value. Gaps stay out, or they would move together.
    relative = cleaned((returns - returns.mean()).fillna(0).to_numpy())
    relative[returns.isna().to_numpy()] = 0
    moves = standardise(relative).T / np.sqrt(len(returns))
    loadings = leading_components(moves, N_FACTORS).scores
    pairs = same_returns(returns.columns, moves, loadings)
    return pd.DataFrame(moves, returns.columns), pd.DataFrame(loadings, returns.columns), pairs
