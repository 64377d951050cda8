"""Making plugin objects from names, settings and grid axes."""

import hashlib
import inspect
import itertools
import sys
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from peermap.core.errors import InputError
from peermap.core.plugin import Plugin
from peermap.registry.catalogue import RUN_TIME, Entry, load_catalogue, plain_name
from peermap.registry.sklearn_adapters import adapt

METHOD_OF_KIND = {
    "embedder": "embed",
    "clusterer": "partition",
    "benchmark": "groupings",
    "model": "weights",
    "objective": "score",
}


class Maker:
    """Makes the plugins of one run.

    Parameters
    ----------
    options
        Settings by plugin name, such as ``{"pca": {"n_components": [2, 5]}}``. A list of
        values is a grid axis.
    """

    def __init__(self, options: Mapping[str, Mapping[str, Any]] | None = None) -> None:
        self.catalogue = load_catalogue()
        self.options = {plain_name(name): dict(given) for name, given in (options or {}).items()}
        self.unused = {(name, key) for name, given in self.options.items() for key in given}

    def grid(self, kind: str, specs: Any, **context: Any) -> tuple[Plugin, ...]:
        """One plugin for each point on the grid of each name or object in `specs`.

        `context` holds values from the run, which go to the factories that name them.
        """
        made: list[Plugin] = []
        for spec in specs if isinstance(specs, list | tuple) else [specs]:
            if isinstance(spec, str):
                made += self._named(self.catalogue.find(kind, spec), context)
            else:
                plugin = _from_object(kind, spec)
                is_taken = any(plugin.label == other.label for other in made)
                made.append(
                    replace(plugin, name=f"{plugin.name}#{len(made)}") if is_taken else plugin
                )
        return tuple({plugin.label: plugin for plugin in made}.values())

    def one(self, kind: str, spec: Any, **context: Any) -> Plugin:
        """The single plugin that `spec` describes."""
        made = self.grid(kind, spec, **context)
        if len(made) != 1:
            raise InputError(f"A run takes one {kind} with one value a setting, not {len(made)}.")
        return made[0]

    def refuse_unused_options(self) -> None:
        """Raise if a setting reached no plugin, as a misspelt one does not."""
        for name, key in sorted(self.unused):
            named = [entry for entry in self.catalogue.entries if plain_name(entry.name) == name]
            known = ", ".join(key for entry in named for key in _parameters(entry.factory))
            hint = f" The settings of {name}: {known or 'none'}." if named else ""
            raise InputError(f"No plugin in this run takes the setting {name}.{key}.{hint}")

    def _named(self, entry: Entry, context: Mapping[str, Any]) -> list[Plugin]:
        name, parameters = plain_name(entry.name), _parameters(entry.factory)
        takes_any = any(p.kind is p.VAR_KEYWORD for p in parameters.values())
        given = {
            k: v for k, v in self.options.get(name, {}).items() if takes_any or k in parameters
        }
        self.unused -= {(name, key) for key in given}
        settings = {key: value for key, value in context.items() if key in parameters} | given
        axes = [value if isinstance(value, list) else [value] for value in settings.values()]
        if not all(axes):
            raise InputError(f"A grid axis of the {entry.kind} '{entry.name}' has no values.")
        fingerprint = _fingerprint(entry)
        made = []
        for point in itertools.product(*axes):
            chosen = dict(zip(settings, point, strict=True))
            shown = {k: v.label if isinstance(v, Plugin) else v for k, v in chosen.items()}
            plugin = Plugin(entry.kind, entry.name, None, shown, entry.origin, fingerprint)
            with plugin.blamed(let_through=InputError):
                made.append(_holding(plugin, entry.factory(**chosen)))
        return made


def make(kind: str, spec: Any, **settings: Any) -> Plugin:
    """Make one embedder, clusterer, benchmark, model or objective from a name or an object."""
    maker = Maker({spec if isinstance(spec, str) else type(spec).__name__: settings})
    plugin = maker.one(kind, spec)
    maker.refuse_unused_options()
    return plugin


def plugins() -> pd.DataFrame:
    """List what is registered: kind, name, origin, settings and a one-line summary."""
    rows = [
        {
            "kind": entry.kind,
            "name": entry.name,
            "origin": entry.origin,
            "settings": ", ".join(_parameters(entry.factory)),
            "summary": (inspect.getdoc(entry.factory) or "").partition("\n")[0],
        }
        for entry in load_catalogue().entries
    ]
    return pd.DataFrame(rows).sort_values("kind", kind="stable", ignore_index=True)


def _from_object(kind: str, spec: Any) -> Plugin:
    if isinstance(spec, Plugin):
        return spec
    if isinstance(spec, type):
        raise InputError(f"Pass an object as the {kind}, not its class: {spec.__name__}().")
    return _holding(Plugin(kind, type(spec).__name__, None), spec)


def _holding(plugin: Plugin, instance: Any) -> Plugin:
    instance, method = adapt(plugin.kind, instance), METHOD_OF_KIND[plugin.kind]
    if not callable(getattr(instance, method, None)):
        raise InputError(f"{plugin} has no `{method}` method.")
    return replace(plugin, instance=instance)


def _parameters(factory: Callable[..., Any]) -> Mapping[str, inspect.Parameter]:
    return inspect.signature(factory).parameters


def _fingerprint(entry: Entry) -> str | None:
    """The version and a hash of the source, since authors edit without changing the version.

    It covers the whole packages of the hook and of the factory.
    """
    factory = getattr(entry.factory, "func", entry.factory)  # inside a functools.partial
    digest = hashlib.sha256()
    modules = (entry.module, getattr(factory, "__module__", entry.module))
    for name in sorted({module.partition(".")[0] for module in modules}):
        file = getattr(sys.modules.get(name), "__file__", None)
        if entry.origin == RUN_TIME or file is None:
            return None
        top = Path(file)
        for source in sorted(top.parent.rglob("*.py")) if top.stem == "__init__" else [top]:
            digest.update(source.read_bytes())
    return f"{entry.origin} {digest.hexdigest()}"
