"""The contract of each hook, tried on a small simulated market."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pandas as pd

from peermap.core.errors import InputError, PluginError
from peermap.core.plugin import Plugin
from peermap.core.protocols import OWN_COUNT, Floats, Labels
from peermap.core.threads import one_thread
from peermap.core.types import PluginSpec
from peermap.data.simulated import SimulatedMarket, simulate_market
from peermap.objectives.valuation import STANDARD_DRIVERS
from peermap.registry import PluginFactory
from peermap.registry.sklearn_adapters import MergingClusterer
from peermap.testing.company_models import check_company_model
from peermap.testing.purity import (
    ConformanceError,
    as_in_a_worker,
    check_purity,
    halves,
    may_refuse,
    require,
)

GROUP_COUNTS = [2, 3, 5]
SEEDS = [7, 2**31 - 1]


def check_plugin(
    kind: str, spec: PluginSpec, market: SimulatedMarket | None = None, /, **settings: object
) -> None:
    """Raise `ConformanceError` unless a plugin keeps the contract of its hook.

    Parameters
    ----------
    kind
        "embedder", "clusterer", "benchmark", "model" or "objective".
    spec
        A registered name, an object, or a scikit-learn estimator.
    market
        From `peermap.simulate_market`, if 40 companies over 240 days are too few.
    **settings
        Settings of a named plugin. A list is a grid axis, and each point is checked.

    Returns
    -------
    None
        It is silent if the plugin keeps its contract.

    Examples
    --------
    >>> from peermap.testing import check_plugin
    >>> check_plugin("model", "capped-tangency", max_leverage=[1, 3])
    """
    if kind not in CHECK_OF_KIND:
        raise InputError(f"Unknown kind '{kind}'. Choose from: {', '.join(CHECK_OF_KIND)}.")
    if market is None:
        market = simulate_market(40, 240, 4)
    factory = PluginFactory({spec if isinstance(spec, str) else type(spec).__name__: settings})
    try:
        plugins = factory.make_all(kind, spec, **_context(kind, factory))
        factory.refuse_unused_options()
        for plugin in map(as_in_a_worker, plugins):
            plugin.check(market.returns.shape[1])
            with one_thread():  # as in a study
                CHECK_OF_KIND[kind](plugin, market)
    except PluginError as error:
        raise ConformanceError(str(error)) from error


def _context(kind: str, factory: PluginFactory) -> dict[str, object]:
    """What a study would hand to the factories that ask for it."""
    if kind == "objective":
        return {
            "model": factory.make_one("model", "capped-tangency"),
            "estimation_days": 60,
            "periods_per_year": 252,
            "validation_weights": "frozen",
        }
    if kind == "embedder":
        return {"perplexity": 5}
    if kind == "benchmark":
        return {"paths": 3}
    return {}


def _check_embedder(plugin: Plugin, market: SimulatedMarket) -> None:
    early, late = _points(market)
    points = as_in_a_worker(plugin).embed(early, seed=SEEDS[1])
    require(np.ptp(points, axis=0).any(), plugin, "puts every company at the same point.")
    check_purity(plugin, "embed", (early,), (late,), seed=SEEDS[0])


def _check_clusterer(plugin: Plugin, market: SimulatedMarket) -> None:
    if plugin.chooses_count:
        _check_find_groups(plugin, market)
    if not isinstance(plugin.instance, MergingClusterer):  # whose `partition` is not the plugin's
        _check_partition(plugin, market)
    if plugin.can_update:
        _check_update(plugin, market)
    if hasattr(plugin.instance, "for_screening"):
        quick = as_in_a_worker(plugin).for_screening()
        _check_partition(replace(quick, name=f"{plugin.name}.for_screening()"), market)


def _check_find_groups(plugin: Plugin, market: SimulatedMarket) -> None:
    early, late = _points(market)
    _, cause = as_in_a_worker(plugin).partition(early[:, :2], [OWN_COUNT], SEEDS)
    if cause:
        raise ConformanceError(cause)
    check_purity(plugin, "find_groups", (early[:, :2],), (late[:, :2],), seed=SEEDS[0])


def _check_partition(plugin: Plugin, market: SimulatedMarket) -> None:
    early, late = _points(market)

    def partition(points: Floats, n_groups: list[int], seeds: list[int]) -> Labels:
        labels, cause = as_in_a_worker(plugin).partition(points, n_groups, seeds)
        if cause:
            raise ConformanceError(cause)
        return labels

    partition(early, GROUP_COUNTS, SEEDS[:1])  # wide features, as the embedder `none` hands on
    early = early[:, :2]  # and a flat map
    late = late[:, :2]
    grid = partition(early, GROUP_COUNTS, SEEDS)
    check_purity(plugin, "partition", (early, GROUP_COUNTS, SEEDS), (late, GROUP_COUNTS, SEEDS))
    for row, column in np.ndindex(grid.shape[:2]):
        k = GROUP_COUNTS[row]
        seed = SEEDS[column]
        require(
            np.array_equal(partition(early, [k], [seed])[0, 0], grid[row, column]),
            plugin,
            f"gives other groups for k={k}, seed={seed} alone than within a grid. "
            "Start each cell's random numbers afresh from its own seed.",
        )


def _check_update(plugin: Plugin, market: SimulatedMarket) -> None:
    early, late = _points(market)
    early_groups = as_in_a_worker(plugin).partition(early, [3], SEEDS[:1])[0][0, 0]
    fresh = as_in_a_worker(plugin).partition(late, [3], SEEDS[:1])[0][0, 0]
    # Group numbers outlive refits, so they come with holes.
    with_holes = 2 * early_groups + 1
    with_newcomers = with_holes.copy()
    with_newcomers[::7] = -1
    all_newcomers = np.full_like(fresh, -1)
    more_groups = np.arange(len(fresh)) % 5
    for earlier in (with_holes, with_newcomers, all_newcomers, more_groups):
        as_in_a_worker(plugin).update(late, fresh, earlier)
    check_purity(plugin, "update", (late, fresh, with_newcomers), (early, early_groups, fresh))


def _check_benchmark(plugin: Plugin, market: SimulatedMarket) -> None:
    codes = market.industries["sim"]
    companies = pd.DataFrame({"SIM2": codes.str[:2], "SIM4": codes})
    winner, other = _groupings(market).to_numpy()[1:3]
    date = market.returns.index[-1]
    dated = {"date": date} if plugin.takes("groupings", "date") else {}
    n_rows = 0
    for challenged in (None, winner):
        n_rows += len(
            as_in_a_worker(plugin).groupings(companies, challenged, seed=SEEDS[1], date=date)
        )
        check_purity(
            plugin,
            "groupings",
            (companies, challenged),
            (companies[::-1], other),
            seed=SEEDS[0],
            **dated,
        )
    require(n_rows, plugin, "returns no grouping, with or without one to challenge.")
    # Studies need no industry codes, so only a deliberate refusal will do here.
    with suppress(InputError):
        for challenged in (None, winner):
            plugin.groupings(companies[[]], challenged, seed=SEEDS[0], date=date)


def _check_model(plugin: Plugin, market: SimulatedMarket) -> None:
    if plugin.weights_companies:
        check_company_model(plugin, market)
        return
    early, late = (half.to_numpy() + 0.002 for half in halves(market))  # a rising market
    for n_groups in (1, 2, 5):
        windows = [early[:, :n_groups], late[:, :n_groups], early[:, -n_groups:]]
        looped = np.array([as_in_a_worker(plugin).weights(window) for window in windows])
        require(np.isfinite(looped).all(), plugin, f"has no finite weights for {n_groups} groups.")
        check_purity(plugin, "weights", (windows[0],), (windows[1],))
        if plugin.is_batched:
            _check_batch(plugin, windows, looped)
    with may_refuse():  # more groups than days
        plugin.weights(early[:8, :12])


def _check_batch(plugin: Plugin, windows: list[Floats], looped: Floats) -> None:
    means = np.array([window.mean(axis=0) for window in windows])
    covariances = np.array([np.atleast_2d(np.cov(window.T)) for window in windows])
    batched = as_in_a_worker(plugin).weights_from_moments(means.copy(), covariances.copy())
    require(
        np.allclose(batched, looped, rtol=1e-6, atol=1e-6),
        plugin,
        "gives other weights from `weights_from_moments` on a batch than from `weights` on each "
        "window. The covariances divide by days - 1, and rows must not affect each other.",
    )
    check_purity(plugin, "weights_from_moments", (means, covariances), (2 * means, 3 * covariances))


def _check_objective(plugin: Plugin, market: SimulatedMarket) -> None:
    groupings = _groupings(market)
    if getattr(plugin.instance, "cross_sectional", False):
        train, later = _company_tables(market)
    else:
        train, later = halves(market)
    scores = as_in_a_worker(plugin).score(train, later, groupings)
    require(np.isfinite(scores).all(), plugin, "has no finite score for an ordinary grouping.")
    other = (train * 1.5, later[::-1] * 0.5, groupings[::-1])
    check_purity(plugin, "score", (train, later, groupings), other)
    alone = [plugin.score(train, later, groupings.loc[[row]])[0] for row in groupings.index]
    require(
        np.allclose(alone, scores, rtol=1e-6, atol=0),
        plugin,
        "scores a grouping differently alone than among other candidates.",
    )


def _points(market: SimulatedMarket) -> tuple[Floats, Floats]:
    """The two halves of the returns, companies by days."""
    early, late = halves(market)
    return early.to_numpy().T, late.to_numpy().T


def _company_tables(market: SimulatedMarket) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Invented fundamentals, one row a company, split into two sets of companies."""
    columns = ["market_cap", *STANDARD_DRIVERS]
    figures = np.random.default_rng(0).lognormal(size=(market.returns.shape[1], len(columns)))
    table = pd.DataFrame(figures, market.returns.columns, columns)
    return table.drop(table.index[::4]), table[::4]


def _groupings(market: SimulatedMarket) -> pd.DataFrame:
    companies = market.returns.columns
    order = np.arange(len(companies), dtype=np.int32)
    rows = [order % k for k in GROUP_COUNTS] + [order * 3 // len(order)]
    return pd.DataFrame(rows, columns=companies)


CHECK_OF_KIND: dict[str, Callable[[Plugin, SimulatedMarket], None]] = {
    "embedder": _check_embedder,
    "clusterer": _check_clusterer,
    "benchmark": _check_benchmark,
    "model": _check_model,
    "objective": _check_objective,
}
