"""Finding the installed plugins. A broken one is reported and harms no other."""

import inspect
import pkgutil
import sys
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from importlib.metadata import entry_points
from pathlib import Path

import pluggy

import peermap
from peermap.core.errors import InputError, PluginError
from peermap.registry import builtins, hooks

HOOK_OF_KIND = {
    "embedder": "peermap_embedders",
    "clusterer": "peermap_clusterers",
    "benchmark": "peermap_benchmarks",
    "model": "peermap_portfolio_models",
    "objective": "peermap_objectives",
}
RUN_TIME = "registered at run time"

_registered: list[object] = []


class InvalidPluginError(PluginError):
    """A plugin loaded, but its hooks are wrong."""


@dataclass(frozen=True)
class Entry:
    """A named factory, the distribution and version that offer it, and its hook's module.

    Attributes
    ----------
    offer
        The factory, or its address as ``module:name``, which is imported at first use.
    """

    kind: str
    name: str
    offer: Callable[..., object] | str
    origin: str
    module: str

    @cached_property
    def factory(self) -> Callable[..., object]:
        if not isinstance(self.offer, str):
            return self.offer
        try:
            factory: Callable[..., object] = pkgutil.resolve_name(self.offer)
            inspect.signature(factory)  # settings are read from it
        except (Exception, SystemExit) as error:
            raise PluginError(_failed_to_load(f"{self.origin} ({self.offer})", error)) from error
        return factory

    def is_class_of(self, instance: object) -> bool:
        """Whether the factory is an object's own class. Nothing is imported to find out."""
        if isinstance(self.offer, str):
            module, _, name = self.offer.partition(":")
            return getattr(sys.modules.get(module), name, None) is type(instance)
        return self.offer is type(instance)


@dataclass(frozen=True)
class Catalogue:
    """Everything on offer, the plugins that failed to load, and mistakes in those that did."""

    entries: list[Entry] = field(default_factory=list)
    load_failures: list[str] = field(default_factory=list)
    mistakes: list[str] = field(default_factory=list)

    def find(self, kind: str, name: str) -> Entry:
        """Return the one entry of this name, ignoring letter case and ``_`` for ``-``."""
        offered = [entry for entry in self.entries if entry.kind == kind]
        found = [entry for entry in offered if plain_name(entry.name) == plain_name(name)]
        if len(found) > 1:
            raise PluginError(_claimed_twice(*found[:2]))
        if not found:
            known = ", ".join(sorted({entry.name for entry in offered}))
            lines = [f"Unknown {kind} '{name}'. Choose from: {known}."]
            raise InputError("\n".join(lines + self.load_failures + self.mistakes))
        return found[0]


def plain_name(name: str) -> str:
    """The spelling under which names are compared."""
    return name.lower().replace("_", "-")


def load_catalogue() -> Catalogue:
    """Ask the built-ins, every entry point and every run-time plugin what they offer."""
    catalogue = Catalogue()
    first_claims: dict[tuple[str, str], Entry] = {}
    for origin, load in _sources():
        try:
            catalogue.entries.extend(_offers(load(), origin))
        except InvalidPluginError as error:
            catalogue.mistakes.append(str(error))
        except (Exception, SystemExit) as error:
            catalogue.load_failures.append(_failed_to_load(origin, error))
    for entry in catalogue.entries:
        first = first_claims.setdefault((entry.kind, plain_name(entry.name)), entry)
        if first is not entry:
            catalogue.mistakes.append(_claimed_twice(first, entry))
    return catalogue


def register(plugin: object) -> None:
    """Offer the hooks of a module or object by name in this process, without installing it.

    Parameters
    ----------
    plugin
        A module or an object with functions marked by `peermap.hookimpl`.

    Returns
    -------
    None

    Raises
    ------
    PluginError
        If it offers nothing, a hook is misspelt, or one of its names is taken.

    Examples
    --------
    >>> import peermap
    >>> from sklearn.cluster import Birch
    >>> class Mine:
    ...     @peermap.hookimpl
    ...     def peermap_clusterers(self):
    ...         return {"birch": Birch}
    >>> mine = Mine()
    >>> peermap.register(mine)
    >>> "birch" in set(peermap.plugins()["name"])
    True
    >>> peermap.unregister(mine)
    """
    taken = {(entry.kind, plain_name(entry.name)): entry for entry in load_catalogue().entries}
    for entry in _offers(plugin, RUN_TIME):
        if first := taken.get((entry.kind, plain_name(entry.name))):
            raise PluginError(_claimed_twice(first, entry))
    _registered.append(plugin)


def unregister(plugin: object) -> None:
    """Withdraw the names that `register` offered.

    Parameters
    ----------
    plugin
        The module or object that was registered.

    Returns
    -------
    None

    Examples
    --------
    >>> import types
    >>> import peermap
    >>> offer = peermap.hookimpl(lambda: {"mine": peermap.Specc})
    >>> plugin = types.ModuleType("plugin")
    >>> plugin.peermap_clusterers = offer
    >>> peermap.register(plugin)
    >>> peermap.unregister(plugin)
    >>> "mine" in set(peermap.plugins()["name"])
    False
    """
    if plugin not in _registered:
        raise InputError(f"{plugin!r} is not registered. Pass what `register` was given.")
    _registered.remove(plugin)


def _sources() -> Iterator[tuple[str, Callable[..., object]]]:
    yield f"peermap {peermap.__version__}", lambda: builtins
    folders = [Path(folder).absolute() for folder in sys.path]
    last_changed = [(folder, folder.stat().st_mtime_ns) for folder in folders if folder.exists()]
    yield from _installed(tuple(last_changed))
    for plugin in _registered:
        yield RUN_TIME, lambda plugin=plugin: plugin


@lru_cache(maxsize=1)
def _installed(_folders: tuple[tuple[Path, int], ...]) -> list[tuple[str, Callable[..., object]]]:
    """The entry points, read again only if an installation has touched a folder of the path."""
    sources = []
    for point in sorted(entry_points(group="peermap"), key=lambda point: point.name):
        origin = point.name
        if point.dist is not None:
            origin = f"{point.dist.name} {point.dist.version}"
        sources.append((origin, point.load))
    return sources


def _offers(plugin: object, origin: str) -> list[Entry]:
    # A manager for each plugin, so that a failure is pinned on the plugin that caused it.
    manager = pluggy.PluginManager("peermap")
    manager.add_hookspecs(hooks)
    try:
        manager.register(plugin, name=origin)
        manager.check_pending()
    except pluggy.PluginValidationError as error:
        known = ", ".join(HOOK_OF_KIND.values())
        raise InvalidPluginError(
            f"The plugin {origin} is invalid: {error}. Hooks: {known}."
        ) from None
    entries = []
    module = getattr(plugin, "__module__", None) or getattr(plugin, "__name__", "")
    for kind, hook in HOOK_OF_KIND.items():
        for offer in getattr(manager.hook, hook)():
            if not isinstance(offer, Mapping) or not all(map(_is_offer, offer, offer.values())):
                raise InvalidPluginError(
                    f"The plugin {origin} must map names to factories, such as classes, in {hook}."
                )
            entries += [
                Entry(kind, name, factory, origin, module) for name, factory in offer.items()
            ]
    if not entries:
        raise InvalidPluginError(
            f"The plugin {origin} offers nothing. Is @peermap.hookimpl missing?"
        )
    return entries


def _is_offer(name: object, factory: Callable[..., object] | str) -> bool:
    if not isinstance(name, str):
        return False
    if isinstance(factory, str):
        return ":" in factory
    try:
        inspect.signature(factory)  # settings are read from it
    except (TypeError, ValueError):
        return False
    return True


def _failed_to_load(origin: str, error: BaseException) -> str:
    return f"The plugin {origin} failed to load: {type(error).__name__}: {error}"


def _claimed_twice(first: Entry, second: Entry) -> str:
    return (
        f"The {first.kind} name '{first.name}' is claimed by both {first.origin} and "
        f"{second.origin}. Rename or uninstall one."
    )
