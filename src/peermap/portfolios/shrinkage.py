"""The capped tangency portfolio on estimates that are shrunk against noise."""

from dataclasses import dataclass

import numpy as np

from peermap.core.errors import InputError
from peermap.core.protocols import Floats
from peermap.portfolios.capped import check_cap
from peermap.portfolios.max_sharpe import max_sharpe_from_days
from peermap.portfolios.moments import centre


@dataclass(frozen=True)
class Shrinkage:
    """Capped tangency on a Ledoit-Wolf covariance and means shrunk to their average.

    Parameters
    ----------
    max_leverage
        The most that the absolute weights may sum to.
    shrink_means
        Whether to pull the means together by the share of their spread that noise explains.
    """

    max_leverage: float = 2.0
    shrink_means: bool = True

    def __post_init__(self) -> None:
        check_cap(self.max_leverage)
        if self.shrink_means not in (True, False):
            raise InputError(f"shrink_means must be true or false, not {self.shrink_means!r}.")

    def weights(self, returns: Floats) -> Floats:
        """Map returns (days, groups) to weights (groups,) that sum to 1."""
        means, deviations = centre(returns)
        if self.shrink_means:
            means = shrunk_means(means, deviations)
        intensity = ledoit_wolf_intensity(deviations)
        ridge = intensity * float(np.vdot(deviations, deviations)) / len(means)
        deviations *= np.sqrt(1 - intensity)
        return max_sharpe_from_days(means, deviations, self.max_leverage, ridge)


def shrunk_means(means: Floats, deviations: Floats) -> Floats:
    """An empirical Bayes estimate, in the manner of James and Stein."""
    n_days, n_groups = deviations.shape
    gaps, daily_totals = means - means.mean(), deviations.sum(axis=1)
    # The spread that sampling error alone would give, if the true means were all equal.
    noise = (np.vdot(deviations, deviations) - daily_totals @ daily_totals / n_groups) / n_days
    spread = gaps @ gaps
    return means - gaps * (noise / spread if spread > max(noise, 0) else 1)


def ledoit_wolf_intensity(deviations: Floats) -> float:
    """The weight of the scaled identity in Ledoit and Wolf's (2004) covariance.

    It equals scikit-learn's ``ledoit_wolf_shrinkage``, which forms a groups-by-groups matrix
    however few the days are.
    """
    n_days, n_groups = deviations.shape
    # Both products have the same sum of squares, so take the smaller.
    product = deviations.T @ deviations if n_groups < n_days else deviations @ deviations.T
    squares = np.vdot(product, product)
    by_day = np.einsum("ij,ij->i", deviations, deviations)
    error = by_day @ by_day - squares / n_days
    distance = squares - by_day.sum() ** 2 / n_groups
    return float(min(max(error / distance, 0), 1)) if distance > 0 else 0.0
