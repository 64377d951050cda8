"""The `classify` workflow."""

from dataclasses import replace
from typing import Any

import pandas as pd

from peermap.clusterers.kmeans import KMeans
from peermap.data.company_tables import read_industries
from peermap.data.panel import read_panel
from peermap.data.universe import usable_window
from peermap.embedders.features import to_features
from peermap.workflows.classify.result import Classification


def classify(
    returns: Any = None,
    n_groups: Any = None,
    *,
    industries: Any = None,
    as_of: Any = None,
    history: int = 0,
    seed: int = 0,
    **options: Any,
) -> Classification:
    """Group companies by k-means on their cleaned returns."""
    table = read_panel(returns).returns.loc[:as_of]
    codes = None if industries is None else read_industries(industries)
    refits: list[Classification] = []
    for end in range(len(table) - 252 * history, len(table) + 1, 252):
        window = usable_window(table.iloc[max(0, end - 1260) : end])
        features = to_features(window, "cleaned")
        labels = KMeans(1).partition(features.to_numpy(), [n_groups or 11], [seed])[0, 0]
        groups = pd.Series(labels, features.index, int, "group")
        peers = features.groupby(groups).transform("mean")
        refits.append(
            Classification(
                window.index[-1],
                groups,
                features.corrwith(peers, axis=1).clip(0, 1).rename("confidence"),
                groups.index.to_series().groupby(groups).agg(lambda ids: ", ".join(ids[:3])),
                features,
                None if codes is None else codes.labels(features.index).iloc[:, 0],
                pd.Series(dtype=str) if codes is None else codes.company_names,
            )
        )
    return replace(refits[-1], earlier=tuple(refits[:-1]))
