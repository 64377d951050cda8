"""The grid of candidate groupings, and the work of making and scoring one map's share."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from peermap.core.errors import InputError, PluginError
from peermap.core.groups import distinct_groupings
from peermap.core.limits import check_company_count
from peermap.core.plugin import BrokenContractError, Plugin
from peermap.core.protocols import FAILED, NOISE, OWN_COUNT, Floats, Labels
from peermap.core.seeds import derive_seed

# Labels of all candidates of one decision are held in memory. The paper needs 2 million.
MAX_LABELS = 500_000_000


@dataclass(frozen=True)
class Grid:
    """Every embedder, with every clusterer, number of groups and restart."""

    embedders: tuple[Plugin, ...]
    clusterers: tuple[Plugin, ...]
    n_groups: tuple[int, ...]
    restarts: int = 1

    @property
    def candidates_per_count(self) -> int:
        """Candidates that compete at each number of groups."""
        return len(self.embedders) * len(self.clusterers) * self.restarts

    def check(self, n_companies: int) -> None:
        """Refuse a grid that cannot work on this many companies."""
        check_company_count(n_companies)
        if not self.n_groups or min(self.n_groups) < OWN_COUNT or self.candidates_per_count < 1:
            raise InputError("The grid needs an embedder, a clusterer, a restart and 1+ groups.")
        if max(self.n_groups) > n_companies:
            raise InputError(
                f"There are more groups ({max(self.n_groups)}) than companies ({n_companies}). "
                "Ask for fewer."
            )
        n_candidates = self.candidates_per_count * len(self.n_groups)
        if n_candidates * n_companies > MAX_LABELS:
            raise InputError(
                f"{n_candidates:,} candidates of {n_companies:,} companies is over the limit of "
                f"{MAX_LABELS:,} labels. Use fewer restarts, perplexities or groups."
            )
        for plugin in reversed(self.embedders + self.clusterers):  # the largest setting first
            plugin.check(n_companies)


@dataclass(frozen=True)
class Fold:
    """One split of the data.

    Attributes
    ----------
    key
        Names the split, so that its seeds do not depend on the other splits.
    features
        Companies by features: all that embedders see.
    train, later
        What the objective fits on and what it scores on.
    companies
        In a study, what was known of each company on the last day of `train`.
    """

    key: str
    features: pd.DataFrame
    train: pd.DataFrame
    later: pd.DataFrame
    companies: pd.DataFrame | None = None

    def without_features(self) -> "Fold":
        """All that an objective sees, which is less to send or to hash."""
        return replace(self, features=self.features.iloc[:, :0])

    def of_companies(self, ids: pd.Index) -> "Fold":
        """A study's fold, with only some of its companies."""
        return replace(
            self,
            features=self.features.loc[ids],
            train=self.train[ids],
            later=self.later[ids],
            companies=None if self.companies is None else self.companies.loc[ids],
        )


@dataclass(frozen=True)
class MapSeeds:
    """The seed of one map and of its restarts."""

    map: int
    restarts: tuple[int, ...]

    @classmethod
    def derive(cls, root: int, fold: Fold, embedder: Plugin, restarts: int) -> "MapSeeds":
        key = (fold.key, embedder.label)
        return cls(
            derive_seed(root, "map", *key),
            tuple(derive_seed(root, "restart", *key, restart) for restart in range(restarts)),
        )


@dataclass(frozen=True)
class Candidates:
    """A map, its labels (group counts, clusterers, restarts, companies), and why any failed."""

    points: Floats | None
    labels: Labels
    causes: list[str]


@dataclass(frozen=True)
class MapResult(Candidates):
    """Candidates with their scores (group counts, clusterers, restarts)."""

    scores: Floats


def cluster_map(
    features: Floats, grid: Grid, embedder: Plugin, seeds: MapSeeds, points: Floats | None = None
) -> Candidates:
    """Make one embedder's map, unless its `points` are given, and cluster it on the whole grid."""
    shape = (len(grid.n_groups), len(grid.clusterers), grid.restarts, len(features))
    labels = np.full(shape, FAILED, dtype=np.int16)
    if points is None:
        try:
            points = embedder.embed(features, seed=seeds.map)
        except PluginError as error:
            return Candidates(None, labels, [str(error)])
    causes = []
    for position, clusterer in enumerate(grid.clusterers):
        labels[:, position], cause = clusterer.partition(points, grid.n_groups, seeds.restarts)
        if cause:
            causes.append(cause)
    return Candidates(points, labels, causes)


def evaluate_map(
    fold: Fold,
    grid: Grid,
    embedder: Plugin,
    objective: Plugin,
    seeds: MapSeeds,
    points: Floats | None,
    labels: Labels | None,
) -> MapResult:
    """Embed, cluster and score; `points` and `labels` are given where a cache had them."""
    if labels is None:
        found = cluster_map(fold.features.to_numpy(), grid, embedder, seeds, points)
    else:
        found = Candidates(points, labels, [])
    scores, cause = score_groupings(objective, fold, found.labels)
    causes = [*found.causes, cause] if cause else found.causes
    return MapResult(found.points, found.labels, causes, scores)


def score_groupings(objective: Plugin, fold: Fold, labels: Labels) -> tuple[Floats, str | None]:
    """Score labels (..., companies), each distinct grouping once. Failures are NaN."""
    rows = labels.reshape(-1, labels.shape[-1])
    firsts, position_of = distinct_groupings(rows)
    distinct = rows[firsts]
    usable = (distinct != FAILED).all(axis=1)
    scores = np.full(len(distinct), np.nan)
    cause = None
    has_noise = (distinct == NOISE).any(axis=1)
    is_whole = usable & ~has_noise
    if is_whole.any():
        groupings = pd.DataFrame(distinct[is_whole], columns=fold.features.index)
        scores[is_whole], cause = _score_or_isolate(objective, fold, groupings)
    # An objective never meets noise: it is shown a market without those companies.
    for row in np.flatnonzero(has_noise):
        grouping = pd.DataFrame(distinct[[row]], columns=fold.features.index)
        grouping = grouping.loc[:, distinct[row] != NOISE]
        without_noise = fold.of_companies(grouping.columns)
        scores[[row]], own_cause = _score_or_isolate(objective, without_noise, grouping)
        cause = cause or own_cause
    if cause is None and np.isnan(scores[usable]).any():
        cause = f"{objective} found no finite score."
    return scores[position_of].reshape(labels.shape[:-1]), cause


def _score_or_isolate(
    objective: Plugin, fold: Fold, groupings: pd.DataFrame
) -> tuple[Floats, str | None]:
    """Halve a batch on which the objective raises, so that only the culprits fail."""
    try:
        return objective.score(fold.train, fold.later, groupings, fold.companies), None
    except BrokenContractError:
        raise
    except PluginError as error:
        if len(groupings) == 1:
            return np.array([np.nan]), str(error)
        halves = groupings.iloc[: len(groupings) // 2], groupings.iloc[len(groupings) // 2 :]
        scores = [_score_or_isolate(objective, fold, half)[0] for half in halves]
        return np.concatenate(scores), str(error)
