"""One series under two names: share classes, a ticker's old name, or funds on one index.

Such a pair makes a covariance matrix singular, and shrinkage would pull it apart. So the risk
model sees the longer series alone, and the other is a multiple of it plus a small error.
"""

from dataclasses import dataclass

import numpy as np

from peermap.core.protocols import Flags, Floats, Labels
from peermap.covariances.factor_models import Covariance
from peermap.covariances.moving import CLIP, known_mean

TWIN_CORRELATION = 0.97
# Twins are judged on the last rows, so that two series that have parted count as two.
ROWS_COMPARED = 250
FEWEST_SHARED_ROWS = 20
# Sizes this close count as equal, or an optimiser would buy one twin and sell the other.
SAME_SIZE = 0.1
# Even an exact copy gets this share of its variance as its own, so that no hedge is riskless.
SMALLEST_ERROR_SHARE = 1e-3


@dataclass(frozen=True, eq=False)
class Twins:
    """How each company follows from the originals, which are the series that get modelled.

    Attributes
    ----------
    originals
        Their columns in the returns.
    sources, slopes, error_shares
        For each company: its original's place among `originals`, the multiple of it, and the
        variance of the error as a share of that multiple's. An original has 1 and 0.
    """

    originals: Labels
    sources: Labels
    slopes: Floats
    error_shares: Floats

    def extend(self, covariance: Covariance) -> Covariance:
        """From the covariance of the originals to that of all the companies."""
        if len(self.originals) == len(self.sources):
            return covariance
        copied = np.flatnonzero(np.bincount(self.sources) > 1)
        is_copied = np.isin(self.sources, copied)
        own = covariance.own[self.sources] * self.slopes**2
        # What an original had to itself, it now shares with its twins.
        shared_size = np.sqrt(covariance.own * (1 - SMALLEST_ERROR_SHARE))
        shared = (self.sources == copied[:, None]) * shared_size[copied, None]
        common = np.vstack([covariance.common[:, self.sources], shared]) * self.slopes
        errors = self.error_shares * np.square(common).sum(axis=0)
        return Covariance(common, np.where(is_copied, SMALLEST_ERROR_SHARE * own + errors, own))


def find_twins(deviations: Floats) -> Twins:
    """Find them in returns less their means (days, companies), with NaN in a gap."""
    recent = deviations[-ROWS_COMPARED:]
    n_companies = recent.shape[1]
    are_alike = _are_alike(recent)
    np.fill_diagonal(are_alike, False)
    original_of = np.arange(n_companies)
    slopes = np.ones(n_companies)
    error_shares = np.zeros(n_companies)
    is_free = are_alike.sum(axis=0) > 0
    for original in np.argsort(np.isnan(deviations).sum(axis=0), kind="stable"):
        if not is_free[original]:
            continue
        is_free[original] = False
        for twin in np.flatnonzero(are_alike[original] & is_free):
            is_free[twin] = False
            original_of[twin] = original
            slopes[twin], error_shares[twin] = _follow(recent[:, original], recent[:, twin])
    originals, sources = np.unique(original_of, return_inverse=True)
    return Twins(originals, sources, slopes, error_shares)


def _are_alike(deviations: Floats) -> Flags:
    """(companies, companies): whether two correlate as twins, over the days that both have."""
    size = known_mean(np.abs(deviations), axis=0)
    scaled = np.nan_to_num(deviations / np.where(size > 0, size, 1))
    # Clipped, so that one shared jump does not make twins.
    scaled = np.clip(scaled, -CLIP, CLIP).astype(np.float32)
    lengths = np.linalg.norm(scaled, axis=0)
    scaled /= np.where(lengths > 0, lengths, 1)
    products = scaled.T @ scaled
    are_alike = (products > TWIN_CORRELATION) & (len(scaled) >= FEWEST_SHARED_ROWS)

    # Where one has a gap, the other's length must leave those days out.
    known = np.isfinite(deviations).astype(np.float32)
    ragged = np.flatnonzero(~known.all(axis=0))
    squares = np.square(scaled)
    shared_lengths = np.sqrt((squares[:, ragged].T @ known) * (known[:, ragged].T @ squares))
    is_measured = known[:, ragged].T @ known >= FEWEST_SHARED_ROWS
    are_alike[ragged] = is_measured & (products[ragged] > TWIN_CORRELATION * shared_lengths)
    are_alike[:, ragged] = are_alike[ragged].T
    return are_alike


def _follow(original: Floats, twin: Floats) -> tuple[float, float]:
    """The twin's slope on the original, and its error's share."""
    shared = np.isfinite(original) & np.isfinite(twin)
    original = original[shared]
    twin = twin[shared]
    # The ratio of sizes, since a regression's slope would make the twin seem the calmer one.
    slope = np.abs(twin).sum() / np.abs(original).sum()
    if abs(slope - 1) < SAME_SIZE:
        slope = 1.0
    return slope, np.square(twin / slope - original).sum() / (original @ original)
