"""The search of all `Comovement`'s nested levels at once, which `branches` carries out."""

from collections.abc import Sequence
from copy import deepcopy

import numpy as np

from peermap.clusterers.branches import STALE, UNCHANGED, Room, Tree, refound_in_tree, settle_tree
from peermap.clusterers.moves import add_up, count_tries, plan_tries
from peermap.clusterers.settling import Problem, Sums
from peermap.core.protocols import Labels


def search_jointly(
    problems: Sequence[Problem], labels: Labels, tries: int, random: np.random.Generator
) -> Labels:
    """Nested `labels` (levels, companies), improved for the sum of the levels' fits.

    Companies and whole groups move until none gains. Then come about `tries` tries for each group.
    """
    counts = np.array([len(problem.bonus) for problem in problems])
    tree = _tree(problems, labels)
    room = _room(counts, labels.shape[1])
    settle_tree(tree, room)
    best = tree.sums.labels.copy()
    if n_tries := count_tries(tries, counts.sum(), labels.shape[1]):
        levels = random.choice(len(counts), n_tries, p=counts / counts.sum())
        plan = plan_tries(problems[-1], n_tries, random)
        plan = plan._replace(groups=random.integers(counts[levels]))
        trial = tree._replace(sums=deepcopy(tree.sums), parents=tree.parents.copy())
        room.states[:] = UNCHANGED
        refound_in_tree(tree, trial, room, plan, levels, best)
    # Where the bounds cannot all be met, emptying a group at one level may mend another level.
    if any(len(np.unique(groups)) < count for groups, count in zip(best, counts, strict=True)):
        return labels
    return best


def _tree(problems: Sequence[Problem], labels: Labels) -> Tree:
    parents = np.zeros((len(labels), len(problems[-1].bonus)), dtype=np.int64)
    for level in range(1, len(labels)):
        parents[level, labels[level]] = labels[level - 1]
    by_level = map(add_up, problems, labels)
    sums = Sums(*map(np.concatenate, zip(*by_level, strict=True)))
    bonuses = [problem.bonus for problem in problems]
    return Tree(
        problem=problems[-1]._replace(bonus=np.concatenate(bonuses)),
        sums=sums._replace(labels=labels.copy()),
        first_rows=np.cumsum([0, *map(len, bonuses)]),
        bounds=np.array([(problem.smallest, problem.largest) for problem in problems]),
        parents=parents,
    )


def _room(counts: Labels, n_companies: int) -> Room:
    is_group = np.arange(counts[-1]) < counts[:, None]
    return Room(
        states=np.where(is_group, STALE, UNCHANGED),
        gains=np.zeros((1 + len(counts), counts[-1])),
        members=np.empty(n_companies, dtype=np.int64),
        offers=np.empty(n_companies),
        own_offers=np.empty(n_companies),
        best_offers=np.empty(n_companies),
    )
