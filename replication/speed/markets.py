"""A real market cut or grown to any number of companies, with its industries and accounts."""

from math import ceil
from pathlib import Path

import numpy as np
import pandas as pd

import peermap
from peermap.data.public import companion
from replication.speed.value import simulate_fundamentals

# Five years of training, one of validation and half of one of test.
DAYS = 1638
YEAR = 252
SHIFT_DAYS = 37
# Each figure of a copied company is off by about this share, or it would be taken for a twin.
ACCOUNTS_NOISE = 0.2
HOLDINGS = 50


def write_market(source: str, n_companies: int) -> None:
    """Write prices.parquet, accounts.csv, holdings.csv and industries.csv in this folder.

    Industries and accounts are the public set's, or those beside the file. If it has none, all
    companies get simulated ones.
    """
    panel = peermap.read_panel(source)
    returns = panel.bridged.tail(DAYS).dropna(axis="columns", how="all")
    prices = grown_prices(returns, n_companies)
    prices.to_parquet("prices.parquet")
    originals = pd.Series(prices.columns.str.rpartition("~").get_level_values(0), prices.columns)

    sectors = pd.Series(np.arange(n_companies) % 11, prices.columns)
    industries = sectors.map("Sector {}".format).to_frame("sector")
    if file := _table_beside(source, panel, "industries"):
        industries = peermap.read_industries(file).labels(originals).set_axis(prices.columns)
        industries = industries.iloc[:, :2]
        industries.columns = ["sector", "industry"][: industries.shape[1]]
    industries.to_csv("industries.csv", index_label="company")

    dates = prices.index[[-1 - YEAR, -1]]
    if file := _table_beside(source, panel, "fundamentals"):
        accounts = _grown_accounts(peermap.read_features(file), originals, dates)
    else:
        accounts = simulate_fundamentals(sectors, dates)
    accounts.to_csv("accounts.csv", index=False)

    held = prices.dropna(axis="columns").columns[:HOLDINGS]
    pd.Series(1 / len(held), held, name="weight").to_csv("holdings.csv", index_label="company")


def grown_prices(returns: pd.DataFrame, n_companies: int) -> pd.DataFrame:
    """Prices of the companies and of as many copies as are needed, thinned evenly to the number.

    In copy c, each company's moves net of the market come ``c * SHIFT_DAYS`` days later, wrapping
    round, and the market's own move on the new day is added back. A price that stood still stays
    still, and gaps keep their dates. So a copy has real tails, bad prints and sectors, and shares
    only the market with the others.
    """
    moves = np.log1p(returns.clip(lower=-0.999))
    market = moves.median(axis="columns")
    own = moves.sub(market, axis="index").mask(moves == 0)
    is_known = moves.notna().to_numpy()
    copies = []
    for copy in range(ceil(n_companies / returns.shape[1])):
        shifted = own.to_numpy(copy=True)
        for column, known in zip(shifted.T, is_known.T, strict=True):
            column[known] = np.roll(column[known], copy * SHIFT_DAYS)
        logs = pd.DataFrame(shifted, moves.index, moves.columns).add(market, axis="index")
        logs = logs.fillna(0).cumsum().where(is_known)
        copies.append(100 * np.exp(logs).add_suffix(f"~{copy}"))
    prices = pd.concat(copies, axis="columns")
    return prices.iloc[:, np.linspace(0, prices.shape[1] - 1, n_companies).astype(int)]


def _table_beside(source: str, panel: peermap.Panel, name: str) -> Path | None:
    file = companion(panel.name, name) or Path(source).with_name(f"{name}.csv")
    return file if file.exists() else None


def _grown_accounts(table: pd.DataFrame, originals: pd.Series, dates: pd.Index) -> pd.DataFrame:
    """The last snapshots, moved to the `dates`, for each company and its copies."""
    random = np.random.default_rng(0)
    published = sorted(table["as_of"].unique())[-len(dates) :]
    snapshots = []
    for date, real_date in zip(dates, published, strict=False):
        real = table[table["as_of"] == real_date].set_index("company").select_dtypes("number")
        figures = real.reindex(originals).set_axis(originals.index).dropna(how="all")
        figures *= random.lognormal(0, ACCOUNTS_NOISE, figures.shape)
        snapshots.append(figures.assign(as_of=date))
    return pd.concat(snapshots).rename_axis("company").reset_index()
