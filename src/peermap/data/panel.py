"""Returns of many companies, with a record of how they were read."""

import hashlib
import json
import warnings
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from typing import Self, TypeAlias

import numpy as np
import pandas as pd

from peermap.core.errors import DataWarning, InputError
from peermap.core.frequency import FREQUENCY_NAMES
from peermap.core.types import DateLike, PathName
from peermap.data import public
from peermap.data.calendars import FREQUENCIES, closed_days, compounded, known_or_closed
from peermap.data.edits import edited, edits_within, make_edits
from peermap.data.kept import screened_once
from peermap.data.notes import Note, iso_days
from peermap.data.prints import ordinary_limits
from peermap.data.readers.columns import Choices
from peermap.data.readers.dates import parse_bound
from peermap.data.readers.kinds import KINDS, settle_kind
from peermap.data.readers.refusals import describe, naming, showing
from peermap.data.readers.sources import read_source
from peermap.data.screening import Screened, bridge, screen


@dataclass(frozen=True, eq=False)
class Panel:
    """Simple returns, and how they were read.

    Attributes
    ----------
    returns
        Dates by companies, both sorted, NaN where missing. Ids are text. They are as printed:
        workflows use `earned` and `compared`, which are free of bad prints.
    notes
        How the source was read, what was dropped, and what looks wrong.
    source, options
        For a file or a fetched set, ``read_panel(source, **options)`` reads it again.
    periods_per_year
        365, 252, 52, 12, 4 or 1, from the spacing of the dates.
    name
        The name of the public data set, if it is one.
    gap_moves
        Where prices have gaps: on the day that one reappears, its move since the last known one.
    edits
        The cells in which `earned`, `compared`, `closed` and `paused` have something to say.

    Examples
    --------
    >>> import peermap
    >>> panel = peermap.read_panel(peermap.simulate_market(20, 500).returns)
    >>> panel.until(panel.returns.index[99]).returns.shape
    (100, 20)
    """

    returns: pd.DataFrame
    notes: tuple[Note, ...] = ()
    source: str = "the DataFrame"
    periods_per_year: int = 252
    name: str | None = None
    options: dict[str, str] = field(default_factory=dict)
    gap_moves: pd.DataFrame | None = None
    edits: pd.DataFrame | None = None

    @property
    def bridged(self) -> pd.DataFrame:
        """`returns`, and the move across each gap on the day that it ends."""
        return bridge(self.returns, self.gap_moves)

    @property
    def earned(self) -> pd.DataFrame:
        """What a position earns: `bridged`, with an extreme print a gap until it is confirmed."""
        return edited(self.bridged, self.edits, "earned")

    @property
    def compared(self) -> pd.DataFrame:
        """`earned` with outliers capped, 0 on a holiday, and no move across any other gap."""
        return edited(self.returns, self.edits, "compared")

    @property
    def closed(self) -> pd.DataFrame:
        """Whether a company's exchange is shut."""
        return self._flags("closed")

    @property
    def paused(self) -> pd.DataFrame:
        """Whether a company awaits a close: it is `closed`, its print is held, or a gap begins."""
        return self._flags("paused")

    @cached_property
    def complete_companies(self) -> pd.Index:
        """Those with a return on every day on which their exchange was open."""
        return self.returns.columns[known_or_closed(self.returns.notna(), self.closed).all()]

    def _flags(self, view: str) -> pd.DataFrame:
        nowhere = np.zeros(self.returns.shape, bool, order="F")
        table = pd.DataFrame(nowhere, self.returns.index, self.returns.columns, copy=False)
        return edited(table, self.edits, view)

    def in_hindsight(self) -> Self:
        """The paper's view, which looks ahead: a real move counts in full, and on its own day."""
        if self.edits is None:
            return self
        edits = self.edits.assign(
            earned=self.edits["earned_in_hindsight"],
            compared=self.edits["compared_in_hindsight"],
            paused=self.edits["closed"],
        )
        return replace(self, edits=edits)

    @property
    def digest(self) -> str:
        """SHA-256 of the ids, dates and returns."""
        returns = self.bridged
        labels = [list(returns.columns), iso_days(returns.index)]
        digest = hashlib.sha256(json.dumps(labels).encode())
        # NaN and 0 each have several bit patterns.
        values = np.add(returns.to_numpy(), 0.0, order="C")
        values[np.isnan(values)] = -np.inf
        digest.update(values.astype("<f8", copy=False).data)
        return digest.hexdigest()

    def until(self, date: pd.Timestamp) -> Self:
        """The rows up to a date, for the companies whose price had moved by then."""
        returns = self.returns.loc[:date]
        if len(returns) == len(self.returns):
            return self
        has_moved = (returns.abs() > 0).any()
        options = {**self.options, "end": f"{date:%Y-%m-%d}"}
        return replace(self._with(returns.loc[:, has_moved]), options=options)

    def select(self, companies: pd.Index | None = None, last_rows: int | None = None) -> Self:
        """The returns of some companies, or of the last rows."""
        returns = self.returns if companies is None else self.returns[companies]
        return self._with(returns.tail(last_rows or len(returns)))

    def _with(self, returns: pd.DataFrame) -> Self:
        moves = self.gap_moves
        if moves is not None:
            moves = moves.loc[moves.index.isin(returns.index), moves.columns.isin(returns.columns)]
        edits = None if self.edits is None else edits_within(self.edits, returns)
        return replace(self, returns=returns, gap_moves=moves, edits=edits)

    def summary(self, limit: int | None = 12, with_warnings: bool = True) -> list[str]:
        """A line on the panel, then one for each note, naming at most `limit` items in each."""
        n_dates, n_companies = self.returns.shape
        dates = self.returns.index
        companies = "1 company" if n_companies == 1 else f"{n_companies:,} companies"
        frequency = FREQUENCY_NAMES[self.periods_per_year]
        lines = [
            f"Read {self.source}: {companies} ({len(self.complete_companies):,} complete), "
            f"{n_dates:,} {frequency} returns from {dates[0]:%Y-%m-%d} "
            f"to {dates[-1]:%Y-%m-%d}."
        ]
        for note in self.notes:
            if not note.warns:
                lines.append(note.brief(limit))
            elif with_warnings:
                lines.append(f"Warning: {note.brief(limit)}")
        return lines


# Prices or returns: a file, a folder, the name of a public data set, or a table in memory.
ReturnsSource: TypeAlias = PathName | pd.DataFrame | pd.Series | np.ndarray | Panel


def read_panel(
    source: ReturnsSource,
    *,
    kind: str | None = None,
    date_order: str | None = None,
    decimal: str | None = None,
    sheet: str | None = None,
    id_column: str | None = None,
    date_column: str | None = None,
    field: str | None = None,
    start: DateLike | None = None,
    end: DateLike | None = None,
    frequency: str | None = None,
) -> Panel:
    """Read prices or returns in any common layout, and screen them.

    Parameters
    ----------
    source
        A file, a folder or zip archive of files, a DataFrame, or ``eikon-315`` or ``sp500``.
    kind
        ``prices``, ``returns``, ``percent`` or ``log``, where the source does not show it.
    date_order
        ``dmy``, ``mdy`` or ``ymd``, where no date settles it.
    decimal
        ``point`` or ``comma``, where no number settles it.
    sheet
        The sheet of a workbook or the object of an R file, where several hold dates.
    id_column, date_column
        The columns of company ids (in a long table) and of dates, where others would be taken.
    field
        The name of any column of values, such as ``Close``. By default the best-adjusted one.
    start, end
        The first and last row to read. Of prices, the first row gives no return.
    frequency
        ``weekly``, ``monthly``, ``quarterly`` or ``annual`` compounds what was earned over such
        periods, each dated by its last day in the data. By default the data's own.

    Returns
    -------
    Panel
        The returns, with notes on how they were read and what looks wrong.

    Raises
    ------
    InputError
        If the source cannot be read, or could be read in two ways.

    Examples
    --------
    >>> import peermap
    >>> peermap.simulate_market(20, 500).returns.to_csv("returns.csv")
    >>> panel = peermap.read_panel("returns.csv", kind="returns")
    >>> panel.returns.shape, panel.periods_per_year
    ((500, 20), 252)
    """
    if kind is not None and kind not in KINDS:
        raise InputError(f"The kind is one of {', '.join(KINDS)}, not {kind!r}.")
    if frequency is not None and frequency not in FREQUENCIES:
        raise InputError(f"`frequency` is one of {', '.join(FREQUENCIES)}, not {frequency!r}.")
    first = parse_bound(start, "`start`", first_day=True)
    last = parse_bound(end, "`end`")
    choices = Choices(
        date_order=date_order,
        decimal=decimal,
        sheet=sheet,
        id_column=id_column,
        date_column=date_column,
        field=field,
    )
    given = {"kind": kind, **asdict(choices)}
    del given["has_fields"]  # which is no keyword of this function
    options = {option: str(value) for option, value in given.items() if value is not None}
    for option, bound in {"start": first, "end": last}.items():
        if bound is not None:
            options[option] = f"{bound:%Y-%m-%d}"
    if isinstance(source, Panel):
        return _at_frequency(_narrowed(source, first, last), frequency)
    name = public.name_of(source)
    public_file = public.fetch(name).prices if name else None

    def read_and_screen() -> Screened:
        with naming(source):
            numbers = read_source(public_file or source, choices)
        with naming(source), showing(numbers.roles):
            numbers = replace(numbers, table=_between(numbers.table, first, last))
            table, are_prices, decided = settle_kind(numbers, kind)
            # A caller's own table of returns must still line up with what the caller gets back.
            is_own = isinstance(source, pd.DataFrame | pd.Series | np.ndarray) and not are_prices
            found = screen(table, are_prices, keep_holidays=is_own)
        return replace(found, notes=[*numbers.notes, *decided, *found.notes])

    if public_file and not options:
        screened = screened_once(public_file, read_and_screen)
    else:
        screened = read_and_screen()
    terms = [Note(public.TERMS[name].rstrip("."))] if name else []
    notes = [*terms, *screened.notes]
    panel = Panel(
        returns=screened.returns,
        notes=tuple(sorted(notes, key=lambda note: note.warns)),
        source=describe(source),
        periods_per_year=screened.periods_per_year,
        name=name,
        options=options,
        gap_moves=screened.gap_moves,
        edits=screened.edits,
    )
    return _at_frequency(panel, frequency)


def read_returns(
    source: ReturnsSource,
    *,
    kind: str | None = None,
    date_order: str | None = None,
    decimal: str | None = None,
    sheet: str | None = None,
    id_column: str | None = None,
    date_column: str | None = None,
    field: str | None = None,
    start: DateLike | None = None,
    end: DateLike | None = None,
    frequency: str | None = None,
) -> pd.DataFrame:
    """Read prices or returns as simple returns. What looks wrong comes as a `DataWarning`.

    Parameters
    ----------
    source, kind, date_order, decimal, sheet, id_column, date_column, field, start, end, frequency
        As for `read_panel`.

    Returns
    -------
    DataFrame
        Dates by companies, NaN where missing.

    Examples
    --------
    >>> import pandas as pd
    >>> import peermap
    >>> dates = pd.bdate_range("2024-01-01", periods=3)
    >>> pd.DataFrame({"A": [100, 110, 99]}, dates).to_csv("prices.csv")
    >>> peermap.read_returns("prices.csv")["A"].round(2).tolist()
    [0.1, -0.1]
    """
    panel = read_panel(
        source,
        kind=kind,
        date_order=date_order,
        decimal=decimal,
        sheet=sheet,
        id_column=id_column,
        date_column=date_column,
        field=field,
        start=start,
        end=end,
        frequency=frequency,
    )
    for note in panel.notes:
        if note.warns:
            warnings.warn(note.brief(12), DataWarning, stacklevel=2)
    return panel.returns


def _at_frequency(panel: Panel, frequency: str | None) -> Panel:
    """Compound what was earned. Prints were judged day by day, so none is held again."""
    own = FREQUENCY_NAMES[panel.periods_per_year]
    if frequency is None or frequency == own:
        return panel
    returns = compounded(panel.earned, frequency, panel.periods_per_year)
    periods, _ = FREQUENCIES[frequency]
    closed = closed_days(returns, periods)
    note = Note(f"Compounded the {own} returns into {frequency} ones; the ends may be part periods")
    return replace(
        panel,
        returns=returns,
        notes=(note, *panel.notes),
        periods_per_year=periods,
        options={**panel.options, "frequency": frequency},
        gap_moves=None,
        edits=make_edits(returns, returns, closed, [], ordinary_limits(returns)),
    )


def _between(
    table: pd.DataFrame, first: pd.Timestamp | None, last: pd.Timestamp | None
) -> pd.DataFrame:
    rows = table.loc[first:last]
    if not len(rows):
        raise InputError(
            f"No date lies between start and end. The data runs from {table.index[0]:%Y-%m-%d} to "
            f"{table.index[-1]:%Y-%m-%d}."
        )
    return rows


def _narrowed(panel: Panel, first: pd.Timestamp | None, last: pd.Timestamp | None) -> Panel:
    dates = _between(panel.returns, first, last).index
    narrowed = panel.until(dates[-1])
    if dates[0] == panel.returns.index[0]:
        return narrowed
    # Reading prices from `first` would lose its return, so the options cannot record a start.
    return replace(narrowed.select(last_rows=len(dates)), source=f"part of {panel.source}")
