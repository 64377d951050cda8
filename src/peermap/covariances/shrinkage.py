"""Correlations shrunk towards a target in which they are constant between groups."""

from dataclasses import dataclass

import numpy as np

from peermap.core.protocols import Flags, Floats, Labels
from peermap.covariances.factor_models import Covariance

# Of a company's variance in the target, this much at least is its own.
SMALLEST_OWN_SHARE = 0.1
FILLING_ROUNDS = 3
# Eigenvalues are validated at evenly spaced ranks and at each of the largest, and interpolated.
SPACED_RANKS = 30
LARGEST_RANKS = 12
# The kernel's width is these shares of its centre and of the median eigenvalue. Without the second,
# it would span too few eigenvalues near zero when days and companies are about as many.
RELATIVE_WIDTH = 0.04
LEAST_WIDTH = 0.1
SMALLEST_EIGENVALUE = 0.02
ROUNDING = 1e-9


@dataclass(frozen=True, eq=False)
class Shocks:
    """Returns in units of their volatility, ready to be multiplied into correlations.

    Attributes
    ----------
    values
        (days, companies), times the root of each day's weight, and 0 in a gap. A column's sum of
        squares is the weight of the days that it has.
    known
        (days, companies)
    weights
        (days,), summing to 1.
    """

    values: Floats
    known: Flags
    weights: Floats


def group_target(shocks: Shocks, levels: Labels) -> Covariance:
    """Each pair gets the mean correlation between its two groups, averaged over the levels.

    `levels` is (levels, companies). A negative label is no group, and no levels give the identity.
    """
    rows = [np.empty((0, levels.shape[1]))]
    for labels in levels:
        names, sizes = np.unique(labels[labels >= 0], return_counts=True)
        members = (labels[:, None] == names[sizes > 1]).astype(float)
        strengths, axes = np.linalg.eigh(_between_groups(shocks, members))
        is_positive = strengths > ROUNDING
        loadings = axes[:, is_positive] * np.sqrt(strengths[is_positive] / len(levels))
        rows.append((members @ loadings).T)
    common = np.vstack(rows)
    shared = np.square(common).sum(axis=0)
    common /= np.sqrt(np.maximum(shared / (1 - SMALLEST_OWN_SHARE), 1))
    return Covariance(common, 1 - np.square(common).sum(axis=0))


def shrink(shocks: Shocks, target: Covariance) -> Covariance:
    """Whiten by the target, replace the eigenvalues by validated ones, and undo the whitening.

    Where the days hold nothing beyond the target, those eigenvalues are all 1, and the answer is
    the target. It is never singular, however few the days are.
    """
    scale = np.sqrt(target.own)
    _, strengths, axes = np.linalg.svd(target.common / scale, full_matrices=False)
    stretch = np.sqrt(1 + strengths**2)
    white = shocks.values / scale
    if len(axes):
        _fill_gaps(white, shocks.known, axes, 1 - 1 / stretch**2)
        white += (white @ axes.T * (1 / stretch - 1)) @ axes

    vectors, eigenvalues, floor = validated_spectrum(white)
    is_above = eigenvalues > floor
    extra = vectors[is_above] * np.sqrt(eigenvalues[is_above] - floor)[:, None]
    extra += (extra @ axes.T * (stretch - 1)) @ axes
    common = np.vstack([target.common * np.sqrt(floor), extra * scale])
    # A filled gap has no variance of its own, which must be given back.
    filled_share = shocks.weights @ ~shocks.known
    return Covariance(common, target.own * (floor + filled_share))


def validated_spectrum(sample: Floats) -> tuple[Floats, Floats, float]:
    """The eigenvectors of ``sample.T @ sample`` as rows, with the variance that unseen days have.

    The last value is the least such variance. It also holds in any direction that the days, if
    they are fewer than the companies, do not span.
    """
    n_days, n_companies = sample.shape
    # Both products have the same eigenvalues, but for zeros, so take the smaller.
    is_long = n_days >= n_companies
    eigenvalues, vectors = np.linalg.eigh(sample.T @ sample if is_long else sample @ sample.T)
    is_spanned = eigenvalues > ROUNDING
    eigenvalues = eigenvalues[is_spanned]
    vectors = vectors[:, is_spanned].T
    if not is_spanned.any():
        return sample[:0], eigenvalues, 1.0
    if is_long:
        squares = np.square(sample @ vectors.T)
    else:
        squares = vectors.T**2 * eigenvalues
        vectors = vectors @ sample / np.sqrt(eigenvalues)[:, None]
    validated = _leave_one_out(eigenvalues, squares, n_companies)
    return vectors, validated[-len(vectors) :], max(validated[0], SMALLEST_EIGENVALUE)


def _leave_one_out(eigenvalues: Floats, squares: Floats, n_companies: int) -> Floats:
    """(companies,): a day's variance along the other days' eigenvectors, by rank of eigenvalue.

    `squares` (days, eigenvalues) holds each day's squared projections. No day needs a
    decomposition of its own: with G the resolvent of the whole sample at a complex point, and
    q = x'Gx, the same form without day x is q / (1 - q), by Sherman and Morrison. Its imaginary
    part sums squared projections over the eigenvalues near the point, and the trace's counts them.
    """
    from scipy.optimize import isotonic_regression

    count = len(eigenvalues)
    spectrum = np.concatenate([np.zeros(n_companies - count), eigenvalues])
    spaced = eigenvalues[np.linspace(0, count - 1, SPACED_RANKS).astype(int)]
    centres = np.unique([spectrum[0], *spaced, *eigenvalues[-LARGEST_RANKS:]])
    widths = RELATIVE_WIDTH * centres + LEAST_WIDTH * np.median(eigenvalues)
    variance = np.zeros(len(centres))
    density = np.zeros(len(centres))
    # One kernel's tails are so heavy that the bulk would drown a lone eigenvalue. These two cancel.
    for multiple, sign in ((1, 1.0), (2, -0.5)):
        resolvent = 1 / (spectrum[:, None] - centres - 1j * multiple * widths)
        # Seen as real numbers side by side, so that `squares` need not be made complex.
        forms = (squares @ resolvent[-count:].view(float)).view(complex)
        variance += sign * (forms / (1 - forms)).sum(axis=0).imag
        density += sign * resolvent.sum(axis=0).imag
    return isotonic_regression(np.interp(spectrum, centres, variance / density)).x


def _between_groups(shocks: Shocks, members: Floats) -> Floats:
    """(groups, groups): the mean correlation of two companies, over the days that both have."""
    sums = shocks.values @ members
    counts = shocks.known @ members
    with_itself = np.diag(shocks.weights @ counts)
    pairs = (counts.T * shocks.weights) @ counts - with_itself
    return (sums.T @ sums - with_itself) / np.where(pairs > ROUNDING, pairs, np.inf)


def _fill_gaps(scaled: Floats, known: Flags, axes: Floats, shared: Floats) -> None:
    """Put in each gap what the target expects from that day's other companies."""
    if known.all():
        return
    days, companies = np.nonzero(~known)
    with_gaps, columns = np.unique(companies, return_inverse=True)
    for _ in range(FILLING_ROUNDS):
        expected = (scaled @ axes.T * shared) @ axes[:, with_gaps]
        scaled[days, companies] = expected[days, columns]
