from itertools import product

import numpy as np
import pytest

from peermap.clusterers import comovement, nesting
from peermap.clusterers.comovement import Comovement
from peermap.clusterers.dividing import divide
from peermap.clusterers.joint import search_jointly
from peermap.clusterers.moves import company_problem, improve, shaped
from peermap.clusterers.nesting import _combined
from peermap.core.protocols import UNPLACED

NOISE = np.random.default_rng(0).normal(size=(24, 10))


def plain_fit(points, labels):
    """How much of the companies' sum of squares two thirds of their peers' means explain."""
    centred = points - points.mean(axis=0)
    peers = (labels[:, None] == labels) & ~np.eye(len(points), dtype=bool)
    errors = centred - 2 / 3 * peers @ centred / peers.sum(axis=1, keepdims=True)
    return ((centred**2).sum() - (errors**2).sum()) * 9 / 8


def nest(points, counts, bounds=None, earlier=None, seed=0):
    if earlier is None:
        earlier = np.full((len(counts), len(points)), UNPLACED)
    bounds = bounds or [(1, len(points))] * len(counts)
    return Comovement().nest(points, counts, seed=seed, bounds=bounds, earlier=np.array(earlier))


def test_improve_ends_where_no_move_gains():
    labels = np.arange(24) % 4
    labels[-3:] = UNPLACED
    fit = improve(shaped(company_problem(NOISE), 4, (1, 24)), labels)
    assert fit == pytest.approx(plain_fit(NOISE, labels))
    assert np.bincount(labels).min() >= 2
    for company in np.flatnonzero(np.bincount(labels)[labels] > 2):
        for group in range(4):
            moved = np.where(np.arange(24) == company, group, labels)
            assert plain_fit(NOISE, moved) <= fit + 1e-9


def test_more_starts_fit_better():
    one, many = (Comovement(starts, tries=0).partition(NOISE, [5], [0])[0, 0] for starts in (1, 16))
    assert plain_fit(NOISE, many) > plain_fit(NOISE, one)


def test_companies_that_a_start_did_not_see_are_placed(monkeypatch):
    monkeypatch.setattr(comovement, "START_COMPANIES", 15)
    planted = np.arange(24) % 3
    labels = Comovement().partition(NOISE + 20 * np.eye(10)[planted], [3, 5], [0])
    assert labels[0, 0].tolist() == planted.tolist()


def test_the_search_finds_the_best_of_all_groupings():
    points = NOISE[:8]
    every = [np.array((0, *rest)) for rest in product(range(3), repeat=7)]
    legal = [labels for labels in every if np.bincount(labels, minlength=3).min() >= 2]
    best = max(plain_fit(points, labels) for labels in legal)
    assert plain_fit(points, nest(points, [3])[0]) == pytest.approx(best)


def test_tries_leave_the_optimum_at_which_the_starts_stop():
    points = np.random.default_rng(1).normal(size=(80, 20))
    starts, tries = (Comovement(tries=n).partition(points, [12], [0])[0, 0] for n in (0, 10))
    assert plain_fit(points, tries) > plain_fit(points, starts)


def test_starts_that_are_wrong_in_different_places_combine_into_the_right_groups():
    planted = np.arange(32) // 4
    problem = shaped(company_problem(np.eye(8)[planted]), 8, (1, 32))

    def slipped(merged, kept, split):
        labels = np.where(planted == merged, kept, planted)
        labels[4 * split : 4 * split + 2] = merged
        return labels

    starts = [slipped(0, 1, 2), slipped(3, 4, 5), slipped(6, 7, 0), slipped(2, 5, 7)]
    # Fewer tries than starts leave them all to the blocks.
    groups = _combined(problem, starts, 3, np.random.default_rng(0))
    assert len(set(zip(groups, planted, strict=True))) == len(set(groups)) == 8


def test_each_parent_is_divided_into_as_many_groups_as_it_holds():
    planted = np.arange(24) // 4
    parents = np.array([0, 1, 1, 2, 2, 2])[planted]
    problem = shaped(company_problem(NOISE + 20 * np.eye(10)[planted]), 6, (1, 24))
    groups = divide(problem, parents, 20, np.random.default_rng(0))
    assert len(set(zip(groups, planted, strict=True))) == len(set(groups)) == 6


@pytest.mark.parametrize("sizes", [(6, 6), (5, 7), (2, 24)])
def test_bounds_hold_whether_or_not_a_coarser_level_can_be_divided(sizes, monkeypatch):
    monkeypatch.setattr(nesting, "MOST_FIRST_GROUPS", 2)
    points = np.random.default_rng(0).normal(size=(60, 8)) ** 3
    labels = nest(points, [2, 4, 10], [(1, 60), (1, 60), sizes])
    assert [len(set(level)) for level in labels] == [2, 4, 10]
    assert len(np.unique(labels, axis=1).T) == 10
    assert sizes[0] <= np.bincount(labels[2]).min() <= np.bincount(labels[2]).max() <= sizes[1]


def summed_fit(points, labels):
    return sum(plain_fit(points, level) for level in labels)


def single_moves(labels):
    """Every hierarchy that comes of moving one company, or one whole group to another parent."""
    companies = np.arange(labels.shape[1])
    for level, branches in enumerate([*labels[1:], companies]):
        for branch, host in product(np.unique(branches), companies):
            moved = labels.copy()
            moved[: level + 1, branches == branch] = labels[: level + 1, [host]]
            yield moved


@pytest.mark.parametrize("tries", [0, 20])
def test_the_joint_search_ends_where_no_company_or_group_gains_by_a_move(tries):
    counts = [2, 4, 8]
    problems = [shaped(company_problem(NOISE), count, (1, 24)) for count in counts]
    start = np.array([np.arange(24) % count for count in counts])
    labels = search_jointly(problems, start, tries, np.random.default_rng(0))
    fit = summed_fit(NOISE, labels)
    assert fit > summed_fit(NOISE, start)
    assert len(np.unique(labels, axis=1).T) == 8
    for moved in single_moves(labels):
        if np.bincount(moved[-1], minlength=8).min() >= 2:
            assert summed_fit(NOISE, moved) <= fit + 1e-9


def test_an_update_dissolves_a_group_under_one_parent_to_found_one_under_another():
    fine = np.arange(24) // 6
    coarse = np.array([0, 1, 1, 1])[fine]
    points = 0.1 * NOISE + 4 * np.eye(10)[coarse] + 2 * np.eye(10)[2 + fine]
    stale = np.repeat([0, 1, 2, 3], [3, 3, 6, 12])
    labels = nest(points, [2, 4], earlier=[coarse, stale])
    assert labels.tolist() == [coarse.tolist(), fine.tolist()]


@pytest.mark.parametrize("seed", range(4))
def test_levels_nest_within_their_bounds(seed):
    points = np.random.default_rng(seed).normal(size=(60, 8)) ** 3
    coarse, fine = nest(points, [3, 10], [(15, 25), (4, 8)], seed=seed)
    assert len(set(zip(coarse, fine, strict=True))) == len(set(fine)) == 10
    assert 15 <= np.bincount(coarse).min() <= np.bincount(coarse).max() <= 25
    assert 4 <= np.bincount(fine).min() <= np.bincount(fine).max() <= 8


@pytest.mark.parametrize("counts", [[1, 24], [2, 13], [12, 23], [23, 24]])
@pytest.mark.parametrize("points", [NOISE, np.zeros((24, 2))], ids=["noise", "identical"])
def test_every_group_gets_a_member(points, counts):
    assert (nest(points, counts).max(axis=1) + 1).tolist() == counts


def test_steady_groups_give_way_only_to_a_clearly_better_fit():
    earlier = [0] * 11 + [1] * 10

    def side_of_the_waverer(lean, earlier):
        points = np.array([[-1.0, 0]] * 10 + [[lean, 1]] + [[1, 0]] * 10)
        return nest(points, [2], earlier=earlier)[0, 10]

    assert side_of_the_waverer(0.003, None) == 1
    assert side_of_the_waverer(0.003, [earlier]) == 0
    assert side_of_the_waverer(0.2, [earlier]) == 1


def test_an_update_on_the_same_data_moves_nobody(monkeypatch):
    monkeypatch.setattr(nesting, "MOST_FIRST_GROUPS", 4)
    planted = np.arange(60) % 10
    random = np.random.default_rng(0)
    points = random.normal(size=(60, 20)) + random.normal(size=(10, 20))[planted]
    fresh = nest(points, [2, 4, 10])
    assert (nest(points, [2, 4, 10], earlier=fresh) == fresh).all()


def test_an_earlier_group_whose_members_all_left_is_replaced():
    planted = np.arange(24) % 3
    labels = nest(NOISE + 20 * np.eye(10)[planted], [3], earlier=[np.minimum(planted, 1)])
    assert labels[0].tolist() == planted.tolist()


def test_screening_makes_no_tries_unless_the_user_chose_them():
    assert Comovement().for_screening() == Comovement(tries=0)
    assert Comovement(tries=50).for_screening() == Comovement(tries=50)
