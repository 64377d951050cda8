"""The risk model: a market with moving betas, moving volatilities, and correlations in groups."""

from dataclasses import dataclass

import numpy as np

from peermap.clusterers.ward import cut, ward_tree
from peermap.core.errors import InputError
from peermap.core.protocols import Floats, Labels
from peermap.covariances import moving
from peermap.covariances.factor_models import Covariance
from peermap.covariances.shrinkage import Shocks, group_target, shrink
from peermap.covariances.twins import Twins, find_twins

# The model's constants were chosen for a forecast of this many rows, on sp500 up to 2018.
MONTH = 21
CORRELATION_HALF_LIFE = 250
CORRELATION_ROWS = 1_000
# Recent winners move together, as do losers, and past correlations cannot tell who those are today.
# A trend of one standard deviation gives this exposure, in units of the residual's volatility.
TREND_EXPOSURE = 0.1
TREND_HALF_LIFE = 90
# The first round clips by the volatility of whole returns, and the second by that of residuals.
CLIPPING_ROUNDS = 2
GROUP_COUNTS = (11, 25, 70)
COMPANIES_A_GROUP = 3
# An optimiser leans on whatever hedge looks best, and betas and correlations do not hold still.
# So this share of the market's variance hits companies alike, whatever their betas,
UNHEDGEABLE_SHARE = 0.15
# and this much more of a company's own variance is allowed for.
DRIFT = 0.2
# The market never explains all of a company, even of the only one.
SMALLEST_RESIDUAL_SHARE = 0.03


@dataclass(frozen=True, eq=False)
class GroupModel:
    """What a window of returns says whatever the groups. `fit_group_model` makes it.

    Attributes
    ----------
    factors
        (3, originals): the volatility that each gets from the market, by its beta and regardless,
        and from its trend.
    volatilities, shocks
        The forecast for what the market leaves unexplained, and that part's history.
    """

    twins: Twins
    factors: Floats
    volatilities: Floats
    shocks: Shocks

    def own_groups(self) -> Labels:
        """(levels, companies): Ward's groups of what the market leaves unexplained."""
        lengths = np.linalg.norm(self.shocks.values, axis=0)
        tree = ward_tree((self.shocks.values / np.where(lengths > 0, lengths, 1)).T)
        most = max(len(lengths) // COMPANIES_A_GROUP, 1)
        levels = np.array([cut(tree, min(count, most)) for count in GROUP_COUNTS])
        return levels[:, self.twins.sources]

    def covariance(self, groups: Labels | None) -> Covariance:
        """The forecast for one period, from labels (companies,) or (levels, companies), or none.

        A company whose label is negative is in no group.
        """
        levels = np.empty((0, len(self.twins.sources)), int) if groups is None else groups
        target = group_target(self.shocks, np.atleast_2d(levels)[:, self.twins.originals])
        shrunk = shrink(self.shocks, target)
        own = shrunk.own + DRIFT * target.own
        scale = self.volatilities / np.sqrt(Covariance(shrunk.common, own).diagonal())
        common = np.vstack([self.factors, shrunk.common * scale])
        return self.twins.extend(Covariance(common, own * scale**2))


def fit_group_model(returns: Floats, horizon: float = MONTH) -> GroupModel:
    """Do the work that no grouping changes, on returns (days, companies) with NaN in a gap.

    The forecast is of one row's covariances, on average over the next `horizon` rows.
    """
    deviations = moving.deviations_of(returns)
    deviations = deviations[np.isfinite(deviations).any(axis=1)]
    if not len(deviations):
        raise InputError("No company's returns vary, so there is no risk to measure.")
    twins = find_twins(deviations)
    deviations = deviations.take(twins.originals, axis=1)
    deviations = deviations[np.isfinite(deviations).any(axis=1)]

    totals = moving.volatility_paths(deviations)
    market = moving.market_returns(deviations, totals)
    if not market.any():  # as when two series mirror each other
        market = np.nan_to_num(deviations[:, [np.isfinite(deviations).sum(axis=0).argmax()]])
    market_path = moving.volatility_paths(market, moving.MARKET_MEMORY)
    # A share is expected to follow the market one for one. Something calmer, like a bond, cannot.
    usual_betas = np.minimum(totals.mean(axis=0) / market_path.mean(), 1)
    betas, paths, shocks = _beyond_the_market(deviations, totals, market, market_path, usual_betas)

    market_volatility = _over_horizon(market_path, horizon)
    volatilities = _over_horizon(paths, horizon)
    factors = [
        np.sqrt(1 - UNHEDGEABLE_SHARE) * betas * market_volatility,
        np.sqrt(UNHEDGEABLE_SHARE) * usual_betas * market_volatility,
        TREND_EXPOSURE * _trends(shocks) * volatilities,
    ]
    return GroupModel(twins, np.array(factors), volatilities, _weighted_shocks(shocks))


def forecast_covariance(returns: Floats, horizon: float = MONTH) -> Covariance:
    """The forecast with the model's own groups, as `GroupCovariance` makes it by default."""
    model = fit_group_model(returns, horizon)
    return model.covariance(model.own_groups())


def _beyond_the_market(
    deviations: Floats, totals: Floats, market: Floats, market_path: Floats, usual_betas: Floats
) -> tuple[Floats, Floats, Floats]:
    """Today's betas, the paths of the residuals' volatilities, and clipped residuals in that unit.

    Betas and volatilities learn from clipped residuals, which in turn need both. Hence the rounds.
    """
    residuals = deviations - usual_betas * market
    floor = SMALLEST_RESIDUAL_SHARE * totals
    paths = totals
    for _ in range(CLIPPING_ROUNDS):
        limits = moving.LASTING_MOVE * paths[:-1]
        jumps = residuals - np.clip(residuals, -limits, limits)
        betas = moving.beta_paths(deviations - jumps, market, market_path, usual_betas)
        residuals = deviations - betas[:-1] * market
        paths = floor
        if (np.abs(residuals) > 0).any():
            paths = np.maximum(floor, moving.volatility_paths(residuals, limits=limits))
    shocks = (residuals / paths[:-1])[-CORRELATION_ROWS:]
    return betas[-1], paths, np.clip(shocks, -moving.CLIP, moving.CLIP)


def _over_horizon(paths: Floats, horizon: float) -> Floats:
    """Today's volatilities, or for more than a month a blend with the window's."""
    lasting = min(np.sqrt(MONTH / horizon), 1)
    return np.sqrt(lasting * paths[-1] ** 2 + (1 - lasting) * np.mean(paths**2, axis=0))


def _trends(shocks: Floats) -> Floats:
    """(companies,): how far each has lately outrun the others, in standard deviations."""
    trends = _fading_weights(len(shocks), TREND_HALF_LIFE) @ np.where(np.isnan(shocks), 0, shocks)
    trends -= trends.mean()
    return np.clip(trends / (trends.std() or 1), -moving.CLIP, moving.CLIP)


def _weighted_shocks(shocks: Floats) -> Shocks:
    """Let recent days count most."""
    known = np.isfinite(shocks)
    weights = _fading_weights(len(shocks), CORRELATION_HALF_LIFE)
    values = np.where(known, shocks, 0) * np.sqrt(weights)[:, None]
    lengths = np.linalg.norm(values, axis=0)
    known &= lengths > 0
    values *= np.sqrt(weights @ known) / np.where(lengths > 0, lengths, 1)
    return Shocks(values, known, weights)


def _fading_weights(n_days: int, half_life: int) -> Floats:
    weights = 0.5 ** (np.arange(n_days)[::-1] / half_life)
    return weights / weights.sum()
