"""Testing many strategies against their benchmarks, with one correction for all that were tried."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import permutations

import numpy as np
import pandas as pd
from scipy.special import ndtr

from peermap.core.protocols import Floats
from peermap.statistics.measures import LOW_VARIANCE, SHARPE_RATIO, Measure
from peermap.statistics.roles import (
    AUTO,
    ENGINE,
    STANDALONE,
    auto_rows,
    benchmark_kinds,
    counterpart,
    prefixes,
    roles,
)
from peermap.statistics.sharpe import sharpe_ratios
from peermap.statistics.sharpe_tests import (
    bootstrap_statistics,
    standard_error,
    step_down,
    studentised,
    upper_tail,
    usual_block_size,
)

SAMPLES = 1999
TEST_COLUMNS = [
    "strategy", "benchmark", "difference", "standard_error",
    "pvalue_hac", "pvalue_bootstrap", "pvalue_adjusted",
    "volatility_ratio", "log_variance_error",
    "variance_pvalue_hac", "variance_pvalue_bootstrap", "variance_pvalue_adjusted",
]  # fmt: skip
# Returns that are closer than this on every day differ by rounding only.
SAME_RETURNS = 1e-12


@dataclass(frozen=True)
class Comparisons:
    """Excess returns (days, strategies), and the pairs of them to test.

    `pairs` has a ``strategy``, a ``benchmark`` and a ``kind``. Each kind has one correction.
    """

    returns: pd.DataFrame
    pairs: pd.DataFrame


def study_comparisons(excess_returns: pd.DataFrame, table: pd.DataFrame) -> Comparisons:
    """Each row on trial against its model's standalone rows and those that are matched to it.

    The ``TS_auto`` rows of several methods or models also meet each other.
    """
    role = roles(table)
    # A strategy without a Sharpe ratio cannot be tested.
    role = role[np.isfinite(sharpe_ratios(excess_returns[role.index]))]
    kinds = benchmark_kinds(table)
    prefix_of = prefixes(table)
    pairs = []
    for benchmark, family in role[role != ENGINE].items():
        for strategy in role.index[role == ENGINE]:
            is_fixed_rival = family == STANDALONE and strategy.startswith(prefix_of[benchmark])
            if is_fixed_rival or benchmark == counterpart(strategy, family):
                pairs.append((strategy, benchmark, kinds[benchmark]))
    autos = [name for name in auto_rows(table) if name in role]
    pairs += [(strategy, rival, AUTO) for strategy, rival in permutations(autos, 2)]
    named = pd.DataFrame(pairs, columns=["strategy", "benchmark", "kind"], dtype=str)
    return Comparisons(excess_returns[role.index], named)


def run_tests(
    sets: Sequence[Comparisons], periods_per_year: float, seed: int, samples: int = SAMPLES
) -> pd.DataFrame:
    """One row of `TEST_COLUMNS` for each pair of each set, in their order.

    The sets may cover different days. Blocks are drawn once from the calendar of them all, which
    keeps the dependence between markets wherever they overlap.
    """
    pairs = pd.concat([each.pairs for each in sets], ignore_index=True)
    names = pairs[["strategy", "benchmark"]]
    if pairs.empty:
        return names.reindex(columns=TEST_COLUMNS)
    sets = [each for each in sets if len(each.pairs)]
    leads, errors, pvalues = _compare(sets, pairs["kind"], SHARPE_RATIO, samples, seed)
    savings, variance_errors, variance_pvalues = _compare(
        sets, pairs["kind"], LOW_VARIANCE, samples, seed
    )
    return names.assign(
        difference=leads * np.sqrt(periods_per_year),
        standard_error=errors * np.sqrt(periods_per_year),
        **pvalues,
        volatility_ratio=np.exp(-savings / 2),
        log_variance_error=variance_errors,
        **{f"variance_{name}": column for name, column in variance_pvalues.items()},
    )


def first_alike(returns: pd.DataFrame) -> pd.Series:
    """For each strategy, the first with the same returns, which is usually itself."""
    values = returns.to_numpy(float)
    firsts = []
    for own in values.T:
        is_alike = np.isclose(values, own[:, None], rtol=0, atol=SAME_RETURNS, equal_nan=True)
        firsts.append(is_alike.all(axis=0).argmax())
    return pd.Series(returns.columns[firsts], returns.columns)


def _compare(
    sets: Sequence[Comparisons], kinds: pd.Series, measure: Measure, samples: int, seed: int
) -> tuple[Floats, Floats, dict[str, Floats]]:
    """Each pair's difference in a measure, its standard error, and its p-values by name."""
    calendar = reduce(pd.Index.union, [each.returns.index for each in sets])
    block_size = usual_block_size(min(len(each.returns) for each in sets))
    differences: list[float] = []
    errors: list[float] = []
    nulls = []
    for each in sets:
        returns = each.returns.to_numpy(float)
        sides = [each.pairs["strategy"], each.pairs["benchmark"]]
        pairs = np.column_stack([each.returns.columns.get_indexer(side) for side in sides])
        figures = measure.of(returns)
        differences.extend(figures[pairs[:, 0]] - figures[pairs[:, 1]])
        errors.extend(standard_error(returns[:, pair], measure) for pair in pairs)
        is_own_day = calendar.isin(each.returns.index)
        nulls.append(
            bootstrap_statistics(returns, pairs, block_size, samples, seed, measure, is_own_day)
        )
    null = np.hstack(nulls)
    statistics = studentised(differences, errors)
    adjusted = np.empty(len(kinds))
    for family in kinds.groupby(kinds).indices.values():
        adjusted[family] = step_down(statistics[family], null[:, family])
    pvalues = {
        "pvalue_hac": ndtr(-statistics),
        "pvalue_bootstrap": np.array(list(map(upper_tail, null.T, statistics))),
        "pvalue_adjusted": adjusted,
    }
    return np.array(differences), np.array(errors), pvalues
