"""The maps of the paper's Figures 1 to 3. They illustrate, and feed no result."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from peermap.core.limits import largest_perplexity
from peermap.core.plugin import Plugin
from peermap.core.protocols import FAILED, Floats, Labels
from peermap.core.seeds import derive_seed
from peermap.engine.recall import Arrays, recall_or_run
from peermap.grouping.points import make_points
from peermap.registry.making import make
from peermap.studies.plan import Plan

PERPLEXITIES = (6, 12, 30, 60)
# Figures 2 and 3 colour this map, or the nearest below it that the market is large enough for.
COLOURED_PERPLEXITY = 12
GROUPS_OF_FIGURE = {2: 10, 3: 16}
MAP_COLUMNS = ["perplexity", "company", "x", "y"]
GROUP_COLUMNS = ["figure", "perplexity", "company", "industry", "clusterer", "group"]


@dataclass(frozen=True)
class _Map(Arrays):
    """Points, and labels (figures, companies) that are `FAILED` where there are no groups."""

    points: Floats
    labels: Labels


def draw_maps(plan: Plan) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Map the last training window, if the study uses t-SNE: `Study.maps` and `.map_groups`."""
    known = plan.dataset.before(len(plan.dataset.returns))
    if not plan.refits[-1].clusters_features:
        known = replace(known, features=None)
    universe = known.full_universe(plan.windows.training)
    companies = universe.companies
    perplexities = [value for value in PERPLEXITIES if value <= largest_perplexity(len(companies))]
    if not plan.method.perplexities_used or not perplexities:
        return pd.DataFrame(columns=MAP_COLUMNS), pd.DataFrame(columns=GROUP_COLUMNS)
    coloured = max(value for value in perplexities if value <= COLOURED_PERPLEXITY)
    features = make_points(known, universe, plan.method.preparation).table.to_numpy()
    seed = derive_seed(plan.settings.seed, "figures")
    clusterer = plan.method.clusterers[0]
    tasks = []
    for perplexity in perplexities:
        embedder = make("embedder", "tsne", perplexity=perplexity)
        tasks.append((features, embedder, clusterer if perplexity == coloured else None, seed))
    drawn = recall_or_run(_map, _Map, tasks, "Drawing maps", plan.workers, plan.results_cache)

    industry = pd.array([None] * len(companies), dtype="str")
    if known.industries is not None:
        industry = known.industries.labels(companies, known.date).iloc[:, 0].array
    maps = []
    groups = []
    for perplexity, own in zip(perplexities, drawn, strict=True):
        rows = pd.DataFrame({"perplexity": perplexity, "company": companies})
        maps.append(rows.assign(x=own.points[:, 0], y=own.points[:, 1]))
        for figure, labels in zip(GROUPS_OF_FIGURE, own.labels, strict=True):
            if (labels == FAILED).any():
                continue
            about = {"figure": figure, "industry": industry, "clusterer": clusterer.label}
            groups.append(rows.assign(**about, group=labels)[GROUP_COLUMNS])
    map_groups = (
        pd.concat(groups, ignore_index=True) if groups else pd.DataFrame(columns=GROUP_COLUMNS)
    )
    return pd.concat(maps, ignore_index=True), map_groups


def _map(features: Floats, embedder: Plugin, clusterer: Plugin | None, seed: int) -> _Map:
    points = embedder.embed(features, seed=seed)
    labels = np.full((len(GROUPS_OF_FIGURE), len(points)), FAILED)
    causes = []
    if clusterer is not None:
        for row, count in enumerate(GROUPS_OF_FIGURE.values()):
            found, cause = clusterer.partition(points, [count], [seed])
            labels[row] = found[0, 0]
            if cause:
                causes.append(cause)
    return _Map(points=points, labels=labels, causes=causes)
