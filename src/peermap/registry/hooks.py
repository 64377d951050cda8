"""The five hooks. Each returns a mapping from a name to a factory.

A factory's keyword arguments are its settings, and a list of values makes a grid axis. A hook
may give a factory's address in its place, as ``"package.module:Name"``, imported at first use.
"""

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, TypeVar, overload

import pluggy

if TYPE_CHECKING:
    from peermap.core.protocols import Benchmark, Clusterer, Embedder, Objective, PortfolioModel

hookspec = pluggy.HookspecMarker("peermap")
_mark_as_hook: Callable = pluggy.HookimplMarker("peermap")

Hook = TypeVar("Hook", bound=Callable[..., object])


@overload
def hookimpl(function: Hook, **options: bool | str) -> Hook: ...
@overload
def hookimpl(function: None = None, **options: bool | str) -> Callable[[Hook], Hook]: ...
def hookimpl(function: Hook | None = None, **options: bool | str) -> Hook | Callable[[Hook], Hook]:
    """Mark a function as one of peermap's five hooks.

    Parameters
    ----------
    function
        Named ``peermap_embedders``, ``peermap_clusterers``, ``peermap_benchmarks``,
        ``peermap_portfolio_models`` or ``peermap_objectives``. It returns a mapping from a name
        to a factory, usually a class, or to its address as ``"package.module:Name"``.
    **options
        Those of pluggy's marker, such as ``specname``. Few plugins need any.

    Returns
    -------
    callable
        The same function, marked; or the decorator, if only options are given.

    Examples
    --------
    >>> import peermap
    >>> from sklearn.cluster import Birch
    >>> @peermap.hookimpl
    ... def peermap_clusterers():
    ...     return {"birch": Birch}
    >>> list(peermap_clusterers())
    ['birch']
    """
    return _mark_as_hook(function, **options)


@hookspec
def peermap_embedders() -> "Mapping[str, Callable[..., Embedder] | str] | None":
    """Ways to turn features into a map."""


@hookspec
def peermap_clusterers() -> "Mapping[str, Callable[..., Clusterer] | str] | None":
    """Ways to turn a map into candidate groups."""


@hookspec
def peermap_benchmarks() -> "Mapping[str, Callable[..., Benchmark] | str] | None":
    """Groupings to beat."""


@hookspec
def peermap_portfolio_models() -> "Mapping[str, Callable[..., PortfolioModel] | str] | None":
    """Ways to turn past group returns into weights."""


@hookspec
def peermap_objectives() -> "Mapping[str, Callable[..., Objective] | str] | None":
    """What the decision engine maximises."""
