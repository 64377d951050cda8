import pickle

import numpy as np
import pytest
from scipy import sparse
from scipy.spatial.distance import cdist
from scipy.special import softmax
from sklearn.decomposition import PCA

import peermap
from peermap.embedders import tsne
from peermap.embedders.tsne import TSNE, principal_scores
from peermap.embedders.tsne_exact import gradient, padded_affinities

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


def test_large_markets_take_opentsnes_own_gradient(monkeypatch):
    embedder = TSNE(10, steps=1)
    exact = embedder.embed(FEATURES, seed=0)
    monkeypatch.setattr(tsne, "MAX_EXACT_COMPANIES", 60)
    interpolated = embedder.embed(FEATURES, seed=0)
    assert not np.array_equal(exact, interpolated)
    np.testing.assert_allclose(interpolated, exact, atol=0.02 * np.abs(exact).max())


def test_the_seed_alone_decides_the_map():
    embedder = TSNE(10)
    first = embedder.embed(FEATURES, seed=1)
    assert np.array_equal(first, pickle.loads(pickle.dumps(embedder)).embed(FEATURES, seed=1))
    assert not np.allclose(first, embedder.embed(FEATURES, seed=2))


@pytest.mark.parametrize("n_points", [4, 31, 32, 33, 70])
def test_the_compiled_gradient_equals_the_formula(n_points):
    random = np.random.default_rng(n_points)
    points = random.normal(0, 5, (n_points, 2))
    p = random.random((n_points, n_points)) * (1 - np.eye(n_points))
    p = (p + p.T) / (2 * p.sum())
    kernel = 1 / (1 + cdist(points, points, "sqeuclidean")) - np.eye(n_points)
    forces = (p - kernel / kernel.sum()) * kernel
    expected = (forces[:, :, None] * (points[:, None] - points)).sum(axis=1)
    found = gradient(points.T.copy(), padded_affinities(sparse.csr_matrix(p))).T
    np.testing.assert_allclose(found, expected, atol=1e-5 * np.abs(expected).max())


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
