"""A way to form groups: how data become points, and how those are mapped and clustered."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from numbers import Real
from pathlib import Path
from typing import Any

import numpy as np

from peermap.core.counts import check_count, read_counts
from peermap.core.errors import InputError
from peermap.core.limits import largest_perplexity
from peermap.core.plugin import Plugin
from peermap.core.types import (
    Counts,
    Features,
    Numbers,
    Options,
    PluginSpec,
    PluginSpecs,
    TableSource,
)
from peermap.embedders.features import FEATURES
from peermap.engine.candidates import Grid
from peermap.registry.catalogue import plain_name
from peermap.registry.making import PluginFactory, as_list

# Where one map must do for the paper's grid of them.
SINGLE_PERPLEXITY = 13


@dataclass(frozen=True)
class Steps:
    """A method's three steps, as a user names them."""

    scaling: str
    embedder: PluginSpecs
    clusterer: PluginSpecs


PRESETS = {
    "default": Steps("cleaned", "none", "comovement"),
    "paper": Steps("raw", "tsne", "specc"),
}


@dataclass(frozen=True)
class Preparation:
    """How returns and features become the points that an embedder sees.

    Attributes
    ----------
    scaling
        A name in `embedders.features.FEATURES`.
    feature_weight
        The say of a table of features beside the returns, from 0 to 1.
    remove_factors
        Leading principal components that are taken out of the returns first.
    """

    scaling: str
    feature_weight: float = 0.5
    remove_factors: int = 0

    def __post_init__(self) -> None:
        if not (isinstance(self.feature_weight, Real) and 0 <= self.feature_weight <= 1):
            raise InputError(f"`feature_weight` runs from 0 to 1, not {self.feature_weight!r}.")
        check_count(self.remove_factors, "`remove_factors`", least=0)


@dataclass(frozen=True, kw_only=True)
class Method:
    """A method with its plugins made and its settings checked. `make_method` makes one.

    Attributes
    ----------
    counts
        The numbers of groups that were asked for, if any were.
    perplexities
        Go to every embedder that has a setting ``perplexity``.
    perplexities_are_asked
        Only perplexities that the user did not ask for are fitted to a small market.
    """

    name: str
    preparation: Preparation
    embedder: PluginSpecs
    clusterers: tuple[Plugin, ...]
    counts: tuple[int, ...] | None
    perplexities: tuple[float, ...]
    perplexities_are_asked: bool
    restarts: int
    factory: PluginFactory

    @cached_property
    def embedders(self) -> tuple[Plugin, ...]:
        """The embedders for a market that is large enough for every perplexity."""
        return self._embedders_with(self.perplexities)

    @property
    def plugins(self) -> tuple[Plugin, ...]:
        return (*self.embedders, *self.clusterers)

    @property
    def perplexities_used(self) -> list[float]:
        """The embedders' own perplexities; empty if none of them has such a setting."""
        settings = [embedder.settings for embedder in self.embedders]
        return sorted({own["perplexity"] for own in settings if "perplexity" in own})

    @property
    def ignores_perplexities(self) -> bool:
        """Whether perplexities were asked for that no embedder takes."""
        return self.perplexities_are_asked and not self.perplexities_used

    @property
    def notes(self) -> list[str]:
        if self.ignores_perplexities:
            return ["No embedder of this method has a perplexity, so `perplexities` did nothing."]
        return []

    @property
    def settings(self) -> dict[str, object]:
        """What a manifest records, beside the plugins."""
        return {
            "method": self.name,
            "features": self.preparation.scaling,
            "feature_weight": self.preparation.feature_weight,
            "remove_factors": self.preparation.remove_factors,
            "groups": self.counts and list(self.counts),
            "perplexities": self.perplexities_used,
            "restarts": self.restarts,
        }

    def refuse_ignored_perplexities(self) -> None:
        if self.ignores_perplexities:
            raise InputError("`perplexities` are for t-SNE, which this method does not use.")

    def grid(self, n_companies: int, usual_counts: Iterable[int]) -> Grid:
        """The candidates for this many companies, checked. Counts that were asked for win."""
        perplexities: Sequence[float] = self.perplexities
        if perplexities and not self.perplexities_are_asked:
            largest = max(largest_perplexity(n_companies), 1)
            perplexities = [value for value in perplexities if value <= largest] or [largest]
        counts = self.counts or tuple(usual_counts)
        embedders = self.embedders
        if tuple(perplexities) != self.perplexities:
            embedders = self._embedders_with(perplexities)
        grid = Grid(embedders, self.clusterers, counts, self.restarts)
        grid.check(n_companies)
        return grid

    def _embedders_with(self, perplexities: Sequence[float]) -> tuple[Plugin, ...]:
        context = {"perplexity": list(perplexities)} if perplexities else {}
        return self.factory.make_all("embedder", self.embedder, **context)


def make_method(
    factory: PluginFactory,
    method: PluginSpec,
    *,
    features: Features | None = None,
    embedder: PluginSpecs | None = None,
    clusterer: PluginSpecs | None = None,
    n_groups: Counts | None = None,
    perplexities: Numbers | None = None,
    restarts: int | None = None,
    feature_weight: float = 0.5,
    remove_factors: int = 0,
    usual_perplexities: Sequence[float] = (SINGLE_PERPLEXITY,),
) -> Method:
    """Read the keywords that every workflow shares.

    `method` is a preset, steps joined by ``+`` that each replace one of the default's, or a
    clusterer object. `features` (if it names a scaling), `embedder` and `clusterer` then replace a
    step of that. Call ``factory.refuse_unused_options()`` once the run's other plugins are made.
    """
    steps = _read_steps(method, factory)
    scaling = features if _is_scaling(features) else None
    replacements = {"scaling": scaling, "embedder": embedder, "clusterer": clusterer}
    given: dict = {step: spec for step, spec in replacements.items() if spec is not None}
    steps = replace(steps, **given)
    restarts = 1 if restarts is None else restarts
    check_count(restarts, "`restarts`")
    made = Method(
        name=_name([method, *given.values()], factory),
        preparation=Preparation(steps.scaling, feature_weight, remove_factors),
        embedder=steps.embedder,
        clusterers=factory.make_all("clusterer", steps.clusterer),
        counts=None if n_groups is None else tuple(read_counts(n_groups)),
        perplexities=_read_perplexities(perplexities) or tuple(usual_perplexities),
        perplexities_are_asked=perplexities is not None,
        restarts=restarts,
        factory=factory,
    )
    if not made.embedders or not made.clusterers:
        raise InputError("A method needs an embedder and a clusterer.")
    return made


def sole_method(method: PluginSpec, options: Options | None, **steps: Any) -> Method:
    """As `make_method`, for a run that has no other plugin to take any of the `options`."""
    made = make_method(PluginFactory(options), method, **steps)
    made.factory.refuse_unused_options()
    return made


def feature_table(features: Features | None) -> TableSource | None:
    """The table that `features` stands for, unless it names a scaling."""
    if _is_scaling(features):
        return None
    if isinstance(features, str) and not Path(features).expanduser().exists():
        raise InputError(
            f"Unknown features '{features}': there is no such file. Give a table, or choose from: "
            f"{', '.join(FEATURES)}."
        )
    return features


def _is_scaling(features: Features | None) -> bool:
    return isinstance(features, str) and features in FEATURES


def _read_perplexities(perplexities: Numbers | None) -> tuple[float, ...]:
    if perplexities is None:
        return ()
    values = list(perplexities) if isinstance(perplexities, Iterable) else [perplexities]
    if not values or not all(isinstance(value, Real) for value in values):
        raise InputError(f"`perplexities` must be one or more numbers, not {perplexities!r}.")
    return tuple(np.unique(np.array(values, dtype=float)).tolist())


def _read_steps(method: PluginSpec, factory: PluginFactory) -> Steps:
    steps = PRESETS["default"]
    if not isinstance(method, str):
        return replace(steps, clusterer=method)
    for part in method.split("+"):
        steps = replace(steps, **_steps_named(part.strip(), factory))
    return steps


def _steps_named(part: str, factory: PluginFactory) -> Mapping[str, str]:
    if part == "default":
        return {}
    if part in PRESETS:
        return vars(PRESETS[part])
    if part in FEATURES:
        return {"scaling": part}
    entries = [e for e in factory.catalogue.entries if e.kind in ("embedder", "clusterer")]
    for entry in entries:
        if plain_name(entry.name) == plain_name(part):
            return {entry.kind: part}
    known = ", ".join([*PRESETS, *FEATURES, *(entry.name for entry in entries)])
    raise InputError(f"Unknown method '{part}'. Give one of these, or join some with +: {known}.")


def _name(parts: Sequence[PluginSpecs], factory: PluginFactory) -> str:
    """Such as ``paper+ward`` or ``pca+ward/kmeans``. An object goes by its registered name."""

    def shown(spec: PluginSpec) -> str:
        if isinstance(spec, str):
            return spec
        registered = (entry.name for entry in factory.catalogue.entries if entry.is_class_of(spec))
        return next(registered, type(spec).__name__)

    names = ["/".join(map(shown, as_list(specs))) for specs in parts]
    return "+".join(names).removeprefix("default+")
