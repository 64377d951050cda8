"""A study's data, and the windows of it that each refit may see."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from peermap.core.errors import InputError
from peermap.core.schedule import Schedule
from peermap.data.company_tables import (
    Industries,
    read_industries,
    read_membership,
    read_risk_free,
    unmatched_notes,
)
from peermap.data.corrections import Corrections, read_corrections
from peermap.data.panel import Panel, read_panel
from peermap.data.public import companion
from peermap.data.universe import investable, usable_window
from peermap.embedders.features import to_features
from peermap.engine.candidates import Fold
from peermap.engine.walk_forward import Market
from peermap.workflows.study.settings import Settings


@dataclass(frozen=True)
class Refit:
    """The folds on which one choice of groups is made, and the test rows for which it stands."""

    days: range
    as_of: pd.Timestamp
    folds: list[Fold]

    @property
    def companies(self) -> pd.Index:
        return self.folds[-1].features.index

    @property
    def key(self) -> str:
        """Seeds derive from the date, so that later data cannot change them."""
        return self.as_of.isoformat()


@dataclass(frozen=True, eq=False)
class Sample:
    """Returns of the study's universe, and what else is known of its companies."""

    panel: Panel
    returns: pd.DataFrame
    risk_free: pd.Series
    industries: Industries | None
    membership: pd.DataFrame | None
    corrections: Corrections
    notes: list[str]

    @property
    def market(self) -> Market:
        return Market(
            self.returns.fillna(0.0).to_numpy(),
            self.risk_free.to_numpy(),
            investable(self.returns, self.membership),
        )

    def levels(self, companies: pd.Index, as_of: pd.Timestamp | None = None) -> pd.DataFrame:
        """Companies by industry levels, coarsest first; no columns if none are known."""
        if self.industries is None:
            return pd.DataFrame(index=companies)
        return self.industries.levels(companies, as_of)

    def window(self, stop: int, length: int) -> pd.DataFrame:
        """The `length` rows before row `stop`, for the companies that are usable by then."""
        window = usable_window(self.returns.iloc[stop - length : stop], self.membership)
        return window.loc[:, ~window.columns.isin(self.corrections.excluded(window.index[-1]))]

    def refit(self, days: range, schedule: Schedule, features: str) -> Refit:
        """Cut the rows before `days` into folds."""
        window = self.window(days.start, schedule.history)
        if window.empty:
            raise InputError(
                f"No company has the {schedule.history:,} returns up to "
                f"{window.index[-1]:%Y-%m-%d} that a refit needs. Start later with --start, or "
                "shorten --training."
            )
        excess = window.sub(self.risk_free.loc[window.index], axis="index")
        folds = [
            Fold(
                window.index[train.stop - 1].isoformat(),
                to_features(window.iloc[train], features),
                excess.iloc[train],
                excess.iloc[later],
            )
            for train, later in schedule.fold_rows(schedule.history)
        ]
        return Refit(days, window.index[-1], folds)

    def periods(self, refit: Refit) -> list[range]:
        """A refit's test rows, split after each close at which a correction becomes known."""
        rows = np.unique(self.returns.index.searchsorted(self.corrections.dates)) + 1
        edges = [refit.days.start, *(int(row) for row in rows if row in refit.days[1:])]
        return list(map(range, edges, [*edges[1:], refit.days.stop]))


def load_sample(source: Any, settings: Settings) -> Sample:
    """Read everything that the settings name, and note what does not match."""
    panel = read_panel(source)
    returns, notes = panel.returns, []
    if settings.universe == "complete":
        returns = returns.dropna(axis="columns")
        notes.append(
            f"Universe: the {returns.shape[1]:,} companies that are complete over the whole "
            f"sample; {panel.returns.shape[1] - returns.shape[1]:,} were dropped. This is the "
            "paper's rule, and it looks ahead."
        )
        if returns.empty:
            raise InputError("No company is complete over the whole sample. Use --universe refit.")
    companies = returns.columns
    codes = companion(panel, "industries") if settings.industries is None else settings.industries
    industries = None if codes is None else read_industries(codes)
    if industries is not None:
        notes += industries.notes(panel.returns.columns)
        if industries.levels(companies).isna().all(axis=None):
            raise InputError(" ".join(["No company has an industry code.", *notes[-3:]]))
    membership = None if settings.membership is None else read_membership(settings.membership)
    if membership is not None:
        notes += unmatched_notes(membership["company"], panel.returns.columns, "membership")
    rate = 0.0 if settings.risk_free is None else settings.risk_free
    risk_free = read_risk_free(rate, returns.index, panel.periods_per_year)
    corrections = read_corrections(settings.corrections)
    notes += corrections.notes(companies, returns.index[-1])
    return Sample(panel, returns, risk_free, industries, membership, corrections, notes)
