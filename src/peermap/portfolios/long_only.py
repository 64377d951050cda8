"""The highest Sharpe ratio without short sales."""

from dataclasses import dataclass

from peermap.core.protocols import Floats
from peermap.portfolios.capped import CappedTangency

# Weights that sum to 1, and whose absolute values do too, have no negative among them.
NO_SHORTS = CappedTangency(max_leverage=1)


@dataclass(frozen=True)
class LongOnly:
    """The highest Sharpe ratio without short sales; least variance if no mean is positive."""

    def weights(self, returns: Floats) -> Floats:
        """Map returns (days, groups) to weights (groups,) that sum to 1."""
        return NO_SHORTS.weights(returns)

    def weights_from_moments(self, means: Floats, covariances: Floats) -> Floats:
        """Map (batch, groups) and (batch, groups, groups) to weights (batch, groups)."""
        return NO_SHORTS.weights_from_moments(means, covariances)
