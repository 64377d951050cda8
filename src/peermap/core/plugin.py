"""The guarded door to a plugin: it gets copies, and what it returns is checked."""

import inspect
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from peermap.core.errors import InputError, PluginError
from peermap.core.groups import renumber
from peermap.core.protocols import (
    FAILED,
    NOISE,
    OWN_COUNT,
    BatchedPortfolioModel,
    Clusterer,
    Floats,
    Labels,
)

OWN_OBJECT = "your own object"


class BrokenContractError(PluginError):
    """A plugin answered in the wrong form, as opposed to finding no answer."""


@dataclass(frozen=True)
class Plugin:
    """An object made by a plugin, with the name by which errors and manifests know it.

    Attributes
    ----------
    fingerprint
        Identifies the code behind the object. It is None for an object that the user made,
        whose results are therefore never cached.
    """

    kind: str
    name: str
    instance: Any
    settings: Mapping[str, Any] = field(default_factory=dict)
    origin: str = OWN_OBJECT
    fingerprint: str | None = None

    @property
    def label(self) -> str:
        """The name and settings, such as ``tsne(perplexity=13)``."""
        if not self.settings:
            return self.name
        shown = [f"{key}={_show(value)}" for key, value in sorted(self.settings.items())]
        return f"{self.name}({', '.join(shown)})"

    def __str__(self) -> str:
        return f"The {self.kind} '{self.label}' ({self.origin})"

    @property
    def is_built_in(self) -> bool:
        """Whether it comes with peermap."""
        return self.origin.startswith("peermap ")

    @property
    def is_self_contained(self) -> bool:
        """Whether it is built in and holds only plain settings, so that no edit can change it."""
        return self.is_built_in and all(map(_is_plain, vars(self.instance).values()))

    @property
    def is_batched(self) -> bool:
        """Whether a portfolio model can work from means and covariances."""
        return isinstance(self.instance, BatchedPortfolioModel) and not self.weights_companies

    @property
    def weights_companies(self) -> bool:
        """Whether a portfolio model weights single companies, as opposed to groups."""
        return hasattr(self.instance, "allocate")

    @property
    def required_features(self) -> tuple[str, ...]:
        """The features that a portfolio model cannot do without."""
        return tuple(getattr(self.instance, "requires", ()))

    @property
    def revision(self) -> int:
        """Rises when a portfolio model starts to give other weights for the same settings."""
        return int(getattr(self.instance, "revision", 1))

    @property
    def chooses_count(self) -> bool:
        """Whether a clusterer can choose its own number of groups."""
        return hasattr(self.instance, "find_groups")

    @property
    def can_update(self) -> bool:
        """Whether a clusterer can carry earlier groups forward."""
        return hasattr(self.instance, "update")

    @property
    def can_nest(self) -> bool:
        """Whether a clusterer forms nested levels itself, within bounds and near earlier ones."""
        return hasattr(self.instance, "nest")

    @property
    def shuffles_the_winner(self) -> bool:
        """Whether a benchmark's groups are the winning grouping, shuffled."""
        return bool(getattr(self.instance, "shuffles_the_winner", False))

    def takes(self, method: str, keyword: str) -> bool:
        """Whether a method of the plugin asks for an optional keyword."""
        return keyword in inspect.signature(getattr(self.instance, method)).parameters

    def for_screening(self) -> "Plugin":
        """The clusterer's quick form under the same label, or this plugin if it has none."""
        if not hasattr(self.instance, "for_screening"):
            return self
        with self.blamed():
            quick = self.instance.for_screening()
        if not isinstance(quick, Clusterer):
            raise BrokenContractError(f"{self} did not return a clusterer from for_screening().")
        if self.fingerprint is None:
            return replace(self, instance=quick)
        # The cache must not hand the quick form's groups to the full form, or the reverse.
        return replace(self, instance=quick, fingerprint=f"{self.fingerprint} for screening")

    def check(self, n_companies: int) -> None:
        """Let the plugin refuse this many companies before any long work."""
        if hasattr(self.instance, "check"):
            with self.blamed(let_through=InputError):
                self.instance.check(n_companies)

    def embed(self, features: Floats, *, seed: int) -> Floats:
        """Call an embedder."""
        with self.blamed():
            points = self.instance.embed(_copy(features), seed=seed)
        points = self._array(points, (len(features), None))
        if not np.isfinite(points).all():
            raise BrokenContractError(f"{self} returned coordinates that are not finite.")
        return points

    def partition(
        self, points: Floats, n_groups: Sequence[int], seeds: Sequence[int]
    ) -> tuple[Labels, str | None]:
        """Call a clusterer. Return labels with bad cells `FAILED`, and the first cause."""
        if n_groups[0] == OWN_COUNT:  # a grid's counts rise, so it can only come first
            own, own_cause = self._find_groups(points, seeds)
            if len(n_groups) == 1:
                return own[None], own_cause
            counted, cause = self.partition(points, n_groups[1:], seeds)
            return np.concatenate([own[None], counted]), own_cause or cause
        shape = (len(n_groups), len(seeds), len(points))
        try:
            with self.blamed():
                answer = self.instance.partition(_copy(points), list(n_groups), list(seeds))
            labels = self._labels(answer, shape)
        except PluginError as error:
            labels = np.full(shape, FAILED, dtype=np.int32)
            # One bad cell must not cost the others.
            if len(n_groups) * len(seeds) > 1 and not isinstance(error, BrokenContractError):
                for row, column in np.ndindex(shape[:2]):
                    cell, _ = self.partition(points, [n_groups[row]], [seeds[column]])
                    labels[row, column] = cell[0, 0]
            return labels, str(error)
        counts = labels.max(axis=2) + 1
        bad = (labels < 0).any(axis=2) | (counts != np.asarray(n_groups)[:, None])
        if not bad.any():
            return labels, None
        row, column = np.argwhere(bad)[0]
        labels[bad] = FAILED
        return labels, self._wrong_count(n_groups[row], counts[row, column])

    def update(self, points: Floats, fresh: Labels, earlier: Labels) -> Labels:
        """Ask a clusterer that `can_update` for as many groups as `fresh`, near to `earlier`.

        In `earlier`, -1 marks a company that had no group.
        """
        with self.blamed():
            answer = self.instance.update(_copy(points), fresh.copy(), earlier.copy())
        labels = self._labels(answer, (len(points),))
        wanted = len(np.unique(fresh))
        made = labels.max() + 1
        if (labels < 0).any() or made != wanted:
            raise BrokenContractError(self._wrong_count(wanted, made))
        return labels

    def nest(
        self,
        points: Floats,
        n_groups: Sequence[int],
        *,
        seed: int,
        bounds: Sequence[tuple[int, int]],
        earlier: Labels,
    ) -> Labels:
        """Ask a clusterer that `can_nest` for labels (levels, companies), coarsest first."""
        with self.blamed():
            answer = self.instance.nest(
                _copy(points),
                list(n_groups),
                seed=seed,
                bounds=list(bounds),
                earlier=earlier.copy(),
            )
        labels = self._labels(answer, (len(n_groups), len(points)))
        for wanted, level in zip(n_groups, labels, strict=True):
            if (level < 0).any() or level.max() + 1 != wanted:
                raise BrokenContractError(self._wrong_count(wanted, level.max() + 1))
        return labels

    def groupings(
        self,
        companies: pd.DataFrame,
        challenged: Labels | None,
        *,
        seed: int,
        date: pd.Timestamp | None = None,
    ) -> dict[str, Labels]:
        """Call a benchmark."""
        if challenged is not None:
            challenged = challenged.copy()
        dated = {"date": date} if self.takes("groupings", "date") else {}
        with self.blamed(let_through=InputError):
            rows = dict(self.instance.groupings(companies.copy(), challenged, seed=seed, **dated))
        rows = {str(name): self._labels(rows[name], (None, len(companies))) for name in rows}
        if any((labels < 0).any() for labels in rows.values()):
            raise BrokenContractError(f"{self} left a company without a group.")
        return rows

    def weights(self, returns: Floats) -> Floats:
        """Call a portfolio model on one window."""
        with self.blamed():
            weights = self.instance.weights(_copy(returns))
        return self._invested(self._array(weights, returns.shape[1:]))

    def weights_from_moments(self, means: Floats, covariances: Floats) -> Floats:
        """Call a portfolio model on one day's moments, which the caller makes afresh."""
        with self.blamed():
            weights = self.instance.weights_from_moments(means, covariances)
        return self._invested(self._array(weights, means.shape))

    def allocate(
        self, returns: pd.DataFrame, labels: Labels, held: Floats, companies: pd.DataFrame
    ) -> Floats:
        """Call a model of companies on one grouping. The arrays follow the columns of `returns`."""
        ids = returns.columns
        with self.blamed():
            answer = self.instance.allocate(
                _own_table(returns),
                pd.Series(labels.astype(int), ids, name="group"),
                held=pd.Series(_copy(held), ids, name="held"),
                companies=companies.copy(),
            )
        if not isinstance(answer, pd.Series):
            raise BrokenContractError(f"{self} did not return a Series of weights by company.")
        self._refuse_strangers(answer.index, ids)
        return self._array(answer.reindex(ids, fill_value=0.0), labels.shape)

    def allocate_many(
        self, returns: pd.DataFrame, labels: Labels, held: Floats, companies: pd.DataFrame
    ) -> Floats:
        """As `allocate`, for arrays (groupings, companies) of one day."""
        ids = returns.columns
        with self.blamed():
            answer = self.instance.allocate_many(
                _own_table(returns),
                pd.DataFrame(labels.astype(int), columns=ids),
                held=pd.DataFrame(_copy(held), columns=ids),
                companies=companies.copy(),
            )
        if not isinstance(answer, pd.DataFrame):
            raise BrokenContractError(f"{self} did not return a DataFrame of weights.")
        self._refuse_strangers(answer.columns, ids)
        return self._array(answer.reindex(columns=ids, fill_value=0.0), labels.shape)

    def score(
        self,
        train: pd.DataFrame,
        later: pd.DataFrame,
        groupings: pd.DataFrame,
        companies: pd.DataFrame | None = None,
    ) -> Floats:
        """Call an objective. A score that is not finite becomes NaN."""
        known = {}
        if companies is not None and self.takes("score", "companies"):
            known["companies"] = companies.copy()
        with self.blamed():
            scores = self.instance.score(train.copy(), later.copy(), groupings.copy(), **known)
        scores = self._array(scores, (len(groupings),))
        return np.where(np.isfinite(scores), scores, np.nan)

    @contextmanager
    def blamed(self, let_through: type[Exception] = PluginError) -> Iterator[None]:
        """Put this plugin's name on whatever goes wrong inside the block."""
        try:
            yield
        except (PluginError, let_through):
            raise
        except (Exception, SystemExit) as error:
            raise PluginError(f"{self} failed: {type(error).__name__}: {error}") from error

    def _find_groups(self, points: Floats, seeds: Sequence[int]) -> tuple[Labels, str | None]:
        """Labels (seeds, companies) with `NOISE`, or all `FAILED`; and the first cause."""
        labels = np.full((len(seeds), len(points)), FAILED, dtype=np.int32)
        if not self.chooses_count:
            return labels, f"{self} does not choose its own number of groups."
        causes = []
        for row, seed in enumerate(seeds):
            try:
                with self.blamed():
                    answer = self.instance.find_groups(_copy(points), seed=seed)
                found = self._labels(answer, (len(points),))
            except PluginError as error:
                causes.append(str(error))
                continue
            if (found < 0).all():
                causes.append(f"{self} took every company for noise.")
            else:
                labels[row] = np.where(found < 0, NOISE, found)
        return labels, next(iter(causes), None)

    def _refuse_strangers(self, weighted: pd.Index, offered: pd.Index) -> None:
        wrong = weighted[weighted.duplicated() | ~weighted.isin(offered)]
        if len(wrong):
            raise BrokenContractError(
                f"{self} gave a weight to {wrong[0]!r}, which is repeated or is not among the "
                "columns of its returns."
            )

    def _wrong_count(self, wanted: int, made: int) -> str:
        return (
            f"{self} did not put every company in one of exactly {wanted} groups (it made {made})."
        )

    def _array(self, answer: object, shape: tuple[int | None, ...]) -> Floats:
        try:
            array = np.asarray(answer, dtype=np.float64)
        except (TypeError, ValueError):
            raise BrokenContractError(f"{self} did not return an array of numbers.") from None
        if not _fits(array, shape):
            wanted = str(shape).replace("None", "any")
            raise BrokenContractError(f"{self} returned shape {array.shape}, not {wanted}.")
        return array

    def _labels(self, answer: object, shape: tuple[int | None, ...]) -> Labels:
        labels = self._array(answer, shape)
        if not ((np.abs(labels) < 2**31) & (labels == np.round(labels))).all():
            raise BrokenContractError(f"{self} returned labels that are not whole numbers.")
        return renumber(labels.astype(np.int32))

    def _invested(self, weights: Floats) -> Floats:
        # A sum of -1 is a fully invested short position. NaN, meaning no answer, passes.
        with np.errstate(invalid="ignore"):
            ones = np.ones(weights.shape[-1])  # a product sums short rows faster than sum() does
            totals = weights @ ones
            wrong = np.abs(np.abs(totals) - 1) > 1e-4 * (np.abs(weights) @ ones)
        if wrong.any():
            total = np.extract(wrong, totals)[0]
            raise BrokenContractError(f"{self} returned weights that sum to {total:.6g}, not 1.")
        return weights


def _is_plain(setting: object) -> bool:
    if isinstance(setting, Plugin):
        return setting.is_self_contained
    return setting is None or isinstance(setting, str | int | float)


def _fits(array: Floats, shape: tuple[int | None, ...]) -> bool:
    """Whether the array has this shape, in which None stands for any length above 0."""
    if array.shape == shape:
        return True
    if array.ndim != len(shape) or array.size == 0:
        return False
    return all(wanted in (None, got) for wanted, got in zip(shape, array.shape, strict=True))


def _copy(array: Floats) -> Floats:
    # A view, even a read-only one, would expose later rows through `.base`.
    return np.array(array, dtype=np.float64, order="C")


def _own_table(returns: pd.DataFrame) -> pd.DataFrame:
    # The dates are copied too, since a view of them would tell where the sample ends.
    dates = returns.index.copy(deep=True)
    return pd.DataFrame(_copy(returns.to_numpy()), dates, returns.columns, copy=False)


def _show(value: object) -> str:
    # 13 and 13.0 must give one label, since seeds derive from it.
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return str(value)
