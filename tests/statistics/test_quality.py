import numpy as np
import pandas as pd
import pytest

from peermap.statistics.quality import peer_correlations, peer_r2, within_minus_outside


def plain_correlation(day, labels):
    known = np.flatnonzero(np.isfinite(day))
    peers = []
    for company in known:
        others = known[known != company]
        group = others[labels[others] == labels[company]]
        peers.append(day[group if len(group) else others].mean())
    return np.corrcoef(day[known], peers)[0, 1]


def test_peer_correlations_follow_the_definition_with_gaps_and_loners():
    random = np.random.default_rng(0)
    returns = random.normal(size=(20, 12))
    returns[random.random(returns.shape) < 0.2] = np.nan
    labels = np.array([[0] * 6 + [7] * 3 + [2] * 2 + [90], [0, 1] * 6])
    expected = [[plain_correlation(day, row) for day in returns] for row in labels]
    np.testing.assert_allclose(peer_correlations(returns, labels), expected)


def test_a_day_without_differences_does_not_count():
    returns = np.array([[1, 1, -1, -1], [0.1] * 4, [np.nan] * 4])
    correlations = peer_correlations(returns, np.array([[0, 0, 1, 1]]))
    assert peer_r2(correlations) == pytest.approx([1])
    assert np.isnan(peer_r2(correlations[:, 1:]))


def test_one_group_for_nearly_all_is_not_a_perfect_score():
    returns = np.random.default_rng(0).normal(size=(30, 10))
    assert peer_r2(peer_correlations(returns, np.array([[0] * 9 + [1]]))) < 0


def test_within_minus_outside_averages_over_companies_with_peers():
    labels = np.array([0, 0, 0, 1, 1, 2])
    table = pd.DataFrame(np.random.default_rng(1).normal(size=(30, 6))).corr().to_numpy()
    gaps = [
        np.delete(table[i], i)[np.delete(labels, i) == labels[i]].mean()
        - table[i, labels != labels[i]].mean()
        for i in range(5)
    ]
    assert within_minus_outside(table, labels) == pytest.approx(np.mean(gaps))
    assert np.isnan(within_minus_outside(table, np.zeros(6, int)))
