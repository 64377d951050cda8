"""The map: one offline page on which to explore a classification and correct it."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.linalg import orthogonal_procrustes

from peermap.core.limits import largest_perplexity
from peermap.data.simulated import is_simulated
from peermap.engine.workers import THIS_PROCESS
from peermap.grouping.result import Classification
from peermap.report.map_data import page_data
from peermap.report.templating import render_page

USUAL_PERPLEXITY = 30

MapTasks = Callable[..., Iterable[pd.DataFrame]]


def write_map_page(
    classification: Classification,
    path: str | PathLike[str],
    perplexities: Sequence[float] | None = None,
    map_tasks: MapTasks | None = None,
) -> None:
    """Write the map of a classification and its earlier refits to a new file.

    Parameters
    ----------
    classification
        What `classify` returned.
    path
        Where to write. An existing file is never written over.
    perplexities
        One map is made for each, at each date. The default is 10 and 30. A small market gets
        lower ones, and the page shows those that were used.
    map_tasks
        Runs the maps in parallel, as `Workers.map` does.

    Examples
    --------
    >>> import peermap
    >>> from peermap.report.map_page import write_map_page
    >>> result = peermap.classify(peermap.simulate_market(12, 200, 2).returns, 2)
    >>> write_map_page(result, "map.html")
    """
    refits = [*classification.earlier, replace(classification, earlier=())]
    chosen = _legal(perplexities, min(len(refit.features) for refit in refits))
    maps = _facing_maps(refits, chosen, map_tasks or THIS_PROCESS.map)
    is_made_up = is_simulated(classification.levels.index.astype(str))
    page = render_page(
        "map.html",
        title="Peer map of a simulated market" if is_made_up else "Peer map",
        notes=classification.notes,
        level_count=classification.levels.shape[1],
        data=page_data(classification, chosen, maps),
    )
    with Path(path).open("x", encoding="utf-8") as file:
        file.write(page)


def _facing_maps(
    refits: list[Classification], perplexities: list[float], map_tasks: MapTasks
) -> list[pd.DataFrame]:
    """A map for each perplexity and refit, with the refits of one perplexity side by side."""
    tasks = [(refit, perplexity) for perplexity in perplexities for refit in refits]
    maps = list(map_tasks(_coordinates, tasks, len(tasks), "Drawing maps"))
    maps[-1] = _lying_flat(maps[-1])
    # Each map turns to face the next date's, and the latest to face the next perplexity's.
    for index in reversed(range(len(maps) - 1)):
        is_latest = (index + 1) % len(refits) == 0
        step = len(refits) if is_latest else 1
        maps[index] = aligned(maps[index], maps[index + step])
    return maps


def aligned(points: pd.DataFrame, reference: pd.DataFrame) -> pd.DataFrame:
    """Rotate or mirror a map to face another on the companies that they share."""
    shared = points.index.intersection(reference.index)
    if len(shared) < 2:
        return points
    ours = points.loc[shared]
    theirs = reference.loc[shared]
    rotation, _ = orthogonal_procrustes(ours - ours.mean(), theirs - theirs.mean())
    return pd.DataFrame(points.to_numpy() @ rotation, points.index, points.columns)


def _lying_flat(points: pd.DataFrame) -> pd.DataFrame:
    """Turn a map so that its longest side runs across the screen."""
    _, axes = np.linalg.eigh(points.cov().fillna(0))
    longest_first = axes[:, ::-1]
    return pd.DataFrame(points.to_numpy() @ longest_first, points.index, points.columns)


def _legal(perplexities: Sequence[float] | None, n_companies: int) -> list[float]:
    largest = max(largest_perplexity(n_companies), 1)
    if perplexities is None or np.size(perplexities) == 0:
        usual = min(USUAL_PERPLEXITY, largest)
        perplexities = [max(usual // 3, 2), usual]
    return sorted({float(min(perplexity, largest)) for perplexity in np.ravel(perplexities)})


def _coordinates(refit: Classification, perplexity: float) -> pd.DataFrame:
    if len(refit.features) < 4:  # too few for t-SNE, so they stand in a row
        return pd.DataFrame({"x": range(len(refit.features)), "y": 0}, refit.features.index)
    return refit.map(perplexity)
