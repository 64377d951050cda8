"""From eigenvectors to groups: unit rows, R's starting centres, k-means."""

import math

import numpy as np
from scipy.spatial.distance import cdist

from peermap.clusterers.specc.draws import sample
from peermap.clusterers.specc.hartigan_wong import MAX_ROUNDS, hartigan_wong
from peermap.core.compiled import kernel, subroutine
from peermap.core.protocols import Floats, Labels


@kernel()
def unit_rows(vectors: Floats, k: int) -> Floats:
    """The first `k` columns, with each row scaled to length 1. A zero row stays zero."""
    rows = np.empty((len(vectors), k))
    for i in range(len(vectors)):
        squares = 1e-300
        for axis in range(k):
            squares += vectors[i, axis] * vectors[i, axis]
        scale = 1 / math.sqrt(squares)
        for axis in range(k):
            rows[i, axis] = vectors[i, axis] * scale
    return rows


@kernel()
def draw_starts(rows: Floats, generator: Labels) -> Labels:
    """Draw a starting row for each column, and again from the distinct rows if two are equal."""
    n, k = rows.shape
    starts = sample(generator, n, k)
    if len(_distinct(rows, starts)) == k:
        return starts
    everyone = np.empty(n, np.int64)
    for i in range(n):
        everyone[i] = i
    distinct = _distinct(rows, everyone)
    if len(distinct) >= k:
        starts = sample(generator, len(distinct), k)
        for group in range(k):
            starts[group] = distinct[starts[group]]
    return starts


@subroutine()
def _distinct(rows: Floats, among: Labels) -> Labels:
    kept = np.empty(len(among), np.int64)
    count = 0
    for i in among:
        for earlier in range(count):
            axis = 0
            while axis < rows.shape[1] and rows[i, axis] == rows[kept[earlier], axis]:
                axis += 1
            if axis == rows.shape[1]:
                break
        else:
            kept[count] = i
            count += 1
    return kept[:count]


def cluster(
    vectors: Floats,
    k: int,
    generator: Labels,
    rounds: int = MAX_ROUNDS,
    centres: Floats | None = None,
) -> tuple[Labels, float]:
    """Labels and their within-group sum of squares, from the leading eigenvectors.

    It uses `k` of them, or as many as the starting `centres` have columns.
    """
    n_vectors = k if centres is None else centres.shape[1]
    return k_means(unit_rows(vectors, n_vectors), generator, rounds, centres)


def k_means(
    rows: Floats, generator: Labels, rounds: int, centres: Floats | None
) -> tuple[Labels, float]:
    """One run of k-means, from `centres` or else from a random row for each column."""
    starts = draw_starts(rows, generator) if centres is None else _founders(rows, centres)
    return hartigan_wong(rows, starts, rounds, centres)


def _founders(rows: Floats, centres: Floats) -> Labels:
    """A row for each centre: one that is nearest to it, or failing that the closest to spare."""
    distances = cdist(rows, centres)
    founders = np.full(len(centres), -1)
    chosen, first_rows = np.unique(distances.argmin(axis=1), return_index=True)
    founders[chosen] = first_rows
    distances[first_rows] = np.inf
    for group in np.flatnonzero(founders < 0):
        founders[group] = distances[:, group].argmin()
        distances[founders[group]] = np.inf
    return founders
