"""The maps of the paper's Figures 1 to 3. They illustrate, and feed no result."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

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


@dataclass(frozen=True)
class Drawing:
    """Maps that the workers have begun, one for each of the `perplexities`; by default, none.

    `companies` has the columns ``company`` and ``industry``, and `clusterer` is its label.
    """

    companies: pd.DataFrame = field(default_factory=pd.DataFrame)
    clusterer: str = ""
    perplexities: Sequence[int] = ()
    maps: Iterable[_Map] = ()

    def tables(self) -> tuple[pd.DataFrame, pd.DataFrame]:
        """Wait for the maps, and give `Study.maps` and `.map_groups`."""
        points = []
        groups = []
        for perplexity, own in zip(self.perplexities, self.maps, strict=True):
            rows = self.companies.assign(perplexity=perplexity)
            points.append(rows.assign(x=own.points[:, 0], y=own.points[:, 1]))
            for figure, group in zip(GROUPS_OF_FIGURE, own.labels, strict=True):
                if not (group == FAILED).any():
                    groups.append(rows.assign(figure=figure, clusterer=self.clusterer, group=group))
        return _stacked(points, MAP_COLUMNS), _stacked(groups, GROUP_COLUMNS)


def start_maps(plan: Plan) -> Drawing:
    """Begin to map the last training window, if the study uses t-SNE."""
    if not plan.method.perplexities_used:
        return Drawing()
    known = plan.dataset.before(len(plan.dataset.returns))
    if not plan.refits[-1].clusters_features:
        known = replace(known, features=None)
    universe = known.full_universe(plan.windows.training)
    companies = universe.companies
    perplexities = [value for value in PERPLEXITIES if value <= largest_perplexity(len(companies))]
    if not perplexities:
        return Drawing()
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
    table = pd.DataFrame({"company": companies, "industry": industry})
    return Drawing(table, clusterer.label, perplexities, drawn)


def _stacked(tables: list[pd.DataFrame], columns: list[str]) -> pd.DataFrame:
    if not tables:
        return pd.DataFrame(columns=columns)
    return pd.concat(tables, ignore_index=True)[columns]


def _map(features: Floats, embedder: Plugin, clusterer: Plugin | None, seed: int) -> _Map:
    points = embedder.embed(features, seed=seed)
    counts = list(GROUPS_OF_FIGURE.values())
    if clusterer is None:
        return _Map(points=points, labels=np.full((len(counts), len(points)), FAILED), causes=[])
    labels, cause = clusterer.partition(points, counts, [seed])
    return _Map(points=points, labels=labels[:, 0].astype(int), causes=[cause] if cause else [])
