"""Making plugin objects from names, settings and grid axes."""

import inspect
import itertools
import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import pandas as pd

from peermap.core.errors import InputError, PluginError
from peermap.core.plugin import Plugin
from peermap.core.source import own_source_hash, source_hash
from peermap.core.types import Options, PluginSpec, PluginSpecs
from peermap.registry.catalogue import RUN_TIME, Entry, load_catalogue, plain_name
from peermap.registry.sklearn_adapters import adapt

# A plugin needs one of the methods of its kind.
METHODS_OF_KIND = {
    "embedder": ("embed",),
    "clusterer": ("partition",),
    "benchmark": ("groupings",),
    "model": ("weights", "allocate"),
    "objective": ("score",),
}


class PluginFactory:
    """Makes the plugins of one run.

    Parameters
    ----------
    options
        Settings by plugin name, such as ``{"pca": {"n_components": [2, 5]}}``. A list of
        values is a grid axis.
    """

    def __init__(self, options: Options | None = None) -> None:
        self.catalogue = load_catalogue()
        self.options = _read_options(options or {})
        self.unused = {(name, key) for name, given in self.options.items() for key in given}
        self.fingerprints: dict[_Code, str | None] = {}

    def make_all(self, kind: str, specs: PluginSpecs, **context: object) -> tuple[Plugin, ...]:
        """One plugin for each point on the grid of each name or object in `specs`.

        `context` holds values from the run, which go to the factories that name them.
        """
        made: list[Plugin] = []
        for spec in as_list(specs):
            if isinstance(spec, str):
                made += self._named(self.catalogue.find(kind, spec), context)
            elif plugin := self._recognised(kind, spec, context):
                made.append(plugin)
            else:
                plugin = _from_object(kind, spec)
                if any(plugin.label == other.label for other in made):
                    plugin = replace(plugin, name=f"{plugin.name}#{len(made)}")
                made.append(plugin)
        return tuple({plugin.label: plugin for plugin in made}.values())

    def make_one(self, kind: str, spec: PluginSpec, **context: object) -> Plugin:
        """The single plugin that `spec` describes."""
        made = self.make_all(kind, spec, **context)
        if len(made) != 1:
            raise InputError(f"A run takes one {kind} with one value a setting, not {len(made)}.")
        return made[0]

    def refuse_unused_options(self) -> None:
        """Raise if a setting reached no plugin, as a misspelt one does not."""
        if not self.unused:
            return
        name, key = min(self.unused)
        named = [entry for entry in self.catalogue.entries if plain_name(entry.name) == name]
        known = ", ".join(setting for entry in named for setting in _parameters(entry.factory))
        hint = f" The settings of {name}: {known or 'none'}." if named else ""
        raise InputError(f"No plugin in this run takes the setting {name}.{key}.{hint}")

    def _named(self, entry: Entry, context: Mapping[str, object]) -> list[Plugin]:
        name = plain_name(entry.name)
        parameters = _parameters(entry.factory)
        given = self.options.get(name, {})
        if not any(parameter.kind is parameter.VAR_KEYWORD for parameter in parameters.values()):
            given = {key: value for key, value in given.items() if key in parameters}
        self.unused -= {(name, key) for key in given}
        settings = {key: value for key, value in context.items() if key in parameters} | given
        axes = [value if isinstance(value, list) else [value] for value in settings.values()]
        if not all(axes):
            raise InputError(f"A grid axis of the {entry.kind} '{entry.name}' has no values.")
        points = itertools.product(*axes)
        return [self._build(entry, dict(zip(settings, point, strict=True))) for point in points]

    def _build(self, entry: Entry, settings: Mapping[str, object]) -> Plugin:
        shown = {
            key: value.label if isinstance(value, Plugin) else value
            for key, value in settings.items()
        }
        code = _Code.behind(entry)
        if code not in self.fingerprints:
            self.fingerprints[code] = code.fingerprint()
        plugin = Plugin(entry.kind, entry.name, None, shown, entry.origin, self.fingerprints[code])
        with plugin.blamed(let_through=InputError):
            return _holding(plugin, entry.factory(**settings))

    def _recognised(self, kind: str, spec: object, context: Mapping[str, object]) -> Plugin | None:
        """The named plugin that is the same as an object, so that both get the same seeds.

        The object must be of a registered class, and hold nothing but that class's plain settings.
        """
        offered = (entry for entry in self.catalogue.entries if entry.kind == kind)
        entry = next((entry for entry in offered if entry.is_class_of(spec)), None)
        state = getattr(spec, "__dict__", None)
        if entry is None or state is None:
            return None
        parameters = _parameters(entry.factory)
        is_plain = all(isinstance(value, str | int | float | None) for value in state.values())
        if not is_plain or state.keys() != parameters.keys():
            return None
        settings = {
            key: value
            for key, value in state.items()
            if key in context or value != parameters[key].default
        }
        plugin = self._build(entry, settings)
        return plugin if vars(plugin.instance) == state else None


def as_list(specs: PluginSpecs) -> list[PluginSpec]:
    """One name or object, or several, as a list."""
    return list(specs) if isinstance(specs, list | tuple) else [specs]


def make(kind: str, spec: PluginSpec, **settings: object) -> Plugin:
    """Make one embedder, clusterer, benchmark, model or objective from a name or an object."""
    factory = PluginFactory({spec if isinstance(spec, str) else type(spec).__name__: settings})
    plugin = factory.make_one(kind, spec)
    factory.refuse_unused_options()
    return plugin


def plugins() -> pd.DataFrame:
    """List the registered embedders, clusterers, benchmarks, models and objectives.

    Returns
    -------
    DataFrame
        ``kind``, ``name``, ``origin``, ``settings`` and a one-line ``summary``.

    Examples
    --------
    >>> import peermap
    >>> "specc" in peermap.plugins()["name"].tolist()
    True
    """
    rows = [_listing(entry) for entry in load_catalogue().entries]
    return pd.DataFrame(rows).sort_values("kind", kind="stable", ignore_index=True)


def _read_options(options: Options) -> dict[str, dict[str, object]]:
    is_well_formed = isinstance(options, Mapping) and all(
        isinstance(name, str) and isinstance(given, Mapping) for name, given in options.items()
    )
    if not is_well_formed:
        raise InputError(
            "`options` holds settings by plugin name, as {'pca': {'n_components': 5}}, "
            f"not {options!r}."
        )
    return {plain_name(name): dict(given) for name, given in options.items()}


def _listing(entry: Entry) -> dict[str, str]:
    row = {"kind": entry.kind, "name": entry.name, "origin": entry.origin}
    try:
        factory = entry.factory
    except PluginError as error:  # a wrong address harms no other plugin
        return row | {"settings": "", "summary": str(error)}
    summary = (inspect.getdoc(factory) or "").partition("\n")[0]
    return row | {"settings": ", ".join(_parameters(factory)), "summary": summary}


def _from_object(kind: str, spec: PluginSpec) -> Plugin:
    if isinstance(spec, Plugin):
        return spec
    if isinstance(spec, type):
        raise InputError(f"Pass an object as the {kind}, not its class: {spec.__name__}().")
    return _holding(Plugin(kind, type(spec).__name__, None), spec)


def _holding(plugin: Plugin, instance: object) -> Plugin:
    instance = adapt(plugin.kind, instance)
    methods = METHODS_OF_KIND[plugin.kind]
    if not any(callable(getattr(instance, method, None)) for method in methods):
        raise InputError(f"{plugin} has no `{'` or `'.join(methods)}` method.")
    return replace(plugin, instance=instance)


def _parameters(factory: Callable[..., object]) -> Mapping[str, inspect.Parameter]:
    return inspect.signature(factory).parameters


@dataclass(frozen=True)
class _Code:
    """The whole packages of a plugin's hook and of its factory. Many plugins share them."""

    origin: str
    packages: frozenset[str]

    @classmethod
    def behind(cls, entry: Entry) -> Self:
        factory = getattr(entry.factory, "func", entry.factory)  # inside a functools.partial
        modules = (entry.module, getattr(factory, "__module__", entry.module))
        return cls(entry.origin, frozenset(module.partition(".")[0] for module in modules))

    def fingerprint(self) -> str | None:
        """The version and a hash of the source, since authors edit without changing the version."""
        hashes = []
        for name in sorted(self.packages):
            file = getattr(sys.modules.get(name), "__file__", None)
            if self.origin == RUN_TIME or file is None:
                return None
            hashes.append(own_source_hash() if name == "peermap" else source_hash(Path(file)))
        return " ".join([self.origin, *hashes])
