"""`Comovement`'s nested levels: formed outwards from one, then improved for their summed fit."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from peermap.clusterers.dividing import divide
from peermap.clusterers.joint import search_jointly
from peermap.clusterers.moves import fit_of, for_items, improve, search, shaped
from peermap.clusterers.settling import BREACH_PRICE, Problem
from peermap.core.protocols import UNPLACED, Floats, Labels

# Groups that are kept get many times the tries of a candidate in a grid. The more groups, the
# more near ties there are to tell apart. A coarser level has few items, so its tries are cheap.
GROUPS_FOR_EACH_MULTIPLE = 3
LARGEST_MULTIPLE = 15
MULTIPLE_ABOVE = 40
MULTIPLE_BELOW = 45  # for each division of a parent
# A slip in the level that is formed first tips all the others. Up to this many groups, a long
# search usually finds the best.
MOST_FIRST_GROUPS = 30
FIRST_MULTIPLE_A_GROUP = 2.5
MOST_CHILDREN = 8  # on average; to share out more among the parents, one by one, is slow
# Faint groups are no less noisy than clear ones, so for the inertia a company's fit counts as at
# least this share of its sum of squares: about what large US companies have in ten groups.
FAINTEST_FIT = 0.15
# The search of all levels at once finds more to gain, so it needs more inertia to move as few.
JOINT_INERTIA_MULTIPLE = 1.25

Starts = Callable[[Problem], list[Labels]]  # settled groupings, the best first


@dataclass(frozen=True, eq=False)
class Hierarchy:
    """The search for labels (levels, companies), coarsest level first.

    Attributes
    ----------
    earlier
        Such labels, from 0, with `UNPLACED` for none. A company earns a bonus at each level for
        staying in its earlier group: `inertia` times the mean company's fit there.
    """

    companies: Problem
    counts: Sequence[int]
    bounds: Sequence[tuple[int, int]]
    earlier: Labels
    inertia: float

    def has_earlier(self, level: int) -> bool:
        return 0 <= self.earlier[level].max() < self.counts[level]

    def fit(self, starts: Starts, tries: int, seed: int) -> Labels:
        """Search from the earlier groups or, lacking those, from `starts`."""
        random = np.random.default_rng(seed)
        levels = range(len(self.counts))
        problems = [self._for_companies(level) for level in levels]
        labels: Labels = np.empty(self.earlier.shape, dtype=np.int64)
        n_open = len(levels)
        if not self.has_earlier(-1):
            finer = self._first_and_finer(problems, self._first_level(), starts, tries, random)
            n_open -= len(finer)
            labels[n_open:] = finer
        for level in reversed(range(n_open)):
            items = self._items(labels, level)
            problem = for_items(problems[level], items)
            if self.has_earlier(level):
                groups = _as_before(problem, items, self.earlier[level])
            else:
                groups = np.full(len(problem.sizes), UNPLACED)
                improve(problem, groups)
                search(problem, groups, tries * MULTIPLE_ABOVE, random)
            labels[level] = groups[items]

        if len(levels) > 1:
            return self._improved(labels, tries, random)
        if self.has_earlier(0):
            improve(problems[0], labels[0])
            search(problems[0], labels[0], self._company_tries(0, tries), random)
        return labels

    def _improved(self, labels: Labels, tries: int, random: np.random.Generator) -> Labels:
        """Improve the fit summed over the levels, with `tries` if any of them carries on."""
        levels = range(len(self.counts))
        carries_on = np.array([self.has_earlier(level) for level in levels])
        # New groups give way only to a clear gain, as earlier ones do, since a slight gain is as
        # likely to come of a slight change in the data.
        held = np.where(carries_on[:, None], self.earlier, labels)
        holding = replace(self, earlier=held, inertia=JOINT_INERTIA_MULTIPLE * self.inertia)
        problems = [holding._for_companies(level) for level in levels]
        if not carries_on.any():
            tries = 0  # these have had their search, and more would make them depend on the seed
        return search_jointly(problems, labels, tries, random)

    def _first_and_finer(
        self,
        problems: list[Problem],
        first: int,
        starts: Starts,
        tries: int,
        random: np.random.Generator,
    ) -> list[Labels]:
        """The `first` level, formed from the companies, and those that come of dividing it."""
        settled = starts(problems[first])
        if len(problems) == 1:  # combining starts pays only where a slip would tip other levels
            settled = settled[:1]
        formed = [_combined(problems[first], settled, self._first_tries(first, tries), random)]
        for problem in problems[first + 1 :]:
            groups = divide(problem, formed[-1], tries * MULTIPLE_BELOW, random)
            if groups is None:  # its bounds cannot be met within these groups
                return self._first_and_finer(problems, first + 1, starts, tries, random)
            formed.append(groups)
        return formed

    def _first_level(self) -> int:
        """The finest level that is easy to search, unless a coarser one carries on."""
        level = len(self.counts) - 1
        if any(map(self.has_earlier, range(level))):
            return level
        while level > 0 and self.counts[level] > MOST_FIRST_GROUPS:
            if self.counts[level] > MOST_CHILDREN * self.counts[level - 1]:
                break
            level -= 1
        return level

    def _first_tries(self, level: int, tries: int) -> int:
        if len(self.counts) > 1 and self.counts[level] <= MOST_FIRST_GROUPS:
            return int(tries * FIRST_MULTIPLE_A_GROUP * (1 + self.counts[level]))
        return self._company_tries(level, tries)

    def _company_tries(self, level: int, tries: int) -> int:
        return tries * min(1 + self.counts[level] // GROUPS_FOR_EACH_MULTIPLE, LARGEST_MULTIPLE)

    def _items(self, labels: Labels, level: int) -> Labels:
        """What each company moves with at a level: its finer group, or at the finest, itself."""
        if level == len(labels) - 1:
            return np.arange(labels.shape[1])
        return labels[level + 1]

    def _for_companies(self, level: int) -> Problem:
        problem = shaped(self.companies, self.counts[level], self.bounds[level])
        if self.has_earlier(level):
            before = self.earlier[level].astype(np.int64)
            known = np.flatnonzero(before != UNPLACED)
            no_noise = np.zeros(len(before))  # what counts here is how well peers move together
            unbounded = problem._replace(squares=no_noise, smallest=0.0, largest=np.inf)
            faintest = FAINTEST_FIT * problem.squares.mean()
            mean_fit = max(fit_of(unbounded, before) / len(known), faintest)
            problem.bonus[before[known], known] = self.inertia * mean_fit
        return problem


def _combined(
    problem: Problem, starts: Sequence[Labels], tries: int, random: np.random.Generator
) -> Labels:
    """Search from each settled start, in place, then regroup the blocks that none of them split.

    Each search gets a different part of the market wrong. The blocks are few, so a search among
    them soon puts the right parts together.
    """
    for groups in starts:
        search(problem, groups, tries // len(starts), random)
    best = max(starts, key=lambda groups: fit_of(problem, groups))
    _, a_member, blocks = np.unique(starts, axis=1, return_index=True, return_inverse=True)
    blocks = blocks.ravel()  # NumPy 2.0.0 gives it a second axis
    for_blocks = for_items(problem, blocks)
    block_groups = best[a_member]
    improve(for_blocks, block_groups)
    search(for_blocks, block_groups, tries, random)
    groups = block_groups[blocks]
    improve(problem, groups)
    return groups


def _as_before(problem: Problem, items: Labels, earlier: Labels) -> Labels:
    """Each item in the earlier group of most of its companies, as far as the bounds allow."""
    known = earlier != UNPLACED
    votes: Floats = np.zeros(problem.bonus.shape)
    np.add.at(votes, (earlier[known], items[known]), 1)
    groups = np.where(votes.any(axis=0), votes.argmax(axis=0), UNPLACED)
    # Half the price of a broken bound: more than any gain in fit.
    pull = (np.arange(len(votes))[:, None] == groups) * BREACH_PRICE * problem.scale / 2
    improve(problem._replace(bonus=pull), groups)
    return groups
