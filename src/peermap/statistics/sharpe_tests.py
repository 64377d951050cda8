"""Tests of whether one Sharpe ratio exceeds another.

References
----------
Ledoit and Wolf (2008), Journal of Empirical Finance 15, 850-859.
Romano and Wolf (2005), Econometrica 73, 1237-1282.
"""

import warnings
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import ndtr

from peermap.core.errors import DataWarning, InputError
from peermap.statistics.hac import long_run_variance
from peermap.statistics.sharpe import (
    MIN_DAYS,
    checked_returns,
    draw_counts,
    has_heavy_day,
    largest_day_share,
    ratio_of_moments,
    sharpe_ratio,
)

METHODS = ("hac", "prewhitened", "bootstrap")
# Sharpe ratios of one period that are closer than this differ by rounding only.
ROUNDING = 1e-10
SAMPLES_AT_ONCE = 500


@dataclass(frozen=True)
class SharpeDifference:
    """The outcome of `sharpe_difference`. Ratios and the standard error are annualised.

    Attributes
    ----------
    pvalue
        Two-sided, for the hypothesis that the Sharpe ratios are equal.
    block_size
        Length of the bootstrap's blocks; None for the other methods.
    """

    sharpe_a: float
    sharpe_b: float
    difference: float
    standard_error: float
    pvalue: float
    method: str
    block_size: int | None


def sharpe_difference(
    a: ArrayLike,
    b: ArrayLike,
    method: Literal["hac", "prewhitened", "bootstrap"] = "hac",
    *,
    periods_per_year: float = 252,
    block_size: int | None = None,
    samples: int = 4999,
    seed: int = 0,
) -> SharpeDifference:
    """Ledoit and Wolf's test that two strategies have the same Sharpe ratio.

    It allows for correlation between the two, autocorrelation and volatility clustering.

    Parameters
    ----------
    a, b
        Excess returns over the same days, as fractions or in percent.
    method
        ``"hac"`` and ``"prewhitened"`` use the normal approximation. ``"bootstrap"``, the
        studentised circular block bootstrap, is more accurate in short samples.
    periods_per_year
        Annualises the ratios. It does not affect the p-value.
    block_size, samples, seed
        For the bootstrap. The default block is the cube root of the number of returns, or
        `arch`'s Politis-White length if that is longer.

    Warns
    -----
    DataWarning
        When one day carries so much of a series' variance that the p-value is doubtful.
    """
    if method not in METHODS:
        raise InputError(f"Unknown method {method!r}. Choose from {', '.join(METHODS)}.")
    if not periods_per_year > 0:
        raise InputError(f"periods_per_year must be above 0, not {periods_per_year}.")
    pair = _checked_pair(a, b)
    ratios = sharpe_ratio(pair, 1)
    error = standard_error(pair, prewhiten=method != "hac")
    statistic = abs(studentised(ratios[0] - ratios[1], error))
    if method == "bootstrap":
        block_size = _block_size(pair) if block_size is None else block_size
        if block_size not in range(1, len(pair) // 4 + 1) or samples < 1:
            raise InputError(
                f"The bootstrap needs a block_size from 1 to {len(pair) // 4} (a quarter of the "
                f"returns) and at least 1 sample, not {block_size} and {samples}."
            )
        null = bootstrap_statistics(pair, np.array([[0, 1]]), int(block_size), samples, seed)
        pvalue = upper_tail(np.abs(null[:, 0]), statistic)
    else:
        block_size, pvalue = None, float(2 * ndtr(-statistic))
    first, second, error = (float(x * np.sqrt(periods_per_year)) for x in (*ratios, error))
    return SharpeDifference(first, second, first - second, error, pvalue, method, block_size)


def standard_error(pair: np.ndarray, *, prewhiten: bool = False) -> float:
    """HAC standard error of the difference in one-period Sharpe ratios of `pair` (days, 2)."""
    moments, gradient = _linearised(pair)
    variance = long_run_variance(moments, gradient, prewhiten=prewhiten)
    return float(np.sqrt(max(variance, 0) / len(pair)))


def studentised(difference: ArrayLike, error: ArrayLike) -> np.ndarray:
    """A difference over its standard error; zero for a strategy against a multiple of itself."""
    return np.where(np.abs(difference) < ROUNDING, 0, difference) / np.maximum(error, ROUNDING)


def bootstrap_statistics(
    returns: np.ndarray, pairs: np.ndarray, block_size: int, samples: int, seed: int
) -> np.ndarray:
    """Centred, studentised differences in Sharpe ratios, as (samples, pairs).

    Each row of `pairs` names two columns of `returns`. All share the same circular block
    resamples, which keeps the dependence between them.
    """
    days, n_blocks = len(returns), len(returns) // block_size
    a, b = pairs.T
    scaled = returns / returns.std(axis=0)
    observed = sharpe_ratio(scaled, 1)
    # Row t holds the means over the block that starts on day t.
    level, square = (
        sum((np.roll(power, -lag, axis=0) for lag in range(1, block_size)), power) / block_size
        for power in (scaled, scaled**2)
    )
    own = [level, square, level**2, level * square, square**2]
    across = [left[:, a] * right[:, b] for left in (level, square) for right in (level, square)]

    def statistics(starts: np.ndarray) -> np.ndarray:
        shares = draw_counts(starts, days) / n_blocks
        mean, second, ll, ls, ss = (shares @ blocks for blocks in own)
        variance = second - mean**2
        shift = ratio_of_moments(mean, variance, n_blocks * block_size) - observed
        # A block moves a Sharpe ratio by u * level + v * square; `spread` is the variance
        # of the difference between two such moves.
        u, v = _slopes(mean, second)
        centre = u * mean + v * second
        alone = u**2 * ll + 2 * u * v * ls + v**2 * ss
        slopes = [left[:, a] * right[:, b] for left in (u, v) for right in (u, v)]
        together = sum(w * (shares @ blocks) for w, blocks in zip(slopes, across, strict=True))
        spread = alone[:, a] + alone[:, b] - 2 * together - (centre[:, a] - centre[:, b]) ** 2
        return studentised(shift[:, a] - shift[:, b], np.sqrt(spread.clip(0) / n_blocks))

    random = np.random.default_rng(seed)
    sizes = np.diff([*range(0, samples, SAMPLES_AT_ONCE), samples])
    with np.errstate(all="ignore"):
        null = np.vstack([statistics(random.integers(days, size=(n, n_blocks))) for n in sizes])
    # A resample in which a series is constant counts against rejecting.
    return np.where(np.isnan(null), np.inf, null)


def usual_block_size(days: int) -> int:
    """A block length that needs no estimate, so that many pairs can share it."""
    return round(days ** (1 / 3))


def upper_tail(null: np.ndarray, statistic: ArrayLike) -> float:
    """The share of resamples at or above a statistic, counting the data as one of them."""
    return float((1 + (null >= statistic).sum()) / (1 + len(null)))


def romano_wolf(statistics: np.ndarray, null: np.ndarray) -> np.ndarray:
    """One-sided step-down p-values, which bound the chance of any false claim in a family.

    `null` (samples, hypotheses) holds the centred bootstrap draws of `statistics`.
    """
    order = np.argsort(-statistics)
    steps = [
        upper_tail(null[:, order[rank:]].max(axis=1), statistics[hypothesis])
        for rank, hypothesis in enumerate(order)
    ]
    return np.maximum.accumulate(steps)[np.argsort(order)]


def _slopes(mean: np.ndarray, second: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Derivatives of a Sharpe ratio by the mean and by the mean square."""
    cube = (second - mean**2) ** 1.5
    return second / cube, -mean / (2 * cube)


def _linearised(pair: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Centred returns and squares (days, 4), and the difference's gradient in their means."""
    # The bandwidth and the prewhitening depend a little on the unit, and Ledoit and Wolf work in
    # percent. Fractions and basis points are brought to it, so all three give one answer.
    pair = pair / 100.0 ** np.round(np.log10(pair.std(axis=0).max() / 2) / 2)
    moments = np.hstack([pair, pair**2])
    means = moments.mean(axis=0)
    return moments - means, np.concatenate(_slopes(means[:2], means[2:])) * [1, -1, 1, -1]


def _block_size(pair: np.ndarray) -> int:
    from arch.bootstrap import optimal_block_length  # takes seconds to import

    moments, gradient = _linearised(pair)
    with np.errstate(all="ignore"):
        length = optimal_block_length(moments @ gradient)["circular"].fillna(1).item()
    return int(np.clip(np.ceil(length), usual_block_size(len(pair)), len(pair) // 4))


def _checked_pair(a: ArrayLike, b: ArrayLike) -> np.ndarray:
    columns = [checked_returns(a, "a", MIN_DAYS), checked_returns(b, "b", MIN_DAYS)]
    if len(columns[0]) != len(columns[1]):
        raise InputError(
            f"a has {len(columns[0])} returns and b has {len(columns[1])}. Give both over the "
            "same days."
        )
    if isinstance(a, pd.Series) and isinstance(b, pd.Series) and not a.index.equals(b.index):
        raise InputError("a and b have different dates. Align them: a.align(b, join='inner').")
    for name, column in zip("ab", columns, strict=True):
        if has_heavy_day(column):
            warnings.warn(
                f"One day carries {largest_day_share(column):.0%} of the variance of {name}. The "
                "test needs finite fourth moments, so its p-value is doubtful.",
                DataWarning,
                stacklevel=3,
            )
    return np.column_stack(columns)
