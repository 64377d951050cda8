"""Walking through the snapshots, each valued from what was known on its date."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from peermap.core.errors import InputError
from peermap.core.threads import one_thread
from peermap.data.dataset import Dataset
from peermap.data.listings import listings_note
from peermap.data.notes import listed
from peermap.engine.duration import Work
from peermap.engine.windows import TRAINING_YEARS
from peermap.valuation.appraisal import Models
from peermap.valuation.arithmetic import quantiles
from peermap.valuation.clusters import Clusters
from peermap.valuation.fundamentals import SHELF_LIFE, Accounts, accounts_notes, published
from peermap.valuation.history import History
from peermap.valuation.result import Valuation
from peermap.valuation.rivals import MARKET, groupings_of, rival_values, validation_errors
from peermap.valuation.snapshot import RETURN_YEARS, Snapshot
from peermap.valuation.tables import (
    SELECTED,
    WITHOUT_RETURNS,
    by_listing,
    company_rows,
    driver_rows,
    equity_matrix,
)

# Seconds to describe a company of a snapshot, to value it, and to compare it with another.
DESCRIBING = 1e-4
VALUING = 4e-4
COMPARING_A_PAIR = 1.5e-7


def valuation_work(described: Sequence[Accounts], reported: Sequence[Accounts]) -> Work:
    """The work of describing every snapshot, and of valuing those that are reported."""
    seconds = sum(DESCRIBING * len(accounts.rows) for accounts in described)
    for accounts in reported:
        n_companies = len(accounts.rows)
        seconds += VALUING * n_companies + COMPARING_A_PAIR * n_companies**2
    return Work(alone=seconds, advice="A later `test_from` shortens it.")


def value_in_turn(
    history: History,
    tested: pd.DatetimeIndex,
    clusters: dict[pd.Timestamp, Clusters],
    cluster_notes: list[str],
) -> Valuation:
    """Value the `tested` snapshots, and score the rivals on the same companies."""
    dataset = history.dataset
    parts = []
    n_priced = 0
    with one_thread():
        for date in history.accounts:
            models = history.models_on(date)
            snapshot = models.snapshot
            if date in tested and snapshot.is_new.any():
                parts.append(_tables(models, dataset.until(date), clusters.get(date, {})))
                n_priced += int((snapshot.is_new & (snapshot.market_cap > 0)).sum())
    if all(part["companies"].empty for part in parts):
        raise InputError(
            "No company could be valued. Each needs a positive driver, and 3 other companies "
            "with that driver and a market cap from the year up to its as_of."
        )
    tables = {name: pd.concat([p[name] for p in parts], ignore_index=True) for name in parts[0]}
    notes = [
        *_data_notes(dataset, tested, TRAINING_YEARS if clusters else RETURN_YEARS),
        *accounts_notes(published(dataset), list(history.accounts.values())),
        *listings_note(history.first_listing),
        *cluster_notes,
        *_partly_scored_notes(tables["overall"]),
        *_last_snapshot_notes(history, snapshot, parts[-1]["companies"]),
    ]
    return Valuation(
        companies=tables["companies"],
        values=tables["values"],
        estimates=tables["estimates"],
        overall=tables["overall"],
        candidates=tables["candidates"],
        n_priced=n_priced,
        history=history,
        notes=tuple(notes),
    )


def _data_notes(dataset: Dataset, tested: Sequence[pd.Timestamp], years: int) -> list[str]:
    """On the returns from some `years` before the first snapshot that is valued, to the last."""
    used = dataset.until(tested[-1])
    n_rows = (used.returns.index > tested[0]).sum() if used.has_returns else 0
    companies = pd.Index(published(dataset)["company"].unique())
    return used.notes(companies, n_rows + years * used.periods_per_year)


def _tables(models: Models, past: Dataset, clusters: Clusters) -> dict[str, pd.DataFrame]:
    snapshot = models.snapshot
    rows = np.unique(snapshot.main[snapshot.is_new])
    selected = models.appraise(rows)
    without_returns = selected
    if snapshot.has_returns.any():
        without_returns = models.appraise(rows, use_returns=False)

    groupings = groupings_of(snapshot, past, clusters)
    errors = validation_errors(snapshot, groupings)
    by_driver = rival_values(snapshot, groupings, errors)
    overall = {name: quantiles(values, 0.5, axis=1)[:, 0] for name, values in by_driver.items()}
    for name, appraisals in {SELECTED: selected, WITHOUT_RETURNS: without_returns}.items():
        by_driver[name] = equity_matrix(snapshot, appraisals)
        overall[name] = company_rows(appraisals)["value"].reindex(range(len(snapshot.main)))

    # Every method is scored on the same estimates: where it has none, it takes the market's.
    row, driver = np.nonzero(np.isfinite(by_driver[SELECTED]))
    valued = np.unique(row)
    estimates = []
    totals = []
    for name in dict.fromkeys([SELECTED, *by_driver]):
        own = np.where(np.isnan(by_driver[name]), by_driver[MARKET.method], by_driver[name])
        total = np.where(np.isnan(overall[name]), overall[MARKET.method], overall[name])
        columns = {"driver": np.array(snapshot.drivers)[driver], "method": name}
        estimates.append(pd.DataFrame({**columns, "estimate": own[row, driver]}, row))
        totals.append(pd.DataFrame({"method": name, "estimate": total[valued]}, valued))

    mean_errors = pd.DataFrame(errors.mean(axis=0), columns=snapshot.drivers)
    return {
        "companies": by_listing(snapshot, company_rows(selected)),
        "values": by_listing(snapshot, driver_rows(selected)),
        "estimates": by_listing(snapshot, pd.concat(estimates).rename_axis("row")),
        "overall": by_listing(snapshot, pd.concat(totals).rename_axis("row")),
        "candidates": pd.DataFrame(list(groupings)).join(mean_errors).assign(as_of=snapshot.date),
    }


def _partly_scored_notes(overall: pd.DataFrame) -> list[str]:
    scored = overall.dropna(subset="market_cap")
    n_dates = scored["as_of"].nunique()
    counts = scored.groupby("method", sort=False)["as_of"].nunique()
    partly = [f"{method} ({count})" for method, count in counts.items() if count < n_dates]
    if not partly:
        return []
    return [
        f"Scored on only some of the {n_dates} snapshots, so their errors are not comparable with "
        f"the others': {listed(partly)}."
    ]


def _last_snapshot_notes(history: History, last: Snapshot, companies: pd.DataFrame) -> list[str]:
    notes = []
    if history.dataset.has_returns:
        end = history.dataset.single_period_returns.index[-1]
        if end < last.date - SHELF_LIFE:
            notes.append(f"Peers rest on old returns, which end on {end:%Y-%m-%d}.")
    if np.isnan(last.net_debt).all() and history.accounts[last.date].rows["net_debt"].notna().any():
        notes.append("Net debt is not used, since it is unknown for most companies.")
    unvalued = last.companies[last.is_new].difference(companies["company"])
    shortfalls = {
        "Valued without returns": last.companies[~last.has_returns[last.main]],
        "Valued on equity multiples, for lack of net debt": last.companies[np.isnan(last.net_debt)],
    }
    cases = {}
    for case, names in shortfalls.items():
        if len(names) < len(last.companies):  # what every company lacks is not worth a list
            cases[case] = names.difference(unvalued)
    cases["Not valued, for lack of a positive driver or of peers"] = unvalued
    for case, names in cases.items():
        if len(names):
            notes.append(f"{case}, on {last.date:%Y-%m-%d} ({len(names):,}): {listed(names)}.")
    return notes
