"""A finer level of `Comovement`, made by dividing each group of the level above on its own."""

import math
from functools import cache

import numpy as np

from peermap.clusterers.moves import among, fit_of, improve, search
from peermap.clusterers.settling import Problem
from peermap.core.protocols import UNPLACED, Labels


def divide(
    problem: Problem, parents: Labels, tries: int, random: np.random.Generator
) -> Labels | None:
    """Groups of companies that each lie within one parent, or None if the bounds forbid that.

    Each parent starts with the fewest groups that it can have, and each further group goes to the
    parent that gains most by it. `tries` is for each number of groups in each parent.
    """
    n_groups = len(problem.bonus)
    families = [np.flatnonzero(parents == parent) for parent in np.unique(parents)]
    counts = np.array([math.ceil(len(family) / problem.largest) for family in families])
    most = np.array([len(family) // problem.smallest for family in families])
    if (counts > most).any() or not counts.sum() <= n_groups <= most.sum():
        return None

    @cache
    def divided(parent: int, count: int) -> tuple[float, Labels]:
        part = among(problem, families[parent], count)
        groups = np.full(len(part.sizes), UNPLACED)
        improve(part, groups)
        search(part, groups, math.ceil(tries / count), random)
        return fit_of(part, groups), groups

    def gain(parent: int) -> float:
        return divided(parent, counts[parent] + 1)[0] - divided(parent, counts[parent])[0]

    while counts.sum() < n_groups:
        counts[max(np.flatnonzero(counts < most).tolist(), key=gain)] += 1
    labels = np.empty_like(parents)
    for parent, family in enumerate(families):
        labels[family] = counts[:parent].sum() + divided(parent, counts[parent])[1]
    return labels
