"""How far off a company's value may be, from the errors on listed companies like it."""

from dataclasses import dataclass

import numpy as np

from peermap.core.protocols import Floats, Labels
from peermap.valuation.arithmetic import Blend, quantiles
from peermap.valuation.similarity import NO_PEER, most_similar
from peermap.valuation.snapshot import Snapshot

RANGE_QUANTILES = (0.1, 0.9)
# A multiple's record is its mean error on this many similar companies,
N_SIMILAR = 40
# and on this many imagined ones with the market's mean error.
N_IMAGINED = 5
# In natural logarithms. One wild miss must not decide a multiple's record,
LARGEST_MISS = 1.0
# nor may a perfect record give it infinite weight.
LEAST_MISS = 0.01
# With fewer errors there is no range.
FEWEST_ERRORS = 5
# Makes every range about as wide as the others, until there are many errors to learn from.
PENALTY = 10.0
N_STEPS = 6


@dataclass(frozen=True, eq=False)
class Spread:
    """The ranges of some companies.

    Attributes
    ----------
    low, high
        As multiples of the value.
    scale, shape
        The likely size of each one's miss, and other companies' misses in units of theirs.
    """

    low: Floats
    high: Floats
    scale: Floats
    shape: Floats

    def typical_error(self, position: int) -> float:
        """The median absolute error of a company like the one at this position."""
        return float(np.median(np.abs(np.expm1(-self.scale[position] * self.shape))))


def usual_errors(scores: Floats, misses: Floats) -> Floats:
    """(rows, drivers): each multiple's mean absolute log error on the most similar companies.

    `scores` is (rows, companies), and `misses` (companies, drivers), NaN where there is none.
    """
    is_known = np.isfinite(misses)
    sizes = np.where(is_known, np.abs(misses).clip(LEAST_MISS, LARGEST_MISS), 0)
    # One more miss of the largest size stands in where a multiple has no record at all.
    overall = (sizes.sum(axis=0) + LARGEST_MISS) / (is_known.sum(axis=0) + 1)
    judged = np.flatnonzero(is_known.any(axis=1))
    if len(judged) == 0:
        return np.tile(overall, (len(scores), 1))
    places = most_similar(scores.take(judged, axis=1), N_SIMILAR)
    similar = judged[places]
    counted = is_known[similar] & (places != NO_PEER)[:, :, None]
    total = (sizes[similar] * counted).sum(axis=1) + N_IMAGINED * overall
    return np.asarray(total / (counted.sum(axis=1) + N_IMAGINED))


def difficulty_traits(snapshot: Snapshot, rows: Labels, blended: Blend) -> Floats:
    """(rows, traits): what makes a company hard to value."""
    expected_error = (blended.weights * np.nan_to_num(blended.errors)).sum(axis=1)
    distances = np.abs(np.log(blended.equity / blended.value[:, None]))
    sales = snapshot.figures.reindex(columns=["sales"])["sales"].abs().to_numpy()
    return np.column_stack(
        [
            np.log(expected_error),
            np.nansum(blended.weights * distances, axis=1),
            np.isnan(snapshot.amounts[rows]).mean(axis=1),
            np.log(snapshot.size[rows]),
            np.log(sales[rows] / snapshot.size[rows]),
            np.arcsinh(snapshot.net_debt[rows] / snapshot.size[rows]),
            np.log(snapshot.volatility[rows]),
        ]
    )


def spread(known_traits: Floats, misses: Floats, traits: Floats) -> Spread:
    """The ranges of companies with `traits`, given others' logs of market cap over value.

    A regression says how large each company's miss is likely to be. The others' misses, each in
    units of its own likely size, give the shape of the range.
    """
    is_known = np.isfinite(misses)
    if is_known.sum() < FEWEST_ERRORS:
        unknown = np.full(len(traits), np.nan)
        return Spread(unknown, unknown, unknown, unknown)
    known_traits = known_traits[is_known]
    misses = misses[is_known]
    least, middle, most = (quantiles(known_traits, share, axis=0) for share in (0.01, 0.5, 0.99))
    unit = np.where(most > least, (most - least) / 4, 1)

    def standardised(columns: Floats) -> Floats:
        return np.asarray(np.nan_to_num((columns.clip(least, most) - middle) / unit))

    design = standardised(known_traits)
    slopes = _size_slopes(design, np.abs(misses) + LEAST_MISS)
    shape = misses / np.exp(design @ slopes)
    scale = np.exp(standardised(traits) @ slopes)
    # These quantiles hold their share of new cases even in a small sample.
    low, high = np.quantile(shape, RANGE_QUANTILES, method="weibull")
    return Spread(
        low=np.exp(scale * min(low, 0)),
        high=np.exp(scale * max(high, 0)),
        scale=scale,
        shape=shape,
    )


def _size_slopes(design: Floats, sizes: Floats) -> Floats:
    """How the log of the mean size depends on each column: a gamma regression with a ridge."""
    centred = design - design.mean(axis=0)
    curvature = np.linalg.inv(centred.T @ centred + PENALTY * np.eye(design.shape[1]))
    slopes = np.zeros(design.shape[1])
    for _ in range(N_STEPS):
        relative = sizes / np.exp(centred @ slopes)
        slopes += curvature @ (centred.T @ (relative / relative.mean()) - PENALTY * slopes)
    return slopes
