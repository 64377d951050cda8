"""Three wrong clusterers, which the Labels tier must reject."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
from scipy.spatial.distance import cdist
from sklearn.cluster import SpectralClustering

from replication.parity.cases import Case
from replication.parity.labels import Clusterer, tabulate
from replication.parity.markets import Answer
from replication.parity.tolerances import REJECTED, Figure
from tests.clusterers.specc import reference

# Larger maps would add time and nothing else.
MAX_POINTS = 60


def compare(answers: list[Answer]) -> Iterator[Figure]:
    impostors = {
        "Lloyd's k-means": partial(exhaustive, kmeans=_lloyd),
        "A search cut short at the 7 narrowest widths": partial(exhaustive, max_widths=7),
        "scikit-learn's SpectralClustering, even given R's width": _scikit_learn,
    }
    for name, impostor in impostors.items():
        matches = same_groups(answers, impostor)
        yield Figure(REJECTED, name, matches.mean(), f"{matches.sum()} of {len(matches)}")


def same_groups(answers: list[Answer], clusterer: Clusterer) -> np.ndarray:
    """For each stable automatic case, whether `clusterer` finds R's groups, however numbered."""
    chosen = [
        answer | {"cases": [case for case in answer["cases"] if _counts(case)]}
        for answer in answers
        if len(answer["points"]) <= MAX_POINTS
    ]
    return tabulate(chosen, clusterer)["rand"].to_numpy() == 1


def exhaustive(points: np.ndarray, case: Case, **fault: Any) -> np.ndarray:
    """The plain specc, which is right until it is given a fault."""
    return reference.specc(points, case["k"], seed=case["seed"], **fault).labels


def _counts(case: Case) -> bool:
    return case["stable"] and case["width"] == "automatic"


def _lloyd(rows: np.ndarray, centres: np.ndarray) -> np.ndarray:
    labels = cdist(rows, centres).argmin(axis=1)
    for _ in range(200):
        moved = cdist(rows, reference.means(rows, labels, len(centres))).argmin(axis=1)
        if np.array_equal(moved, labels) or len(set(moved)) < len(centres):
            break
        labels = moved
    return labels


def _scikit_learn(points: np.ndarray, case: Case) -> np.ndarray:
    gamma = 1 / (2 * case["chosen"] ** 2)
    model = SpectralClustering(case["k"], gamma=gamma, n_init=1, random_state=case["seed"])
    return model.fit_predict(points)
