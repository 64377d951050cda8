import numpy as np
import pytest

from peermap.statistics.trading import after_costs, drawdown, trading_figures, wealth


def test_drawdown_counts_from_the_starting_unit():
    np.testing.assert_allclose(drawdown(np.array([-0.5, 3.0, -0.25])), [0.5, 0, 0.25])


def test_ruin_is_final():
    assert wealth(np.array([0.5, -1.5, -2.0, 1.0])).tolist() == [1.5, 0, 0, 0]


def test_the_break_even_cost_leaves_no_excess_return():
    random = np.random.default_rng(0)
    gross, turnover = random.normal(0.003, 0.01, (200, 1)), random.uniform(0, 1, (200, 1))
    gross[7] = -1.2
    figures = trading_figures(gross, turnover, turnover + 1, np.full(200, 1e-4), 5, 252)
    net = after_costs(gross, turnover, figures["break_even_bp"][0])
    assert net.mean() == pytest.approx(1e-4)
    assert figures["annual_return"][0] == pytest.approx(252 * (gross - 5e-4 * turnover).mean())
    assert (figures["ruin_days"][0], figures["max_drawdown"][0]) == (1, 1)
