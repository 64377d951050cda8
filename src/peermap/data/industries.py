"""Industry codes or labels of companies, which may change over time."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace

import pandas as pd

from peermap.core.types import DateLike, TableSource
from peermap.data.matching import unmatched_notes
from peermap.data.readers import schemes, vendors
from peermap.data.readers.columns import Choices, first_column
from peermap.data.readers.dates import parse_bound, parse_dates
from peermap.data.readers.ids import id_columns
from peermap.data.readers.text_tables import text_table, without_repeats


@dataclass(frozen=True, eq=False)
class Industries:
    """The industries of companies.

    Attributes
    ----------
    table
        One row for each company and spell, in date order: ids, ``start`` and ``end`` (NaT if
        open), and the columns below.
    level_names
        The groupings, coarse to fine: ``GICS2``, ``GICS4`` and so on for codes, or else the
        names of the columns of labels.
    label_names
        The columns that name industries in words, coarse to fine.
    cells, spells, column
        The source's text, the dates of its rows and the column asked for, which `until` reads anew.
    roles
        The source's columns and the role given to each, in words.
    other_level_names
        The levels of any further schemes in the source, such as ``SIC2`` beside ``GICS2``.

    Examples
    --------
    >>> import peermap
    >>> industries = peermap.read_industries({"KO": "Drinks", "XOM": "Oil"})
    >>> industries.levels(["XOM"]).to_dict("list")
    {'code': ['Oil']}
    """

    table: pd.DataFrame
    level_names: tuple[str, ...]
    label_names: tuple[str, ...]
    cells: pd.DataFrame
    spells: pd.DataFrame
    column: str | None
    roles: str = ""
    other_level_names: tuple[str, ...] = ()

    def until(self, date: pd.Timestamp) -> "Industries | None":
        """As if the source had been saved on a date; None if no industry was known by then.

        Later rows must not even decide which columns are used, or which levels the codes have.
        """
        if not (self.spells > date).any(axis=None):
            return self
        earlier = self.table[~(self.table["start"] > date)]
        if earlier[[*self.level_names, *self.label_names]].isna().all(axis=None):
            return None
        has_begun = ~(self.spells["start"] > date)
        cells = self.cells[has_begun]
        spells = self.spells[has_begun]
        return _interpret(
            cells, schemes.tidy_values(cells), spells.mask(spells > date), self.column
        )

    def levels(self, companies: Iterable[str], as_of: DateLike | None = None) -> pd.DataFrame:
        """Each company's group at each level on a date (by default the latest), NaN if unknown."""
        return self._rows(companies, as_of)[list(self.level_names)]

    def all_levels(self, companies: Iterable[str], as_of: DateLike | None = None) -> pd.DataFrame:
        """As `levels`, followed by the levels of any further schemes."""
        return self._rows(companies, as_of)[[*self.level_names, *self.other_level_names]]

    def labels(self, companies: Iterable[str], as_of: DateLike | None = None) -> pd.DataFrame:
        """As `levels`, but in words where the source has them."""
        return self._rows(companies, as_of)[list(self.label_names or self.level_names)]

    @property
    def company_names(self) -> pd.Series:
        """Full names by company id; empty if the source has none."""
        rows = self.table.drop_duplicates("company", keep="last").set_index("company")
        column = first_column(rows, vendors.COMPANY_NAMES)
        return rows[column].dropna().rename("name") if column else pd.Series(dtype="str")

    def notes(self, companies: Iterable[str]) -> list[str]:
        """Say which companies have no industry, with likely matches."""
        companies = list(companies)
        column = self._id_column(companies)
        coded = self.table.dropna(subset=self.level_names[0])[column].dropna()
        other = [] if column == "company" else [f"Industries are matched by their column {column}."]
        if self.other_level_names:
            other.append(
                f"The industries have several schemes. A study gives rows for each; all else uses "
                f"{self.level_names[0]}'s and not {self.other_level_names[0]}'s, unless the "
                "column is chosen."
            )
        return other + unmatched_notes(coded, companies, "industries")

    def _id_column(self, companies: Collection[str]) -> str:
        """Of several kinds of id, such as PERMNO and ticker, the one that the prices use."""
        names = ["company", *id_columns(self.table)]
        known = pd.Index(companies).unique()  # `isin` is slow on text with many candidates
        return max(names, key=lambda name: (known.get_indexer(self.table[name]) >= 0).sum())

    def _rows(self, companies: Iterable[str], as_of: DateLike | None) -> pd.DataFrame:
        index = pd.Index(list(companies), name="company")
        rows = self.table
        column = self._id_column(index)
        if as_of is not None:
            day = parse_bound(as_of, "`as_of`")
            rows = rows[~(rows["start"] > day) & ~(rows["end"] < day)]
        return rows.drop_duplicates(column, keep="last").set_index(column).reindex(index)


def read_industries(
    source: TableSource | Industries,
    *,
    column: str | None = None,
    sheet: str | None = None,
    id_column: str | None = None,
    date_column: str | None = None,
) -> Industries:
    """Read industry codes or labels.

    Parameters
    ----------
    source
        A file or DataFrame with company ids and a column of codes (such as ``gics`` or
        ``trbc``) or labels (such as ``sector``); or a Series or dict by company. With a column
        ``as_of`` or ``start``, and perhaps ``end``, each row holds only from that date.
    column
        The column to use, where the source has several schemes.
    sheet, id_column, date_column
        The sheet of a workbook and the columns of ids and of first days, if others would be taken.

    Returns
    -------
    Industries
        What `industries` takes in any workflow, which also takes the source itself.

    Examples
    --------
    >>> import pandas as pd
    >>> import peermap
    >>> codes = pd.DataFrame({"ticker": ["A", "B"], "gics": ["4510", "4530"]})
    >>> peermap.read_industries(codes).level_names
    ('GICS2', 'GICS4')
    """
    if isinstance(source, Industries):
        return source
    choices = Choices(sheet=sheet, id_column=id_column, date_column=date_column, field=column)
    with text_table(source, choices, schemes.INDUSTRY_COLUMN) as table:
        start = table.find(date_column, "date_column")
        start = start or first_column(table.rows, vendors.START_NAMES)
        end = first_column(table.rows, vendors.END_NAMES)
        table.give("first days", start)
        table.give("last days", end)
        text = table.company_rows()
        spells = pd.DataFrame({"start": text.get(start, ""), "end": text.get(end, "")}, text.index)
        text = text.drop(columns=[start, end], errors="ignore")
        column = table.find(column, "column")
        values = schemes.tidy_values(text)
        codes, labels = schemes.choose_columns(values, column)
        table.give("labels", *labels)
        table.give("codes", codes, *schemes.other_codes(values, codes, column))
        industries = _interpret(text, values, parse_dates(spells), column)
        return replace(industries, roles=str(table.roles))


def _interpret(
    cells: pd.DataFrame, values: pd.DataFrame, spells: pd.DataFrame, column: str | None
) -> Industries:
    """Find the codes and labels among the `values`, which are the `cells` made tidy."""
    codes, labels = schemes.choose_columns(values, column)
    values = values.assign(**{name: schemes.one_spelling(values[name]) for name in labels})
    levels = schemes.code_levels(values[codes]) if codes else values[labels]
    ids = [*id_columns(values), *values.columns.intersection(vendors.COMPANY_NAMES)]
    ids = [name for name in ids if values[name].notna().any()]
    table = cells[["company"]].join(values[list(dict.fromkeys(ids + labels))])
    others = schemes.other_levels(values, codes, labels, column)
    table = table.assign(**levels, **others, **spells)
    for name in others:  # two codes for one company and day give it none
        n_codes = table.groupby(["company", "start"], dropna=False)[name].transform("nunique")
        table[name] = table[name].mask(n_codes > 1)
    used = ["company", "start", *levels.columns]
    table = table.loc[without_repeats(table[used], ["company", "start"]).index]
    table = table.sort_values(["start", "company"], na_position="first", ignore_index=True)
    return Industries(
        table,
        tuple(levels.columns),
        tuple(labels),
        cells,
        spells,
        column,
        other_level_names=tuple(others),
    )
