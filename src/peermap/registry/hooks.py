"""The five hooks. Each returns a mapping from a name to a factory.

A factory's keyword arguments are its settings, and a list of values makes a grid axis.
"""

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING

import pluggy

if TYPE_CHECKING:
    from peermap.core.protocols import Benchmark, Clusterer, Embedder, Objective, PortfolioModel

hookspec = pluggy.HookspecMarker("peermap")
hookimpl = pluggy.HookimplMarker("peermap")


@hookspec
def peermap_embedders() -> "Mapping[str, Callable[..., Embedder]] | None":
    """Ways to turn features into a map."""


@hookspec
def peermap_clusterers() -> "Mapping[str, Callable[..., Clusterer]] | None":
    """Ways to turn a map into candidate groups."""


@hookspec
def peermap_benchmarks() -> "Mapping[str, Callable[..., Benchmark]] | None":
    """Groupings to beat."""


@hookspec
def peermap_portfolio_models() -> "Mapping[str, Callable[..., PortfolioModel]] | None":
    """Ways to turn past group returns into weights."""


@hookspec
def peermap_objectives() -> "Mapping[str, Callable[..., Objective]] | None":
    """What the decision engine maximises."""
