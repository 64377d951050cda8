"""Which columns hold industries, and how the codes of a scheme such as GICS nest."""

import re

import pandas as pd

from peermap.core.errors import InputError
from peermap.data.readers import vendors
from peermap.data.readers.columns import matching_columns
from peermap.data.readers.ids import id_columns
from peermap.data.readers.numbers import holds_words
from peermap.data.readers.values import is_missing

INDUSTRY_COLUMN = "|".join([*vendors.SCHEMES, vendors.INDUSTRY_LABEL])
# Three sectors of NAICS each span several two-digit numbers.
_NAICS_SECTORS = {
    **dict.fromkeys(["31", "32", "33"], "31-33"),
    **dict.fromkeys(["44", "45"], "44-45"),
    **dict.fromkeys(["48", "49"], "48-49"),
}


def _scheme(name: str) -> str | None:
    return next((s for pattern, s in vendors.SCHEMES.items() if re.search(pattern, name)), None)


def tidy_values(cells: pd.DataFrame) -> pd.DataFrame:
    """The columns beside the ids, with NaN for no value and codes as plain digits."""
    values = {}
    for name, column in cells.drop(columns="company").items():
        if name in vendors.ID_NAMES and name != "code":  # NA is no industry, but it is a ticker
            values[name] = column.mask(column == "")
        else:
            values[name] = column.mask(is_missing(column))
        if _scheme(name):
            values[name] = _plain_codes(values[name])
    return pd.DataFrame(values, cells.index)


def one_spelling(labels: pd.Series) -> pd.Series:
    """Energy, ENERGY and "Energy." are one industry, which keeps its first spelling."""
    plain = labels.str.normalize("NFKC").str.casefold().str.rstrip(".")
    return labels.groupby(plain).transform("first")


def choose_columns(values: pd.DataFrame, wanted: str | None) -> tuple[str | None, list[str]]:
    """The column of nested codes, if any, and the columns of labels, coarse to fine."""
    filled = {name: values[name].dropna() for name in _industry_columns(values, wanted)}
    numbered = [name for name, cells in filled.items() if cells.str.isdecimal().all()]
    lengths = {name: set(filled[name].str.len().unique()) for name in numbered}
    # Without a known scheme, numbers nest only if they all have the same even length.
    nested = [name for name in numbered if _scheme(name) or lengths[name] in ({4}, {6}, {8}, {10})]
    labels = [name for name in filled if name not in numbered]
    if not labels and not nested:
        labels = numbered
    labels.sort(key=lambda name: filled[name].nunique())
    first_scheme = next(filter(None, map(_scheme, nested)), None)
    of_first_scheme = [name for name in nested if _scheme(name) == first_scheme]
    return max(of_first_scheme, key=lambda name: max(lengths[name]), default=None), labels


def _industry_columns(values: pd.DataFrame, wanted: str | None) -> list[str]:
    """The column that the user named, or else those named as industries, or else the only one."""
    if wanted == "company":
        raise InputError("The ids cannot also be the industries.")
    named = [wanted] if wanted else matching_columns(values, INDUSTRY_COLUMN)
    if not named:
        aside = {*id_columns(values), *vendors.COMPANY_NAMES, *vendors.JOINED_NAMES}
        named = [name for name in values if name == "code" or name not in aside]
        if len(named) != 1:
            raise InputError(
                "No column has a name that is known for industries: sector, industry, or a scheme "
                "(gics, trbc, icb, naics, sic). Choose one with `column`."
            )
    filled = [name for name in named if values[name].notna().any()]
    if not filled:
        raise InputError(f"The column {named[0]} is empty, so there are no industries.")
    return filled


def other_codes(values: pd.DataFrame, codes: str | None, wanted: str | None) -> list[str]:
    """For each known scheme but that of `codes`, its column with the longest codes."""
    if wanted or codes is None:
        return []
    columns = []
    for scheme in vendors.SCHEMES.values():
        own = [name for name in values if _scheme(name) == scheme and values[name].notna().any()]
        if own and scheme != _scheme(codes):
            longest, _ = choose_columns(values[own], None)
            if longest is not None:
                columns.append(longest)
    return columns


def other_levels(
    values: pd.DataFrame, codes: str | None, labels: list[str], wanted: str | None
) -> dict[str, pd.Series]:
    """The levels of further schemes: from their codes or, where they have none, their words."""
    levels: dict[str, pd.Series] = {}
    others = other_codes(values, codes, wanted)
    for name in others:
        levels |= dict(code_levels(values[name]).items())
    if codes is not None and _scheme(codes):
        coded = [None, *map(_scheme, [codes, *others])]
        levels |= {name: values[name] for name in labels if _scheme(name) not in coded}
    return levels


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


def code_levels(codes: pd.Series) -> pd.DataFrame:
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
