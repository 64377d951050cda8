"""How a window of returns becomes one row of features for each company."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from peermap.core.errors import InputError
from peermap.core.protocols import Floats


def standardise(returns: Floats) -> Floats:
    """Give each column mean 0 and variance 1; a constant column becomes 0."""
    spread = returns.std(axis=0)
    return (returns - returns.mean(axis=0)) / np.where(spread > 0, spread, 1)


def market_residuals(returns: Floats) -> Floats:
    """Standardised residuals of each company's regression on the equal-weight market."""
    centred = returns - returns.mean(axis=0)
    market = standardise(centred.mean(axis=1, keepdims=True))
    return standardise(centred - market * (market * centred).mean(axis=0))


def cleaned(returns: Floats) -> Floats:
    """Standardised returns in which no day and no jump dominates, and recent days count more."""
    scaled = standardise(returns)
    spread = scaled.std(axis=1, keepdims=True)
    scaled = np.clip(scaled / np.where(spread > 0, spread, 1), -3, 3)
    age = np.arange(len(returns))[::-1, None] / len(returns)
    return scaled * np.sqrt(0.5 ** (age / 0.4))


FEATURES: dict[str, Callable[[Floats], Floats]] = {
    "raw": np.asarray,
    "standardised": standardise,
    "residual": market_residuals,
    "cleaned": cleaned,
}


def to_features(returns: pd.DataFrame, kind: str) -> pd.DataFrame:
    """Turn returns with no gaps (days, companies) into features (companies, features)."""
    if kind not in FEATURES:
        raise InputError(f"Unknown features '{kind}'. Choose from: {', '.join(FEATURES)}.")
    return pd.DataFrame(FEATURES[kind](returns.to_numpy()).T, index=returns.columns, copy=False)
