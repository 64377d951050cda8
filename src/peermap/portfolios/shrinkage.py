"""The capped tangency portfolio on estimates that are shrunk against noise."""

from dataclasses import dataclass

import numpy as np

from peermap.core.errors import InputError
from peermap.core.protocols import Floats
from peermap.portfolios.capped import check_cap
from peermap.portfolios.max_sharpe import max_sharpe_from_days
from peermap.statistics.covariance import centre, ledoit_wolf_intensity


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

    def expected_seconds(self, n_groups: int, n_groupings: int) -> float:
        """About how long one day's weights take."""
        return n_groupings * (3e-4 + 4e-10 * n_groups**3)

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
    gaps = means - means.mean()
    daily_totals = deviations.sum(axis=1)
    # The spread that sampling error alone would give, if the true means were all equal.
    noise = (np.vdot(deviations, deviations) - daily_totals @ daily_totals / n_groups) / n_days
    spread = gaps @ gaps
    if spread <= max(noise, 0):  # noise explains all of it
        return means - gaps
    return means - gaps * (noise / spread)
