"""Peer groups from an embedder and a clusterer, by default the paper's t-SNE and specc."""

from collections.abc import Mapping

import pandas as pd

from peermap.core.errors import PluginError
from peermap.core.plugin import Plugin
from peermap.core.seeds import derive_seed
from peermap.data.panel import Panel
from peermap.embedders.features import to_features
from peermap.engine.candidates import Search
from peermap.engine.workers import Workers
from peermap.workflows.value.snapshot import Candidate, recent_returns

FORMATION_YEARS = 5
Clusters = dict[Candidate, pd.Series]


def cluster_snapshots(
    panel: Panel | None,
    companies: Mapping[pd.Timestamp, pd.Index],
    search: Search,
    features: str,
    seed: int,
    workers: Workers,
) -> dict[pd.Timestamp, Clusters]:
    """Every grouping on the grid for each date, from the returns up to that date."""

    def window(date: pd.Timestamp) -> pd.DataFrame:
        return recent_returns(panel, date, companies[date], FORMATION_YEARS)

    for date in companies:
        search.check(window(date).shape[1])
    maps = [(date, embedder) for date in companies for embedder in search.embedders]
    tasks = (
        (
            to_features(window(date), features),
            embedder,
            search,
            derive_seed(seed, str(date), embedder.label),
        )
        for date, embedder in maps
    )
    results = workers.map(_cluster_map, tasks, len(maps), "Mapping and clustering")
    clusters: dict[pd.Timestamp, Clusters] = {date: {} for date in companies}
    for (date, _), groupings in zip(maps, results, strict=True):
        clusters[date] |= groupings
    return clusters


def _cluster_map(features: pd.DataFrame, embedder: Plugin, search: Search, seed: int) -> Clusters:
    points = embedder.embed(features.to_numpy(), seed=seed)
    clusters = {}
    for clusterer in search.clusterers:
        labels, cause = clusterer.partition(points, search.n_groups, [seed])
        if (labels < 0).all():
            raise PluginError(str(cause))
        settings = [plugin.label for plugin in (embedder, clusterer) if plugin.settings]
        for count, row in zip(search.n_groups, labels[:, 0], strict=True):
            granularity = ", ".join([f"{count} groups", *settings])
            groups = pd.Series(row, features.index)
            clusters[Candidate(f"{embedder.name}+{clusterer.name}", granularity)] = groups[row >= 0]
    return clusters
