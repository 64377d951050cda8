"""Sharing the first run's compiling among the workers.

Left alone, every worker would compile the same kernels at the same time. Here each compiles some,
and the others then load those from the disk.
"""

import operator
from functools import cache

import numpy as np
import pandas as pd

from peermap.core.compiled import has_compiled
from peermap.core.plugin import Plugin
from peermap.engine.market import Market
from peermap.engine.terms import TradingTerms
from peermap.engine.walk_forward import Period, walk_forward
from peermap.engine.workers import Workers
from peermap.portfolios.classic import EqualWeight
from peermap.studies.plan import Plan

POINTS = np.random.default_rng(0).normal(size=(30, 2))


def share_compiling(plans: list[Plan]) -> None:
    """Compile the paper's method, if planning found nothing compiled and a plan will need it."""
    workers = plans[0].workers
    needs_it = any(plan.method.perplexities_used for plan in plans)
    if needs_it and has_compiled() and workers.n_processes > 1:
        _compile_once(workers)


@cache
def _compile_once(workers: Workers) -> None:
    parts = [_descent, _spectrum, _k_means, _trading, _starts]  # the slowest first
    list(workers.map(operator.call, zip(parts), len(parts), "Compiling"))


def _k_means() -> None:
    from peermap.clusterers.specc.hartigan_wong import MAX_ROUNDS, hartigan_wong

    hartigan_wong(POINTS, np.arange(2), MAX_ROUNDS, None)


def _starts() -> None:
    from peermap.clusterers.specc.draws import set_seed
    from peermap.clusterers.specc.groups import draw_starts, unit_rows

    draw_starts(unit_rows(POINTS, 2), set_seed(0))


def _trading() -> None:
    returns = pd.DataFrame(POINTS / 100)
    market = Market.of(returns, pd.Series(0.0, returns.index), np.ones(POINTS.shape, dtype=bool))
    period = Period(range(20, len(returns)), np.array([[0, 1]]))
    walk_forward(market, [period], Plugin("model", "", EqualWeight()), TradingTerms(estimation=20))


def _descent() -> None:
    from peermap.embedders.tsne import TSNE

    TSNE(perplexity=3, steps=1).embed(POINTS, seed=0)


def _spectrum() -> None:
    from peermap.clusterers.specc.graph import Graph, vector_count

    squared = ((POINTS[:, None] - POINTS) ** 2).sum(axis=2)
    Graph(squared, np.arange(len(POINTS))).vectors(1.0, vector_count(2))
