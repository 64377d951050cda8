"""Scoring groupings by the portfolio that a model builds on them."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from peermap.core.errors import InputError, PluginError
from peermap.core.groups import renumber
from peermap.core.plugin import Plugin
from peermap.core.protocols import Floats, Labels
from peermap.engine.allocation import allocate, allocate_companies
from peermap.portfolios.capped import CappedTangency
from peermap.portfolios.classic import MinimumVariance
from peermap.statistics.sharpe import sharpe_ratios

CAPPED_TANGENCY = Plugin("model", "capped-tangency", CappedTangency())
MINIMUM_VARIANCE = Plugin("model", "min-variance", MinimumVariance())


@dataclass(frozen=True)
class _PortfolioObjective(ABC):
    model: Plugin
    estimation_days: int = 504
    periods_per_year: int = 252
    validation_weights: Literal["frozen", "rolling"] = "frozen"

    def __post_init__(self) -> None:
        if not isinstance(self.model, Plugin):
            raise InputError(
                "Choose the portfolio model with `model`, not in an objective's settings."
            )
        if self.validation_weights not in ("frozen", "rolling"):
            raise InputError(
                f"validation_weights is 'frozen' or 'rolling', not {self.validation_weights!r}."
            )

    def score(
        self,
        train: pd.DataFrame,
        later: pd.DataFrame,
        groupings: pd.DataFrame,
        companies: pd.DataFrame | None = None,
    ) -> Floats:
        """Each grouping's score, from its portfolio's returns on the later days."""
        return self._measure(self._later_returns(train, later, groupings, companies))

    @abstractmethod
    def _measure(self, returns: Floats) -> Floats:
        """A score for each column of portfolio returns; higher is better."""

    def _later_returns(
        self,
        train: pd.DataFrame,
        later: pd.DataFrame,
        groupings: pd.DataFrame,
        companies: pd.DataFrame | None,
    ) -> Floats:
        """Each grouping's portfolio returns (later days, groupings); NaN where the model failed."""
        labels = renumber(groupings.to_numpy())
        window = min(self.estimation_days, len(train))
        if self.model.weights_companies:
            return self._returns_of_companies(train.tail(window), later, labels, companies)
        future = later.to_numpy()
        history = np.vstack([train.to_numpy()[-window:], future])
        is_frozen = self.validation_weights == "frozen"
        days = [window] if is_frozen else range(window, len(history))
        allocation = allocate(self.model, history, labels, window, days)
        if allocation.cause and np.isnan(allocation.expected).all():
            raise PluginError(allocation.cause)
        # A slot is one group of one grouping; its weight is shared among its companies.
        n_slots = allocation.weights.shape[2]
        slots = labels + n_slots * np.arange(len(labels))[:, None]
        sizes = np.bincount(slots.ravel())[slots]
        by_company = (weights.ravel()[slots] / sizes for weights in allocation.weights)
        if is_frozen:
            return future @ next(by_company).T
        return np.array(
            [(held * day).sum(axis=1) for held, day in zip(by_company, future, strict=True)]
        )

    def _returns_of_companies(
        self,
        window: pd.DataFrame,
        later: pd.DataFrame,
        labels: Labels,
        companies: pd.DataFrame | None,
    ) -> Floats:
        """The same for a model of companies, which starts from cash."""
        if companies is None:
            companies = pd.DataFrame(index=window.columns)
        known = companies.assign(tradable=True)
        history = pd.concat([window, later])
        future = later.to_numpy()
        held = np.zeros(labels.shape)
        returns = []
        for day, today in enumerate(future):
            past = history.iloc[day : day + len(window)]
            allocation = allocate_companies(self.model, past, labels, held, known)
            if allocation.cause and np.isnan(allocation.expected).all():
                raise PluginError(allocation.cause)
            (weights,) = allocation.weights
            if self.validation_weights == "frozen":
                return future @ weights.T
            returns.append(weights @ today)
            held = np.nan_to_num(weights * (1 + today) / (1 + returns[-1][:, None]))
        return np.array(returns)


@dataclass(frozen=True)
class SharpeRatio(_PortfolioObjective):
    """The annualised Sharpe ratio of the model's portfolio on the later days, before costs.

    Parameters
    ----------
    model, estimation_days, periods_per_year
        A study passes its own.
    validation_weights
        "frozen" holds the weights from the last training days; "rolling" renews them each day.
    """

    model: Plugin = CAPPED_TANGENCY

    def _measure(self, returns: Floats) -> Floats:
        return sharpe_ratios(returns, self.periods_per_year)


@dataclass(frozen=True)
class LowVariance(_PortfolioObjective):
    """Minus the annualised variance of the model's portfolio on the later days."""

    model: Plugin = MINIMUM_VARIANCE

    def _measure(self, returns: Floats) -> Floats:
        if len(returns) < 2:
            return np.full(returns.shape[1], np.nan)
        return -returns.var(axis=0, ddof=1) * self.periods_per_year
