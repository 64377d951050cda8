"""Which of many strategies beat a benchmark, and which could be the best of them.

References
----------
Romano and Wolf (2005), Econometrica 73, 1237-1282.
Hansen, Lunde and Nason (2011), Econometrica 79, 453-497.
"""

from numbers import Real

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from peermap.core.counts import check_count
from peermap.core.errors import InputError
from peermap.core.protocols import Floats
from peermap.statistics.comparisons import SAMPLES, Comparisons, first_alike, run_tests
from peermap.statistics.measures import LOW_VARIANCE, SHARPE_RATIO, Measure
from peermap.statistics.sharpe import checked_returns, periods_of
from peermap.statistics.sharpe_tests import usual_block_size

# arch holds a number for each resample and pair of strategies: 0.8 GB at this size.
MOST_DRAWS_OF_PAIRS = 100_000_000


def romano_wolf(
    returns: ArrayLike,
    benchmark: str | ArrayLike,
    *,
    periods_per_year: float | None = None,
    samples: int = SAMPLES,
    seed: int = 0,
) -> pd.DataFrame:
    """Romano and Wolf's step-down: which strategies beat a benchmark, allowing for all tried.

    Claiming every row whose adjusted p-value is 0.05 or less gives a chance of at most about 5%
    of any false claim. The statistics are Ledoit and Wolf's, in a circular block bootstrap.

    Parameters
    ----------
    returns : array-like of shape (days, strategies)
        Excess returns of every strategy that was tried.
    benchmark : str or array-like of shape (days,)
        The name of one of those columns, or excess returns over the same days.
    periods_per_year : float, optional
        Annualises the differences. By default it is read from the dates, or else is 252.
    samples, seed : int
        How many resamples the bootstrap draws, and from which seed.

    Returns
    -------
    DataFrame
        One row a strategy, with the columns of `Verdict.tests`. The p-values are one-sided:
        ``pvalue_adjusted`` for a higher Sharpe ratio, and ``variance_pvalue_adjusted`` for a lower
        variance.

    Examples
    --------
    >>> import numpy as np
    >>> import peermap
    >>> returns = np.random.default_rng(0).normal(0, 0.01, size=(500, 4))
    >>> returns[:, 1] += 0.005
    >>> tests = peermap.romano_wolf(returns[:, 1:], returns[:, 0])
    >>> (tests["pvalue_adjusted"] <= 0.05).tolist()
    [True, False, False]
    """
    check_count(samples, "`samples`")
    check_count(seed, "`seed`", least=0)
    strategies = _checked_table(returns)
    rival_name = "benchmark"
    if isinstance(benchmark, str):
        if benchmark not in strategies:
            raise InputError(f"`returns` has no column {benchmark!r} to be the `benchmark`.")
        rival_name = benchmark
        benchmark = strategies.pop(benchmark)
    rival = checked_returns(benchmark, "benchmark")
    have_dates = isinstance(returns, pd.DataFrame) and isinstance(benchmark, pd.Series)
    if len(rival) != len(strategies) or (
        have_dates and not strategies.index.equals(pd.Series(benchmark).index)
    ):
        raise InputError("`returns` and `benchmark` cover different days. Align them first.")
    if strategies.empty:
        raise InputError("`returns` has no strategy besides the `benchmark`.")
    count = strategies.shape[1]
    by_position = pd.DataFrame(np.column_stack([strategies, rival]))
    pairs = pd.DataFrame({"strategy": range(count), "benchmark": count, "kind": rival_name})
    year = periods_of(returns, periods_per_year)
    tests = run_tests([Comparisons(by_position, pairs)], year, seed, samples)
    return tests.assign(strategy=strategies.columns, benchmark=rival_name)


def model_confidence_set(
    returns: ArrayLike, *, level: float = 0.05, samples: int = SAMPLES, seed: int = 0
) -> pd.DataFrame:
    """Hansen, Lunde and Nason's set of strategies that could be the best, computed by `arch`.

    It needs no benchmark. There is one set for the highest Sharpe ratio and one for the lowest
    variance. A large set means that the data cannot tell its members apart.

    Parameters
    ----------
    returns : array-like of shape (days, strategies)
        Excess returns. Strategies with the same returns count as one.
    level : float
        The chance that the set misses the best strategy.
    samples, seed : int
        How many circular block resamples are drawn, and from which seed.

    Returns
    -------
    DataFrame
        One row a ``strategy``: ``sharpe_pvalue``, ``in_sharpe_set``, ``variance_pvalue`` and
        ``in_variance_set``. A strategy is in a set if its p-value is above `level`.

    Examples
    --------
    >>> import numpy as np
    >>> import peermap
    >>> returns = np.random.default_rng(0).normal(0, 0.01, size=(500, 3))
    >>> returns[:, 2] *= 2
    >>> peermap.model_confidence_set(returns)["in_variance_set"].tolist()
    [True, True, False]
    """
    check_count(samples, "`samples`", least=2)
    check_count(seed, "`seed`", least=0)
    if not (isinstance(level, Real) and 0 < level < 1):
        raise InputError(f"`level` lies between 0 and 1, as 0.05 does, not {level!r}.")
    strategies = _checked_table(returns)
    if samples * strategies.shape[1] ** 2 > MOST_DRAWS_OF_PAIRS:
        raise InputError(
            f"A confidence set of {strategies.shape[1]:,} strategies needs too much memory. Give "
            "fewer strategies or `samples`."
        )
    table = pd.DataFrame({"strategy": strategies.columns})
    for name, measure in {"sharpe": SHARPE_RATIO, "variance": LOW_VARIANCE}.items():
        losses = pd.DataFrame(_losses(strategies.to_numpy(), measure))
        # arch divides by the spread of each pair's difference, which is 0 for equal losses.
        firsts = first_alike(losses)
        pvalues = _set_pvalues(losses[firsts.unique()], samples, seed)
        table[f"{name}_pvalue"] = firsts.map(pvalues)
        table[f"in_{name}_set"] = table[f"{name}_pvalue"] > level
    return table


def _losses(returns: Floats, measure: Measure) -> Floats:
    """Daily losses whose mean is minus the measure.

    Each day adds its first-order effect on the measure, so that resampled means vary as it does.
    """
    mean = returns.mean(axis=0)
    second = (returns**2).mean(axis=0)
    by_mean, by_second = measure.slopes(mean, second)
    return -(measure.of(returns) + by_mean * (returns - mean) + by_second * (returns**2 - second))


def _set_pvalues(losses: pd.DataFrame, samples: int, seed: int) -> pd.Series:
    from arch.bootstrap import MCS  # takes seconds to import

    if losses.shape[1] == 1:
        return pd.Series(1.0, losses.columns)
    block_size = usual_block_size(len(losses))
    # The size does not change the p-values, which are all that is read.
    found = MCS(losses, 0.05, samples, block_size, bootstrap="circular", seed=seed)
    found.compute()
    return found.pvalues["Pvalue"]


def _checked_table(returns: ArrayLike) -> pd.DataFrame:
    values = checked_returns(returns, "returns", ndim=2)
    if not isinstance(returns, pd.DataFrame):
        return pd.DataFrame(values)
    if returns.columns.has_duplicates:
        raise InputError("Two columns of `returns` have one name. Give each strategy its own.")
    return pd.DataFrame(values, returns.index, returns.columns)
