"""A simulated market with planted sectors, for demos, tests and benchmarks."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from peermap.core.counts import check_count
from peermap.core.errors import InputError
from peermap.core.limits import check_company_count

_FIRST_CODE = 10  # sectors and industries are numbered from here, so that each has two digits


@dataclass(frozen=True)
class SimulatedMarket:
    """Invented returns and the groups planted in them, as `simulate_market` returns them.

    Attributes
    ----------
    returns
        Simple daily returns, weekdays by companies.
    industries
        By company, a column ``sim`` of codes: two digits for the sector, two for the industry.

    Examples
    --------
    >>> import peermap
    >>> market = peermap.simulate_market(n_companies=12, n_days=50, n_sectors=2)
    >>> sorted(set(market.industries["sim"]))
    ['1010', '1011', '1110', '1111']
    >>> market.sectors.value_counts().tolist()
    [6, 6]
    """

    returns: pd.DataFrame
    industries: pd.DataFrame

    @property
    def sectors(self) -> pd.Series:
        """The planted sector of each company, counted from 0."""
        return self.industries["sim"].str[:2].astype(int).rename("sector") - _FIRST_CODE


def is_simulated(companies: pd.Index) -> bool:
    """Whether these are the ids of `simulate_market`, so that outputs can say so."""
    return bool(companies.str.fullmatch(r"SIM\d{5}").all())


def simulate_market(
    n_companies: int = 120,
    n_days: int = 2016,
    n_sectors: int = 6,
    *,
    sector_strength: float = 1.0,
    sector_edge: float = 0.0,
    seed: int = 0,
) -> SimulatedMarket:
    """Draw daily returns from a market, sectors, two industries a sector and own noise.

    Parameters
    ----------
    n_companies, n_days
        The size of the market. The days are weekdays from 2000-01-03.
    n_sectors
        How many sectors to plant: at most 90, and no more than there are companies.
    sector_strength
        Scales the sector and industry factors; 0 leaves no groups to find.
    sector_edge
        Annual expected return added to even sectors and taken from odd ones. At 0 every
        company has the same expected return.
    seed
        The same seed gives the same market.

    Returns
    -------
    SimulatedMarket
        The returns, and the industry and sector of each company.

    Examples
    --------
    >>> import peermap
    >>> market = peermap.simulate_market(n_companies=30, n_days=250, n_sectors=3)
    >>> market.returns.shape
    (250, 30)
    """
    check_count(n_companies, "`n_companies`")
    check_count(n_days, "`n_days`")
    check_count(n_sectors, "`n_sectors`")
    check_count(seed, "`seed`", least=0)
    check_company_count(n_companies)
    if n_sectors > min(n_companies, 90):
        raise InputError(f"`n_sectors` must be from 1 to {min(n_companies, 90)}, not {n_sectors}.")
    random = np.random.default_rng(seed)
    industry = random.permutation(n_companies) % (2 * n_sectors)
    sector = industry % n_sectors

    def shocks(count: int, volatility: float) -> np.ndarray:
        # Student's t with 6 degrees of freedom has fat tails and variance 1.5.
        return random.standard_t(6, (n_days, count)) * volatility / np.sqrt(1.5)

    returns = (
        (0.08 + sector_edge * np.where(sector % 2 == 0, 1, -1)) / 252
        + shocks(1, 0.009) * random.uniform(0.8, 1.2, n_companies)
        + sector_strength * shocks(n_sectors, 0.007)[:, sector]
        + sector_strength * shocks(2 * n_sectors, 0.003)[:, industry]
        + shocks(n_companies, 0.012) * random.uniform(0.8, 1.3, n_companies)
    )
    ids = pd.Index([f"SIM{number:05d}" for number in range(n_companies)], name="company")
    dates = pd.bdate_range("2000-01-03", periods=n_days, name="date")
    within_sector = industry // n_sectors
    codes = (100 * (_FIRST_CODE + sector) + _FIRST_CODE + within_sector).astype(str).tolist()
    return SimulatedMarket(
        pd.DataFrame(np.maximum(returns, -0.9), index=dates, columns=ids),
        pd.DataFrame({"sim": codes}, index=ids),
    )
