"""Splitting a table that has one row for each company."""

from collections.abc import Sequence
from pathlib import Path
from typing import TypeAlias

import numpy as np
import pandas as pd

from peermap.core.errors import InputError
from peermap.core.seeds import derive_seed
from peermap.core.types import DateLike, Features, TableSource
from peermap.data.corrections import Corrections
from peermap.data.dataset import Dataset, read_dataset
from peermap.data.listings import join_listings, listings_note, same_accounts
from peermap.data.notes import listed
from peermap.data.panel import Panel
from peermap.data.readers.dates import is_date, parse_bound, parse_dates
from peermap.decisions.split import Split, universe_points
from peermap.engine.candidates import Fold
from peermap.engine.windows import Windows
from peermap.grouping.points import scale_figures
from peermap.objectives.valuation import STANDARD_DRIVERS
from peermap.registry.method import Preparation

# For a table, `features` may also be some of its columns, or returns.
TableFeatures: TypeAlias = Features | Sequence[str] | pd.Index | Panel

COMPANIES_FOR_EACH_TESTED = 4


def is_company_table(data: object, features: TableFeatures | None) -> bool:
    """Whether the rows are companies. Returns have their dates in the index or the first column."""
    if not isinstance(data, pd.DataFrame) or isinstance(data.index, pd.DatetimeIndex):
        return False
    if "company" in data and data["company"].is_unique:
        return True
    if not _can_go_with_returns(features, data.columns):
        return True
    if data.empty:
        raise InputError("The data are empty. Give returns, or a row for each company.")
    if is_date(str(data.index[0])):
        return False
    has_ids = data.index.name == "company" or data.index.inferred_type == "string"
    if has_ids and data.index.is_unique:  # then a first column of dates says when rows were known
        return True
    return not is_date(str(data.iat[0, 0]))


def split_companies(
    data: pd.DataFrame,
    features: TableFeatures,
    preparation: Preparation,
    *,
    membership: TableSource | None,
    corrections: TableSource | Corrections | None,
    as_of: DateLike | None,
    folds: int,
    test: int | None,
    seed: int,
) -> Split:
    """Folds of companies, and test companies whose rows no fold holds.

    Every company is grouped, from its features alone, so that a test company has a group.
    """
    table, date = _rows_known(data, parse_bound(as_of, "`as_of`"))
    are_returns = _are_returns(features, table)
    ids = table.index.map(str)
    dataset = read_dataset(
        features if are_returns else None,
        fundamentals=pd.DataFrame({"company": ids}),  # the user's model alone reads the figures
        membership=membership,
        corrections=corrections,
        as_of=date,
        companions=(),
    )
    if are_returns:
        points = _points_of_returns(dataset, preparation)
    else:
        points = _points_of_figures(_figures(features, table), preparation)

    is_eligible = ids.isin(dataset.eligible(ids))
    eligible = table.index[is_eligible]
    featured = eligible.intersection(points.index).sort_values()
    # A second share class would carry a scored company's answer into the training rows.
    accounts = table.loc[featured].filter(STANDARD_DRIVERS).select_dtypes("number")
    first_listing = join_listings(featured.to_series(), same_accounts(accounts))
    companies = featured.intersection(first_listing)

    n_tested = test or len(companies) // COMPANIES_FOR_EACH_TESTED
    notes = [
        f"Validated on {folds} folds of {len(companies) - n_tested:,} companies. "
        f"Tested on the other {n_tested:,}.",
        *(f"{note} Only the first is used." for note in listings_note(first_listing)),
        *_left_out_notes(ids[~is_eligible], "as excluded or not a member"),
        *_left_out_notes(eligible.difference(featured), "for lack of features"),
    ]
    table = table.loc[companies]
    points = points.loc[companies]
    choosing, tested = _deal(table, points, folds, n_tested, seed)
    return Split(
        dataset=dataset,
        folds=choosing,
        test=tested,
        test_corrections=dataset.corrections,
        is_by_company=True,
        settings={"folds": folds, "test": n_tested},
        notes=notes,
        tables=(table, points),
    )


def _deal(
    table: pd.DataFrame, points: pd.DataFrame, n_folds: int, n_tested: int, seed: int
) -> tuple[list[Fold], Fold]:
    """Set the test companies aside at random, and deal the others into folds."""
    if n_folds < 2 or n_tested < 1 or len(table) - n_tested < 2 * n_folds:
        raise InputError(
            f"{len(table):,} companies have both data and features. That must cover {n_tested} "
            f"to test and 2 for each of at least 2 folds (`folds={n_folds}`)."
        )
    place = np.random.default_rng(derive_seed(seed, "folds")).permutation(len(table))
    is_tested = place < n_tested
    others = table[~is_tested]
    fold_of = place[~is_tested] % n_folds
    # One key gives one seed, so every fold scores the very same groupings.
    folds = [
        Fold("companies", points, others[fold_of != fold], others[fold_of == fold])
        for fold in range(n_folds)
    ]
    return folds, Fold("test", points, others, table[is_tested])


def _can_go_with_returns(features: TableFeatures | None, columns: pd.Index) -> bool:
    """Returns take a scaling, a file or a dated table; never a list of their own columns."""
    if isinstance(features, pd.DataFrame):
        return "as_of" in features or "date" in features
    return isinstance(features, str | Path | None) and features not in columns


def _rows_known(
    data: pd.DataFrame, as_of: pd.Timestamp | None
) -> tuple[pd.DataFrame, pd.Timestamp | None]:
    """The rows known on `as_of`, by company, and the date at which all other data are cut."""
    if "as_of" not in data:
        return _by_company(data, "data"), as_of
    dates = parse_dates(data[["as_of"]])["as_of"]
    if as_of is not None:
        data = data[dates <= as_of]
        if data.empty:
            raise InputError(f"No row of the data is dated on or before {as_of:%Y-%m-%d}.")
    return _by_company(data, "data"), dates.min()


def _are_returns(features: TableFeatures, table: pd.DataFrame) -> bool:
    if isinstance(features, str | Path):
        return features not in table and Path(features).is_file()
    if isinstance(features, pd.DataFrame | pd.Series):
        return isinstance(features.index, pd.DatetimeIndex)
    return isinstance(features, Panel)


def _points_of_returns(dataset: Dataset, preparation: Preparation) -> pd.DataFrame:
    n_rows = Windows.usual(dataset.periods_per_year).training
    universe = dataset.full_universe(n_rows)
    universe.check()
    return universe_points(dataset, universe, n_rows, preparation).table


def _figures(features: TableFeatures, table: pd.DataFrame) -> pd.DataFrame:
    """Companies by features, from column names or another table of companies."""
    if isinstance(features, pd.DataFrame | pd.Series):
        return _by_company(pd.DataFrame(features), "features")
    if isinstance(features, str | Path):
        names = [features]
    elif isinstance(features, Sequence | pd.Index):
        names = list(features)
    else:
        raise InputError("`features` must be column names, a DataFrame by company, or returns.")
    if absent := [str(name) for name in names if name not in table]:
        raise InputError(f"The data have no column {listed(absent)} to use as features.")
    return table[names]


def _points_of_figures(figures: pd.DataFrame, preparation: Preparation) -> pd.DataFrame:
    if preparation.remove_factors:
        raise InputError("`remove_factors` applies to returns, and none were given.")
    if "market_cap" in figures:
        raise InputError(
            "market_cap cannot be a feature: a company's own value would choose its peers."
        )
    numbers = figures.select_dtypes(["number", "bool"]).astype(float)
    numbers = numbers.where(np.isfinite(numbers)).dropna(axis=1, how="all").dropna(how="all")
    unusable = figures.columns.difference(numbers.columns)
    if len(unusable) or numbers.empty:
        raise InputError(f"Features must hold numbers: {listed(unusable.astype(str))}.")
    return pd.DataFrame(scale_figures(numbers, preparation), numbers.index)


def _by_company(table: pd.DataFrame, what: str) -> pd.DataFrame:
    if "company" in table:
        table = table.set_index("company")
    if table.index.has_duplicates:
        twice = table.index[table.index.duplicated()].unique().astype(str)
        raise InputError(
            f"The {what} must have one row for each company, but repeat {listed(twice)}. "
            "Keep one date."
        )
    return table


def _left_out_notes(companies: pd.Index, reason: str) -> list[str]:
    if companies.empty:
        return []
    return [f"Left out {reason}: {listed(companies.map(str))}."]
