import pickle

import numpy as np
import pytest
from scipy import sparse
from scipy.spatial.distance import cdist
from scipy.special import softmax
from sklearn.decomposition import PCA

import peermap
from peermap.embedders.tsne import TSNE, principal_scores
from peermap.embedders.tsne_barnes_hut import attraction, linked_pairs, repulsion

MARKET = peermap.simulate_market(61, 300, 4)
FEATURES = MARKET.returns.to_numpy().T


def nearest_shares_the_sector(points):
    sectors = MARKET.sectors.to_numpy()
    return (sectors[cdist(points, points).argsort()[:, 1]] == sectors).mean()


@pytest.mark.parametrize("dimensions", [2, 3])
def test_a_map_keeps_planted_sectors_together(dimensions):
    points = TSNE(10, dimensions, steps=500).embed(FEATURES, seed=0)
    assert type(points) is np.ndarray
    assert points.shape == (61, dimensions)
    assert nearest_shares_the_sector(points) > 0.9


def test_a_small_market_with_weak_sectors_is_not_left_blown_apart():
    # Rtsne's maps of it spread by about 1.6; an exact gradient leaves them at about 30.
    features = peermap.simulate_market(100, 500, sector_strength=0.3, seed=1).returns.to_numpy().T
    assert np.median([TSNE(13).embed(features, seed=seed).std() for seed in range(5)]) < 3


def test_the_seed_alone_decides_the_map():
    embedder = TSNE(10)
    first = embedder.embed(FEATURES, seed=1)
    assert np.array_equal(first, pickle.loads(pickle.dumps(embedder)).embed(FEATURES, seed=1))
    assert not np.allclose(first, embedder.embed(FEATURES, seed=2))


def felt_masses(point, others, middle, half):
    """Barnes and Hut's recursion: the (mass, place) of all that pushes `point` from a cell."""
    centre = others.mean(axis=0)
    if len(others) == 1 or half.max() < 0.5 * np.linalg.norm(point - centre):
        return [] if (others == point).all() else [(len(others), centre)]
    sides = np.where(others > middle, 1, -1)
    return [
        mass
        for side in np.unique(sides, axis=0)
        for mass in felt_masses(
            point, others[(sides == side).all(axis=1)], middle + side * half / 2, half / 2
        )
    ]


@pytest.mark.parametrize("n_points", [4, 63, 64, 65, 140])
def test_the_compiled_forces_equal_the_plain_ones(n_points):
    random = np.random.default_rng(n_points)
    points = random.normal(0, [5, 2], (n_points, 2))
    p = np.triu(random.random((n_points, n_points)).round(), 1)
    pulls = (p + p.T) / (1 + cdist(points, points, "sqeuclidean"))
    found = attraction(points.T.copy(), linked_pairs(sparse.csr_matrix(p + p.T))).T
    np.testing.assert_allclose(found, (pulls[..., None] * (points[:, None] - points)).sum(axis=1))

    middle = points.mean(axis=0)
    half = np.abs(points - middle).max(axis=0) + 1e-5
    push, total = np.zeros_like(points), 0
    for i, point in enumerate(points):
        for mass, place in felt_masses(point, points, middle, half):
            closeness = 1 / (1 + ((point - place) ** 2).sum())
            push[i] += mass * closeness**2 * (point - place)
            total += mass * closeness
    found = repulsion(points.T.copy()).T
    np.testing.assert_allclose(found, push / total, atol=1e-5 * np.abs(found).max())


def test_points_that_coincide_all_count():
    points = np.repeat([[-1.0, 1.0], [0.0, 0.0]], 50, axis=1)
    total = 100 * (49 + 50 / 5)
    np.testing.assert_allclose(repulsion(points)[0], points[0] * 50 * 2 / 25 / total, rtol=1e-5)


@pytest.mark.parametrize("n_days", [20, 300])
def test_principal_scores_are_pca_up_to_sign_and_scale(n_days):
    expected = np.abs(PCA(10, svd_solver="full").fit_transform(FEATURES[:, :n_days]))
    found = np.abs(principal_scores(FEATURES[:, :n_days], 10))[:, ::-1]
    np.testing.assert_allclose(found, expected / expected.max(), atol=1e-9)


def test_a_company_far_from_all_others_keeps_its_perplexity():
    features = FEATURES.copy()
    features[0] *= 20
    scores = principal_scores(features, 50)
    squared = cdist(scores[:1], scores[1:], "sqeuclidean")[0]
    nearest = squared.argsort()[:15]
    # It is nobody's neighbour, so its row holds its own probabilities and nothing else.
    own = TSNE(5).affinities(features).P.toarray()[0, 1:][nearest] * 2 * len(features)
    assert np.exp(-(own * np.log(own)).sum()) == pytest.approx(5, rel=1e-5)
    slope = np.polyfit(squared[nearest], np.log(own), 1)[0]
    np.testing.assert_allclose(own, softmax(slope * squared[nearest]), rtol=1e-5)


@pytest.mark.parametrize(
    "features",
    [np.ones((12, 5)), np.repeat(FEATURES[:3], 8, axis=0), FEATURES[:4, :1], FEATURES * 1e200],
    ids=["all equal", "copies", "smallest", "huge"],
)
def test_awkward_features_give_a_finite_map(features):
    assert np.isfinite(TSNE(1).embed(features, seed=0)).all()


def test_a_perplexity_that_is_too_large_is_refused_with_the_arithmetic():
    TSNE(53).check(160)
    with pytest.raises(peermap.InputError, match=r"158 < 159.*largest legal .* is 52"):
        TSNE(53).check(159)
    with pytest.raises(peermap.InputError, match="60 < 63"):
        TSNE(21).embed(FEATURES, seed=0)


@pytest.mark.parametrize(
    "setting",
    [{"perplexity": 0}, {"perplexity": np.nan}, {"perplexity": "5"}, {"dimensions": 4}],
    ids=str,
)
def test_bad_settings_are_refused(setting):
    with pytest.raises(peermap.InputError, match=next(iter(setting))):
        TSNE(**setting)


def test_gaps_are_refused():
    with pytest.raises(peermap.InputError, match="no gaps"):
        TSNE(5).embed(np.where(FEATURES > 0.05, np.nan, FEATURES), seed=0)
