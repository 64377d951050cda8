"""Peer groups from a method's embedders and clusterers, by default the paper's."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from peermap.core.errors import InputError, PluginError
from peermap.core.plugin import Plugin
from peermap.core.protocols import FAILED
from peermap.core.seeds import derive_seed
from peermap.data.dataset import Dataset
from peermap.data.notes import listed
from peermap.data.universe import Universe, usable_window, with_features
from peermap.engine.candidates import Grid, MapSeeds, cluster_map
from peermap.engine.duration import grid_seconds
from peermap.engine.windows import TRAINING_YEARS
from peermap.engine.workers import Workers
from peermap.grouping.points import Points, make_points
from peermap.registry.method import Method
from peermap.valuation.fundamentals import Accounts, is_from_price
from peermap.valuation.snapshot import recent_returns

USUAL_COUNTS = (11, 25)


class Candidate(NamedTuple):
    """One way to put companies in groups."""

    method: str
    granularity: str


# Each clustered candidate's group of each company that it could place.
Clusters = dict[Candidate, pd.Series]


def without_prices(dataset: Dataset) -> Dataset:
    """Drop the features that would let a company's own market value choose its peers."""
    if dataset.features is None:
        return dataset
    dropped = [name for name in dataset.features if is_from_price(name)]
    if not dropped:
        return dataset
    note = f"Not used as features, since they come from a company's own price: {listed(dropped)}."
    features = dataset.features.drop(columns=dropped)
    return replace(dataset, features=features, reading_notes=(*dataset.reading_notes, note))


def clustering_seconds(dated_accounts: Sequence[Accounts], method: Method) -> float:
    """About how long `cluster_snapshots` takes on one core."""
    grid = Grid(method.embedders, method.clusterers, method.counts or USUAL_COUNTS, method.restarts)
    return sum(grid_seconds(grid, len(accounts.rows)) for accounts in dated_accounts)


def cluster_snapshots(
    dataset: Dataset,
    dated_accounts: Sequence[Accounts],
    method: Method,
    workers: Workers,
    seed: int,
) -> tuple[dict[pd.Timestamp, Clusters], list[str]]:
    """Every grouping on the grid for each date, from what was known on it; and notes."""
    if not dataset.has_returns and dataset.features is None:
        raise InputError("Clustered peers need prices, or a table of `features`.")
    notes = list(method.notes)
    companies = {accounts.date: accounts.rows.index for accounts in dated_accounts}

    def points_on(date: pd.Timestamp) -> Points:
        past = dataset.until(date)
        return make_points(past, _universe(past, companies[date]), method.preparation)

    grids = _grids(dataset, companies, method)
    notes += points_on(max(grids)).notes

    def tasks() -> Iterator[tuple]:
        for date, grid in grids.items():
            table = points_on(date).table
            for embedder in grid.embedders:
                yield table, grid, embedder, _seeds(seed, date, embedder, grid.restarts)

    dates = [date for date, grid in grids.items() for _ in grid.embedders]
    results = workers.map(_clusters_on_map, tasks(), len(dates), "Mapping and clustering")
    clusters: dict[pd.Timestamp, Clusters] = {date: {} for date in grids}
    failures = []
    for date, (found, causes) in zip(dates, results, strict=True):
        # A clusterer that fails at some numbers of groups is no error, but one that always does is.
        methods = {candidate.method for candidate in found}
        working = {candidate.method for candidate, groups in found.items() if len(groups)}
        if working != methods:
            raise PluginError(" ".join(causes))
        clusters[date] |= found
        failures += causes
    if failures:
        notes.append(f"Some clusterings failed, and count as the whole market: {failures[0]}")
    return clusters, notes


def _grids(
    dataset: Dataset, companies: dict[pd.Timestamp, pd.Index], method: Method
) -> dict[pd.Timestamp, Grid]:
    """The checked grid of each date on which there is something to cluster."""
    grids = {}
    for date, names in companies.items():
        past = dataset.until(date)
        if not past.awaits_features:
            grids[date] = method.grid(len(_universe(past, names).companies), USUAL_COUNTS)
    if not grids:
        raise InputError("No row of the `features` is dated on or before the last snapshot.")
    return grids


def _universe(past: Dataset, companies: pd.Index) -> Universe:
    if not past.has_returns:
        return with_features(past.latest_features().reindex(companies), {})
    returns = recent_returns(past, companies, TRAINING_YEARS)
    if not returns.empty:
        returns = usable_window(returns)
    return Universe(
        companies=returns.columns,
        established=np.ones(returns.shape[1], dtype=bool),
        window=returns - returns.mean(),  # the mean is the rise in a company's own value
        left_out=pd.Series("too few returns", companies.difference(returns.columns)),
    )


def _seeds(root: int, date: pd.Timestamp, embedder: Plugin, restarts: int) -> MapSeeds:
    first = derive_seed(root, str(date), embedder.label)
    others = [derive_seed(first, "restart", restart) for restart in range(1, restarts)]
    return MapSeeds(first, (first, *others))


def _clusters_on_map(
    table: pd.DataFrame, grid: Grid, embedder: Plugin, seeds: MapSeeds
) -> tuple[Clusters, list[str]]:
    """One candidate for each clusterer, number of groups and restart; and why any failed."""
    found = cluster_map(table.to_numpy(), grid, embedder, seeds)
    clusters = {}
    for position, clusterer in enumerate(grid.clusterers):
        name = f"{embedder.name}+{clusterer.name}"
        settings = [plugin.label for plugin in (embedder, clusterer) if plugin.settings]
        for count, restarts in zip(grid.n_groups, found.labels[:, position], strict=True):
            for restart, labels in enumerate(restarts, start=1):
                details = [f"{count} groups", *settings]
                if grid.restarts > 1:
                    details.append(f"restart {restart}")
                groups = pd.Series(labels, table.index)
                clusters[Candidate(name, ", ".join(details))] = groups[labels != FAILED]
    return clusters, found.causes
