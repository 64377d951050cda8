"""Tests of whether one strategy beats another, in Sharpe ratio or in variance.

References
----------
Ledoit and Wolf (2008), Journal of Empirical Finance 15, 850-859; (2011), Wilmott 55, 86-89.
Romano and Wolf (2005), Econometrica 73, 1237-1282.
"""

import warnings
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import ndtr

from peermap.core.counts import check_count
from peermap.core.errors import DataWarning, InputError
from peermap.core.protocols import Flags, Floats, Labels
from peermap.statistics.hac import long_run_variance
from peermap.statistics.measures import SHARPE_RATIO, Measure
from peermap.statistics.sharpe import (
    checked_returns,
    draw_counts,
    has_heavy_day,
    largest_day_share,
    periods_of,
    sharpe_ratios,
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
    sharpe_a, sharpe_b : float
        The Sharpe ratios of the two strategies.
    difference : float
        ``sharpe_a - sharpe_b``.
    standard_error : float
        Of the difference.
    pvalue : float
        Two-sided, for the hypothesis that the Sharpe ratios are equal.
    method : str
        The method that was asked for.
    block_size : int or None
        Length of the bootstrap's blocks; None for the other methods.

    Examples
    --------
    >>> import numpy as np
    >>> import peermap
    >>> a, b = np.random.default_rng(0).normal(0, 0.01, size=(2, 500))
    >>> result = peermap.sharpe_difference(a, b)
    >>> result.difference == result.sharpe_a - result.sharpe_b
    True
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
    periods_per_year: float | None = None,
    block_size: int | None = None,
    samples: int = 4999,
    seed: int = 0,
) -> SharpeDifference:
    """Ledoit and Wolf's test that two strategies have the same Sharpe ratio.

    It allows for correlation between the two, autocorrelation and volatility clustering.

    Parameters
    ----------
    a, b : array-like of shape (days,)
        Excess returns over the same days, as fractions or in percent.
    method : {"hac", "prewhitened", "bootstrap"}
        ``"hac"`` and ``"prewhitened"`` use the normal approximation. ``"bootstrap"``, the
        studentised circular block bootstrap, is more accurate in short samples.
    periods_per_year : float, optional
        Annualises the ratios, and does not affect the p-value. By default it is read from the
        dates of `a`, and is 252 where there are none.
    block_size : int, optional
        For the bootstrap. The default is the cube root of the number of returns, or `arch`'s
        Politis-White length if that is longer.
    samples, seed : int
        How many resamples the bootstrap draws, and from which seed.

    Returns
    -------
    SharpeDifference
        The two ratios, their difference with its standard error, and a two-sided p-value.

    Warns
    -----
    DataWarning
        When one day carries so much of a series' variance that the p-value is doubtful.

    Examples
    --------
    >>> import numpy as np
    >>> import peermap
    >>> a, b = np.random.default_rng(0).normal(0, 0.01, size=(2, 500))
    >>> peermap.sharpe_difference(a, b).pvalue < 0.05
    False
    >>> peermap.sharpe_difference(a + 0.005, b).pvalue < 0.05
    True
    """
    if method not in METHODS:
        raise InputError(f"Unknown method {method!r}. Choose from {', '.join(METHODS)}.")
    periods_per_year = periods_of(a, periods_per_year)
    pair = _checked_pair(a, b)
    ratio_a, ratio_b = sharpe_ratios(pair)
    error = standard_error(pair, prewhiten=method != "hac")
    statistic = abs(studentised(ratio_a - ratio_b, error))
    if method == "bootstrap":
        if block_size is None:
            block_size = _block_size(pair)
        pvalue = _bootstrap_pvalue(pair, statistic, block_size, samples, seed)
    else:
        block_size = None
        pvalue = float(2 * ndtr(-statistic))
    to_annual = np.sqrt(periods_per_year)
    sharpe_a = float(ratio_a * to_annual)
    sharpe_b = float(ratio_b * to_annual)
    return SharpeDifference(
        sharpe_a=sharpe_a,
        sharpe_b=sharpe_b,
        difference=sharpe_a - sharpe_b,
        standard_error=float(error * to_annual),
        pvalue=pvalue,
        method=method,
        block_size=block_size,
    )


def standard_error(
    pair: Floats, measure: Measure = SHARPE_RATIO, *, prewhiten: bool = False
) -> float:
    """HAC standard error of the difference in a one-period `measure` of `pair` (days, 2)."""
    moments, gradient = _linearised(pair, measure)
    variance = long_run_variance(moments, gradient, prewhiten=prewhiten)
    return float(np.sqrt(max(variance, 0) / len(pair)))


def studentised(difference: ArrayLike, error: ArrayLike) -> Floats:
    """A difference over its standard error; zero for a strategy against a multiple of itself."""
    return np.where(np.abs(difference) < ROUNDING, 0, difference) / np.maximum(error, ROUNDING)


def bootstrap_statistics(
    returns: Floats,
    pairs: Labels,
    block_size: int,
    samples: int,
    seed: int,
    measure: Measure = SHARPE_RATIO,
    is_own_day: Flags | None = None,
) -> Floats:
    """Centred, studentised differences in a `measure`, as (samples, pairs).

    Each row of `pairs` names two columns of `returns`. All share the same circular block
    resamples, which keeps the dependence between them. If `is_own_day` places the returns in a
    longer calendar, blocks are drawn from that, and those that start on other days are skipped.
    """
    if is_own_day is None:
        is_own_day = np.ones(len(returns), dtype=bool)
    days = len(is_own_day)
    a, b = pairs.T
    scaled = returns / returns.std(axis=0)
    observed = measure.of(scaled)
    level = _block_means(scaled, block_size)
    square = _block_means(scaled**2, block_size)
    level_squared = level**2
    level_by_square = level * square
    square_squared = square**2
    across = [left[:, a] * right[:, b] for left in (level, square) for right in (level, square)]

    def statistics(starts: Labels) -> Floats:
        counts = draw_counts(starts, days)[:, is_own_day]
        n_blocks = counts.sum(axis=1, keepdims=True)
        shares = counts / n_blocks
        mean = shares @ level
        second = shares @ square
        shift = measure.value(mean, second - mean**2, n_blocks * block_size) - observed
        # A block moves the measure by u * level + v * square; `spread` is the variance
        # of the difference between two such moves.
        u, v = measure.slopes(mean, second)
        centre = u * mean + v * second
        alone = (
            u**2 * (shares @ level_squared)
            + 2 * u * v * (shares @ level_by_square)
            + v**2 * (shares @ square_squared)
        )
        slopes = [left[:, a] * right[:, b] for left in (u, v) for right in (u, v)]
        together = sum(
            slope * (shares @ blocks) for slope, blocks in zip(slopes, across, strict=True)
        )
        spread = alone[:, a] + alone[:, b] - 2 * together - (centre[:, a] - centre[:, b]) ** 2
        return studentised(shift[:, a] - shift[:, b], np.sqrt(spread.clip(0) / n_blocks))

    random = np.random.default_rng(seed)
    batches = []
    with np.errstate(all="ignore"):
        for drawn in range(0, samples, SAMPLES_AT_ONCE):
            size = min(SAMPLES_AT_ONCE, samples - drawn)
            batches.append(statistics(random.integers(days, size=(size, days // block_size))))
    null = np.vstack(batches)
    # A resample in which a series is constant counts against rejecting.
    return np.where(np.isnan(null), np.inf, null)


def usual_block_size(days: int) -> int:
    """A block length that needs no estimate, so that many pairs can share it."""
    return round(days ** (1 / 3))


def upper_tail(null: Floats, statistic: float | Floats) -> float:
    """The share of resamples at or above a statistic, counting the data as one of them."""
    return float((1 + (null >= statistic).sum()) / (1 + len(null)))


def step_down(statistics: Floats, null: Floats) -> Floats:
    """Romano and Wolf's one-sided p-values, which bound the chance of any false claim in a family.

    `null` (samples, hypotheses) holds the centred bootstrap draws of `statistics`.
    """
    order = np.argsort(-statistics)
    steps = [
        upper_tail(null[:, order[rank:]].max(axis=1), statistics[hypothesis])
        for rank, hypothesis in enumerate(order)
    ]
    pvalues = np.empty(len(order))
    pvalues[order] = np.maximum.accumulate(steps)
    return pvalues


def _bootstrap_pvalue(
    pair: Floats, statistic: Floats, block_size: int, samples: int, seed: int
) -> float:
    longest = len(pair) // 4
    if block_size not in range(1, longest + 1):
        raise InputError(
            f"`block_size` must be a whole number from 1 to {longest} (a quarter of the returns), "
            f"not {block_size}."
        )
    check_count(samples, "`samples`")
    check_count(seed, "`seed`", least=0)
    null = bootstrap_statistics(pair, np.array([[0, 1]]), int(block_size), samples, seed)
    return upper_tail(np.abs(null[:, 0]), statistic)


def _block_means(values: Floats, block_size: int) -> Floats:
    """Row t holds the means over the block that starts on day t, wrapping round at the end."""
    totals = values
    for lag in range(1, block_size):
        totals = totals + np.roll(values, -lag, axis=0)
    return totals / block_size


def _linearised(pair: Floats, measure: Measure) -> tuple[Floats, Floats]:
    """Centred returns and squares (days, 4), and the difference's gradient in their means."""
    # The bandwidth and the prewhitening depend a little on the unit, and Ledoit and Wolf work in
    # percent. Fractions and basis points are brought to it, so all three give one answer.
    hundreds = np.round(np.log10(pair.std(axis=0).max() / 2) / 2)
    pair = pair / 100.0**hundreds
    moments = np.hstack([pair, pair**2])
    means = moments.mean(axis=0)
    # The second series is subtracted, so its slopes change sign.
    gradient = np.concatenate(measure.slopes(means[:2], means[2:])) * [1, -1, 1, -1]
    return moments - means, gradient


def _block_size(pair: Floats) -> int:
    from arch.bootstrap import optimal_block_length  # takes seconds to import

    moments, gradient = _linearised(pair, SHARPE_RATIO)
    with np.errstate(all="ignore"):
        length = optimal_block_length(moments @ gradient)["circular"].fillna(1).item()
    return int(np.clip(np.ceil(length), usual_block_size(len(pair)), len(pair) // 4))


def _checked_pair(a: ArrayLike, b: ArrayLike) -> Floats:
    columns = [checked_returns(a, "a"), checked_returns(b, "b")]
    if len(columns[0]) != len(columns[1]):
        raise InputError(
            f"`a` has {len(columns[0])} returns and `b` has {len(columns[1])}. Give both over the "
            "same days."
        )
    if isinstance(a, pd.Series) and isinstance(b, pd.Series) and not a.index.equals(b.index):
        raise InputError("`a` and `b` have different dates. Align them: a.align(b, join='inner').")
    for name, column in zip("ab", columns, strict=True):
        if has_heavy_day(column):
            warnings.warn(
                f"One day carries {largest_day_share(column):.0%} of the variance of {name}. The "
                "test needs finite fourth moments, so its p-value is doubtful.",
                DataWarning,
                stacklevel=3,
            )
    return np.column_stack(columns)
