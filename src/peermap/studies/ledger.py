"""Trading every strategy through the test, and tabulating what it earned."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from peermap.core.plugin import Plugin
from peermap.core.protocols import Floats
from peermap.core.seeds import derive_seed
from peermap.engine.cache import Cache
from peermap.engine.market import Market
from peermap.engine.recall import recall_or_run
from peermap.engine.terms import TradingTerms
from peermap.engine.walk_forward import Period, Track, walk_forward
from peermap.engine.workers import Workers
from peermap.registry.making import make
from peermap.statistics.roles import AUTO, ENGINE, EQUAL_WEIGHTS, FULL_MODEL, STANDALONE, auto_rows
from peermap.statistics.sharpe import bootstrap_standard_error, sharpe_ratio
from peermap.statistics.trading import after_costs, trading_figures
from peermap.statistics.verdict import Verdict, judge
from peermap.studies.strategies import Strategies
from peermap.studies.variants import Variant, split_name

# Each batch fits the day's risk model again, so there are only two, of about equal work.
BATCHES_OF_A_COMPANY_MODEL = (ENGINE, STANDALONE)


@dataclass(frozen=True)
class Outcome:
    """One strategy's rows of Table 1 and of the trading table, and its first path."""

    row: dict[str, object]
    trading: dict[str, object]
    returns: Floats
    weights: Floats | None
    causes: list[str]


@dataclass(frozen=True, kw_only=True)
class Ledger:
    """The market, model and costs with which the strategies of one variant trade."""

    market: Market
    periods: Sequence[range]
    variant: Variant
    model: Plugin
    terms: TradingTerms
    cost: float
    periods_per_year: int
    bootstrap: int
    save_weights: Collection[str] = ()

    @property
    def test_rows(self) -> slice:
        return slice(self.periods[0].start, self.periods[-1].stop)

    def outcomes(
        self, strategies: Strategies, seed: int, workers: Workers, cache: Cache | None
    ) -> dict[str, Outcome]:
        """Trade the strategies, given by their plain names, in batches that share their work."""
        batches = self._batches(strategies, workers)
        tasks = []
        for batch in batches:
            labels = np.concatenate(list(batch.values()), axis=1)
            periods = list(map(Period, self.periods, labels))
            keeps_weights = any(map(self._keeps_weights, batch))
            tasks.append((self.market, periods, self._model_of(batch), self.terms, keeps_weights))
        tracks = recall_or_run(_trade, Track, tasks, "Trading", workers, cache)
        outcomes: dict[str, Outcome] = {}
        for batch, track in zip(batches, tracks, strict=True):
            outcomes |= self._outcomes_of(batch, track, seed)
        return {name: outcomes[name] for name in strategies}

    def verdict(
        self, tables: dict[str, pd.DataFrame], selections: pd.DataFrame, seed: int
    ) -> Verdict:
        """Judge the tables that `tabulate` made."""
        return judge(
            tables["returns"].sub(self.market.risk_free[self.test_rows], axis="index"),
            tables["table"],
            tables["trading"],
            selections,
            periods_per_year=self.periods_per_year,
            seed=derive_seed(seed, "verdict"),
            cost=self.cost,
        )

    def _batches(self, strategies: Strategies, workers: Workers) -> list[Strategies]:
        names = list(reversed(strategies))  # the slowest first, so that workers end together
        if AUTO in names:  # only the first path of a batch keeps its weights
            names.remove(AUTO)
            names.insert(0, AUTO)
        batches: dict[int | str, Strategies] = {}
        for name in names:
            batch = batches.setdefault(self._batch_of(name, workers), {})
            batch[name] = strategies[name]
        return list(batches.values())

    def _batch_of(self, name: str, workers: Workers) -> int | str:
        """A model of groups shares its solves by their number, and one of companies by the day."""
        family, count = split_name(name)
        if name != AUTO and self._keeps_weights(name):
            return name  # only the first path of a batch keeps its weights
        if name == EQUAL_WEIGHTS or not self.model.weights_companies:
            return count or name
        ours, rivals = BATCHES_OF_A_COMPANY_MODEL
        if workers.jobs == 1 or name in (AUTO, FULL_MODEL) or family == ENGINE:
            return ours
        return rivals

    def _keeps_weights(self, name: str) -> bool:
        return name == AUTO or self.variant.row_name(name) in self.save_weights

    def _model_of(self, batch: Strategies) -> Plugin:
        if EQUAL_WEIGHTS in batch:
            return make("model", "equal-weight")
        return self.model

    def _outcomes_of(self, strategies: Strategies, track: Track, seed: int) -> dict[str, Outcome]:
        model = self._model_of(strategies)
        risk_free = self.market.risk_free[self.test_rows]
        net = after_costs(track.returns, track.turnover, self.cost)
        by_path = self._table_figures(track, net - risk_free[:, None], model, seed)
        trading = trading_figures(
            track.returns,
            track.turnover,
            track.leverage,
            risk_free,
            self.cost,
            self.periods_per_year,
        )
        outcomes = {}
        first = 0
        for name, own in strategies.items():
            paths = slice(first, first + own.shape[1])
            family, count = split_name(name)
            outcomes[name] = Outcome(
                row={
                    "strategy": self.variant.row_name(name),
                    "groups": count or int(own.max()) + 1,
                    **_means(by_path, paths),
                    "family": family,
                    "paths": own.shape[1],
                    **self.variant.columns(name),
                    "failed_share": float(by_path["failed_days"][paths].mean() / len(net)),
                },
                trading={"strategy": self.variant.row_name(name), **_means(trading, paths)},
                returns=net[:, first].copy(),
                weights=track.weights if self._keeps_weights(name) else None,
                causes=track.causes,
            )
            first = paths.stop
        return outcomes

    def _table_figures(
        self, track: Track, excess: Floats, model: Plugin, seed: int
    ) -> dict[str, Floats]:
        can_reverse = getattr(model.instance, "can_reverse", False)
        return {
            "sharpe": sharpe_ratio(excess, self.periods_per_year),
            "standard_error": bootstrap_standard_error(
                excess,
                self.periods_per_year,
                samples=self.bootstrap,
                seed=derive_seed(seed, "bootstrap"),
            ),
            "reversed_days": (can_reverse & (track.expected < 0)).sum(axis=0),
            "peak_leverage": track.leverage.max(axis=0),
            "failed_days": np.isnan(track.expected).sum(axis=0),
        }


def count_batches(model: Plugin, n_counts: int) -> int:
    """About how many tasks a `Ledger` makes of rows that have so many numbers of groups."""
    return len(BATCHES_OF_A_COMPANY_MODEL) if model.weights_companies else n_counts


def _trade(
    market: Market, periods: list[Period], model: Plugin, terms: TradingTerms, keeps_weights: bool
) -> Track:
    track = walk_forward(market, periods, model, terms)
    return track if keeps_weights else replace(track, weights=np.empty(0))


def trade_variants(
    ledgers: Sequence[Ledger],
    strategies: Strategies,
    seed: int,
    workers: Workers,
    known: Mapping[str, Outcome] | None = None,
    cache: Cache | None = None,
) -> dict[str, Outcome]:
    """Every row's outcome. Those that are `known`, or that variants share, are not traded again."""
    outcomes = dict(known or {})
    for ledger in ledgers:
        new = ledger.variant.own_rows(name for name in strategies if name not in outcomes)
        by_plain_name = {plain: strategies[name] for name, plain in new.items()}
        traded = ledger.outcomes(by_plain_name, seed, workers, cache)
        outcomes |= {name: traded[plain] for name, plain in new.items()}
    return {name: outcomes[name] for name in strategies}


def _means(figures: dict[str, Floats], paths: slice) -> dict[str, object]:
    return {name: float(values[paths].mean()) for name, values in figures.items()}


def tabulate(
    outcomes: dict[int, dict[str, Outcome]],
    dates: pd.DatetimeIndex,
    companies: pd.Index,
    save_weights: Sequence[str] = (),
) -> dict[str, pd.DataFrame]:
    """A study's tables from its outcomes by root seed; all but `seeds` show the first seed."""
    first = next(iter(outcomes.values()))
    seeds = pd.DataFrame(
        [
            (seed, name, outcome.row["sharpe"])
            for seed, by_name in outcomes.items()
            for name, outcome in by_name.items()
        ],
        columns=["seed", "strategy", "sharpe"],
    )
    spread = seeds.groupby("strategy")["sharpe"].agg(seed_mean="mean", seed_sd="std")
    returns = {name: outcome.returns for name, outcome in first.items()}
    table = pd.DataFrame([outcome.row for outcome in first.values()]).join(spread, on="strategy")
    weights = {
        name: pd.DataFrame(outcome.weights, dates.rename("date"), companies)
        for name, outcome in first.items()
        if outcome.weights is not None
    }
    tables = {
        "table": table.astype({"method": "str", "model": "str"}),
        "trading": pd.DataFrame([outcome.trading for outcome in first.values()]),
        "returns": pd.DataFrame(returns, index=dates.rename("date")),
        "weights": weights[auto_rows(table)[0]],
        "seeds": seeds,
    }
    # A matched row does not exist if the row that it follows always failed.
    if asked := {name: weights[name] for name in save_weights if name in weights}:
        tables["saved_weights"] = pd.concat(asked, names=["strategy"])
    return tables
