"""Splitting returns in time."""

import pandas as pd

from peermap.core.errors import InputError
from peermap.data.dataset import Dataset
from peermap.data.notes import listed
from peermap.decisions.split import Split, universe_points
from peermap.engine.candidates import Fold
from peermap.engine.earnings import Earnings
from peermap.engine.windows import Windows
from peermap.registry.method import Preparation

# A company with no return in this many rows before the test has stopped trading.
RECENT_ROWS = 5


def split_dates(
    dataset: Dataset,
    preparation: Preparation,
    *,
    folds: int,
    training: int | None,
    validation: int | None,
    test: int | None,
) -> Split:
    """Forward folds that end where the test starts. The last fold's groups are tested."""
    if not dataset.has_returns:
        raise InputError("Give returns, or a table with one row for each company.")
    dataset.refuse_undated_features()
    n_rows = len(dataset.returns)
    year = dataset.periods_per_year
    usual_block = Windows.fitted(n_rows, year, folds=folds).test
    windows = Windows.fitted(
        n_rows,
        year,
        training=training,
        validation=validation,
        test=test,
        folds=folds,
        shortest_training=usual_block,
    )
    test_rows = windows.test_blocks(n_rows)[-1]
    # A company that stops trading, leaves or is excluded earns nothing, as cash would.
    earned = Earnings.of(dataset).returns
    # No fold may see the test, even for the end of a halt. The test then books that move.
    before_test = dataset.before(test_rows.start)
    earnings = Earnings.of(before_test)

    choosing = []
    for _, later_rows in windows.fold_rows(test_rows.start):
        past = dataset.before(later_rows.start)
        _check_features_are_known(past)
        universe = past.full_universe(windows.training)
        train = universe.window
        if train is None or train.empty:
            span = _span(past.returns.tail(windows.training))
            raise InputError(f"No company has returns throughout {span}. Shorten `training`.")
        points = universe_points(past, universe, windows.training, preparation)
        later = earnings.in_block(later_rows)[universe.companies]
        choosing.append(Fold(str(later.index[0]), points.table, train, later))

    held = _still_held(before_test, universe.companies)
    halted = _halted_into_test(before_test, choosing, earned.iloc[test_rows]).difference(held)
    in_test = held.union(halted)
    tested = Fold(
        "test",
        points.table.reindex(in_test),
        before_test.returns[in_test].tail(windows.training).fillna(0.0),
        earned.iloc[test_rows][in_test].fillna(0.0),
    )
    notes = [
        *points.notes,
        f"Validated on {folds} x {windows.validation:,} returns, each after "
        f"{windows.training:,} of training. Tested on {_span(tested.later)}.",
    ]
    left_out = dataset.companies.difference(universe.companies)
    if len(left_out):
        notes.append(
            "Left out, as excluded, not a member or with gaps in the last training window: "
            f"{listed(left_out)}."
        )
    return Split(
        dataset=dataset,
        folds=choosing,
        test=tested,
        test_corrections=before_test.corrections,
        is_by_company=False,
        settings={
            "folds": folds,
            "training": windows.training,
            "validation": windows.validation,
            "test": windows.test,
        },
        notes=notes,
        closest_peers={one: _closest_peer(before_test.returns, one, held) for one in halted},
    )


def _check_features_are_known(past: Dataset) -> None:
    if past.awaits_features:
        raise InputError(
            f"The first fold is formed on {past.date:%Y-%m-%d}, before any of the features became "
            "known. Give earlier features, or lower `folds` or `validation`."
        )


def _still_held(past: Dataset, grouped: pd.Index) -> pd.Index:
    """Of the last fold's companies, those that can be held when the test starts."""
    is_trading = past.returns[grouped].tail(RECENT_ROWS).notna().any()
    held = past.eligible(grouped[is_trading])
    if held.empty:
        raise InputError(
            f"None of the grouped companies is still in the universe on {past.date:%Y-%m-%d}, "
            "when the test starts. Shorten `validation`."
        )
    return held


def _halted_into_test(past: Dataset, folds: list[Fold], tested: pd.DataFrame) -> pd.Index:
    """The companies that a fold held and could not sell before they trade again in the test."""
    halted = past.companies[:0]
    for fold in folds:
        since = past.returns.loc[fold.later.index[-1] :, fold.later.columns]
        halted = halted.union(since.columns[since.isna().all()])
    return halted[tested[halted].notna().any()]


def _closest_peer(returns: pd.DataFrame, company: str, others: pd.Index) -> str:
    return str(returns[others].corrwith(returns[company]).fillna(-1).idxmax())


def _span(returns: pd.DataFrame) -> str:
    return f"{returns.index[0]:%Y-%m-%d} to {returns.index[-1]:%Y-%m-%d}"
