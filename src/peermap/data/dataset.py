"""Everything that a workflow knows of a market, read once and cut at any date."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from peermap.core.errors import InputError
from peermap.core.types import DateLike, TableSource
from peermap.data import universe as rules
from peermap.data.calendars import comparison_span, find_countries, overlapping
from peermap.data.corrections import Corrections, read_corrections
from peermap.data.features import features_until, latest, read_features
from peermap.data.industries import Industries, read_industries
from peermap.data.matching import unmatched_notes
from peermap.data.membership import membership_until, read_membership
from peermap.data.notes import iso_days, warnings_within
from peermap.data.panel import Panel, ReturnsSource, read_panel
from peermap.data.public import companion
from peermap.data.readers.dates import parse_bound
from peermap.data.readers.refusals import describe
from peermap.data.risk_free import read_risk_free
from peermap.data.simulated import is_simulated
from peermap.data.universe import MIN_RETURNS, Faults, Universe, is_member

SIMULATED_NOTE = "Simulated market: these companies are invented."
NAMED_IN_A_READING_NOTE = 8


@dataclass(frozen=True, eq=False, kw_only=True)
class Dataset:
    """What was known on `date`. Nothing in it is dated later.

    Attributes
    ----------
    date
        None for features that have no dates.
    features, fundamentals
        What is clustered and what is valued, as `read_features` gives them.
    risk_free
        The risk-free return on each date of the returns, and `rate`, the source that was given.
    reading_notes
        What a reader of any result must know about how the data were read.
    """

    date: pd.Timestamp | None
    panel: Panel | None = None
    industries: Industries | None = None
    features: pd.DataFrame | None = None
    fundamentals: pd.DataFrame | None = None
    membership: pd.DataFrame | None = None
    corrections: Corrections = field(default_factory=lambda: read_corrections(None))
    risk_free: pd.Series = field(default_factory=lambda: pd.Series([], pd.DatetimeIndex([]), float))
    rate: float | str = 0.0
    reading_notes: tuple[str, ...] = ()

    @property
    def has_returns(self) -> bool:
        return self.panel is not None

    @property
    def dates(self) -> pd.DatetimeIndex:
        """Those of the returns."""
        return pd.DatetimeIndex([]) if self.panel is None else self.panel.returns.index

    @cached_property
    def returns(self) -> pd.DataFrame:
        """What a position earns, dates by companies.

        A move across a gap counts when it ends, and an extreme print is a gap until confirmed.
        """
        return pd.DataFrame() if self.panel is None else self.panel.earned

    @cached_property
    def paused(self) -> pd.DataFrame:
        """Where a company is there but cannot trade: a holiday, a held print or a late close."""
        return pd.DataFrame() if self.panel is None else self.panel.paused

    @cached_property
    def single_period_returns(self) -> pd.DataFrame:
        """With outliers capped, 0 on a holiday, and no move across any other gap."""
        return pd.DataFrame() if self.panel is None else self.panel.compared

    @cached_property
    def span(self) -> int:
        """The rows over which companies are compared: more than 1 where closing times differ."""
        return comparison_span(self.single_period_returns, self.periods_per_year)

    @cached_property
    def comparable_returns(self) -> pd.DataFrame:
        """What groups, peers and factors see: `single_period_returns` over overlapping spans."""
        return overlapping(self.single_period_returns, self.span)

    @property
    def countries(self) -> pd.Series:
        """A number for each company's market, from its id and its holidays."""
        if self.panel is None:
            return pd.Series(0, self.companies)
        return find_countries(self.returns, self.panel.closed)

    @property
    def periods_per_year(self) -> int:
        return 1 if self.panel is None else self.panel.periods_per_year

    @property
    def companies(self) -> pd.Index:
        """Those with returns or, where there are no prices, those in the tables of figures."""
        if self.panel is not None:
            return self.panel.returns.columns
        tables = [table for table in (self.features, self.fundamentals) if table is not None]
        return pd.Index(pd.concat(tables)["company"].unique())

    @property
    def company_names(self) -> pd.Series:
        """From company to name, where the industries give one."""
        return pd.Series(dtype=str) if self.industries is None else self.industries.company_names

    @property
    def is_simulated(self) -> bool:
        return is_simulated(self.companies)

    @property
    def has_undated_features(self) -> bool:
        """Whether there are features that cannot be cut off at a date."""
        return self.features is not None and "as_of" not in self.features

    @property
    def awaits_features(self) -> bool:
        """Whether features were given, but none was published yet."""
        return self.features is not None and self.features.empty

    def until(self, date: pd.Timestamp) -> Self:
        """What was known on an earlier date: later rows, columns, companies and levels are gone."""
        return replace(
            self,
            date=date,
            panel=self.panel and self.panel.until(date),
            industries=self.industries and self.industries.until(date),
            features=features_until(self.features, date),
            fundamentals=features_until(self.fundamentals, date),
            membership=membership_until(self.membership, date),
            corrections=self.corrections.until(date),
            risk_free=self.risk_free.loc[:date],
        )

    def before(self, row: int) -> Self:
        """What was known at the close before a row of the returns."""
        return self.until(self.dates[row - 1])

    def select(self, *, companies: pd.Index | None = None, last_rows: int | None = None) -> Self:
        """The same data, with the returns of some companies or of the last rows only."""
        return replace(self, panel=self.panel and self.panel.select(companies, last_rows))

    def complete(self) -> Self:
        """The paper's universe, which looks ahead: the companies with no gap at any time.

        Their real moves count in full and on their own day, as in the paper.
        """
        if self.panel is None:
            return self
        return replace(self, panel=self.panel.in_hindsight().select(self.panel.complete_companies))

    def full_universe(self, n_rows: int) -> Universe:
        """The companies that a model can be fitted on, with what they earned in the last rows."""
        if self.panel is None:
            raise InputError("This needs prices or returns.")
        return rules.with_full_history(
            self.returns.tail(n_rows),
            self._barred(self.companies),
            closed=self.panel.closed.tail(n_rows).to_numpy(),
            awaited=self.paused.to_numpy()[-1],
        )

    def recent_universe(self, n_rows: int) -> Universe:
        """The companies that can be classified on the last rows, or on their features alone."""
        if self.panel is None:
            figures = self.latest_features()
            universe = rules.with_features(figures, self._barred(figures.index))
        else:
            window = self.comparable_returns.tail(n_rows)
            if len(window) < MIN_RETURNS:
                raise InputError(
                    f"Grouping needs at least {MIN_RETURNS} returns, and there are {len(window)} "
                    f"up to {self.date:%Y-%m-%d}. Give a longer history."
                )
            barred = self._barred(window.columns)
            universe = rules.with_recent_history(window, barred, self.periods_per_year)
        universe.check()
        return universe

    def while_members(self, returns: pd.DataFrame) -> pd.DataFrame:
        """`returns` with a gap wherever a company is outside the universe."""
        return returns.where(is_member(self.membership, returns.index, returns.columns))

    def eligible(self, companies: pd.Index) -> pd.Index:
        """Those that are members, and not excluded by a correction, on the date."""
        return companies[~np.any(list(self._barred(companies).values()), axis=0)]

    def while_eligible(self, returns: pd.DataFrame) -> pd.DataFrame:
        """`returns` with a gap wherever a company is not a member, or is excluded."""
        kept = self.while_members(returns)
        for date in self.corrections.dates:
            kept.loc[date:, kept.columns.isin(self.corrections.excluded(date))] = np.nan
        return kept

    def priced_share(self, date: pd.Timestamp) -> tuple[int, int] | None:
        """How many members have prices on a date, and how many there are; None if not known."""
        if self.membership is None or self.panel is None:
            return None
        listed = pd.Index(self.membership["company"].unique())
        members = listed[is_member(self.membership, pd.DatetimeIndex([date]), listed)[0]]
        is_priced = self.returns.loc[:date].tail(1).notna() | self.paused.loc[:date].tail(1)
        return int(members.isin(self.companies[is_priced.any()]).sum()), len(members)

    def latest_features(self) -> pd.DataFrame:
        """Companies by numeric features, from each company's latest row; NaN where unknown."""
        if self.features is None or self.features.empty:
            raise InputError(f"No row of the features is dated on or before {self.date:%Y-%m-%d}.")
        numbers = latest(self.features).select_dtypes(["number", "bool"]).astype(float)
        return numbers.where(np.isfinite(numbers))

    def industry_levels(self, companies: pd.Index) -> pd.DataFrame:
        """Companies by industry levels, coarsest first; no columns if none are known."""
        if self.industries is None:
            return pd.DataFrame(index=companies)
        return self.industries.levels(companies, self.date)

    def refuse_undated_features(self) -> None:
        """Stop a test on past dates that would group by what was known only later."""
        if self.has_undated_features:
            raise InputError(
                "The features have no dates, so past groups would be formed on later knowledge. "
                "Add an as_of column with the day on which each row became known."
            )

    def warnings(self, companies: pd.Index, last_rows: int | None = None) -> list[str]:
        """A line or two on what is amiss in these companies' last rows (by default all)."""
        if self.panel is None or self.panel.returns.empty:
            return []
        dates = self.dates[-last_rows:] if last_rows else self.dates
        first, last = iso_days(dates[[0, -1]])
        return warnings_within(self.panel.notes, set(companies), first, last)

    def notes(self, companies: pd.Index | None = None, last_rows: int | None = None) -> list[str]:
        """What a reader of a result must know of the companies and last rows that it used."""
        used = self.companies if companies is None else companies
        notes = [*self.reading_notes, *self.warnings(used, last_rows)]
        if self.span > 1:
            notes.append(
                "Some prices follow the others by a day, as when exchanges close at different "
                f"times, so companies are compared over overlapping spans of {self.span} days."
            )
        if self.membership is not None:
            notes += self._coverage_notes()
            notes += unmatched_notes(self.membership["company"], self.companies, "membership")
        if self.industries is not None:
            notes += self.industries.notes(used)
        excluded = self.companies.intersection(list(self.corrections.excluded(self.date)))
        return notes + self.corrections.notes(used.union(excluded), self.date)

    def _coverage_notes(self) -> list[str]:
        """The members with prices at the start and at the end, if any are missing."""
        shares = []
        is_whole = True
        for date in self.dates[:1].union(self.dates[-1:]):
            n_priced, n_members = self.priced_share(date) or (0, 0)
            if n_members:
                share = f"{n_priced / n_members:.0%}"
                shares.append(f"{n_priced:,} of {n_members:,} ({share}) on {date:%Y-%m-%d}")
                is_whole &= n_priced == n_members
        if is_whole:
            return []
        return [
            f"Members that have prices: {' and '.join(shares)}. If the others are those that "
            "failed or were bought, the results favour survivors."
        ]

    def _barred(self, companies: pd.Index) -> Faults:
        members = is_member(self.membership, pd.DatetimeIndex([self.date]), companies)[0]
        return {
            "excluded by a correction": companies.isin(self.corrections.excluded(self.date)),
            "not a member": ~members,
        }


def read_dataset(
    returns: ReturnsSource | None,
    *,
    industries: TableSource | Industries | None = None,
    features: TableSource | None = None,
    fundamentals: TableSource | None = None,
    membership: TableSource | None = None,
    corrections: TableSource | Corrections | None = None,
    risk_free: TableSource | float | None = None,
    as_of: DateLike | None = None,
    companions: Collection[str] = ("industries",),
) -> Dataset:
    """Read every source up to `as_of`, which by default is the last date of the data.

    A public data set brings the tables named in `companions`, unless others are given.
    """
    bound = parse_bound(as_of, "`as_of`")
    # Later rows are not even screened: they could change how the earlier ones are read.
    panel = None if returns is None else read_panel(returns, end=bound)
    public_name = panel.name if panel else None
    if industries is None and "industries" in companions:
        industries = companion(public_name, "industries")
    if fundamentals is None and "fundamentals" in companions:
        fundamentals = companion(public_name, "fundamentals")
    if panel is None and features is None and fundamentals is None:
        raise InputError("There is nothing to group by. Give prices, features or both.")

    whole = Dataset(
        date=None,
        panel=panel,
        industries=None if industries is None else read_industries(industries),
        features=None if features is None else read_features(features, end=bound),
        fundamentals=None if fundamentals is None else read_features(fundamentals, end=bound),
        membership=None if membership is None else read_membership(membership),
        corrections=read_corrections(corrections),
    )
    if panel is not None:
        whole = _with_rate(whole, 0.0 if risk_free is None else risk_free)
    date = bound or _last_date(whole)
    if date is None and membership is not None:
        raise InputError("Membership holds on a date, and the features have none. Add `as_of`.")
    known = whole if date is None else whole.until(date)
    return replace(known, reading_notes=tuple(_reading_notes(whole, known)))


def _with_rate(dataset: Dataset, source: TableSource | float) -> Dataset:
    risk_free = read_risk_free(source, dataset.dates, dataset.periods_per_year)
    rate = float(source) if isinstance(source, int | float | np.number) else describe(source)
    return replace(dataset, risk_free=risk_free, rate=rate)


def _last_date(dataset: Dataset) -> pd.Timestamp | None:
    """The last of the prices or the fundamentals; features count only where there is neither."""
    dates = list(dataset.dates[-1:])
    if dataset.fundamentals is not None and "as_of" in dataset.fundamentals:
        dates.append(dataset.fundamentals["as_of"].max())
    if not dates and dataset.features is not None and "as_of" in dataset.features:
        dates.append(dataset.features["as_of"].max())
    return max(dates, default=None)


def _reading_notes(whole: Dataset, known: Dataset) -> list[str]:
    notes = [SIMULATED_NOTE] if known.is_simulated else []
    if known.panel is not None:
        warnings = [note for note in known.panel.notes if note.warns and not note.places]
        notes += [f"Warning: {note.brief(NAMED_IN_A_READING_NOTE)}" for note in warnings]
    for figures in (whole.features, whole.fundamentals):
        if figures is not None:
            notes += [f"Warning: {text}" for text in figures.attrs["warnings"]]
    if known.risk_free.any():
        annual = (1 + known.risk_free.mean()) ** known.periods_per_year - 1
        notes.append(f"Risk-free rate: {annual:.2%} a year on average.")
    if known.has_undated_features and known.has_returns:
        notes.append("The features have no as_of column, so they count as known on every date.")
    if whole.industries is not None and known.industries is None:
        notes.append(f"No row of the industries is dated on or before {known.date:%Y-%m-%d}.")
    if pending := len(whole.corrections.table) - len(known.corrections.table):
        notes.append(f"Corrections not yet in force on {known.date:%Y-%m-%d}: {pending}.")
    return notes
