"""Industry codes or labels of companies, which may change over time."""

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace

import pandas as pd

from peermap.core.errors import InputError
from peermap.core.types import DateLike, TableSource
from peermap.data.matching import unmatched_notes
from peermap.data.readers import vendors
from peermap.data.readers.columns import Choices
from peermap.data.readers.dates import parse_dates
from peermap.data.readers.text_tables import (
    first_column,
    id_columns,
    matching_columns,
    text_table,
    without_repeats,
)
from peermap.data.readers.values import holds_words, is_missing

_INDUSTRY_COLUMN = "|".join([*vendors.SCHEMES, vendors.INDUSTRY_LABEL])
# Three sectors of NAICS each span several two-digit numbers.
_NAICS_SECTORS = {
    **dict.fromkeys(["31", "32", "33"], "31-33"),
    **dict.fromkeys(["44", "45"], "44-45"),
    **dict.fromkeys(["48", "49"], "48-49"),
}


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
        spells = self.spells[has_begun]
        return _interpret(self.cells[has_begun], spells.mask(spells > date), self.column)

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
        return max(names, key=lambda name: self.table[name].isin(companies).sum())

    def _rows(self, companies: Iterable[str], as_of: DateLike | None) -> pd.DataFrame:
        index = pd.Index(list(companies), name="company")
        rows = self.table
        column = self._id_column(index)
        if as_of is not None:
            day = pd.Timestamp(as_of).tz_localize(None)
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
    with text_table(source, choices, _INDUSTRY_COLUMN) as table:
        start = table.find(date_column, "date_column")
        start = start or first_column(table.rows, vendors.START_NAMES)
        end = first_column(table.rows, vendors.END_NAMES)
        table.give("first days", start)
        table.give("last days", end)
        text = table.company_rows()
        spells = pd.DataFrame({"start": text.get(start, ""), "end": text.get(end, "")}, text.index)
        text = text.drop(columns=[start, end], errors="ignore")
        column = table.find(column, "column")
        values = _values(text)
        codes, labels = _choose(values, column)
        table.give("labels", *labels)
        table.give("codes", codes, *_other_codes(values, codes, column))
        return replace(_interpret(text, parse_dates(spells), column), roles=str(table.roles))


def _values(cells: pd.DataFrame) -> pd.DataFrame:
    """The columns beside the ids, with NaN for no value and codes as plain digits."""
    values = cells.drop(columns="company")
    values = values.assign(**{name: values[name].mask(_is_blank(values[name])) for name in values})
    return values.assign(**{name: _plain_codes(values[name]) for name in values if _scheme(name)})


def _interpret(cells: pd.DataFrame, spells: pd.DataFrame, column: str | None) -> Industries:
    """Find the codes and labels among the columns of text."""
    values = _values(cells)
    codes, labels = _choose(values, column)
    values = values.assign(**{name: _one_spelling(values[name]) for name in labels})
    levels = _code_levels(values[codes]) if codes else values[labels]
    ids = [*id_columns(values), *values.columns.intersection(vendors.COMPANY_NAMES)]
    ids = [name for name in ids if values[name].notna().any()]
    table = cells[["company"]].join(values[list(dict.fromkeys(ids + labels))])
    others = _other_levels(values, codes, labels, column)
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


def _other_codes(values: pd.DataFrame, codes: str | None, wanted: str | None) -> list[str]:
    """For each known scheme but that of `codes`, its column with the longest codes."""
    if wanted or codes is None:
        return []
    columns = []
    for scheme in dict.fromkeys(vendors.SCHEMES.values()):
        own = values[[name for name in values if _scheme(name) == scheme]].dropna(
            axis="columns", how="all"
        )
        if scheme != _scheme(codes) and not own.empty:
            columns.append(_choose(own, None)[0])
    return [column for column in columns if column is not None]


def _other_levels(
    values: pd.DataFrame, codes: str | None, labels: list[str], wanted: str | None
) -> dict[str, pd.Series]:
    """The levels of further schemes: from their codes or, where they have none, their words."""
    levels: dict[str, pd.Series] = {}
    other_codes = _other_codes(values, codes, wanted)
    for name in other_codes:
        levels |= dict(_code_levels(values[name]).items())
    if codes is not None and _scheme(codes):
        coded = [None, *map(_scheme, [codes, *other_codes])]
        levels |= {name: values[name] for name in labels if _scheme(name) not in coded}
    return levels


def _is_blank(cells: pd.Series) -> pd.Series:
    """NA is no industry, but it is a ticker."""
    return (
        cells == ""
        if cells.name in vendors.ID_NAMES and cells.name != "code"
        else is_missing(cells)
    )


def _one_spelling(labels: pd.Series) -> pd.Series:
    """Energy, ENERGY and "Energy." are one industry, which keeps its first spelling."""
    plain = labels.str.normalize("NFKC").str.casefold().str.rstrip(".")
    return labels.groupby(plain).transform("first")


def _scheme(name: str) -> str | None:
    return next((s for pattern, s in vendors.SCHEMES.items() if re.search(pattern, name)), None)


def _choose(values: pd.DataFrame, wanted: str | None) -> tuple[str | None, list[str]]:
    """The column of nested codes, if any, and the columns of labels, coarse to fine."""
    named = [wanted] if wanted else matching_columns(values, _INDUSTRY_COLUMN)
    if wanted == "company":
        raise InputError("The ids cannot also be the industries.")
    if not named:
        aside = {*id_columns(values), *vendors.COMPANY_NAMES, *vendors.JOINED_NAMES}
        named = [name for name in values if name == "code" or name not in aside]
        if len(named) != 1:
            raise InputError(
                "No column has a name that is known for industries: sector, industry, or a scheme "
                "(gics, trbc, icb, naics, sic). Choose one with `column`."
            )
    names = [name for name in named if values[name].notna().any()]
    if not names:
        raise InputError(f"The column {named[0]} is empty, so there are no industries.")
    digits = {
        n: values[n].dropna().str.len() for n in names if values[n].dropna().str.isdecimal().all()
    }
    # Without a known scheme, numbers nest only if they all have the same even length.
    nested = [n for n, size in digits.items() if _scheme(n) or set(size) in ({4}, {6}, {8}, {10})]
    labels = [name for name in names if name not in nested]
    words = [name for name in labels if name not in digits]
    labels = sorted(words if words or nested else labels, key=lambda name: values[name].nunique())
    schemes = [_scheme(name) for name in nested]
    best = [name for name in nested if _scheme(name) == next(filter(None, schemes), None)]
    return max(best, key=lambda name: digits[name].max(), default=None), labels


def _plain_codes(cells: pd.Series) -> pd.Series:
    """Codes without the thousands marks and decimals that a spreadsheet gave them."""
    if _scheme(str(cells.name)) == "NAICS":
        cells = cells.replace({span: number for number, span in _NAICS_SECTORS.items()})
    if holds_words(cells):
        return cells
    codes = cells.str.normalize("NFKC").str.replace(r"[.,]0{1,2}$", "", regex=True)
    # 3.5203010E+07 still has all its digits, but 3.52E+07 does not.
    codes = codes.str.replace(r"^(\d)[.,](?:(\d{7})E\+0?7|(\d{9})E\+0?9)$", r"\1\2\3", regex=True)
    codes = codes.str.replace(r"[,. '](\d{3})", r"\1", regex=True)
    if (wrong := codes.notna() & ~codes.str.fullmatch("[0-9]+")).any():
        row = wrong.idxmax()
        raise InputError(
            f"Cannot read {cells[row]!r} as a code (row {row}, {cells.name}). Write out its digits."
        )
    return codes.mask(codes.str.fullmatch("0+"))  # CRSP's code for no industry


def _code_levels(codes: pd.Series) -> pd.DataFrame:
    """The first 2, 4, ... digits of each code. A code that is too short has no finer level."""
    scheme = _scheme(str(codes.name)) or str(codes.name).upper()
    longest = int(codes.str.len().max())
    # Spreadsheets drop the leading zeros of SIC's 0100, and of 0533 and 0001 in the older ICB.
    if scheme == "SIC":
        if re.search(r"sic(cd|h|4)$", str(codes.name)):
            longest = max(longest, 4)
        longest = max(longest, 2)
        codes = codes.mask(codes.str.len() == longest - 1, codes.str.zfill(longest))
    elif scheme == "ICB" and longest <= 4 and codes.str.len().isin([1, 3]).any():
        longest = 4
        codes = codes.str.zfill(longest)
    sizes = sorted({*range(2, longest, 2), longest})
    levels = {f"{scheme}{n}": codes.str[:n].where(codes.str.len() >= n) for n in sizes}
    if "NAICS2" in levels:
        levels["NAICS2"] = levels["NAICS2"].replace(_NAICS_SECTORS)
    return pd.DataFrame(levels)
