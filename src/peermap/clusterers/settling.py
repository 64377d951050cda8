"""`Comovement`'s compiled loops: move one item at a time, and dissolve and found groups.

They are plain loops over arrays that the caller made, since numba takes seconds to compile
NumPy's own functions, and a first run waits for that.
"""

from typing import NamedTuple

import numpy as np

from peermap.core.compiled import kernel, subroutine
from peermap.core.protocols import UNPLACED, Floats, Labels

# Each company is predicted by this share of the mean of the others in its group, since that mean
# holds their own noise too.
SLOPE = 2 / 3
NOISE_PRICE = SLOPE / (2 - SLOPE)
# In units of `Problem.scale`, in which no two fits differ by as much as 4.
BREACH_PRICE = 8.0
TOLERANCE = 1e-11  # rounding must not move an item to and fro
# The number of the sweep in which a group counts as changed, if that was before the first.
BEFORE_SWEEPS = 1

Totals = tuple[float, float, float]  # over some companies: `within`, `squares` and `sizes`


class Problem(NamedTuple):
    """Items to be put in groups: companies or, at a coarser level, whole finer groups.

    Attributes
    ----------
    between
        (items, items): the sum of inner products between two items' companies; 0 on the diagonal.
    within, squares, sizes
        For each item, that sum over its own ordered pairs, its companies' sum of squares, and
        their number.
    bonus
        (groups, items): what an item adds to the fit just by being in a group.
    smallest, largest
        Bounds on the companies in a group.
    scale
        The sum of squares of all the companies.
    """

    between: Floats
    within: Floats
    squares: Floats
    sizes: Floats
    bonus: Floats
    smallest: float
    largest: float
    scale: float


class Sums(NamedTuple):
    """A grouping, and what is kept up to date as its items move.

    Attributes
    ----------
    links, offers
        (groups, items): an item's sum of inner products with a group, and what it would add to
        the group's fit, were it not in it.
    pairs, squares, sizes
        For each group, what `Problem` calls `within`, `squares` and `sizes`.
    """

    labels: Labels
    links: Floats
    offers: Floats
    pairs: Floats
    squares: Floats
    sizes: Floats


class Tries(NamedTuple):
    """Random choices, a row for each try.

    Attributes
    ----------
    founders
        The items on which a group is founded.
    nearby, groups
        Which group makes way for it: that of the `nearby` item or, where that is `UNPLACED`,
        the one in `groups`.
    slack
        How much the try may lose and still stand, which lets the search out of a poor optimum.
    """

    founders: Labels
    nearby: Labels
    groups: Labels
    slack: Floats


@kernel()
def refound(
    problem: Problem,
    kept: Sums,
    trial: Sums,
    plan: Tries,
    best: Labels,
    changed_in: Labels,
    best_offers: Floats,
) -> None:
    """Dissolve a group, found another and let the items settle, often.

    `kept` and `trial` start alike, and `best` gets the best labels. The last two arrays are
    room for `settle` to work in.
    """
    labels = trial.labels
    kept_fit = total_fit(problem, kept)
    best_fit = kept_fit
    for attempt in range(len(plan.groups)):
        group = plan.groups[attempt]
        if plan.nearby[attempt] != UNPLACED:
            group = labels[plan.nearby[attempt]]
        for other in range(len(changed_in)):
            changed_in[other] = 0
        for item in range(len(labels)):
            trial.links[group, item] = 0.0
            if labels[item] == group:
                labels[item] = UNPLACED
        trial.pairs[group] = 0.0
        trial.squares[group] = 0.0
        trial.sizes[group] = 0.0
        changed_in[group] = BEFORE_SWEEPS
        for position in range(plan.founders.shape[1]):
            item = plan.founders[attempt, position]
            if labels[item] != UNPLACED:
                changed_in[labels[item]] = BEFORE_SWEEPS
            move_item(problem, trial, item, group)
        # Its old members must first try elsewhere, or they would only take it back.
        settle(problem, trial, changed_in, best_offers, group)
        fit = total_fit(problem, trial)
        if fit > kept_fit - plan.slack[attempt]:
            copy_changed(trial, kept, changed_in)
            kept_fit = fit
        else:
            copy_changed(kept, trial, changed_in)
        if kept_fit > best_fit + TOLERANCE * problem.scale:
            best_fit = kept_fit
            for item in range(len(labels)):
                best[item] = labels[item]


@kernel()
def settle(
    problem: Problem, sums: Sums, changed_in: Labels, best_offers: Floats, closed: int
) -> None:
    """Sweep over the items until none gains by a move.

    `changed_in` holds the last sweep in which each group changed, or 0 if it is as it was when
    the items last settled. An item that has no group yet may not join the `closed` one.
    """
    # Taking an array from a tuple counts a reference, which is too slow for the loop.
    _, within, item_squares, weights, bonus, smallest, largest, scale = problem
    labels, links, offers, pairs, squares, sizes = sums
    tolerance = TOLERANCE * scale
    last_sweep = np.int64(BEFORE_SWEEPS)  # a bare constant would compile `make_offers` twice
    has_moved = True
    while has_moved:
        has_moved = False
        make_offers(problem, sums, changed_in, last_sweep, best_offers)
        for item in range(len(labels)):
            own = labels[item]
            if own != UNPLACED:
                # While an item's own group stands, only a group that changed can tempt it.
                best_offer = best_offers[item]
                if changed_in[own] >= last_sweep:
                    for group in range(len(sizes)):
                        best_offer = larger(best_offer, offers[group, item])
                if best_offer <= offers[own, item] + tolerance:
                    continue
            best = own
            best_gain = -np.inf
            for group in range(len(sizes)):  # afresh, since others have moved since the offers
                gain = bonus[group, item] + item_gain(
                    (pairs[group], squares[group], sizes[group]),
                    (2 * links[group, item] + within[item], item_squares[item], weights[item]),
                    group == own,
                    (smallest, largest, scale),
                )
                if group == own:
                    gain += tolerance
                if gain > best_gain and (own != UNPLACED or group != closed):
                    best = group
                    best_gain = gain
            if best != own:
                move_item(problem, sums, item, best)
                has_moved = True
                changed_in[best] = last_sweep + 1
                if own != UNPLACED:
                    changed_in[own] = last_sweep + 1
        last_sweep += 1


@kernel()
def make_offers(
    problem: Problem, sums: Sums, changed_in: Labels, sweep: int | np.int64, best_offers: Floats
) -> None:
    """Renew the offers of the groups that changed in a sweep, and note each item's best of them."""
    _, within, item_squares, weights, bonus, smallest, largest, scale = problem
    labels, links, offers, pairs, squares, sizes = sums
    for item in range(len(labels)):
        best_offers[item] = -np.inf
    for group in range(len(sizes)):
        if changed_in[group] != sweep:
            continue
        totals = (pairs[group], squares[group], sizes[group])
        for item in range(len(labels)):
            offer = bonus[group, item] + item_gain(
                totals,
                (2 * links[group, item] + within[item], item_squares[item], weights[item]),
                labels[item] == group,
                (smallest, largest, scale),
            )
            offers[group, item] = offer
            best_offers[item] = larger(best_offers[item], offer)


@kernel()
def total_fit(problem: Problem, sums: Sums) -> float:
    """The fit of a grouping, with its bonuses and the price of any broken bounds."""
    labels, _, _, pairs, squares, sizes = sums
    bonus = problem.bonus
    fit = 0.0
    for group in range(len(sizes)):
        fit += _worth(pairs[group], squares[group], sizes[group])
        breach = _breach(sizes[group], problem.smallest, problem.largest)
        fit -= BREACH_PRICE * problem.scale * breach
    for item in range(len(labels)):
        if labels[item] != UNPLACED:
            fit += bonus[labels[item], item]
    return fit


@kernel()
def add_rows(table: Floats, labels: Labels, totals: Floats) -> None:
    """Add each row of a table to its label's row of `totals`."""
    for row in range(len(labels)):
        label = labels[row]
        if label != UNPLACED:
            for column in range(table.shape[1]):
                totals[label, column] += table[row, column]


@subroutine()
def item_gain(
    group: Totals, item: Totals, is_member: bool, limits: tuple[float, float, float]
) -> float:
    """What an item adds to a group's fit, whether it would join the group or is in it."""
    pairs, squares, size = group
    item_pairs, item_squares, item_size = item
    smallest, largest, scale = limits
    sign = -1.0 if is_member else 1.0
    new_size = size + sign * item_size
    change = _worth(pairs + sign * item_pairs, squares + sign * item_squares, new_size)
    change -= _worth(pairs, squares, size)
    new_breach = _breach(new_size, smallest, largest) - _breach(size, smallest, largest)
    return sign * (change - BREACH_PRICE * scale * new_breach)


@subroutine()
def _worth(pairs: float, squares: float, size: float) -> float:
    """A group's fit: the sum over its companies of x² - (x - SLOPE * mean of the others)².

    It is divided by SLOPE * (2 - SLOPE), so that in a large group it comes to each company's
    inner product with the others' mean. A small group pays for the noise in that mean.
    """
    share = 1 / larger(size - 1, 1.0)
    return share * (pairs + NOISE_PRICE * (share * pairs - squares))


@subroutine()
def _breach(size: float, smallest: float, largest: float) -> float:
    """Squared, so that where the bounds cannot all be met, no group is left empty."""
    excess = larger(larger(smallest - size, size - largest), 0.0)
    return excess * excess


@subroutine()
def larger(first: float, second: float) -> float:
    """Unlike `max`, this is one vector instruction."""
    return first if first > second else second


@subroutine()
def move_item(problem: Problem, sums: Sums, item: int, target: int | np.int64) -> None:
    """Put an item in the `target` group, or with `UNPLACED` in none, and update the sums."""
    between = problem.between
    labels, links, _, pairs, squares, sizes = sums
    for group, sign in ((labels[item], -1.0), (target, 1.0)):
        if group != UNPLACED:
            for other in range(len(labels)):
                links[group, other] += sign * between[item, other]
            pairs[group] += sign * (2 * links[group, item] + problem.within[item])
            squares[group] += sign * problem.squares[item]
            sizes[group] += sign * problem.sizes[item]
    labels[item] = target


@subroutine()
def copy_changed(source: Sums, target: Sums, changed_in: Labels) -> None:
    """Copy the labels, and the sums of the groups that have changed."""
    for item in range(len(source.labels)):
        target.labels[item] = source.labels[item]
    for group in range(len(changed_in)):
        if changed_in[group]:
            target.pairs[group] = source.pairs[group]
            target.squares[group] = source.squares[group]
            target.sizes[group] = source.sizes[group]
            for item in range(len(source.labels)):
                target.links[group, item] = source.links[group, item]
                target.offers[group, item] = source.offers[group, item]
