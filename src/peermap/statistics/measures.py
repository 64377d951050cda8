"""What two strategies are compared on: smooth functions of the mean and the mean square."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from peermap.core.protocols import Floats
from peermap.statistics.sharpe import ratio_of_moments


@dataclass(frozen=True)
class Measure:
    """A figure of a series of returns, for which higher is better.

    Attributes
    ----------
    value
        From the mean, the ``ddof=0`` variance and the number of days.
    slopes
        Its derivatives by the mean and by the mean square, from those two.
    """

    value: Callable[[Floats, Floats, int | Floats], Floats]
    slopes: Callable[[Floats, Floats], tuple[Floats, Floats]]

    def of(self, returns: Floats) -> Floats:
        """The figure of each column of `returns` (days, strategies)."""
        return self.value(returns.mean(axis=0), returns.var(axis=0), len(returns))


def _sharpe_slopes(mean: Floats, second: Floats) -> tuple[Floats, Floats]:
    cube = (second - mean**2) ** 1.5
    return second / cube, -mean / (2 * cube)


def _low_variance(mean: Floats, variance: Floats, days: int | Floats) -> Floats:
    return -np.log(variance * days / (days - 1))


def _low_variance_slopes(mean: Floats, second: Floats) -> tuple[Floats, Floats]:
    variance = second - mean**2
    return 2 * mean / variance, -1 / variance


SHARPE_RATIO = Measure(ratio_of_moments, _sharpe_slopes)
# Minus the logarithm of the variance, as in Ledoit and Wolf (2011), Wilmott 55, 86-89.
LOW_VARIANCE = Measure(_low_variance, _low_variance_slopes)
