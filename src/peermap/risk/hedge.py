"""A few companies to sell against one position, and how such baskets did in the past."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from peermap.core.errors import InputError
from peermap.core.protocols import Floats
from peermap.covariances.factor_models import Covariance
from peermap.covariances.group_model import forecast_covariance
from peermap.data.calendars import overlapping
from peermap.data.dataset import Dataset
from peermap.data.matching import unmatched_notes
from peermap.engine.earnings import Earnings
from peermap.engine.workers import Workers
from peermap.risk.history import first_listings, priced_history
from peermap.risk.settings import RiskSettings

# The basket is chosen among this many companies, those most correlated with the position.
CANDIDATES = 200
RECORD_COLUMNS = ["as_of", "basket", "forecast", "hedged", "market_hedged", "unhedged"]


@dataclass(frozen=True, eq=False)
class Hedge:
    """A basket to sell against one company. Volatilities are annual, for each unit held of it.

    Attributes
    ----------
    basket
        Each ``company``, how much of it to ``sell``, and its forecast ``correlation`` with the
        position.
    unhedged, hedged
        The forecasts without the basket and with it.
    record
        At each earlier refit, the basket chosen then and its ``forecast``. Then the next block's
        volatility: ``hedged`` with it, ``market_hedged`` with the equally weighted market at the
        company's beta, and ``unhedged``.
    """

    company: str
    basket: pd.DataFrame
    unhedged: float
    hedged: float
    record: pd.DataFrame

    def headlines(self) -> list[str]:
        """The basket and its record, a sentence each."""
        if self.basket.empty:
            return [f"No other company is forecast to hedge {self.company}."]
        sales = ", ".join(f"{row.sell:.2f} of {row.company}" for row in self.basket.itertuples())
        advice = (
            f"To hedge 1 of {self.company}, sell {sales}. That is forecast to take its volatility "
            f"from {self.unhedged:.1%} to {self.hedged:.1%}."
        )
        if self.record.empty:
            return [advice, f"{self.company} has no earlier block to test such a basket on."]
        means = self.record[["hedged", "market_hedged", "unhedged"]].mean()
        wins = (self.record["hedged"] < self.record["market_hedged"]).sum()
        return [
            advice,
            f"Out of sample, such baskets took the volatility of {self.company} from "
            f"{means['unhedged']:.1%} to {means['hedged']:.1%}. Selling the market took it to "
            f"{means['market_hedged']:.1%}, and did worse in {wins} of {len(self.record)} blocks.",
        ]


def check_hedged_company(company: str, dataset: Dataset) -> None:
    """Refuse a company that has no prices, with any likely match."""
    if company not in dataset.companies:
        notes = unmatched_notes(dataset.companies, [company], "prices")
        raise InputError(" ".join(["`hedge` must name a company that has prices.", *notes]))


def hedge_position(
    dataset: Dataset,
    company: str,
    size: int,
    earlier_dates: Sequence[pd.Timestamp],
    settings: RiskSettings,
    workers: Workers,
) -> Hedge:
    """Today's basket of at most `size` companies, and the record of those of earlier refits."""
    annual = np.sqrt(settings.periods_per_year)
    record = _record(dataset, company, size, earlier_dates, settings, workers)
    history = priced_history(dataset, settings.formation, [company])
    portfolios, covariance = _portfolios(history, company, size, 1)
    variances = pd.Series(covariance.variances(portfolios.to_numpy()), portfolios.columns)
    with_position = covariance.times(portfolios["unhedged"].to_numpy())
    table = pd.DataFrame(
        {
            "company": portfolios.index,
            "sell": -portfolios["hedged"].to_numpy(),
            "correlation": with_position / np.sqrt(covariance.diagonal() * variances["unhedged"]),
        }
    )
    return Hedge(
        company=company,
        basket=table[table["sell"] > 0].sort_values("sell", ascending=False, ignore_index=True),
        unhedged=annual * np.sqrt(variances["unhedged"]),
        hedged=annual * np.sqrt(variances["hedged"]),
        record=record,
    )


def _record(
    dataset: Dataset,
    company: str,
    size: int,
    dates: Sequence[pd.Timestamp],
    settings: RiskSettings,
    workers: Workers,
) -> pd.DataFrame:
    """`Hedge.record`. Each refit is a task, which sees nothing after its block."""
    earnings = Earnings.of(dataset)

    def task(date: pd.Timestamp) -> tuple:
        past = dataset.until(date)
        history = priced_history(past, settings.formation)
        start = len(past.returns)
        block = earnings.in_block(slice(start, start + settings.block))[history.columns]
        return history, block, company, size, past.date, past.span, settings

    rows = workers.map(_tested_basket, map(task, dates), len(dates), "Testing the hedge")
    return pd.DataFrame([row for row in rows if row is not None], columns=RECORD_COLUMNS)


def _tested_basket(
    history: pd.DataFrame,
    block: pd.DataFrame,
    company: str,
    size: int,
    as_of: pd.Timestamp,
    span: int,
    settings: RiskSettings,
) -> dict[str, object] | None:
    """A row of the record: the basket that `history` gives, and how it did in the next `block`."""
    if company not in history:  # as at the refits before it was listed
        return None
    annual = np.sqrt(settings.periods_per_year)
    portfolios, covariance = _portfolios(history, company, size, settings.block / span)
    hedged = portfolios["hedged"]
    return {
        "as_of": as_of,
        "basket": " ".join(hedged[hedged < 0].sort_values().index),
        "forecast": annual * np.sqrt(covariance.variances(hedged.to_numpy())),
        **annual * overlapping(block @ portfolios, span).std(),
    }


def choose_basket(matrix: Floats, size: int) -> Floats:
    """(companies,): the amounts to sell, none negative, against the first company of a matrix.

    Companies join one at a time, each the one that removes most of the variance that is left.
    """
    from scipy.optimize import nnls

    amounts = np.zeros(len(matrix))
    chosen: list[int] = []
    left = matrix.copy()
    for _ in range(min(size, len(matrix) - 1)):
        others = np.setdiff1d(np.arange(1, len(matrix)), chosen)
        gains = left[0, others] / np.sqrt(left[others, others])
        if gains.max() <= 0:
            break
        best = others[gains.argmax()]
        chosen.append(best)
        left -= np.outer(left[best], left[best]) / left[best, best]
    if chosen:
        root = np.linalg.cholesky(matrix[np.ix_(chosen, chosen)])
        amounts[chosen] = nnls(root.T, np.linalg.solve(root, matrix[chosen, 0]))[0]
    return amounts


def _portfolios(
    history: pd.DataFrame, company: str, size: int, horizon: float
) -> tuple[pd.DataFrame, Covariance]:
    """Weights (companies, the position with each hedge), and the forecast that chose them."""
    covariance = forecast_covariance(history.to_numpy(), horizon)
    position = (history.columns == company).astype(float)
    with_position = covariance.times(position)
    closest = np.argsort(-with_position / np.sqrt(covariance.diagonal()), kind="stable")
    # Selling another listing of the company would be selling the position.
    nearby = np.union1d(closest[:CANDIDATES], np.flatnonzero(position))
    first_listing = first_listings(history.iloc[:, nearby])
    is_other = ~history.columns.isin(first_listing.index[first_listing == first_listing[company]])
    is_trading = history.iloc[-1].notna().to_numpy()
    candidates = closest[(is_other & is_trading)[closest]][:CANDIDATES]
    columns = np.concatenate([np.flatnonzero(position), candidates])
    hedged = position.copy()
    hedged[columns] -= choose_basket(covariance.select(columns).matrix(), size)
    market = is_other / max(is_other.sum(), 1)
    beta = with_position @ market / (covariance.variances(market) or 1)
    weights = {"hedged": hedged, "market_hedged": position - beta * market, "unhedged": position}
    return pd.DataFrame(weights, history.columns), covariance
