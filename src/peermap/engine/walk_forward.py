"""The walk-forward test. This driver alone holds later returns; models get only the past."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from peermap.core.groups import renumber
from peermap.core.plugin import Plugin
from peermap.core.protocols import Floats, Labels
from peermap.engine.allocation import allocate, allocate_companies
from peermap.engine.holding import hold
from peermap.engine.market import Market
from peermap.engine.recall import Arrays
from peermap.engine.terms import TradingTerms


@dataclass(frozen=True)
class Period:
    """Groupings (paths, companies) that stand for some days; -1 marks a company left out."""

    days: range
    labels: Labels


@dataclass(frozen=True)
class Track(Arrays):
    """Daily outcomes of shape (days, paths), before costs.

    Attributes
    ----------
    turnover
        Value bought plus value sold before the day, as a share of wealth.
    leverage
        Sum of the absolute company weights.
    expected
        Mean return of the day's target weights in their own window; NaN if the model failed,
        in which case the holdings were left alone.
    weights
        (days, companies), for the first path only.
    """

    returns: Floats
    turnover: Floats
    leverage: Floats
    expected: Floats
    weights: Floats


def walk_forward(
    market: Market, periods: Sequence[Period], model: Plugin, terms: TradingTerms
) -> Track:
    """Trade each path's groupings through consecutive periods, starting from cash."""
    first = periods[0].days.start
    n_days = sum(len(period.days) for period in periods)
    window = terms.estimation
    n_paths, n_companies = periods[0].labels.shape
    track = Track(
        returns=np.empty((n_days, n_paths)),
        turnover=np.empty((n_days, n_paths)),
        leverage=np.empty((n_days, n_paths)),
        expected=np.empty((n_days, n_paths)),
        weights=np.empty((n_days, n_companies)),
        causes=[],
    )
    holdings = np.zeros((n_paths, n_companies))
    unsettled = np.zeros((n_paths, n_companies))
    for stretch in _stretches(market, periods, terms, model.weights_companies):
        start = stretch.days.start
        stop = stretch.days.stop
        offsets = np.array(terms.trade_days(stretch.days)) - start
        if model.weights_companies:
            past = market.window_before(start, window)
            known = market.known_before(start)
            target = allocate_companies(model, past, stretch.labels, holdings, known)
            slots: Labels = np.tile(np.arange(n_companies, dtype=np.int32), (n_paths, 1))
        else:
            excess = market.excess(slice(start - window, stop - 1))
            target = allocate(model, excess, stretch.labels, window, (window + offsets).tolist())
            slots = stretch.labels
        rows = slice(start - first, stop - first)
        last_trade = offsets.searchsorted(np.arange(stop - start), side="right") - 1
        track.expected[rows] = target.expected[last_trade]
        if target.cause:
            track.causes.append(target.cause)
        conditions = (
            np.array(market.returns[start:stop], order="C"),
            np.array(market.risk_free[start:stop]),
            np.array(~market.priced[start - 1 : stop], dtype=float, order="C"),
            np.array(market.paused[start - 1 : stop - 1], order="C"),
        )
        hold(
            (holdings, unsettled),
            _weights_of_members(target.weights, slots),
            (slots + 1).astype(np.uint32),  # unsigned, to spare numba a test for negative places
            np.isin(np.arange(stop - start), offsets),
            conditions,
            (track.returns[rows], track.turnover[rows], track.leverage[rows], track.weights[rows]),
        )
    return track


def _stretches(
    market: Market, periods: Sequence[Period], terms: TradingTerms, at_every_trade: bool
) -> Iterator[Period]:
    """Split periods at the trading days on which their investable companies change, or at all."""
    for period in periods:
        trade_days = np.array(terms.trade_days(period.days))
        held = market.investable[trade_days] & (period.labels >= 0).any(axis=0)
        is_new = (held[1:] != held[:-1]).any(axis=1) | at_every_trade
        changes = np.flatnonzero(np.r_[True, is_new])
        stops = [*trade_days[changes[1:]], period.days.stop]
        for change, stop in zip(changes, stops, strict=True):
            labels = renumber(np.where(held[change], period.labels, -1))
            yield Period(range(trade_days[change], stop), labels)


def _weights_of_members(weights: Floats, labels: Labels) -> Floats:
    """Share each group's weight (days, paths, groups) equally. Those left out come first, at 0."""
    n_paths, n_groups = weights.shape[1:]
    sizes = np.array([np.bincount(path + 1, minlength=1 + n_groups) for path in labels])
    shares = np.zeros((len(weights), n_paths, 1 + n_groups))
    shares[:, :, 1:] = weights / sizes[:, 1:].clip(1)
    return shares
