import numpy as np
import pytest

import peermap
from peermap.portfolios.classic import EqualWeight, MinimumVariance, Tangency

RETURNS = peermap.simulate_market(60, 200).returns.to_numpy()
MEANS, COVARIANCES = np.array([[0.1, 0.1]]), np.array([[[1.0, 0], [0, 4]]])


def test_known_weights():
    assert Tangency().weights_from_moments(MEANS * [1, 2], COVARIANCES)[0] == pytest.approx(
        [2 / 3, 1 / 3]
    )
    assert MinimumVariance().weights_from_moments(MEANS, COVARIANCES)[0] == pytest.approx(
        [0.8, 0.2]
    )
    assert EqualWeight().weights(RETURNS[:, :4]).tolist() == [0.25] * 4


@pytest.mark.parametrize("n_groups", [1, 2, 7, 32, 33, 60])
def test_both_solvers_agree_with_numpy(n_groups):
    returns = RETURNS[:, :n_groups]
    covariance = np.atleast_2d(np.cov(returns.T))
    for model, vector in [
        (Tangency(), returns.mean(axis=0)),
        (MinimumVariance(), np.ones(n_groups)),
    ]:
        direction = np.linalg.solve(covariance, vector)
        assert model.weights(returns) == pytest.approx(direction / direction.sum(), rel=1e-9)


def test_the_sign_rule_decides_what_a_falling_market_gives():
    signed, absolute = Tangency(), Tangency(sign="absolute")
    assert signed.weights_from_moments(-MEANS, COVARIANCES)[0] == pytest.approx([0.8, 0.2])
    assert absolute.weights_from_moments(-MEANS, COVARIANCES)[0] == pytest.approx([-0.8, -0.2])
    assert signed.can_reverse
    assert not absolute.can_reverse
    with pytest.raises(peermap.InputError, match="'signed' or 'absolute'"):
        Tangency(sign="abs")


def test_a_direction_that_sums_to_zero_has_no_tangency_portfolio():
    assert np.isnan(Tangency().weights_from_moments(MEANS * [1, -4], COVARIANCES)).all()


@pytest.mark.parametrize("model", [Tangency(), MinimumVariance()])
@pytest.mark.parametrize("n_groups", [4, 50])
@pytest.mark.parametrize("mix", [[1, 0], [0.3, 0.7], [0, 0]], ids=["copy", "mix", "constant"])
def test_a_singular_covariance_is_detected(model, n_groups, mix):
    good = RETURNS[:, :n_groups]
    bad = np.column_stack([good[:, :-1], good[:, :2] @ mix + 0.001])
    with pytest.raises(peermap.InputError, match="singular covariance: one has a constant"):
        model.weights(bad)
    means = np.array([bad.mean(axis=0), good.mean(axis=0)])
    weights = model.weights_from_moments(means, np.array([np.cov(bad.T), np.cov(good.T)]))
    assert np.isnan(weights[0]).all()
    assert weights[1] == pytest.approx(model.weights(good))


def test_too_few_days_are_named_as_the_cause():
    with pytest.raises(peermap.InputError, match="60 days give a singular covariance for 60"):
        Tangency().weights(RETURNS[:60])
