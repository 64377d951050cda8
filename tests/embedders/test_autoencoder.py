import numpy as np
import pytest

import peermap
from peermap.embedders.autoencoder import Autoencoder, Weights, error_and_gradient
from peermap.embedders.pca import fit_factors


def error(model, rows):
    return np.mean((rows - model.reconstruct(rows)) ** 2)


def test_gradient_agrees_with_finite_differences():
    random = np.random.default_rng(0)
    shapes = [(4, 3), 3, (3, 2), (2, 3), 3, (3, 4)]
    weights = Weights(*(random.normal(size=shape) for shape in shapes))
    inputs = random.normal(size=(9, 4))
    at_start, gradient = error_and_gradient(weights, inputs)
    for name, part in weights._asdict().items():
        step = 1e-7 * random.normal(size=part.shape)
        moved, _ = error_and_gradient(weights._replace(**{name: part + step}), inputs)
        assert moved - at_start == pytest.approx(np.vdot(getattr(gradient, name), step), rel=1e-4)


def test_rebuilds_new_points_of_a_curve_that_pca_cannot():
    along = np.random.default_rng(0).uniform(-2, 2, 400)
    past, later = np.split(np.column_stack([along, np.cos(2 * along), np.sin(2 * along)]), 2)
    curved = Autoencoder(1).fit(past, seed=0)
    assert error(curved, later) < 0.02 * error(fit_factors(past, 1, on="covariance"), later)


def test_does_not_overfit_a_linear_market():
    past, later = np.split(peermap.simulate_market(40, 600, 3).returns.to_numpy(), 2)
    fitted = Autoencoder(3).fit(past, seed=0, on="correlation")
    assert error(fitted, later) == pytest.approx(error(fit_factors(past, 3), later), rel=0.02)


@pytest.mark.parametrize("shape", [(30, 60), (3, 2), (12, 1)])
def test_embeds_any_table_repeatably(shape):
    features = np.random.default_rng(0).normal(size=shape)
    points = Autoencoder().embed(features, seed=1)
    assert points.shape == (shape[0], min(10, *shape))
    assert np.isfinite(points).all()
    np.testing.assert_array_equal(points, Autoencoder().embed(features, seed=1))
