"""The search behind `Comovement`: its problems, and the tries that `settling` carries out."""

from copy import deepcopy

import numpy as np

from peermap.clusterers.settling import (
    BEFORE_SWEEPS,
    Problem,
    Sums,
    Tries,
    add_rows,
    make_offers,
    refound,
    settle,
    total_fit,
)
from peermap.clusterers.ward import centred_gram
from peermap.core.protocols import UNPLACED, Floats, Labels

# Each try costs more in a larger market, so above this many items there are fewer.
FULL_SEARCH_ITEMS = 600
# At first a try may lose about this share of a company's mean square, and at last nothing.
SLACK = 0.015
# A group is founded on an item and some of its `PARTNERS` nearest. In a share of the tries, the
# group that makes way is that of one of its `NEIGHBOURS` nearest; in the others, any group.
PARTNERS = 5
NEIGHBOURS = 20
NEARBY_SHARE = 0.3


def company_problem(points: Floats) -> Problem:
    """The companies as items, to be `shaped` for a number of groups."""
    between = centred_gram(points)
    n_companies = len(between)
    squares = between.diagonal().copy()
    np.fill_diagonal(between, 0)
    return Problem(
        between=between,
        within=np.zeros(n_companies),
        squares=squares,
        sizes=np.ones(n_companies),
        bonus=np.zeros((0, n_companies)),
        smallest=1.0,
        largest=1.0,
        scale=float(squares.sum()) or 1.0,
    )


def shaped(companies: Problem, n_groups: int, bounds: tuple[int, int]) -> Problem:
    """The problem for so many groups. If there are companies enough, none is left without peers."""
    n_companies = len(companies.sizes)
    smallest = max(bounds[0], min(n_companies // n_groups, 2))
    bonus = np.zeros((n_groups, n_companies))
    return companies._replace(bonus=bonus, smallest=float(smallest), largest=float(bounds[1]))


def search(problem: Problem, labels: Labels, tries: int, random: np.random.Generator) -> None:
    """Improve settled `labels` in place, with about `tries` tries for each group."""
    n_groups, n_items = problem.bonus.shape
    n_tries = count_tries(tries, n_groups, n_items)
    if n_tries == 0 or not 1 < n_groups < n_items:
        return
    plan = plan_tries(problem, n_tries, random)
    kept = _with_offers(problem, labels.copy())
    trial = deepcopy(kept)
    refound(problem, kept, trial, plan, labels, *_all_changed(problem))


def count_tries(tries: int, n_groups: int, n_items: int) -> int:
    """How many tries are made in all, given the `tries` for each group."""
    return int(tries * n_groups * min(FULL_SEARCH_ITEMS / n_items, 1))


def plan_tries(problem: Problem, n_tries: int, random: np.random.Generator) -> Tries:
    """Draw the founders of each try, the group that makes way, and how much it may lose."""
    n_groups, n_items = problem.bonus.shape
    drawn, which = np.unique(random.integers(n_items, size=n_tries), return_inverse=True)
    remoteness = -problem.between[drawn] / problem.sizes
    remoteness[np.arange(len(drawn)), drawn] = np.inf
    n_near = min(NEIGHBOURS, n_items - 1)
    neighbours = np.argpartition(remoteness, np.arange(n_near), axis=1)[which, :n_near]
    # A group is founded on three close companies, or on two close finer groups.
    n_partners = 2 if (problem.sizes == 1).all() else 1
    partners = random.permuted(neighbours[:, :PARTNERS], axis=1)[:, :n_partners]
    nearby = neighbours[np.arange(n_tries), random.integers(n_near, size=n_tries)]
    slack = random.exponential(size=n_tries) * np.linspace(SLACK, 0, n_tries)
    return Tries(
        founders=np.column_stack([drawn[which], partners]),
        nearby=np.where(random.random(n_tries) < NEARBY_SHARE, nearby, UNPLACED),
        groups=random.integers(n_groups, size=n_tries),
        slack=slack * problem.scale / problem.sizes.sum(),
    )


def improve(problem: Problem, labels: Labels) -> float:
    """Place the `UNPLACED` and move items, in place, until no move gains. Return the fit."""
    sums = add_up(problem, labels)
    settle(problem, sums, *_all_changed(problem), UNPLACED)
    return total_fit(problem, sums)


def fit_of(problem: Problem, labels: Labels) -> float:
    """The fit of a grouping, with its bonuses and the price of any broken bounds."""
    return total_fit(problem, add_up(problem, labels))


def for_items(companies: Problem, items: Labels) -> Problem:
    """The same problem for items that are groups of the companies."""
    if (items == np.arange(len(items))).all():
        return companies
    n_items = items.max() + 1
    between = _row_totals(_row_totals(companies.between, items, n_items).T, items, n_items)
    within = between.diagonal().copy()
    np.fill_diagonal(between, 0)
    return companies._replace(
        between=between,
        within=within,
        squares=np.bincount(items, companies.squares).astype(float),
        sizes=np.bincount(items, companies.sizes).astype(float),
        bonus=np.ascontiguousarray(_row_totals(companies.bonus.T, items, n_items).T),
    )


def among(companies: Problem, chosen: Labels, n_groups: int) -> Problem:
    """The problem of putting some of the companies in so many groups, with no bonuses."""
    return companies._replace(
        between=np.ascontiguousarray(companies.between[np.ix_(chosen, chosen)]),
        within=companies.within[chosen],
        squares=companies.squares[chosen],
        sizes=companies.sizes[chosen],
        bonus=np.zeros((n_groups, len(chosen))),
        scale=float(companies.squares[chosen].sum()) or 1.0,
    )


def add_up(problem: Problem, labels: Labels) -> Sums:
    """The sums of a grouping, with no offers yet. They hold `labels` itself, not a copy."""
    n_groups = len(problem.bonus)
    links = _row_totals(problem.between, labels, n_groups)
    with_own = links[labels, np.arange(len(labels))] + problem.within
    by_item = np.column_stack([with_own, problem.squares, problem.sizes])
    pairs, squares, sizes = _row_totals(by_item, labels, n_groups).T.copy()
    return Sums(labels, links, np.empty_like(links), pairs, squares, sizes)


def _with_offers(problem: Problem, labels: Labels) -> Sums:
    sums = add_up(problem, labels)
    changed_in, best_offers = _all_changed(problem)
    make_offers(problem, sums, changed_in, BEFORE_SWEEPS, best_offers)
    return sums


def _all_changed(problem: Problem) -> tuple[Labels, Floats]:
    """The `changed_in` and `best_offers` with which `settle` looks at every group."""
    n_groups, n_items = problem.bonus.shape
    return np.full(n_groups, BEFORE_SWEEPS), np.empty(n_items)


def _row_totals(table: Floats, labels: Labels, n_labels: int) -> Floats:
    totals = np.zeros((n_labels, table.shape[1]))
    add_rows(np.ascontiguousarray(table), labels, totals)
    return totals
