"""How a window of returns becomes one row of features for each company."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from peermap.core.errors import InputError
from peermap.core.protocols import Floats, Labels

CLIP = 3  # in units of a day's spread across companies
# Between correlations (0), which forget that volatile companies move their peers' mean the most,
# and covariances (1), which see little else.
VOLATILITY_POWER = 0.75
# A day of this age counts half, one of twice the age a third, and so on. It is in rows, so that
# weekly and monthly data, which have none to spare, are weighted more evenly.
HALF_WEIGHT_AGE = 126
FEWEST_FOR_A_MEAN = 5
# The scaling whose returns go through `country_residuals` first.
WITHIN_COUNTRY = "within_country"


def standardise(returns: Floats) -> Floats:
    """Give each column mean 0 and variance 1; a constant column becomes 0."""
    # The spread of a constant column is rounding error, which must not be blown up.
    spread = np.where(np.ptp(returns, axis=0) > 0, returns.std(axis=0), np.inf)
    return (returns - returns.mean(axis=0)) / spread


def market_residuals(returns: Floats) -> Floats:
    """Standardised residuals of each company's regression on the equal-weight market."""
    centred = returns - returns.mean(axis=0)
    market = standardise(centred.mean(axis=1, keepdims=True))
    return standardise(centred - market * (market * centred).mean(axis=0))


def cleaned(returns: Floats) -> Floats:
    """Returns relative to the market, in which no company, day or jump dominates."""
    scaled = standardise(returns) * returns.std(axis=0) ** VOLATILITY_POWER
    scaled = np.clip(standardise(scaled.T).T, -CLIP, CLIP)  # a crash counts as one day
    age = np.arange(len(returns))[::-1, None]
    return scaled / np.sqrt(1 + age / HALF_WEIGHT_AGE)


def country_residuals(returns: Floats, countries: Labels) -> Floats:
    """What each company's regression on the mean of its own country leaves."""
    residuals = returns - returns.mean(axis=0)
    market = residuals.mean(axis=1, keepdims=True)
    for country in np.unique(countries):
        own = residuals[:, countries == country]
        # Among a few companies, the mean is mostly their own news.
        is_large = own.shape[1] >= FEWEST_FOR_A_MEAN
        index = standardise(own.mean(axis=1, keepdims=True) if is_large else market)
        residuals[:, countries == country] = own - index * (index * own).mean(axis=0)
    return residuals


def scale_table(table: Floats) -> Floats:
    """Put columns with any units, tails and gaps (companies, features) on one scale.

    Values near a column's median keep their spacing, far ones count by their logarithm, and a
    gap counts as the median. Each column must have a value.
    """
    deviations = np.nan_to_num(table - np.nanmedian(table, axis=0))
    typical = [_typical_size(column) for column in deviations.T]
    return standardise(np.arcsinh(deviations / typical))


def _typical_size(deviations: Floats) -> float:
    sizes = np.abs(deviations[deviations != 0])
    if len(sizes) == 0:
        return 1.0
    return float(np.median(sizes))


def unit_strength(points: Floats) -> Floats:
    """Centre and scale points so that their similarities have a sum of squares of 1.

    Blocks so scaled have an equal say, however many columns of noise one of them has.
    """
    centred = points - points.mean(axis=0)
    return centred / (np.sqrt(np.linalg.norm(centred.T @ centred)) or 1)


FEATURES: dict[str, Callable[[Floats], Floats]] = {
    "raw": np.asarray,
    "standardised": standardise,
    "residual": market_residuals,
    "cleaned": cleaned,
    WITHIN_COUNTRY: cleaned,
}


def to_features(returns: pd.DataFrame, kind: str) -> pd.DataFrame:
    """Turn returns with no gaps (days, companies) into features (companies, features)."""
    if kind not in FEATURES:
        raise InputError(f"Unknown features '{kind}'. Choose from: {', '.join(FEATURES)}.")
    return pd.DataFrame(FEATURES[kind](returns.to_numpy()).T, index=returns.columns, copy=False)
