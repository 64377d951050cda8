"""Tables about companies: industries, features and membership."""

from dataclasses import dataclass
from typing import Any

import pandas as pd


def read_text_table(source: Any, required_columns: Any = ()) -> pd.DataFrame:
    table = source if isinstance(source, pd.DataFrame) else pd.read_csv(source, dtype=str, keep_default_na=False)
    return table.rename(columns=lambda name: str(name).strip().lower().replace(" ", "_")).astype(str).fillna("")


def parse_dates(cells: pd.Series, *args: Any, **options: Any) -> pd.Series:
    return pd.to_datetime(cells)


def parse_numbers(cells: pd.Series, *args: Any, **options: Any) -> pd.Series:
    return pd.to_numeric(cells)


def unmatched_notes(ids: Any, companies: Any, what: str) -> list[str]:
    absent = sorted(set(companies) - set(ids))
    return [f"{len(absent)} companies are not in the {what}."] if absent else []


def _table(source: Any) -> pd.DataFrame:
    if isinstance(source, dict):
        source = pd.Series(source)
    if isinstance(source, pd.Series):
        source = source.to_frame(source.name or "code")
    if not isinstance(source, pd.DataFrame):
        return pd.read_csv(source, dtype={"company": str, "gics": str})
    return source if "company" in source else source.rename_axis("company").reset_index()


@dataclass(frozen=True, eq=False)
class Industries:
    table: pd.DataFrame
    column: str

    def levels(self, companies: Any, as_of: Any = None) -> pd.DataFrame:
        codes = self.table[self.column].astype(str).reindex(companies)
        if not codes.dropna().str.isdigit().all():
            return codes.to_frame()
        scheme = "TR" if self.column == "trbc" else self.column.upper()
        return pd.DataFrame({f"{scheme}{n}": codes.str[:n] for n in range(2, int(codes.str.len().max()) + 1, 2)})

    def labels(self, companies: Any, as_of: Any = None) -> pd.DataFrame:
        names = [name for name in ("sector", "industry_group", "sub_industry") if name in self.table]
        return self.table[names].reindex(companies) if names else self.levels(companies)

    @property
    def company_names(self) -> pd.Series:
        return self.table.get("name", pd.Series(dtype=str))

    def notes(self, companies: Any) -> list[str]:
        return unmatched_notes(self.table.index, companies, "industries")


def read_industries(source: Any, *, column: str | None = None) -> Industries:
    if isinstance(source, Industries):
        return source
    table = _table(source).set_index("company")
    return Industries(table, column or next(name for name in table if name != "name"))


def read_features(source: Any) -> pd.DataFrame:
    table = _table(source)
    return table.assign(as_of=pd.to_datetime(table["as_of"])) if "as_of" in table else table


def latest(table: pd.DataFrame, as_of: Any) -> pd.DataFrame:
    if "as_of" in table:
        table = table[table["as_of"] <= pd.Timestamp(as_of)].sort_values("as_of", kind="stable")
    return table.drop_duplicates("company", keep="last").set_index("company").sort_index()


def read_membership(source: Any) -> pd.DataFrame:
    table = _table(source).rename(columns={"date_added": "start"}).reindex(columns=["company", "start", "end"])
    return table.assign(start=pd.to_datetime(table["start"]), end=pd.to_datetime(table["end"]))


def read_risk_free(source: Any, dates: pd.DatetimeIndex, periods_per_year: int) -> pd.Series:
    if isinstance(source, pd.Series):
        return source.reindex(dates, method="ffill")
    return pd.Series((1 + float(source)) ** (1 / periods_per_year) - 1, index=dates)
