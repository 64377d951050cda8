"""Public data sets: download pinned files, check their hashes, and build the tables once."""

import csv
import os
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from peermap.core.errors import InputError
from peermap.core.paths import cache_folder
from peermap.data import recipes

RECIPES = {"eikon-315": recipes.eikon_315, "sp500": recipes.sp500}
# Raised when a recipe is corrected, so that a cached set is built again from its raw files.
EDITION = "2"
TERMS = {
    "eikon-315": (
        "Eikon prices of 315 US-listed companies, adjusted for splits but not for dividends, "
        "survivors only. Published by Antoniya Shivarova in the R packages antshi/auxPort (GPL-3) "
        "and antshi/portoptim (GPL-2) on GitHub. Those licences do not settle the vendor's "
        "rights: check them before you pass the prices on."
    ),
    "sp500": (
        "Yahoo's adjusted closes of 500 members of the S&P 500 in March 2024, survivors only, "
        "from dieperdev/yfinance-stock-data (Unlicense) on GitHub. GICS industries and "
        "fundamentals from datasets/s-and-p-500-companies and -financials (PDDL). Those licences "
        "do not settle the vendors' rights: check them before you pass the data on."
    ),
}


class RawFile(NamedTuple):
    """A file at a fixed commit, and its name in the cache and on a mirror."""

    name: str
    sha256: str
    url: str


@dataclass(frozen=True)
class Fetched:
    """The files of a public data set, as `fetch` returns them.

    Attributes
    ----------
    name
        ``eikon-315`` or ``sp500``.
    prices
        A Parquet file of prices, dates by companies.
    industries, fundamentals, membership
        CSV files for `read_industries`, `read_features` and `read_membership`, or None where
        the set has no such table.
    terms
        Where the data comes from, and under which licences.

    Examples
    --------
    >>> import peermap
    >>> fetched = peermap.fetch("eikon-315")  # doctest: +SKIP
    >>> fetched.prices.name, fetched.industries  # doctest: +SKIP
    ('prices.parquet', None)
    """

    name: str
    prices: Path
    industries: Path | None
    fundamentals: Path | None
    membership: Path | None
    terms: str


def name_of(source: object) -> str | None:
    """The public set that a source names, if any. A file or folder of that name comes first."""
    if isinstance(source, str) and source in RECIPES and not Path(source).exists():
        return source
    return None


def raw_files(name: str) -> list[RawFile]:
    """The pinned files behind a data set."""
    with (recipes.PINNED / f"{name}.csv").open(encoding="utf-8") as file:
        return [RawFile(**row) for row in csv.DictReader(file)]


def fetch(name: str, *, progress: Callable[[str], None] | None = None) -> Fetched:
    """Get a public data set, downloading it unless it is in the cache.

    Parameters
    ----------
    name
        ``eikon-315`` or ``sp500``.
    progress
        Called with a line of text before each file is fetched.

    Returns
    -------
    Fetched
        The paths of the set's tables in the cache, and its terms of use.

    Notes
    -----
    ``PEERMAP_CACHE`` moves the cache. ``PEERMAP_MIRROR`` is the URL of a folder that serves the
    raw files in place of GitHub; the hashes are checked all the same.

    Examples
    --------
    The first call needs the network.

    >>> import peermap
    >>> fetched = peermap.fetch("sp500")  # doctest: +SKIP
    >>> returns = peermap.read_returns(fetched.prices)  # doctest: +SKIP
    """
    if name not in RECIPES:
        raise InputError(f"There is no public data set {name!r}. Choose {' or '.join(RECIPES)}.")
    folder = cache_folder() / "data" / name
    if not (folder / "prices.parquet").exists() or _is_outdated(folder):
        _build(name, folder, progress)
    return Fetched(
        name=name,
        prices=folder / "prices.parquet",
        industries=_if_present(folder / "industries.csv"),
        fundamentals=_if_present(folder / "fundamentals.csv"),
        membership=_if_present(folder / "membership.csv"),
        terms=TERMS[name],
    )


def _is_outdated(folder: Path) -> bool:
    """Whether an earlier recipe built the set. One without its raw files is taken as it is."""
    return (folder / "raw").exists() and not (folder / f"edition-{EDITION}").exists()


def _if_present(path: Path) -> Path | None:
    return path if path.exists() else None


def companion(name: str | None, what: str) -> Path | None:
    """The industries, fundamentals or membership of the public set `name`, if there is one."""
    if name is None:
        return None
    path: Path | None = getattr(fetch(name), what)
    return path


def _build(name: str, folder: Path, progress: Callable[[str], None] | None) -> None:
    from peermap.data.downloads import download, open_session

    wanted = raw_files(name)
    mirror = os.environ.get("PEERMAP_MIRROR")
    raw = {file.name: folder / "raw" / file.name for file in wanted}
    with open_session() as session:
        for number, file in enumerate(wanted, 1):
            if progress:
                progress(f"Fetching {file.name} ({number} of {len(wanted)})")
            url = f"{mirror.rstrip('/')}/{file.name}" if mirror else file.url
            download(session, url, file.sha256, raw[file.name])
    tables = RECIPES[name](raw)
    # The prices arrive last and whole, so an interrupted build is never taken for a finished one.
    with tempfile.TemporaryDirectory(dir=folder) as draft:
        tables.pop("prices").to_parquet(Path(draft, "prices.parquet"))
        for what, table in tables.items():
            table.to_csv(Path(draft, f"{what}.csv"), index=False)
        for file_name in [*(f"{what}.csv" for what in tables), "prices.parquet"]:
            Path(draft, file_name).replace(folder / file_name)
    (folder / f"edition-{EDITION}").touch()
