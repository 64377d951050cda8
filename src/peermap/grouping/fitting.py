"""Choosing among candidates on validation data, and forming the winners on the latest data."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from peermap.core.counts import check_count
from peermap.core.errors import InputError, PluginError
from peermap.core.plugin import Plugin
from peermap.core.protocols import UNPLACED, Floats, Labels
from peermap.core.seeds import derive_seed
from peermap.core.threads import one_thread
from peermap.data.corrections import read_corrections
from peermap.data.dataset import Dataset
from peermap.data.universe import MIN_RETURNS, Universe
from peermap.engine.candidates import Fold, Grid, score_groupings
from peermap.engine.selection import Decision, best_position, decide_each
from peermap.engine.windows import Windows
from peermap.engine.workers import THIS_PROCESS, Workers
from peermap.grouping.closeness import place_newcomers
from peermap.grouping.levels import Shape, nested_labels
from peermap.grouping.points import Points, make_points
from peermap.objectives.comovement import PeerR2, Silhouette
from peermap.registry.method import Preparation

PEER_R2 = Plugin("objective", "peer-r2", PeerR2(), origin="peermap")
SILHOUETTE = Plugin("objective", "silhouette", Silhouette(), origin="peermap")
FEWEST_COMPANIES_A_GROUP = 3


def usual_counts(n_companies: int, most: int) -> range:
    """The numbers of groups to choose among if the user gives none: from 2 up to `most`."""
    most = min(most, n_companies // FEWEST_COMPANIES_A_GROUP)
    return range(2, max(most, 2) + 1)


def training_rows(dataset: Dataset, training: int | None) -> int:
    """How many of the latest returns groups are formed on."""
    if training is None:
        return max(Windows.usual(dataset.periods_per_year).training, 2 * MIN_RETURNS)
    if not dataset.has_returns:
        raise InputError("`training` applies to returns, and none were given.")
    check_count(training, "`training`", least=MIN_RETURNS)
    return training


def latest_points(dataset: Dataset, preparation: Preparation, training: int) -> Points:
    """The points of the companies that can be classified on the dataset's date.

    Excluded companies are among them, so that no correction changes the fit of the others.
    """
    if preparation.remove_factors and not dataset.has_returns:
        raise InputError("`remove_factors` applies to returns, and none were given.")
    dataset = uncorrected(dataset)
    return make_points(dataset, dataset.recent_universe(training), preparation)


def uncorrected(dataset: Dataset) -> Dataset:
    """The same data without the corrections."""
    if dataset.corrections.table.empty:
        return dataset  # with the views that it has already worked out
    return replace(dataset, corrections=read_corrections(None))


def without_excluded(points: Points, dataset: Dataset) -> Points:
    """The points of the companies that no correction excludes, just as they were fitted."""
    universe = points.universe
    kept = ~universe.companies.isin(dataset.corrections.excluded(dataset.date))
    if kept.all():
        return points
    reasons = pd.Series("excluded by a correction", universe.companies[~kept], str, "reason")
    others = replace(
        universe,
        companies=universe.companies[kept],
        established=universe.established[kept],
        window=None if universe.window is None else universe.window.loc[:, kept],
        left_out=pd.concat([reasons, universe.left_out]),
    )
    return replace(points, universe=others, table=points.table[kept], known=points.known[kept])


def validation_fold(
    dataset: Dataset, points: Points, preparation: Preparation, training: int
) -> Fold:
    """Hold out the last year, or the last quarter of a short history.

    Features alone have no later data, so they are scored as they are.
    """
    window = points.universe.window
    if window is None:
        return _in_sample(points)
    held_out = Windows.fitted(len(window), dataset.periods_per_year, folds=1).validation
    if len(window) - held_out < MIN_RETURNS:
        raise InputError(
            f"{len(window)} returns leave none for choosing among candidates. "
            "Give one number of groups with `n_groups`, or a longer history."
        )
    if dataset.membership is not None:  # the choice is made for today's members
        dataset = replace(dataset.select(companies=window.columns), membership=None)
    past = dataset.until(window.index[-held_out - 1])
    if past.awaits_features:  # then the returns alone must choose
        past = replace(past, features=None)
    earlier = _in_sample(latest_points(past, preparation, training))
    later = window.tail(held_out).reindex(columns=earlier.features.index)
    return Fold("validation", earlier.features, earlier.train, later)


def choose(fold: Fold, grid: Grid, universe: Universe, seed: int, workers: Workers) -> Decision:
    """Score every candidate on the fold."""
    if len(grid.embedders) == 1:  # one map is one task
        workers = THIS_PROCESS
    [decision] = decide_each([[fold]], grid, _objective(universe), seed=seed, workers=workers)
    return decision


def winning_grids(grid: Grid, counts: tuple[int, ...], decision: Decision | None) -> list[Grid]:
    """For each embedder and clusterer that won at some of the counts, the grid of those alone."""
    if decision is None:
        return [replace(grid, n_groups=counts)]
    embedders = {plugin.label: plugin for plugin in grid.embedders}
    clusterers = {plugin.label: plugin for plugin in grid.clusterers}
    counts_won = defaultdict(list)
    for count in counts:
        winner = decision.candidates.loc[decision.best(count)]
        counts_won[winner["embedder"], winner["clusterer"]].append(count)
    return [
        Grid((embedders[embedder],), (clusterers[clusterer],), tuple(won), grid.restarts)
        for (embedder, clusterer), won in counts_won.items()
    ]


def form_groups(points: Points, grid: Grid, seed: int) -> dict[int, Labels]:
    """Group the points at each count of a grid that has one embedder and one clusterer."""
    shapes = [Shape.unbounded([count]) for count in grid.n_groups]
    formed = form_levels(points, grid, seed, shapes)
    return {count: labels for count, [labels] in zip(grid.n_groups, formed, strict=True)}


def form_levels(
    points: Points, grid: Grid, seed: int, shapes: Sequence[Shape], earlier: Labels | None = None
) -> list[Labels]:
    """For each shape, labels (levels, companies) from the grid's one embedder and clusterer.

    Given `earlier` labels of that form, with `UNPLACED` for none, the groups stay near them.
    """
    fold = _in_sample(points)
    established = points.universe.established
    table = points.table.to_numpy()
    formed = []
    with one_thread():  # as in the engine, so that the cores do not change the result
        mapped = grid.embedders[0].embed(fold.features.to_numpy(), seed=map_seed(seed))
        for shape in shapes:
            before = earlier
            if before is None:
                before = np.full((len(shape.counts), len(table)), UNPLACED)
            restarts = _restarts(grid, mapped, shape, seed, before[:, established])
            labels = _best_restart(restarts, _objective(points.universe), fold)
            largest = [most for _, most in shape.bounds]
            formed.append(
                place_newcomers(table, points.known, established, labels, largest, before[-1])
            )
    return formed


def map_seed(seed: int) -> int:
    """The seed of the map that is clustered, and of the map that is drawn."""
    return derive_seed(seed, "map")


def _objective(universe: Universe) -> Plugin:
    return SILHOUETTE if universe.window is None else PEER_R2


def _restarts(grid: Grid, mapped: Floats, shape: Shape, seed: int, earlier: Labels) -> Labels:
    """(restarts, levels, companies), without the restarts that failed."""
    solved = []
    failures = []
    for number in range(grid.restarts):
        restart_seed = derive_seed(seed, "restart", number)
        try:
            solved.append(nested_labels(grid.clusterers[0], mapped, shape, restart_seed, earlier))
        except PluginError as error:
            failures.append(error)
    if not solved:
        raise failures[0]
    return np.array(solved)


def _best_restart(restarts: Labels, objective: Plugin, fold: Fold) -> Labels:
    if len(restarts) == 1:
        return restarts[0]
    scores, _ = score_groupings(objective, fold, restarts)
    return restarts[best_position(scores.mean(axis=1)) or 0]


def _in_sample(points: Points) -> Fold:
    """The established companies, to be formed and scored on the same data."""
    established = np.flatnonzero(points.universe.established)
    features = points.table.iloc[established]
    window = points.universe.window
    data = features.T if window is None else window.iloc[:, established]
    return Fold("whole", features, data, data)
