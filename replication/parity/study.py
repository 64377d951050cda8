"""A reduced study, end to end, on R's own Rtsne and specc and on peermap's."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

import peermap
from replication.parity.markets import Answer, Market, Question, Scope
from replication.parity.tolerances import SAMPLING_ERROR, Figure

SETTINGS = {
    "groups": [3, 6, 9], "perplexities": [3, 8], "restarts": 3,
    "training": 120, "validation": 60, "estimation": 100, "refit": 60,
    # The rivals to TS_g involve neither t-SNE nor specc.
    "benchmarks": [], "full_model": False, "selected_paths": 0, "bootstrap": 2,
    "jobs": 1, "cache": False,
}  # fmt: skip


def questions(scope: Scope) -> list[Question]:
    """One market, since the two sides differ only in their luck; real if there are prices."""
    market = Market(36, 300, seed=7, sector_strength=0.8, prices=scope.prices)
    return [partial(_ask, market, 16 if scope.is_full else 12)]


def compare(answers: list[Answer]) -> Iterator[Figure]:
    [answer] = answers
    theirs = pd.DataFrame(answer["results"])
    ours = pd.DataFrame([_run(answer["returns"], seed) for seed in range(len(theirs))])
    scope = f"{len(theirs)} seeds, {answer['returns'].shape[1]} {answer['source']} companies"
    for name in theirs:
        gap = abs(stats.ttest_ind(ours[name], theirs[name], equal_var=False).statistic)
        sides = [f"{side[name].mean():.2f} (sd {side[name].std():.2f})" for side in (ours, theirs)]
        detail = f"peermap {sides[0]}, R {sides[1]}; {scope}"
        yield Figure(SAMPLING_ERROR, f"Reduced study, mean {name}", gap, detail)
    # Brown and Forsythe's test of equal spread, which heavy tails do not upset.
    deviations = [
        (side - side.median()).filter(like="TS_").abs().mean(axis=1) for side in (ours, theirs)
    ]
    gap = abs(stats.ttest_ind(*deviations, equal_var=False).statistic)
    detail = f"mean deviation: peermap {deviations[0].mean():.2f}, R {deviations[1].mean():.2f}"
    yield Figure(SAMPLING_ERROR, "Reduced study, spread of Sharpe ratios over seeds", gap, detail)


def _run(returns: np.ndarray, seed: int, **plugins: Any) -> dict[str, float]:
    panel = pd.DataFrame(returns, pd.bdate_range("2001-01-01", periods=len(returns)))
    study = peermap.replicate(panel.add_prefix("C"), seed=seed, **SETTINGS, **plugins)
    sharpe = study.table.set_index("strategy")["sharpe"]
    results = {f"Sharpe ratio of TS_{g}": sharpe[f"TS_{g}"] for g in SETTINGS["groups"]}
    winners = study.groups[study.groups["strategy"] != "TS_auto"].groupby(["strategy", "start"])
    largest = winners["group"].agg(lambda groups: groups.value_counts().max())
    return results | {
        "validation score of winners": study.selections["validation_score"].mean(),
        "size of a winner's largest group": largest.mean(),
    }


def _ask(market: Market, n_seeds: int) -> Answer:
    returns = market.returns().to_numpy()
    results = [
        _run(returns, seed, embedder="rtsne", clusterer="kernlab") for seed in range(n_seeds)
    ]
    return {"source": market.source, "returns": returns, "results": results}
