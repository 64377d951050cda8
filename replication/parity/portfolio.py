"""The tangency backtest and its bootstrap against a few lines of R."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd

import peermap
from peermap.portfolios.classic import Tangency
from replication.parity.markets import Answer, Market, Question, Scope
from replication.parity.measures import relative_error
from replication.parity.r import call_r
from replication.parity.tolerances import BOOTSTRAP, ROUNDING, Figure

WINDOWS = {"training": 100, "validation": 20, "estimation": 100}
N_GROUPS = 5

_BACKTEST = """function(returns, groups, first_day, window) {
    pooled <- sapply(unique(groups), function(g) rowMeans(returns[, groups == g, drop = FALSE]))
    tangency <- function(past) { z <- solve(cov(past), colMeans(past)); z / sum(z) }
    earned <- sapply(first_day:nrow(returns), function(day)
        sum(tangency(pooled[(day - window):(day - 1), , drop = FALSE]) * pooled[day, ]))
    sharpe <- function(x) mean(x) / sd(x) * sqrt(252)
    set.seed(1)
    error <- sd(replicate(4000, sharpe(sample(earned, replace = TRUE))))
    list(tangency(pooled), earned, sharpe(earned), error)
}"""


def questions(scope: Scope) -> list[Question]:
    markets = [Market(20, 400, seed=5)]
    markets += [Market(40, 620, seed=6, prices=scope.prices)] if scope.prices else []
    return [partial(_ask, market) for market in markets]


def compare(answers: list[Answer]) -> Iterator[Figure]:
    for answer in answers:
        returns, theirs = answer["returns"], answer["strategies"]
        ids = [f"C{number:02d}" for number in range(returns.shape[1])]
        study = peermap.replicate(
            pd.DataFrame(returns, pd.bdate_range("2001-01-01", periods=len(returns)), ids),
            clusterer=_Dealer(), embedder="none", groups=[N_GROUPS], restarts=1, jobs=1,
            cache=False, **WINDOWS,
        )  # fmt: skip
        table = study.table.set_index("strategy")
        market = f"{len(ids)} {answer['source']} companies"
        detail = f"{', '.join(theirs)}; {len(study.returns)} days"

        error = relative_error(Tangency().weights(returns), theirs["MW_full"]["weights"])
        yield Figure(ROUNDING, f"Tangency weights, {market}", error)
        for tolerance, name, key, ours in [
            (ROUNDING, "Daily test returns", "returns", study.returns),
            (ROUNDING, "Sharpe ratios", "sharpe", table["sharpe"]),
            (BOOTSTRAP, "Bootstrap standard errors", "error", table["standard_error"]),
        ]:
            error = np.max([relative_error(ours[row], theirs[row][key]) for row in theirs])
            yield Figure(tolerance, f"{name}, {market}", error, detail)


class _Dealer:
    """Deals companies into groups in turn, so that R knows the groups without being told."""

    def partition(self, points: np.ndarray, n_groups: list[int], seeds: list[int]) -> np.ndarray:
        return np.array([[np.arange(len(points)) % k for _ in seeds] for k in n_groups])


def _ask(market: Market) -> Answer:
    returns = market.returns().to_numpy()
    n_companies, first_day = returns.shape[1], WINDOWS["training"] + WINDOWS["validation"] + 1
    strategies = {}
    for name, k in {f"TS_{N_GROUPS}": N_GROUPS, "MW_full": n_companies, "N_full": 1}.items():
        weights, earned, [sharpe], [error] = call_r(
            _BACKTEST, returns, np.arange(n_companies) % k, first_day, WINDOWS["estimation"]
        )
        strategies[name] = {"weights": weights, "returns": earned, "sharpe": sharpe, "error": error}
    return {"source": market.source, "returns": returns, "strategies": strategies}
