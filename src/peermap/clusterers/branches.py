"""`Comovement`'s compiled loops for nested levels, in which each move counts at every level.

A branch is a company, or a group with all that it holds. They are plain loops, as in `settling`.
"""

from typing import NamedTuple

import numpy as np

from peermap.clusterers.settling import (
    TOLERANCE,
    Problem,
    Sums,
    Tries,
    copy_changed,
    item_gain,
    larger,
    make_offers,
    move_item,
    total_fit,
)
from peermap.core.compiled import kernel, subroutine
from peermap.core.protocols import UNPLACED, Floats, Labels

# What a try has done to a group. A stale one has changed, and its offers do not show that yet.
UNCHANGED = 0
CHANGED = 1
STALE = 2

Group = int | np.int64


class Tree(NamedTuple):
    """Nested groups of companies, coarsest level first.

    The levels share their arrays, so that one compilation serves any number of them.

    Attributes
    ----------
    problem, sums
        With the groups of each level in turn. The labels are (levels, companies).
    first_rows
        Where each level's groups begin in those, and where the last level's end.
    bounds
        (levels, 2): the fewest and the most companies in a group.
    parents
        (levels, groups): each group's group at the level before; 0 at the coarsest.
    """

    problem: Problem
    sums: Sums
    first_rows: Labels
    bounds: Floats
    parents: Labels


class Room(NamedTuple):
    """Arrays for the loops to work in.

    Attributes
    ----------
    states
        (levels, groups): `UNCHANGED`, `CHANGED` or `STALE`.
    gains
        (1 + levels, groups): what a branch adds to a group and those above it. Row 0 stays 0.
    members, offers, own_offers, best_offers
        A place for each company.
    """

    states: Labels
    gains: Floats
    members: Labels
    offers: Floats
    own_offers: Floats
    best_offers: Floats


@kernel()
def refound_in_tree(
    kept: Tree, trial: Tree, room: Room, plan: Tries, levels: Labels, best: Labels
) -> None:
    """As `settling.refound`, with each try at one of the `levels`.

    `kept` and `trial` start alike and settled, and `best` (levels, companies) with their labels.
    """
    kept_fit = _summed_fit(kept)
    best_fit = kept_fit
    for attempt in range(len(levels)):
        level = levels[attempt]
        group = plan.groups[attempt]
        if plan.nearby[attempt] != UNPLACED:
            group = trial.sums.labels[level][plan.nearby[attempt]]
        if level == len(trial.parents) - 1:
            _found_on_companies(trial, room, group, plan.founders[attempt])
        else:
            _found_on_a_child(trial, room, level, group, plan.founders[attempt, 0])
        settle_tree(trial, room)
        fit = _summed_fit(trial)
        if fit > kept_fit - plan.slack[attempt]:
            _copy(trial, kept, room.states)
            kept_fit = fit
        else:
            _copy(kept, trial, room.states)
        if kept_fit > best_fit + _tolerance(kept):
            best_fit = kept_fit
            for level in range(len(best)):
                labels = kept.sums.labels[level]
                for company in range(len(labels)):
                    best[level, company] = labels[company]


@kernel()
def settle_tree(tree: Tree, room: Room) -> None:
    """Move companies, and groups that have changed or whose parents have, until none gains."""
    parents = tree.parents
    states = room.states
    none = np.int64(UNPLACED)  # a bare constant would compile the callees twice
    has_moved = True
    while has_moved:
        _settle_companies(tree, room, none)
        has_moved = False
        for level in range(len(parents) - 1, 0, -1):
            for group in range(_count(tree, level)):
                parent = parents[level, group]
                if states[level, group] != UNCHANGED or states[level - 1, parent] != UNCHANGED:
                    has_moved |= _move_to_best_parent(tree, room, level, group, none)


@subroutine()
def _found_on_companies(tree: Tree, room: Room, group: int, founders: Labels) -> None:
    """Dissolve a finest group, and found it again under the first founder's parent."""
    finest = len(tree.parents) - 1
    parent = tree.parents[finest, tree.sums.labels[finest][founders[0]]]
    _place(tree, room, _members(tree, room, finest, group), finest, np.int64(UNPLACED))
    tree.parents[finest, group] = parent
    _place(tree, room, founders, finest, group)
    # Its old members must first try elsewhere, or they would only take it back.
    _settle_companies(tree, room, group)


@subroutine()
def _found_on_a_child(tree: Tree, room: Room, level: int, group: int, founder: int) -> None:
    """Hand a group's children to others, and found it again on the `founder`'s finer group."""
    parents = tree.parents
    parent = parents[level, tree.sums.labels[level][founder]]
    for child in range(_count(tree, level + 1)):
        if parents[level + 1, child] == group:
            _move_to_best_parent(tree, room, level + 1, child, group)
    parents[level, group] = parent
    child = tree.sums.labels[level + 1][founder]
    parents[level + 1, child] = group
    _place(tree, room, _members(tree, room, level + 1, child), level, group)
    # Its siblings may follow it, though their own parents have not changed.
    for child in range(_count(tree, level + 1)):
        _move_to_best_parent(tree, room, level + 1, child, np.int64(UNPLACED))


@subroutine()
def _settle_companies(tree: Tree, room: Room, closed: Group) -> None:
    """Sweep until no company gains by a move. One that has no group may not join the `closed`."""
    finest = len(tree.parents) - 1
    labels = tree.sums.labels[finest]
    _, _, members, _, own_offers, best_offers = room
    tolerance = _tolerance(tree)
    has_moved = True
    while has_moved:
        has_moved = False
        _add_up_offers(tree, room)
        for company in range(len(labels)):
            own = labels[company]
            if own != UNPLACED and best_offers[company] <= own_offers[company] + tolerance:
                continue
            members[0] = company
            barred = closed if own == UNPLACED else UNPLACED
            best = _best_group(tree, room, members[:1], 0.0, finest, barred)
            if best != own:
                _place(tree, room, members[:1], finest, best)
                has_moved = True


@subroutine()
def _move_to_best_parent(tree: Tree, room: Room, level: int, group: int, closed: Group) -> bool:
    """Put a whole group under its best parent but the `closed` one. Say whether it moved."""
    members = _members(tree, room, level, group)
    parent = tree.parents[level, group]
    if len(members) == 0:
        return False
    best = _best_group(tree, room, members, _sums(tree, level).pairs[group], level - 1, closed)
    tree.parents[level, group] = best
    _place(tree, room, members, level - 1, best)
    return bool(best != parent)


@subroutine()
def _add_up_offers(tree: Tree, room: Room) -> None:
    """Note each company's offer from its own finest group, and its best, summed over the levels."""
    parents = tree.parents
    states, _, _, offers, own_offers, best_offers = room
    for level in range(len(parents)):
        make_offers(
            _problem(tree, level), _sums(tree, level), states[level], np.int64(STALE), offers
        )
        for group in range(states.shape[1]):
            if states[level, group] == STALE:
                states[level, group] = CHANGED
    labels = tree.sums.labels[-1]
    level_offers = tree.sums.offers
    for company in range(len(labels)):
        offers[company] = 0.0
        best_offers[company] = -np.inf
    for finest_group in range(parents.shape[1]):
        group = finest_group
        for level in range(len(parents) - 1, -1, -1):
            row = tree.first_rows[level] + group
            for company in range(len(labels)):
                offers[company] += level_offers[row, company]
            group = parents[level, group]
        for company in range(len(labels)):
            best_offers[company] = larger(best_offers[company], offers[company])
            if labels[company] == finest_group:
                own_offers[company] = offers[company]
            offers[company] = 0.0


@subroutine()
def _best_group(
    tree: Tree, room: Room, members: Labels, within: float, level: int, closed: Group
) -> int:
    """The group at a level to which a branch adds most, counting the levels above it too.

    `within` is the sum of inner products over the ordered pairs of the branch's `members`.
    """
    parents = tree.parents
    gains = room.gains
    for above in range(level + 1):
        _, _, company_squares, _, bonus, smallest, largest, scale = _problem(tree, above)
        labels, links, _, pairs, squares, sizes = _sums(tree, above)
        for group in range(len(sizes)):
            is_member = labels[members[0]] == group
            # Links with its own group count its own pairs twice; those with others, never.
            branch_pairs = -within if is_member else within
            branch_squares = 0.0
            gain = 0.0
            for company in members:
                branch_pairs += 2 * links[group, company]
                branch_squares += company_squares[company]
                gain += bonus[group, company]
            gain += item_gain(
                (pairs[group], squares[group], sizes[group]),
                (branch_pairs, branch_squares, float(len(members))),
                is_member,
                (smallest, largest, scale),
            )
            gains[above + 1, group] = gains[above, parents[above, group]] + gain
    best = tree.sums.labels[level][members[0]]
    best_gain = -np.inf
    if best not in (UNPLACED, closed):
        best_gain = gains[level + 1, best] + _tolerance(tree)
    for group in range(_count(tree, level)):
        if group != closed and gains[level + 1, group] > best_gain:
            best = group
            best_gain = gains[level + 1, group]
    return int(best)


@subroutine()
def _place(tree: Tree, room: Room, members: Labels, level: int, group: Group) -> None:
    """Put companies in a group and in those above it, or with `UNPLACED`, in none."""
    parents = tree.parents
    states = room.states
    for above in range(level, -1, -1):
        problem = _problem(tree, above)
        sums = _sums(tree, above)
        labels = sums.labels
        for company in members:
            if labels[company] != group:
                for changed in (labels[company], group):
                    if changed != UNPLACED:
                        states[above, changed] = STALE
                move_item(problem, sums, company, group)
        if group != UNPLACED:
            group = parents[above, group]


@subroutine()
def _members(tree: Tree, room: Room, level: int, group: int) -> Labels:
    labels = tree.sums.labels[level]
    members = room.members
    count = 0
    for company in range(len(labels)):
        if labels[company] == group:
            members[count] = company
            count += 1
    return members[:count]


@subroutine()
def _summed_fit(tree: Tree) -> float:
    fit = 0.0
    for level in range(len(tree.parents)):
        fit += total_fit(_problem(tree, level), _sums(tree, level))
    return fit


@subroutine()
def _tolerance(tree: Tree) -> float:
    return TOLERANCE * tree.problem.scale


@subroutine()
def _copy(source: Tree, target: Tree, states: Labels) -> None:
    """Make two trees alike again after a try."""
    for level in range(len(states)):
        copy_changed(_sums(source, level), _sums(target, level), states[level])
        for group in range(states.shape[1]):
            target.parents[level, group] = source.parents[level, group]
            states[level, group] = UNCHANGED


@subroutine()
def _count(tree: Tree, level: int) -> int:
    return int(tree.first_rows[level + 1] - tree.first_rows[level])


@subroutine()
def _problem(tree: Tree, level: int) -> Problem:
    """One level's part of the tree's problem."""
    between, within, squares, sizes, bonus, _, _, scale = tree.problem
    rows = slice(tree.first_rows[level], tree.first_rows[level + 1])
    smallest = tree.bounds[level, 0]
    largest = tree.bounds[level, 1]
    return Problem(between, within, squares, sizes, bonus[rows], smallest, largest, scale)


@subroutine()
def _sums(tree: Tree, level: int) -> Sums:
    """One level's part of the tree's sums, as views."""
    labels, links, offers, pairs, squares, sizes = tree.sums
    rows = slice(tree.first_rows[level], tree.first_rows[level + 1])
    return Sums(labels[level], links[rows], offers[rows], pairs[rows], squares[rows], sizes[rows])
