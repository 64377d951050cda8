"""The contract of a portfolio model that weights single companies."""

import numpy as np
import pandas as pd

from peermap.core.plugin import Plugin
from peermap.data.simulated import SimulatedMarket
from peermap.testing.purity import as_in_a_worker, check_purity, halves, may_refuse, require


def check_company_model(plugin: Plugin, market: SimulatedMarket) -> None:
    """Try `allocate` on what a study gives it: some groups, one, none, cash and holdings."""
    early, late = halves(market)
    ids = early.columns
    companies = _invented_facts(plugin, early)
    order = np.arange(len(ids))
    labels = np.array([order % 4, order * 3 // len(ids), np.zeros_like(order), order])
    held = np.random.default_rng(0).dirichlet(np.ones(len(ids)), len(labels))
    held[0] = 0

    looped = []
    for groups, own in zip(labels, held, strict=True):
        weights = as_in_a_worker(plugin).allocate(early, groups, own, companies)
        fault = f"has no finite weights for {groups.max() + 1} groups of {len(ids)} companies."
        require(np.isfinite(weights).all(), plugin, fault)
        looped.append(weights)
    check_purity(
        plugin,
        "allocate",
        (early, pd.Series(labels[0], ids)),
        (late, pd.Series(labels[1], ids)),
        held=pd.Series(held[1], ids),
        companies=companies,
    )
    if hasattr(plugin.instance, "allocate_many"):
        batched = as_in_a_worker(plugin).allocate_many(early, labels, held, companies)
        require(
            np.allclose(batched, looped, rtol=1e-6, atol=1e-6),
            plugin,
            "gives other weights from `allocate_many` than from `allocate` on each grouping.",
        )
        check_purity(
            plugin,
            "allocate_many",
            (early, pd.DataFrame(labels, columns=ids)),
            (late, pd.DataFrame(labels[::-1], columns=ids)),
            held=pd.DataFrame(held, columns=ids),
            companies=companies,
        )
    with may_refuse():  # more companies than days
        plugin.allocate(early[:8], labels[0], held[0], companies)


def _invented_facts(plugin: Plugin, returns: pd.DataFrame) -> pd.DataFrame:
    names = list(dict.fromkeys(["market_cap", *plugin.required_features]))
    figures = np.random.default_rng(0).lognormal(size=(returns.shape[1], len(names)))
    table = pd.DataFrame(figures, returns.columns, names)
    return table.assign(as_of=returns.index[0], tradable=True)
