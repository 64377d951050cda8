"""Names of fields, such as Adj Close, and which of several is best to read."""

import re
from functools import lru_cache

from peermap.core.errors import InputError
from peermap.data.readers import vendors
from peermap.data.readers.columns import find_column
from peermap.data.readers.values import key, words

_KNOWN_FIELDS = {*vendors.FIELDS, *vendors.OTHER_FIELDS}
_SUFFIXES = sorted(_KNOWN_FIELDS - {"p", "up"}, key=lambda name: (-len(name), name))
_FIELD = "|".join(_SUFFIXES).replace("_", "[ ._]")
# Datastream writes any datatype as AAPL(RI), AAPL(P#S)~U$ or APPLE - MARKET VALUE.
_DATATYPE = re.compile(r"(?i)(?P<company>.+?)\((?P<field>[a-z]+\d*(#[a-z]+)?)\)(?:~.*)?")
_AFTER_DASH = re.compile(r"(?P<company>.+) - (?P<field>.+)")
_FIELD_LAST = re.compile(rf"(?i)(?P<company>.+?)[ ._](?P<field>{_FIELD})")  # AAPL.Adjusted
_FIELD_FIRST = re.compile(rf"(?i)(?P<field>{_FIELD})[ ._](?P<company>.+)")  # Close_AAPL
_PAIR = re.compile(r"^\('(.+)', '(.+)'\)$")  # ('Close', 'AAPL'), a flattened pandas header
_TICKER = re.compile(r"[A-Z0-9.^=&/-]+")
_ALSO_TICKERS = ("LOW", "OPEN", "UP", "PE", "DY", "PX", "CAP", "EPS")
_MOST_FIELDS = 30  # of one company


@lru_cache(maxsize=50_000)
def field_key(name: str) -> str:
    """What a field's name comes down to: ``TR.Close (USD)`` and ``price.close`` give ``close``."""
    unqualified = re.sub(r"#[A-Z]+$", "", name)  # Datastream's P#S is P
    bare = re.sub(r"^tr_|(_in)?_(percent|usd|eur|gbp)$", "", key(unqualified))
    if bare in _KNOWN_FIELDS:
        return bare
    senses = {vendors.FIELD_WORDS.get(word, word) for word in words(name)}
    return vendors.FIELD_OF_SENSES.get(frozenset(senses - {""}), bare)


def names_fields(names: list[str]) -> bool:
    """Whether these are names of fields. A few may just be tickers, as LOW and OPEN are."""
    names = [name for name in names if name and name not in _ALSO_TICKERS]
    keys = [field_key(name) for name in names]
    known = sum(name in _KNOWN_FIELDS for name in keys)
    if known > len(keys) / 2 or {"close", "volume"} <= set(keys):
        return True
    # No company is called Close, in any language, so the words beside it are fields too.
    spelt_out = [field_key(name) for name in names if not _TICKER.fullmatch(name)]
    has_close = not {*vendors.CLOSE_NAMES, "adj_close"}.isdisjoint(spelt_out)
    return has_close and len(names) / 2 < len(spelt_out) <= _MOST_FIELDS


def best_field(names: list[str], wanted: str | None) -> str:
    """The field that the user named, or else the best-adjusted one, or else the only one."""
    names = list(dict.fromkeys(names))
    if wanted is not None:
        return names[find_column(names, wanted, "field")]
    if known := [name for name in names if field_key(name) in vendors.FIELDS]:
        return min(known, key=lambda name: vendors.rank(vendors.FIELDS, field_key(name)))
    if len(names) != 1 or not set(vendors.OTHER_FIELDS).isdisjoint(_parts(names[0])):
        raise InputError(
            "No column's name says that it holds closing prices or returns. Name one with `field`."
        )
    return names[0]


def _parts(name: str) -> list[str]:
    return [field_key(name), *words(name)]


def split_names(names: dict[int, str]) -> tuple[dict[int, str], dict[int, str]]:
    """Part names such as ``AAPL.Adjusted`` into company and field, if most are such."""
    joined = {n: _PAIR.sub(r"\1_\2", name) for n, name in names.items()}
    for pattern in (_DATATYPE, _AFTER_DASH, _FIELD_LAST, _FIELD_FIRST):
        found = {n: match for n, name in joined.items() if (match := pattern.fullmatch(name))}
        companies = {n: match["company"] for n, match in found.items()}
        fields = {n: match["field"] for n, match in found.items()}
        if pattern is _AFTER_DASH:  # beside its other datatypes, a price has the bare name
            with_datatypes = set(companies.values())
            fields |= {n: "P" for n, name in names.items() if name in with_datatypes}
        keys = {field_key(field) for field in fields.values()}
        most_fit = len(fields) > 0.6 * len(names)
        if pattern in (_DATATYPE, _AFTER_DASH):
            # In names such as Pandora (P) and Visa (V), each company has a "field" of its own.
            is_shared = len(keys) == 1 or len(set(companies.values())) < len(fields)
            are_fields = is_shared and not keys.isdisjoint(_KNOWN_FIELDS)
        else:
            # Names such as ret_1 and ret_2, with one field for all, are ids as they stand.
            are_ids = pattern is _FIELD_FIRST and len(keys) == 1
            are_fields = not are_ids and not keys.isdisjoint(vendors.FIELDS)
        if most_fit and are_fields:
            return names | companies, fields
    return names, {}
