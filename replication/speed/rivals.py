"""What the study's maps and clusterings cost in other software, from a sample of their calls.

Every choice favours the rival: its start-up is not timed, and it is charged nothing for scoring
candidates, trading, inference or the report.
"""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from peermap.core.protocols import Floats
from peermap.engine.workers import Workers
from replication.speed.measuring import timed


def rtsne(features: Floats, perplexity: float, seed: int) -> Floats:
    from peermap_r import Rtsne

    return Rtsne(perplexity).embed(features, seed=seed)


def kernlab(points: Floats, k: int, seed: int) -> Any:
    from peermap_r import Kernlab

    return Kernlab().partition(points, [k], [seed])[0, 0]


def opentsne(features: Floats, perplexity: float, seed: int, method: str = "auto") -> Floats:
    """openTSNE's defaults on 50 principal components, as peermap and Rtsne use."""
    from openTSNE import TSNE
    from sklearn.decomposition import PCA

    scores = PCA(50, random_state=seed).fit_transform(features)
    model = TSNE(perplexity=perplexity, negative_gradient_method=method, random_state=seed)
    return np.array(model.fit(scores))


def one_start_spectral(points: Floats, k: int, seed: int) -> Any:
    from sklearn.cluster import SpectralClustering

    # The default gamma of 1 breaks a wide map into pieces, on which the solver stalls for seconds.
    # This one is a width of about a quarter of the mean distance.
    gamma = 5 / points.var(axis=0).sum()
    return SpectralClustering(k, gamma=gamma, n_init=1, random_state=seed).fit_predict(points)


def warm_up(embed: Callable[..., Floats], cluster: Callable[..., Any]) -> None:
    """Load libraries and start R outside the timing."""
    cluster(embed(np.random.default_rng(0).normal(size=(50, 50)), 5, 0), 2, 0)


def estimate_study(
    embed: Callable[..., Floats],
    cluster: Callable[..., Any],
    windows: Sequence[Floats],
    settings: dict[str, Any],
    jobs: int,
) -> dict[str, Any]:
    """Time one map for each perplexity and one restart for each k on it, on all cores at once."""
    perplexities, groups = settings["perplexities"], settings["groups"]
    tasks = [
        (embed, cluster, windows[seed % len(windows)], perplexity, groups, seed)
        for seed, perplexity in enumerate(perplexities)
    ]
    times = Workers(jobs).map(_time_one_map, tasks, len(tasks), "Timing the rival")
    a_map, a_clustering = np.mean(list(times), axis=0)
    maps = len(windows) * len(perplexities)
    clusterings = maps * len(groups) * settings["restarts"]
    return {
        "maps": maps,
        "maps_timed": len(tasks),
        "seconds_a_map": a_map,
        "clusterings": clusterings,
        "clusterings_timed": len(tasks) * len(groups),
        "seconds_a_clustering": a_clustering,
        "seconds": (maps * a_map + clusterings * a_clustering) / jobs,
    }


def _time_one_map(
    embed: Callable[..., Floats],
    cluster: Callable[..., Any],
    features: Floats,
    perplexity: float,
    groups: list[int],
    seed: int,
) -> tuple[float, float]:
    warm_up(embed, cluster)
    seconds, points = timed(embed, features, perplexity, seed)
    return seconds, np.mean([timed(cluster, points, k, seed)[0] for k in groups])
