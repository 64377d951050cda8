"""From a table of comparable companies to a value. The workbook's formulas are these steps."""

from dataclasses import dataclass

import numpy as np

from peermap.core.protocols import Flags, Floats

# Shares keep some worth when debt swallows the enterprise value, since that value may yet rise.
LEAST_EQUITY = 0.1


@dataclass(frozen=True, eq=False)
class Blend:
    """The `value` of some companies; the rest is (companies, drivers).

    Attributes
    ----------
    errors
        How far off each driver's equity usually is, once debt has magnified its error.
    """

    equity: Floats
    errors: Floats
    weights: Floats
    value: Floats


def quantiles(values: Floats, share: float, axis: int) -> Floats:
    """As ``np.nanquantile(..., keepdims=True)``, which is slow on many short rows and warns."""
    ordered = np.sort(values, axis=axis)
    n_known = np.isfinite(values).sum(axis=axis, keepdims=True)
    position = share * np.maximum(n_known - 1, 0)
    below = np.take_along_axis(ordered, np.floor(position).astype(int), axis)
    above = np.take_along_axis(ordered, np.ceil(position).astype(int), axis)
    return np.asarray(below + (position % 1) * (above - below))


def limit_outliers(multiples: Floats) -> Floats:
    """Keep multiples (companies, peers, drivers) within one quartile ratio of the quartiles."""
    lower = quantiles(multiples, 0.25, axis=1)
    upper = quantiles(multiples, 0.75, axis=1)
    ratio = upper / lower
    return np.clip(multiples, lower / ratio, upper * ratio)


def harmonic_mean(multiples: Floats, weights: Floats, fewest: int) -> Floats:
    """(companies, drivers), over the peers that have each multiple; NaN if under `fewest` do."""
    is_known = np.isfinite(multiples)
    counted = weights[:, :, None] * is_known
    total = np.where(is_known.sum(axis=1) >= fewest, counted.sum(axis=1), np.nan)
    return np.asarray(total / np.nansum(counted / multiples, axis=1))


def to_equity(gross: Floats, net_debt: Floats) -> Floats:
    """Bridge from the value that a multiple gives to the value of the shares."""
    return np.maximum(gross - net_debt, LEAST_EQUITY * gross)


def blend(gross: Floats, net_debt: Floats, usual_errors: Floats, is_counted: Flags) -> Blend:
    """Average the equity of the drivers that count, each by one over its squared error."""
    equity = to_equity(gross, net_debt)
    errors = usual_errors * np.maximum(gross / equity, 1)
    precision = np.where(is_counted & np.isfinite(equity), errors**-2, 0.0)
    total = precision.sum(axis=1, keepdims=True)
    weights = precision / np.where(total > 0, total, np.nan)
    value = (weights * np.nan_to_num(equity)).sum(axis=1)
    return Blend(equity, errors, weights, value)
