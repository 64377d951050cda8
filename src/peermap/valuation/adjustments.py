"""Adjusting a peer's multiple for the ways in which it differs from the company.

The slopes come from a regression of log multiples on traits, after Bhojraj and Lee (2002).
"""

from dataclasses import dataclass

import numpy as np

from peermap.core.protocols import Flags, Floats, Labels
from peermap.valuation.arithmetic import quantiles
from peermap.valuation.similarity import NO_PEER
from peermap.valuation.snapshot import Snapshot

ADJUSTMENTS = ("size", "profitability", "growth", "risk", "business")
# With fewer companies to learn from, multiples are taken as they are.
FEWEST_FITTED = 30
# A trait is held within the range of the listed companies, less this share at each end.
TAIL = 0.02
# In natural logarithms. A company that is missed by this much counts half in the regression.
USUAL_MISS = 0.35
FEWEST_IN_INDUSTRY = 10
# The ridge penalty is 1 for every column, so a larger scale lets a trait have more say.
GROWTH_SCALE = 2.0
FACTOR_SCALE = 1.2
INDUSTRY_SCALE = 0.3


@dataclass(frozen=True, eq=False)
class Adjuster:
    """What each trait adds to each company's log multiple, on one driver.

    Attributes
    ----------
    effects
        For each of the `ADJUSTMENTS`, (companies, traits); NaN where a trait is unknown.
    optimism
        How much a company's own multiple pulled its fitted one; 0 if it was not in the fit.
    """

    effects: dict[str, Floats]
    optimism: Floats

    def factors(self, rows: Labels, peers: Labels) -> Floats:
        """(rows, peers, adjustments): what to multiply each peer's multiple by."""
        logs = np.zeros((*peers.shape, len(ADJUSTMENTS)))
        for name, effects in self.effects.items():
            own = effects[rows, None]
            theirs = effects[peers]
            theirs[peers == NO_PEER] = np.nan
            if name == "size":
                # A company's size is held between its smallest and its largest peer's.
                least = np.fmin.reduce(theirs, axis=1, keepdims=True)
                most = np.fmax.reduce(theirs, axis=1, keepdims=True)
                own = own.clip(least, most)
            logs[:, :, ADJUSTMENTS.index(name)] = np.nansum(own - theirs, axis=2)
        return np.exp(logs)


def fit_adjuster(snapshot: Snapshot, driver: str, multiples: Floats) -> Adjuster:
    """Learn from the companies whose `multiples` are not NaN."""
    is_known = np.isfinite(multiples)
    optimism = np.zeros(len(multiples))
    if is_known.sum() < FEWEST_FITTED:
        return Adjuster({}, optimism)
    traits = _traits(snapshot, driver, is_known)
    design = np.nan_to_num(np.hstack(list(traits.values()))[is_known])
    slopes, optimism[is_known] = _robust_ridge(design, np.log(multiples[is_known]))
    ends = np.cumsum([columns.shape[1] for columns in traits.values()])
    slopes_of = dict(zip(traits, np.split(slopes, ends[:-1]), strict=True))
    effects: dict[str, Floats] = {name: traits[name] * slopes_of[name] for name in traits}
    # A company has all the loadings or none, so one column does for them.
    effects["business"] = effects["business"].sum(axis=1, keepdims=True)
    return Adjuster(effects, optimism)


def _traits(snapshot: Snapshot, driver: str, is_known: Flags) -> dict[str, Floats]:
    def centred(columns: Floats) -> Floats:
        known = columns[is_known]
        held = columns.clip(quantiles(known, TAIL, axis=0), quantiles(known, 1 - TAIL, axis=0))
        return np.asarray(held - quantiles(known, 0.5, axis=0))

    amount = snapshot.amounts[:, [snapshot.drivers.index(driver)]]
    # Nothing shows what size does beyond the listed companies, so there it is not adjusted for.
    is_inside = (amount >= amount[is_known].min()) & (amount <= amount[is_known].max())
    others = snapshot.figures.to_numpy()[:, snapshot.figures.columns != driver]
    ratios = others / amount
    is_loss = ratios < 0
    logs = np.log(np.abs(ratios))
    profits = np.where(is_loss, 0, centred(np.where(is_loss, np.nan, logs)))
    losses = np.where(ratios > 0, 0, centred(np.where(is_loss, logs, np.nan)))
    has_loss = np.where(np.isnan(ratios), np.nan, is_loss)
    business = [FACTOR_SCALE * snapshot.loadings]
    for codes in snapshot.industries:
        sizes = np.bincount(codes[is_known & (codes >= 0)])
        large = np.flatnonzero(sizes >= FEWEST_IN_INDUSTRY)
        business.append(INDUSTRY_SCALE * (codes[:, None] == large))
    # High and low values get their own slopes, by a second column that is 0 below the median.
    return {
        "size": np.where(is_inside, centred(np.log(amount)), np.nan),
        "profitability": np.hstack([profits, profits.clip(0), losses, has_loss]),
        "growth": GROWTH_SCALE * centred(snapshot.growth.to_numpy()),
        "risk": centred(np.log(snapshot.volatility)[:, None]),
        "business": np.hstack(business),
    }


def _robust_ridge(design: Floats, actual: Floats) -> tuple[Floats, Floats]:
    """Slopes, fitted again with less weight on far misses; and each row's pull on its own fit."""
    design = np.column_stack([np.ones(len(design)), design])
    penalty = np.eye(design.shape[1])
    penalty[0, 0] = 0
    weights = np.ones(len(design))
    for _ in range(2):
        weighted = design * weights[:, None]
        solved = weighted @ np.linalg.inv(weighted.T @ design + penalty)
        slopes = actual @ solved
        residuals = actual - design @ slopes
        leverage = np.einsum("ij,ij->i", solved, design)
        misses = residuals / (1 - leverage)  # as if each were left out of the fit
        weights = 1.5 / (1 + (misses / USUAL_MISS) ** 2)
    return slopes[1:], misses - residuals
