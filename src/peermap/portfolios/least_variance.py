"""The default portfolio: least variance, long only, with a cap and a charge for trading."""

from dataclasses import dataclass
from numbers import Real
from typing import ClassVar

import numpy as np
import pandas as pd

from peermap.core.errors import InputError
from peermap.core.protocols import Floats, Labels
from peermap.covariances.factor_models import Covariance
from peermap.covariances.group_model import CORRELATION_ROWS, GroupModel, fit_group_model
from peermap.portfolios.sticky_solver import least_variance

USUAL_CAP = 0.05
# In a small market the usual cap would leave no choice, so it is at least this many equal shares.
EQUAL_SHARES_ALLOWED = 2


@dataclass(frozen=True)
class LeastVariance:
    """Least variance without short sales, on a covariance that is shrunk towards the groups'.

    It minimises the forecast variance, as a share of that of equal weights, plus `charge` times the
    value traded.

    Parameters
    ----------
    max_weight
        The most in one company. By default 5%, or twice an equal share if that is more.
    charge
        At 0.1, trading a tenth of the wealth must save 1% of equal weights' variance.
    """

    max_weight: float | None = None
    charge: float = 0.1
    # Raise this whenever a change here or in the group model changes the weights.
    revision: ClassVar[int] = 2

    def __post_init__(self) -> None:
        cap = self.max_weight
        if cap is not None and not (isinstance(cap, Real) and 0 < cap <= 1):
            raise InputError(f"max_weight must be above 0 and at most 1, not {cap!r}.")
        if not (isinstance(self.charge, Real) and 0 <= self.charge < np.inf):
            raise InputError(f"charge must be a number from 0 up, not {self.charge!r}.")

    def check(self, n_companies: int) -> None:
        """Refuse a cap under which this many companies cannot take up the wealth."""
        if self.max_weight is not None and self.max_weight < 1 / n_companies:
            raise InputError(
                f"{n_companies:,} companies cannot be fully invested in with a max_weight of "
                f"{self.max_weight:g}. Raise it to {1 / n_companies:.4g} or more."
            )

    def expected_seconds(self, n_companies: int, n_groupings: int) -> float:
        """About how long one day's weights take."""
        rank = min(n_companies, CORRELATION_ROWS)
        one_grouping = 1.5e-10 * rank**2 * (rank + n_companies) + 6e-5 * n_companies
        return 3e-4 * n_companies + n_groupings * one_grouping

    def weights(self, returns: Floats) -> Floats:
        """Weights on the columns of an array, from cash: for an objective that makes its own."""
        table = pd.DataFrame(returns)
        nothing = pd.Series(0, table.columns)
        return self.allocate(table, nothing, held=nothing, companies=pd.DataFrame()).to_numpy()

    def allocate(
        self, returns: pd.DataFrame, groups: pd.Series, *, held: pd.Series, companies: pd.DataFrame
    ) -> pd.Series:
        """Weights on companies that sum to 1."""
        groupings = pd.DataFrame(pd.factorize(groups)[0][None], columns=groups.index)
        weights = self.allocate_many(
            returns, groupings, held=held.to_frame().T, companies=companies
        )
        return weights.iloc[0]

    def allocate_many(
        self,
        returns: pd.DataFrame,
        groupings: pd.DataFrame,
        *,
        held: pd.DataFrame,
        companies: pd.DataFrame,
    ) -> pd.DataFrame:
        """The same for several groupings on one day, which share most of the work."""
        model = fit_group_model(returns.to_numpy())
        cap = self.max_weight or max(USUAL_CAP, EQUAL_SHARES_ALLOWED / returns.shape[1])
        tradable = np.asarray(companies.get("tradable", True), dtype=bool)
        holdings = held.to_numpy(float)
        weights = np.empty_like(holdings)
        distinct, kinds = np.unique(groupings.to_numpy(int), axis=0, return_inverse=True)
        for kind, labels in enumerate(distinct):
            covariance = relative_covariance(model, labels)
            for row in np.flatnonzero(kinds == kind):
                own = holdings[row]
                lowest = np.where(tradable, 0.0, own)
                highest = np.where(tradable, cap, own)
                weights[row] = least_variance(covariance, own, lowest, highest, self.charge)
        return pd.DataFrame(weights, groupings.index, groupings.columns)


def relative_covariance(model: GroupModel, labels: Labels) -> Covariance:
    """The forecast, in units of the variance of equal weights."""
    n_companies = len(labels)
    has_groups = 1 < len(np.unique(labels)) < n_companies
    covariance = model.covariance(labels if has_groups else None)
    unit = covariance.variances(np.full((n_companies, 1), 1 / n_companies))[0]
    return Covariance(covariance.common / np.sqrt(unit), covariance.own / unit)
