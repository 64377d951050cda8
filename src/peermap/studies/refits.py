"""One choice of groups, and the part of the data that it may see."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from peermap.core.errors import InputError
from peermap.data.dataset import Dataset
from peermap.engine.candidates import Fold
from peermap.engine.terms import TradingTerms
from peermap.engine.windows import Windows
from peermap.grouping.points import Points, make_points
from peermap.registry.method import Preparation
from peermap.studies.facts import known_on


@dataclass(frozen=True, eq=False, kw_only=True)
class Refit:
    """The choice of groups at the close of `as_of`, which is tested on the rows `days`.

    It cuts `dataset` when asked, since every refit's windows together can fill the memory.

    Attributes
    ----------
    levels
        Its companies by the industry levels that were known on `as_of`.
    clusters_features
        Whether the dataset's features shape the groups, or only go to the portfolio model.
    """

    dataset: Dataset
    windows: Windows
    preparation: Preparation
    clusters_features: bool
    days: range
    as_of: pd.Timestamp
    levels: pd.DataFrame

    @classmethod
    def before(
        cls,
        days: range,
        dataset: Dataset,
        windows: Windows,
        preparation: Preparation,
        *,
        clusters_features: bool,
    ) -> Self:
        """The refit that is tested on `days`, from what was known before them."""
        past = _past(dataset, days, windows)
        as_of = past.returns.index[-1]
        universe = past.full_universe(windows.history)
        if universe.companies.empty:
            counts = universe.left_out.value_counts()
            causes = "".join(f" Left out: {n} ({reason})." for reason, n in counts.items())
            raise InputError(
                f"The refit of {as_of:%Y-%m-%d} finds no company with {windows.history:,} past "
                f"returns.{causes} Change the dates, or shorten `training`."
            )
        levels = pd.DataFrame(index=universe.companies)
        if past.industries is not None:
            levels = past.industries.all_levels(universe.companies, as_of)
        return cls(
            dataset=dataset,
            windows=windows,
            preparation=preparation,
            clusters_features=clusters_features,
            days=days,
            as_of=as_of,
            levels=levels,
        )

    @property
    def companies(self) -> pd.Index:
        return self.levels.index

    @property
    def key(self) -> str:
        """Seeds derive from the date, so that later data cannot change them."""
        return self.as_of.isoformat()

    def folds(self) -> list[Fold]:
        """The splits that candidates are formed and compared on, oldest first."""
        return [fold for fold, _ in self._folds_with_points()]

    def excess_returns(self, rows: slice) -> pd.DataFrame:
        """Its companies' returns in some rows of the whole dataset, less the risk-free rate."""
        returns = self.dataset.single_period_returns.iloc[rows][self.companies].fillna(0.0)
        return returns.sub(self.dataset.risk_free.iloc[rows], axis="index")

    def feature_notes(self) -> list[str]:
        """Which columns of a table of features the last fold used, and what they lacked."""
        if not self.clusters_features:
            return []
        *_, (_, points) = self._folds_with_points()
        return points.notes

    def periods(self, terms: TradingTerms) -> list[range]:
        """The test rows, split at the first rebalancing after each correction's date."""
        trade_days = terms.trade_days(self.days)
        closes = self.dataset.returns.index[np.array(trade_days) - 1]
        positions = np.unique([0, *closes.searchsorted(self.dataset.corrections.dates)])
        starts = [trade_days[position] for position in positions if position < len(trade_days)]
        stops = [*starts[1:], self.days.stop]
        return list(map(range, starts, stops))

    def _folds_with_points(self) -> Iterator[tuple[Fold, Points]]:
        past = _past(self.dataset, self.days, self.windows)
        universe = past.full_universe(self.windows.history)
        window = past.single_period_returns[universe.companies].fillna(0.0)
        excess = window.sub(past.risk_free.loc[window.index], axis="index")
        if not self.clusters_features:
            past = replace(past, features=None)
        for train, later in self.windows.fold_rows(self.windows.history):
            training = replace(universe, window=window.iloc[train])
            # A feature that was published during the validation must not shape the candidates.
            last_day = window.index[train.stop - 1]
            points = make_points(past.until(last_day), training, self.preparation)
            known = known_on(self.dataset, last_day).loc[universe.companies]
            fold = Fold(
                last_day.isoformat(), points.table, excess.iloc[train], excess.iloc[later], known
            )
            yield fold, points


def first_day_of_choice(dataset: Dataset, days: range, windows: Windows) -> pd.Timestamp:
    """The day on which the refit before `days` forms its first candidates."""
    first_training, _ = windows.fold_rows(days.start)[0]
    return dataset.returns.index[first_training.stop - 1]


def _past(dataset: Dataset, days: range, windows: Windows) -> Dataset:
    past = dataset.before(days.start).select(last_rows=windows.history)
    # A move to an excluded company's group needs that group, so the company is dropped only later.
    table = past.corrections.table
    must_wait = (table["action"] == "exclude") & table["company"].isin(table["target"])
    return replace(past, corrections=replace(past.corrections, table=table[~must_wait]))
