"""The portfolio for the next day: a study's own last step."""

from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from peermap.core.errors import PluginError
from peermap.core.threads import one_thread
from peermap.data.holdings import Holdings
from peermap.data.notes import listed
from peermap.engine.holding import keep_paused
from peermap.engine.walk_forward import Period, walk_forward
from peermap.runs.result import Result
from peermap.statistics.roles import AUTO
from peermap.studies.choosing import decide_refits
from peermap.studies.facts import open_market
from peermap.studies.plan import Plan
from peermap.studies.strategies import form_strategies

MEMBERS_SHOWN = 6
LARGEST_NAMED = 3


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Portfolio(Result):
    """What to hold after the close of `as_of`. `weights` returns one.

    Attributes
    ----------
    refit, rebalanced
        The closes at which the groups were chosen, and at which the weights were last set.
    weights, groups
        From company to its share of wealth, and to its group.
    trades
        If holdings were given: ``company``, ``held``, ``target`` and ``trade``, in their unit.
    company_names
        From company to name, where the industries give one.
    notes, manifest, folder
        As in every `Result`.

    Examples
    --------
    >>> import peermap
    >>> returns = peermap.simulate_market(12, 170, 3).returns
    >>> today = peermap.weights(
    ...     returns, method="ward", groups=3, restarts=1, training=100, validation=30
    ... )
    >>> list(today.table), today.groups.nunique()
    (['company', 'group', 'weight'], 3)
    """

    as_of: pd.Timestamp
    refit: pd.Timestamp
    rebalanced: pd.Timestamp
    weights: pd.Series
    groups: pd.Series
    trades: pd.DataFrame | None = None
    company_names: pd.Series = field(default_factory=lambda: pd.Series(dtype=str))

    @property
    def table(self) -> pd.DataFrame:
        """``company``, ``group`` and ``weight``."""
        return pd.concat([self.groups, self.weights], axis="columns").reset_index()

    def headlines(self) -> list[str]:
        """What is held and since when, and how much must be traded."""
        figures = self.key_figures()
        held = self.weights[self.weights != 0]
        largest = held.sort_values(key=abs, ascending=False, kind="stable").head(LARGEST_NAMED)
        named = ", ".join(f"{company} ({weight:.1%})" for company, weight in largest.items())
        lines = [
            f"Portfolio after the close of {self.as_of:%Y-%m-%d}: {len(held):,} companies, of "
            f"which the largest are {named}.",
            f"Groups chosen on {self.refit:%Y-%m-%d}. Leverage {figures['leverage']:.2f}.",
        ]
        if self.trades is not None:
            lines.append(
                f"To get there from the holdings, buy {figures['purchases']:,.0f} companies and "
                f"sell {figures['sales']:,.0f}."
            )
        return lines

    def key_figures(self) -> dict[str, float]:
        """The leverage, and the numbers of positions and of any trades."""
        figures = {"leverage": self.weights.abs().sum(), "positions": (self.weights != 0).sum()}
        if self.trades is not None:
            figures["purchases"] = (self.trades["trade"] > 0).sum()
            figures["sales"] = (self.trades["trade"] < 0).sum()
        return figures

    def overview(self) -> pd.DataFrame:
        """Each group's number of companies, its weight and its first members."""
        by_group = self.table.groupby("group").agg(
            companies=("company", "size"),
            weight=("weight", "sum"),
            members=("company", _first_members),
        )
        return by_group.reset_index()

    def tables(self) -> dict[str, pd.DataFrame]:
        """``weights``, and ``trades`` if holdings were given."""
        if self.trades is None:
            return {"weights": self.table}
        return {"weights": self.table, "trades": self.trades}


def next_portfolio(plan: Plan, holdings: Holdings | None) -> Portfolio:
    """Trade ``TS_auto`` through the plan's refits, up to the day after the data end."""
    dataset = plan.dataset
    refit = plan.refits[-1]
    seed = plan.settings.seed
    decisions = decide_refits(plan, seed)
    no_shuffles: list[dict] = [{} for _ in decisions]
    labels = form_strategies(replace(plan, benchmarks=()), decisions, no_shuffles, seed)[AUTO]
    periods = list(map(Period, plan.periods, labels))
    market = open_market(dataset, plan.facts(), with_next_day=True)
    with one_thread():  # as in a backtest's workers, to get the same bits
        track = walk_forward(market, periods, plan.model, plan.terms)
    if np.isnan(track.expected[-1, 0]):
        causes = track.causes[-1:]
        raise PluginError(" ".join([f"{plan.model} has no weights for this day.", *causes]))

    companies = dataset.companies.rename("company")
    groups = pd.Series(periods[-1].labels[0], companies, int, "group")
    target = pd.Series(track.weights[-1], companies, name="weight")
    is_shown = (groups >= 0) | (target != 0)
    last_trade_day = plan.terms.trade_days(refit.days)[-1]
    close = dataset.returns.index[-1]
    rebalanced = dataset.returns.index[last_trade_day - 1]
    notes = [*plan.notes, *_date_notes(dataset.date or close, close, rebalanced)]
    if share := dataset.priced_share(refit.as_of):
        notes.append(f"Members that had prices at the refit: {share[0]:,} of {share[1]:,}.")
    paused = companies[market.paused[-2]]
    if len(paused):
        notes.append(f"Not traded, having no close on {close:%Y-%m-%d}: {listed(paused)}.")
    trades = None
    if holdings is not None:
        # Between rebalancings, the strategy may still hold a company that can no longer be bought.
        closed = companies[(target != 0) & ~market.investable[-1]]
        trades = _trades(holdings, target[is_shown], closed.union(paused))
        notes += holdings.notes
        if len(closed):
            notes.append(f"Not traded, having no price or having left: {listed(closed)}.")
    return Portfolio(
        as_of=close,
        refit=refit.as_of,
        rebalanced=rebalanced,
        weights=target[is_shown],
        groups=groups[is_shown],
        trades=trades,
        company_names=dataset.company_names,
        notes=tuple(notes),
    )


def _date_notes(asked: pd.Timestamp, close: pd.Timestamp, rebalanced: pd.Timestamp) -> list[str]:
    notes = []
    if asked.date() != close.date():
        notes.append(f"The last prices up to {asked:%Y-%m-%d} are those of {close:%Y-%m-%d}.")
    if rebalanced != close:
        notes.append(
            f"The strategy does not trade at this close. These are its weights of "
            f"{rebalanced:%Y-%m-%d}, moved by the prices since."
        )
    return notes


def _trades(holdings: Holdings, target: pd.Series, closed: pd.Index) -> pd.DataFrame:
    """The trades that reach `target`, leaving the `closed` companies as they are held."""
    trades = holdings.trades(target)
    held = trades["held"].to_numpy(float, copy=True)
    wanted = trades["target"].to_numpy(float, copy=True)
    keep_paused(wanted, held, np.array(trades["company"].isin(closed)))
    return trades.assign(target=wanted, trade=wanted - held)


def _first_members(companies: pd.Series) -> str:
    shown = list(companies.iloc[:MEMBERS_SHOWN])
    if len(companies) > MEMBERS_SHOWN:
        shown.append("...")
    return ", ".join(shown)
