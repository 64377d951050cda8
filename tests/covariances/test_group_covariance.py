import numpy as np
import pandas as pd
import pytest
from sklearn.utils.estimator_checks import check_estimator

import peermap
from peermap.covariances import moving
from peermap.covariances.estimator import GroupCovariance
from peermap.covariances.group_model import fit_group_model
from peermap.covariances.shrinkage import validated_spectrum

SECTORS = np.arange(60) % 4


def market(n_days=600, sectors=SECTORS, seed=0):
    """Gaussian returns, and their true covariance."""
    truth = 1e-4 * (1 + (sectors[:, None] == sectors) + 2 * np.eye(len(sectors)))
    noise = np.random.default_rng(seed).normal(size=(n_days, len(sectors)))
    returns = pd.DataFrame(noise @ np.linalg.cholesky(truth).T).add_prefix("C")
    return returns.set_axis(pd.bdate_range("2020-01-01", periods=n_days)), truth


RETURNS, TRUTH = market()


def forecast(returns, *groups, **settings):
    return GroupCovariance(*groups, **settings).fit(returns).covariance_


def safest(covariance):
    direction = np.linalg.solve(covariance, np.ones(len(covariance)))
    return direction / direction.sum()


def correlations(covariance):
    volatilities = np.sqrt(np.diag(covariance))
    return covariance / np.outer(volatilities, volatilities)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
def test_it_passes_scikit_learns_checks():
    check_estimator(GroupCovariance())


def test_it_works_inside_skfolio():
    optimization = pytest.importorskip("skfolio.optimization")
    from skfolio.prior import EmpiricalPrior

    prior = EmpiricalPrior(covariance_estimator=GroupCovariance())
    model = optimization.MeanRisk(prior_estimator=prior, min_weights=-1).fit(RETURNS)
    np.testing.assert_allclose(model.weights_, safest(forecast(RETURNS)), atol=1e-4)


def test_it_is_near_the_truth_and_finds_the_sectors():
    fitted = GroupCovariance().fit(RETURNS)
    assert np.median(np.diag(fitted.covariance_) / np.diag(TRUTH)) == pytest.approx(1, abs=0.15)
    assert np.abs(correlations(fitted.covariance_) - correlations(TRUTH)).mean() < 0.07
    assert pd.Series(SECTORS).groupby(fitted.groups_[:, 0]).nunique().max() == 1
    np.testing.assert_allclose(fitted.precision_ @ fitted.covariance_, np.eye(60), atol=1e-9)


@pytest.mark.parametrize(("n_days", "n_companies"), [(400, 100), (150, 150), (100, 300)])
def test_validated_eigenvalues_are_the_true_variances_along_the_eigenvectors(n_days, n_companies):
    variances = np.linspace(0.2, 3, n_companies)
    noise = np.random.default_rng(0).normal(size=(n_days, n_companies))
    vectors, validated, floor = validated_spectrum(noise * np.sqrt(variances / n_days))
    true = vectors**2 @ variances
    assert np.abs(np.log(validated / true)).mean() < 0.08
    assert 0.9 < floor / true[:5].mean() < 1.5


def test_true_groups_help_when_companies_outnumber_days():
    sectors = np.arange(200) % 20
    returns, truth = market(40, sectors)
    errors = [
        np.square(correlations(forecast(returns, groups)) - correlations(truth))[
            truth > 1e-4
        ].mean()
        for groups in (sectors, None)
    ]
    assert errors[0] < 0.6 * errors[1]
    weights = safest(forecast(returns))
    assert weights @ truth @ weights < 1.4 * truth.mean()


def test_volatility_follows_the_recent_past_and_returns_over_a_long_horizon():
    returns = RETURNS.copy()
    returns.iloc[-60:] *= 3
    month, year = (np.sqrt(forecast(returns, horizon=h).mean() / TRUTH.mean()) for h in (21, 252))
    assert 1 < year < 2 < month < 3.6
    np.testing.assert_allclose(forecast(returns[::-1]), forecast(returns))


@pytest.mark.parametrize("n_days", [0, 1, 30, 120])
def test_a_recent_listing_is_neither_safe_nor_a_diversifier(n_days):
    returns = RETURNS.copy()
    returns.iloc[: 600 - n_days, :4] = np.nan
    covariance = forecast(returns, SECTORS)
    assert 0.85 < np.diag(covariance)[:4].mean() / np.diag(covariance)[4:].mean() < 1.4
    among_peers = correlations(covariance)[0, 4::4].mean()
    assert among_peers == pytest.approx(correlations(covariance)[4, 8::4].mean(), abs=0.12)
    assert safest(covariance)[:4].sum() < 2 * 4 / 60


@pytest.mark.parametrize("n_days", [40, 600])
@pytest.mark.parametrize("error", [0, 0.002])
def test_a_second_name_changes_nothing_else(n_days, error):
    returns = RETURNS[:n_days]
    noise = np.random.default_rng(1).normal(0, error, n_days)
    covariance = forecast(returns.assign(COPY=returns["C0"] + noise))
    alone = forecast(returns)
    np.testing.assert_allclose(covariance[:60, :60], alone)
    assert correlations(covariance)[0, 60] > 0.98
    weights = safest(covariance)
    assert abs(weights[[0, 60]]).max() < 0.1
    assert weights[[0, 60]].sum() == pytest.approx(safest(alone)[0], abs=0.005)


@pytest.mark.parametrize("scale", [0, 0.1])
def test_a_company_that_goes_quiet_does_not_take_over_the_portfolio(scale):
    returns = RETURNS.copy()
    returns.iloc[-100:, 0] *= scale
    covariance = forecast(returns)
    assert covariance[0, 0] > 0.6 * TRUTH[0, 0]
    # Taken at its word, it would get all of the weight.
    assert safest(np.cov(returns[-100:].T) + 1e-9 * np.eye(60))[0] > 0.8
    assert safest(covariance)[0] < 0.1


def test_a_bad_print_harms_no_other_company():
    returns = RETURNS.copy()
    returns.iloc[-30, 0] = 250
    others = np.sqrt(np.diag(forecast(returns)) / np.diag(forecast(RETURNS)))[1:]
    np.testing.assert_allclose(others, 1, atol=0.1)


def test_one_jump_is_not_taken_for_a_lasting_volatility_or_beta():
    returns = RETURNS.copy()
    wildest_day = returns[-10:].mean(axis=1).abs().idxmax()
    returns.loc[wildest_day, "C0"] += 0.3 * np.sign(returns.loc[wildest_day].mean())  # 15 sigma
    after, before = forecast(returns), forecast(RETURNS)
    assert 1 < np.sqrt(after[0, 0] / before[0, 0]) < 1.15
    assert after[0, 1:].mean() / before[0, 1:].mean() < 1.15


def test_recent_winners_are_forecast_to_move_together():
    returns = RETURNS.copy()
    returns.iloc[-120:, :8] += 0.004
    returns.iloc[-120:, 8:16] -= 0.004
    trends = fit_group_model(returns.to_numpy()).factors[-1]
    assert trends[:8].mean() > 1e-3 > abs(trends[16:].mean())
    assert trends[8:16].mean() < -1e-3


def test_the_moving_ratios_are_those_of_plain_weighted_sums():
    random = np.random.default_rng(0)
    tops = np.where(random.random((50, 3)) < 0.2, np.nan, random.normal(size=(50, 3)))
    bottoms = random.random(50)
    start = random.random(3)

    def ratio(half_life, prior, pull):
        weights = 0.5 ** (np.arange(50)[::-1] / half_life)
        above = weights @ np.nan_to_num(tops) + pull * prior
        return above / (weights * bottoms @ np.isfinite(tops) + pull)

    fast, slow = moving._moving_ratios(tops, bottoms, start, moving.Memory(7, 4))
    np.testing.assert_allclose([fast[0], slow[0]], [start, start])
    np.testing.assert_allclose(slow[-1], ratio(moving.SLOW_HALF_LIFE, start, moving.WINDOW_DAYS))
    np.testing.assert_allclose(fast[-1], ratio(7, slow[-1], 4))


def test_units_and_order_do_not_matter():
    np.testing.assert_allclose(forecast(100 * RETURNS), 1e4 * forecast(RETURNS))
    np.testing.assert_allclose(forecast(RETURNS.iloc[:, ::-1])[::-1, ::-1], forecast(RETURNS))


@pytest.mark.parametrize("seed", range(30))
def test_any_small_ragged_table_gives_a_positive_definite_matrix(seed):
    random = np.random.default_rng(seed)
    returns = random.standard_t(3, (random.integers(3, 40), random.integers(1, 12))) / 100
    returns[:, 1:][random.random(returns[:, 1:].shape) < seed / 40] = np.nan
    if returns.shape[1] > 1:
        returns[:, 1] = random.choice([0, 1, -1, np.nan]) * returns[:, 0]
    assert np.linalg.eigvalsh(forecast(returns)).min() > 0


def test_named_groups_are_matched_by_name():
    named = pd.Series(SECTORS, RETURNS.columns).astype(str)[::-1]
    np.testing.assert_allclose(forecast(RETURNS, named), forecast(RETURNS, SECTORS))
    assert GroupCovariance(named[:-1].to_dict()).fit(RETURNS).groups_[0] == -1


@pytest.mark.parametrize(
    ("returns", "groups", "cause"),
    [
        (RETURNS, "ward", "'auto', None or labels"),
        (RETURNS, SECTORS[1:], "59 labels, for 60"),
        (RETURNS, {"KO": 1}, "name each company once"),
        (0 * RETURNS, None, "no risk to measure"),
    ],
)
def test_bad_input_is_refused(returns, groups, cause):
    with pytest.raises(peermap.InputError, match=cause):
        forecast(returns, groups)
