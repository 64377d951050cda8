import pytest
from sklearn.utils.estimator_checks import parametrize_with_checks

import peermap
from peermap import PeerGroups

RETURNS = peermap.simulate_market(40, 200, 4).returns


@parametrize_with_checks([PeerGroups(), PeerGroups(3, columns="features", method="ward")])
def test_scikit_learns_checks(estimator, check):
    check(estimator)


def test_the_estimator_agrees_with_classify():
    fitted, result = PeerGroups(7).fit(RETURNS.T), peermap.classify(RETURNS, 7)
    assert fitted.labels_.tolist() == result.groups.tolist()
    assert fitted.confidence_ == pytest.approx(result.confidence.to_numpy())


def test_dates_as_rows_are_refused():
    with pytest.raises(peermap.InputError, match=r"returns\.T"):
        PeerGroups().fit(RETURNS)
