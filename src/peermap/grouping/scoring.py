"""One period of a comparison: form every grouping on the past, and score it on the next block."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pandas as pd
from sklearn.metrics import adjusted_mutual_info_score, adjusted_rand_score

from peermap.core.errors import InputError
from peermap.core.protocols import Labels
from peermap.core.seeds import derive_seed
from peermap.data.corrections import Corrections
from peermap.data.dataset import Dataset
from peermap.data.universe import MIN_COMPANIES
from peermap.engine.candidates import Grid
from peermap.engine.workers import THIS_PROCESS
from peermap.grouping import fitting
from peermap.grouping.levels import Shape
from peermap.registry.method import Preparation
from peermap.statistics.quality import (
    pair_correlations,
    peer_correlations,
    peer_r2,
    within_minus_outside,
)

USUAL_COUNTS = (10, 25)
USUAL_LEVELS = 2
NEAR_COUNT = 0.1
FEWEST_COMPANIES_A_SCORED_GROUP = 4

# The groups that were in force on some days, and those days' returns.
Spell = tuple[pd.Series, pd.DataFrame]


@dataclass(frozen=True, eq=False)
class Granularity:
    """One number of groups at which methods meet, and the industry level with as many, if any."""

    name: str
    n_groups: int
    codes: pd.Series | None = None


@dataclass(frozen=True, eq=False, kw_only=True)
class ScoringPeriod:
    """All that a worker needs to score one period.

    Attributes
    ----------
    past, later
        What groups are formed on, and the returns that they are scored on.
    corrections
        Those made during the later days too, which count from the day after their date.
    methods
        By name, how each method makes its points and its candidates.
    is_nested
        Whether the granularities are levels of one grouping.
    """

    past: Dataset
    training: int
    later: pd.DataFrame
    corrections: Corrections
    granularities: Sequence[Granularity]
    methods: Mapping[str, tuple[Preparation, Grid]]
    seed: int
    is_nested: bool = False


def match_granularities(
    past: Dataset, companies: pd.Index, counts: Sequence[int] | None, is_nested: bool = False
) -> tuple[pd.Index, list[Granularity]]:
    """The companies that methods and codes can all place on a date, and where they meet.

    Given `counts`, the industry levels with just so many groups take part; otherwise the coarsest.
    """
    levels = past.industry_levels(companies)
    sizes = levels.nunique()
    sizes = sizes[sizes.between(2, len(companies) // 2)].drop_duplicates()
    if counts and is_nested:
        counts = _snapped(counts, sizes.tolist())
    sizes = sizes[sizes.isin(counts)] if counts else sizes.head(USUAL_LEVELS)
    if not counts and sizes.empty:
        most = max(len(companies) // FEWEST_COMPANIES_A_SCORED_GROUP, 2)
        counts = sorted({min(count, most) for count in USUAL_COUNTS})
    coded = levels[sizes.index].dropna()
    if len(coded) < MIN_COMPANIES:
        raise InputError(
            f"Only {len(coded)} companies have an industry on {past.date:%Y-%m-%d}. Start the "
            "prices later, or leave out the industries."
        )
    matched = [Granularity(str(count), count) for count in counts or [] if count not in set(sizes)]
    matched += [Granularity(str(name), codes.nunique(), codes) for name, codes in coded.items()]
    return coded.index, sorted(matched, key=lambda granularity: granularity.n_groups)


def _snapped(counts: Sequence[int], sizes: list[int]) -> list[int]:
    """The counts, of which the nearest to each of the `sizes` becomes that size if it is near."""
    snapped = list(counts)
    for size in sizes:
        nearest = min(counts, key=lambda count: abs(count - size))
        is_free = nearest in snapped and nearest not in sizes
        if is_free and abs(nearest - size) <= NEAR_COUNT * nearest:
            snapped[snapped.index(nearest)] = size
    return snapped


def score_period(period: ScoringPeriod) -> list[dict[str, object]]:
    """One row for each granularity and method, and for each industry level."""
    later = period.later
    matrix = pair_correlations(later.to_numpy(), least_days=min(len(later), 6))
    correlations = pd.DataFrame(matrix, later.columns, later.columns, copy=False)
    other_seed = derive_seed(period.seed, "again")
    formed = {name: _form(period, name, period.seed) for name in period.methods}
    formed_again = {name: _form(period, name, other_seed) for name in period.methods}
    rows: list[dict[str, object]] = []
    for granularity in period.granularities:
        about = {"as_of": period.past.date, "contest": granularity.name}
        codes = granularity.codes
        for name in period.methods:
            groups = formed[name][granularity.n_groups]
            spells = _spells(period, groups, takes_moves=True)
            row = about | {"method": name} | _scores(spells, correlations)
            row["seed_stability"] = agreement(groups, formed_again[name][granularity.n_groups])
            if codes is not None:
                row["industry_ari"] = agreement(row["grouping"], codes)
                row["industry_ami"] = agreement(row["grouping"], codes, adjusted_mutual_info_score)
            rows.append(row)
        if codes is not None:
            # Corrections overrule a method's groups. Of the industry codes they only exclude.
            spells = _spells(period, codes, takes_moves=False)
            rows.append(about | {"method": granularity.name} | _scores(spells, correlations))
    return rows


def agreement(
    first: pd.Series,
    second: pd.Series,
    index: Callable[[Labels, Labels], float] = adjusted_rand_score,
) -> float:
    """An index of agreement between two groupings, on the companies that they share."""
    first, second = first.align(second, join="inner")
    if len(first) < 2:
        return np.nan
    return index(pd.factorize(first)[0], pd.factorize(second)[0])


def _form(period: ScoringPeriod, method: str, seed: int) -> dict[int, pd.Series]:
    preparation, grid = period.methods[method]
    points = fitting.latest_points(period.past, preparation, period.training)
    decision = None
    if len(grid.embedders) * len(grid.clusterers) > 1:
        fold = fitting.validation_fold(period.past, points, preparation, period.training)
        decision = fitting.choose(fold, grid, points.universe, seed, THIS_PROCESS)
    formed: dict[int, Labels] = {}
    if period.is_nested:  # as in `classify`, the finest level decides among the candidates
        [winner] = fitting.winning_grids(grid, grid.n_groups[-1:], decision)
        [levels] = fitting.form_levels(points, winner, seed, [Shape.unbounded(grid.n_groups)])
        formed |= zip(grid.n_groups, levels, strict=True)
    else:
        for winner in fitting.winning_grids(grid, grid.n_groups, decision):
            formed |= fitting.form_groups(points, winner, seed)
    return {count: pd.Series(labels, points.table.index) for count, labels in formed.items()}


def _spells(period: ScoringPeriod, groups: pd.Series, takes_moves: bool) -> list[Spell]:
    """Split the later days at each correction."""
    corrections = period.corrections
    later = period.later
    formed = period.past.date
    changes = [date for date in corrections.dates if formed < date < later.index[-1]]
    spells = []
    for start, end in pairwise([formed, *changes, later.index[-1]]):
        current = corrections.apply(groups, start) if takes_moves else groups
        kept = later.columns.difference(list(corrections.excluded(start)))
        days = (later.index > start) & (later.index <= end)
        spells.append((current[kept], later.loc[days, kept]))
    return spells


def _scores(spells: list[Spell], correlations: pd.DataFrame) -> dict[str, object]:
    daily = [
        peer_correlations(returns.to_numpy(), pd.factorize(groups)[0][None])[0]
        for groups, returns in spells
        if len(groups)
    ]
    groups, _ = spells[0]
    labels = pd.factorize(groups)[0]
    sizes = np.bincount(labels)
    among_grouped = correlations.loc[groups.index, groups.index].to_numpy()
    return {
        "grouping": groups,
        "groups": len(sizes),
        "companies": len(labels),
        "peer_r2": float(peer_r2(np.concatenate(daily))),
        "within_minus_outside": within_minus_outside(among_grouped, labels),
        "largest": sizes.max(),
        "smallest": sizes.min(),
    }
