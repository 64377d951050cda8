"""The choice of a width, and the clustering at one."""

import numpy as np
from scipy.linalg import eigh

from peermap.clusterers.specc.draws import sample
from peermap.clusterers.specc.hartigan_wong import hartigan_wong
from peermap.clusterers.specc.widths import candidate_widths
from peermap.core.protocols import Floats, Labels


def affinities(squared: Floats, width: float | None) -> Floats:
    if width is None:
        scales = np.sqrt(np.sort(squared, axis=1)[:, min(2, len(squared) - 1)]).clip(1e-150)
        return np.exp(-squared / np.outer(scales, scales))
    affinity = np.exp(-squared / max(2 * width * width, 1e-300))
    np.fill_diagonal(affinity, 0)
    return affinity


def eigenvectors(affinity: Floats) -> Floats:
    scale = affinity.sum(axis=1).clip(1e-300) ** -0.5
    return eigh(affinity * scale * scale[:, None], driver="evd")[1][:, ::-1]


def cluster(vectors: Floats, k: int, generator: Labels) -> tuple[Labels, float]:
    rows = vectors[:, :k] / np.linalg.norm(vectors[:, :k], axis=1, keepdims=True).clip(1e-150)
    starts = sample(generator, len(rows), k)
    if len({row.tobytes() for row in rows[starts]}) < k:
        distinct = np.sort(np.unique(rows, axis=0, return_index=True)[1])
        if len(distinct) >= k:
            starts = distinct[sample(generator, len(distinct), k)]
    return hartigan_wong(np.ascontiguousarray(rows), starts)


def choose_widths(
    squared: Floats, n_groups: list[int], generator: Labels
) -> list[tuple[float, Labels]]:
    drawn = sample(generator, len(squared), 3 * len(squared) // 4)
    drawn = drawn[~np.tril(squared[np.ix_(drawn, drawn)] == 0, -1).any(axis=1)]
    generators = [generator.copy() for _ in n_groups]
    if len(drawn) < 3:
        return [(np.sqrt(squared).mean() or 1.0, own) for own in generators]
    squared = squared[np.ix_(drawn, drawn)]
    widths = candidate_widths(np.sqrt(squared))
    scores = np.full((len(n_groups), len(widths)), np.inf)
    for column, width in enumerate(widths):
        affinity = affinities(squared, width)
        if np.ptp(affinity.sum(axis=1) ** -0.5) < 10_000:
            vectors = eigenvectors(affinity)
            for row, k in enumerate(n_groups):
                scores[row, column] = cluster(vectors, min(k, len(drawn) - 1), generators[row])[1]
    return list(zip(widths[scores.argmin(axis=1)], generators, strict=True))
