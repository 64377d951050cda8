"""What goes beyond points and a width. tests/parity holds the same options to R's labels."""

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist

from peermap import Specc, specc
from peermap.clusterers.specc import point_set
from peermap.core.errors import InputError
from tests.clusterers.specc import awkward

CLOUD = np.random.default_rng(0).random((90, 2))
MATRIX = np.exp(-8 * cdist(CLOUD, CLOUD))
PRECOMPUTED = {"points": MATRIX, "affinity": "precomputed"}


@pytest.mark.parametrize("nystrom", [False, True])
def test_a_kernel_by_name_by_function_and_by_matrix_agree(nystrom):
    def laplace(left, right, rate):
        return np.exp(-rate * cdist(left, right))

    expected = specc(pd.DataFrame(MATRIX), 5, affinity="precomputed", nystrom=nystrom)
    for affinity, given in [("laplace", {"sigma": 8}), (laplace, {"rate": 8})]:
        result = specc(CLOUD, 5, affinity=affinity, kernel_options=given, nystrom=nystrom)
        assert (result.labels == expected.labels).all()
        assert result.width is None
    assert expected.centers is None and expected.withinss is None
    assert expected.size.sum() == 90


@pytest.mark.parametrize("k", [1, 4, 90])
def test_groups_are_described_on_the_points(k):
    points = 1000 * CLOUD
    result = specc(points, k)
    for group in range(k):
        members = points[result.labels == group]
        assert result.size[group] == len(members)
        assert result.centers[group] == pytest.approx(members.mean(axis=0))
        assert result.withinss[group] == pytest.approx(len(members) * members.var(axis=0).sum())


@pytest.mark.parametrize(
    "options", [{"subsample": 0.4}, {"iterations": 1}, {"nystrom": 30}, {"affinity": "anova"}]
)
def test_an_option_changes_the_grid_and_each_cell_equals_specc(options):
    counts = [12, 3]
    grid = Specc(**options).partition(CLOUD, counts, range(3))
    assert (grid != Specc().partition(CLOUD, counts, range(3))).any()
    for row, seed in np.ndindex(grid.shape[:2]):
        assert (grid[row, seed] == specc(CLOUD, counts[row], seed=seed, **options).labels).all()


def test_a_centre_that_no_row_is_near_still_gets_a_group():
    starts = [[0, 0, 0], [50, 50, 50], [60, 60, 60]]
    for width in (0.2, "automatic"):
        assert set(specc(CLOUD, 3, starts=starts, width=width).labels) == {0, 1, 2}


def test_a_point_with_no_affinities_is_grouped():
    matrix = MATRIX.copy()
    matrix[0] = matrix[:, 0] = 0
    assert set(specc(matrix, 4, affinity="precomputed").labels) == {0, 1, 2, 3}


def test_nystrom_finds_clear_groups_without_measuring_all_pairs(monkeypatch):
    def counted(left, right, metric):
        pairs.append(len(left) * len(right))
        return cdist(left, right, metric)

    pairs = []
    monkeypatch.setattr(point_set, "cdist", counted)
    side = np.arange(3000) % 2
    points = np.random.default_rng(0).normal(size=(3000, 2)) + 12 * side[:, None]
    specc(points, 2, nystrom=40)
    labels = specc(points, 2, nystrom=40, width=3.0).labels
    assert len(set(zip(labels, side, strict=True))) == 2
    assert max(pairs) == 3000 * 40


@pytest.mark.parametrize(
    "options",
    [{"nystrom": 8}, {"subsample": 0.01}, {"subsample": 1}, {"starts": np.eye(4)}],
)
def test_awkward_inputs_give_exactly_k_groups(options):
    for seed, make in enumerate(awkward.KINDS.values()):
        random = np.random.default_rng(seed)
        points = make(random, random.normal(size=(30, 2)))
        assert set(specc(points, 4, seed=seed, **options).labels) == {0, 1, 2, 3}


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"affinity": "rbfdot"}, "one of gaussian"),
        ({"affinity": MATRIX}, "one of gaussian"),
        ({"affinity": "precomputed"}, "square"),
        (PRECOMPUTED | {"points": np.triu(MATRIX)}, "symmetric"),
        (PRECOMPUTED | {"points": np.triu(MATRIX), "nystrom": True}, "symmetric"),
        (PRECOMPUTED | {"points": MATRIX - 0.5}, "positive sum"),
        (PRECOMPUTED | {"width": 1.0}, "Only the Gaussian"),
        ({"points": CLOUD - CLOUD.mean(axis=0), "affinity": "linear"}, "positive sum"),
        ({"points": CLOUD * 1e200, "affinity": "polynomial"}, "NaN or infinity"),
        ({"affinity": lambda left, right: 1.0}, "must return a matrix"),
        ({"kernel_options": {"sigma": 1}}, "takes `width`"),
        ({"affinity": "tanh", "kernel_options": {"sigma": 1}}, "It takes scale, offset"),
        ({"affinity": "laplace", "kernel_options": {"sigma": "1"}}, "a number"),
        ({"affinity": "laplace", "kernel_options": {"sigma": -1}}, "positive"),
        ({"affinity": "laplace", "kernel_options": 1}, "a dict"),
        ({"subsample": 75}, "at most 1"),
        ({"iterations": 0}, "`iterations`"),
        ({"nystrom": 0.5}, "`nystrom`"),
        ({"nystrom": 91}, "there are 90 points"),
        ({"nystrom": True, "k": 16}, "16 or more"),
        ({"nystrom": True, "width": "local"}, "not 'local'"),
        ({"starts": np.eye(3)}, "each of the 2 groups"),
        ({"starts": np.ones((2, 2))}, "differ"),
        ({"starts": [[0, 1], [np.nan, 0]]}, "finite"),
    ],
)
def test_bad_options_are_refused_by_name(changes, cause):
    with pytest.raises(InputError, match=cause):
        specc(**{"points": CLOUD, "k": 2} | changes)
