import numpy as np
import pytest
from sklearn import decomposition

import peermap
from peermap.embedders.pca import PCA, fit_factors, remove_factors


def market(n_companies=30, n_days=200):
    return peermap.simulate_market(n_companies, n_days, 3).returns.to_numpy()


def test_worked_example_of_the_lesson():
    rows = np.array([[1, 1], [-1, -1]])
    factors = fit_factors(rows, 1, on="covariance")
    np.testing.assert_allclose(factors.loadings[:, 0], [2**-0.5, 2**-0.5])
    np.testing.assert_allclose(factors.reconstruct(rows), rows)
    np.testing.assert_allclose(factors.scores([[2, 2]]), [[8**0.5]])
    np.testing.assert_allclose(factors.reconstruct([[2, 2]]), [[2, 2]])
    flipped = factors.aligned_to(-factors.loadings)
    np.testing.assert_allclose(flipped.loadings, -factors.loadings)
    np.testing.assert_allclose(flipped.reconstruct(rows), rows)


@pytest.mark.parametrize("on", ["correlation", "covariance"])
@pytest.mark.parametrize("n_companies", [30, 150])
def test_agrees_with_scikit_learn_on_a_later_window(on, n_companies):
    past, later = np.split(market(n_companies), 2)
    scale = past.std(axis=0) if on == "correlation" else 1
    theirs = decomposition.PCA(3, svd_solver="full").fit(past / scale)
    ours = fit_factors(past, 3, on=on).aligned_to(theirs.components_.T)
    scores = theirs.transform(later / scale)
    np.testing.assert_allclose(ours.scores(later), scores, atol=1e-9)
    np.testing.assert_allclose(ours.reconstruct(later), theirs.inverse_transform(scores) * scale)
    np.testing.assert_allclose(ours.explained_variance(past), theirs.explained_variance_ratio_)


def test_the_market_factor_is_positive():
    assert (fit_factors(market(), 2).loadings[:, 0] > 0).all()


def test_removing_the_market_leaves_the_sectors():
    simulated = peermap.simulate_market(30, 500, 3)
    correlation = np.corrcoef(remove_factors(simulated.returns.to_numpy(), 1).T)
    same = np.equal.outer(*[simulated.sectors.to_numpy()] * 2)
    assert correlation[~same].mean() < 0 < 0.1 < correlation[same & (correlation < 0.99)].mean()
    with pytest.raises(peermap.InputError, match="leaves nothing"):
        remove_factors(market(), 30)


def test_embedder_keeps_distances_when_it_keeps_every_component():
    features = market(4, 50)[:, [0, 1, 2, 3, 3]]
    points = PCA(10).embed(features, seed=0)
    assert points.shape == (50, 5)
    np.testing.assert_allclose(
        np.linalg.norm(points - points[0], axis=1), np.linalg.norm(features - features[0], axis=1)
    )


@pytest.mark.parametrize("count", [0, 1.5, 31])
def test_refuses_a_bad_count(count):
    with pytest.raises(peermap.InputError, match="factors"):
        fit_factors(market(), count)
