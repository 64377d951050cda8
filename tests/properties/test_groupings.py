"""What must not matter to a grouping or its score."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from peermap.core.groups import group_returns, renumber
from peermap.registry import make
from peermap.testing import strategies
from tests.properties.plugins import built_in

CLUSTERERS = built_in("clusterer")
OBJECTIVES = [
    objective
    for objective in built_in("objective")
    if not getattr(objective.instance, "cross_sectional", False)
]
RETURNS = strategies.returns(companies=(12, 12), days=(60, 60))
few = settings(max_examples=5)


def each(plugins):
    return pytest.mark.parametrize("plugin", plugins, ids=lambda plugin: plugin.name)


def groups(clusterer, points, n_groups=(3,), seeds=(0,)):
    labels, cause = clusterer.partition(points, n_groups, seeds)
    assert cause is None
    return labels


def scores(objective, returns, labels):
    groupings = pd.DataFrame(labels, columns=returns.columns)
    return objective.score(returns[:40], returns[40:], groupings)


def close(expected):
    return pytest.approx(expected, rel=1e-7, nan_ok=True)


@each(CLUSTERERS)
@few
@given(points=strategies.points((30, 40), (2, 2)), turn=strategies.rotations(2))
def test_flipped_and_rotated_map_axes_leave_the_groups_unchanged(plugin, points, turn):
    assert np.array_equal(groups(plugin, points @ turn), groups(plugin, points))


@each(CLUSTERERS)
@few
@given(
    points=strategies.points(),
    n_groups=st.lists(st.integers(1, 6), min_size=2, max_size=3, unique=True),
    seeds=st.lists(strategies.seeds(), min_size=2, max_size=2),
)
def test_a_cell_is_independent_of_the_rest_of_its_grid(plugin, points, n_groups, seeds):
    alone = groups(plugin, points, n_groups[-1:], seeds[-1:])
    assert np.array_equal(groups(plugin, points, n_groups, seeds)[-1, -1], alone[0, 0])


@given(strategies.returns((20, 40)), st.floats(1e-3, 1e3))
def test_scaled_returns_give_tsne_the_same_affinities(returns, scale):
    # The descent then magnifies rounding error, so maps are equal only at exact scalings.
    tsne, features = make("embedder", "tsne", perplexity=5).instance, returns.to_numpy().T
    assert np.allclose(*(tsne.affinities(features * s).P.toarray() for s in (1, scale)), atol=1e-7)


@given(strategies.groupings(12), st.lists(st.integers(0, 99), min_size=6, max_size=6, unique=True))
def test_renamed_labels_are_the_same_grouping(labels, names):
    assert np.array_equal(renumber(np.array(names)[labels]), labels)


@each(OBJECTIVES)
@given(returns=RETURNS, labels=strategies.groupings(12), names=st.permutations(range(6)))
def test_renamed_labels_score_the_same(plugin, returns, labels, names):
    renamed = np.array(names)[labels]
    assert scores(plugin, returns, renamed) == close(scores(plugin, returns, labels))


@each(OBJECTIVES)
@given(returns=RETURNS, labels=strategies.groupings(12), order=st.permutations(range(12)))
def test_reordered_companies_score_the_same(plugin, returns, labels, order):
    reordered = scores(plugin, returns.iloc[:, order], labels[:, order])
    assert reordered == close(scores(plugin, returns, labels))


@each(OBJECTIVES)
@given(returns=RETURNS, labels=strategies.groupings(12), scale=st.floats(0.01, 10))
def test_scaled_returns_score_the_same(plugin, returns, labels, scale):
    units = scale**2 if plugin.name == "min-variance" else 1
    assert scores(plugin, returns * scale, labels) / units == close(scores(plugin, returns, labels))


@each(OBJECTIVES)
@given(returns=RETURNS, labels=strategies.groupings(12))
def test_a_batch_of_groupings_scores_as_a_loop_does(plugin, returns, labels):
    looped = [scores(plugin, returns, row[None])[0] for row in labels]
    assert scores(plugin, returns, labels) == close(looped)


@given(RETURNS, strategies.groupings(12, rows=(1, 1)))
def test_group_returns_are_the_plain_means_of_their_members(returns, labels):
    means = group_returns(returns.to_numpy(), labels, labels.max() + 1)[0]
    assert np.allclose(means, returns.T.groupby(labels[0]).mean())


@given(strategies.groupings(30, rows=(1, 1)), strategies.seeds())
def test_random_groups_keep_their_sizes(labels, seed):
    rivals = make("benchmark", "random", paths=20)
    paths = rivals.groupings(pd.DataFrame(index=range(30)), labels[0], seed=seed)["RND"]
    sizes = sorted(np.bincount(labels[0]))
    assert all(sorted(np.bincount(path)) == sizes for path in paths)
    assert (paths != labels).any() or len(sizes) == 1
