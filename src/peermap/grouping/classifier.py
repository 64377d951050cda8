"""One date's classification: choose, form, correct, number and describe the groups."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from peermap.core.errors import InputError
from peermap.core.protocols import UNPLACED, Labels
from peermap.data.dataset import Dataset
from peermap.data.notes import listed
from peermap.engine.cache import Cache
from peermap.engine.candidates import Grid
from peermap.engine.recall import Arrays, recall_or_run
from peermap.engine.selection import Decision
from peermap.engine.workers import THIS_PROCESS, Workers
from peermap.grouping import fitting
from peermap.grouping.closeness import centres
from peermap.grouping.codes import (
    Coding,
    as_fitted,
    give_codes,
    group_numbers,
    level_names,
    names_by_number,
)
from peermap.grouping.confidence import confidence
from peermap.grouping.levels import UNBOUNDED, Bounds, Shape
from peermap.grouping.naming import name_groups
from peermap.grouping.peers import nearest_peers
from peermap.grouping.points import Points
from peermap.grouping.previous import Previous
from peermap.grouping.result import Classification
from peermap.registry.method import Method

PEERS_KEPT = 10
MOST_GROUPS_TRIED = 30
FEW_RETURNS = 100


@dataclass(frozen=True, eq=False, kw_only=True)
class Grouped:
    """One date's groups, as in `Classification`. The `points` lack the excluded companies."""

    as_of: pd.Timestamp | None
    points: Points
    levels: pd.DataFrame
    coding: Coding
    code_names: pd.Series
    own_names: dict[str, str]
    industry_words: pd.DataFrame | None
    decision: Decision | None
    notes: tuple[str, ...]

    @property
    def groups(self) -> pd.Series:
        """From company to the number of its finest group."""
        return group_numbers(self.levels.iloc[:, -1], self.coding.issued)

    @property
    def names(self) -> pd.Series:
        """From the number of a finest group to its name."""
        return names_by_number(self.levels.iloc[:, -1], self.coding.issued, self.code_names)


@dataclass(frozen=True, kw_only=True)
class Classifier:
    """What stays the same from one refit to the next.

    Attributes
    ----------
    training
        How many of the latest returns are used.
    levels
        The numbers of nested groups, coarsest first; None for flat groups at the method's counts.
    bounds
        For each level, the fewest and the most companies in a group.
    steady
        Whether earlier groups are updated, as opposed to only lending their codes.
    names
        The user's own names by code. An empty one takes back an earlier name.
    cache
        Where groups are kept for the next run, if anywhere.
    """

    method: Method
    training: int
    seed: int
    workers: Workers
    levels: tuple[int, ...] | None = None
    bounds: tuple[Bounds, ...] = (UNBOUNDED,)
    steady: bool = False
    names: Mapping[str, str] = field(default_factory=dict)
    cache: Cache | None = None

    def points(self, dataset: Dataset) -> Points:
        """What is clustered on the dataset's date."""
        return fitting.latest_points(dataset, self.method.preparation, self.training)

    def classify_in_turn(
        self, datasets: Iterable[Dataset], previous: Previous | None
    ) -> list[Classification]:
        """Classify at each date, carrying on from the one before, and at first from `previous`."""
        results = []
        for dataset in datasets:
            results.append(self.classify(dataset, self.points(dataset), previous))
            previous = Previous.of(results[-1])
        return results

    def group(self, dataset: Dataset, points: Points, previous: Previous | None = None) -> Grouped:
        """Group the dataset's points, carrying on the codes and names of `previous`."""
        labels, notes, decision = self._form(dataset, points, previous)
        if previous is None:
            coding = give_codes(labels, [None] * labels.shape[1], ())
        else:
            earlier = previous.counterparts(tuple(labels.nunique()))
            coding = give_codes(labels, earlier, previous.codes["code"].tolist())
        levels = dataset.corrections.apply_to_levels(coding.levels, dataset.date)
        if levels.empty:
            raise InputError("The corrections exclude every company.")
        kept = fitting.without_excluded(points, dataset)
        industries = dataset.industries
        words = industries.labels(levels.index, dataset.date) if industries else None
        own_names = self._own_names(coding, previous)
        data_notes = fitting.uncorrected(dataset).notes(levels.index, self.training)
        data_notes += dataset.corrections.notes(coding.levels.index, dataset.date)
        return Grouped(
            as_of=dataset.dates[-1] if dataset.has_returns else dataset.date,
            points=kept,
            levels=levels,
            coding=coding,
            code_names=_code_names(levels, kept, words, own_names, coding, previous),
            own_names=own_names,
            industry_words=words,
            decision=decision,
            notes=(*data_notes, *_sample_notes(kept), *notes),
        )

    def classify(
        self, dataset: Dataset, points: Points, previous: Previous | None = None
    ) -> Classification:
        """As `group`, with every company's confidence and peers, which can take as long again."""
        grouped = self.group(dataset, points, previous)
        levels = grouped.levels
        kept = grouped.points
        table = kept.table.to_numpy()
        finest = pd.factorize(levels.iloc[:, -1])[0]
        filled = np.where(kept.known, table, centres(table, finest)[finest])
        n_days = 0 if kept.universe.window is None else len(kept.universe.window)
        firmness = {
            level: confidence(
                filled, kept.known, pd.factorize(codes)[0], n_days=n_days, seed=self.seed
            )
            for level, codes in levels.items()
        }
        words = grouped.industry_words
        return Classification(
            as_of=grouped.as_of,
            known_on=dataset.date,
            levels=levels,
            fitted=grouped.coding.levels,
            level_confidence=pd.DataFrame(firmness, levels.index),
            code_names=grouped.code_names,
            own_names=pd.Series(grouped.own_names, dtype=str),
            issued=grouped.coding.issued,
            peers=nearest_peers(kept, levels.index, PEERS_KEPT),
            features=pd.DataFrame(filled, levels.index, copy=False),
            industry_levels=None if words is None else _with_codes(words, dataset),
            company_names=dataset.company_names,
            notes=grouped.notes,
            method=self.method.name,
            seed=self.seed,
            left_out=kept.universe.left_out,
            candidates=None if grouped.decision is None else grouped.decision.candidates,
            corrections=dataset.corrections,
        )

    def _form(
        self, dataset: Dataset, points: Points, previous: Previous | None
    ) -> tuple[pd.DataFrame, list[str], Decision | None]:
        """Labels by company and level, notes on how they were formed, and any choice made."""
        grid, decision = self._choose(dataset, points)
        notes = [] if decision is None else [_choice_note(decision, dataset.has_returns)]
        shape = self._shape(grid.n_groups[0])
        companies = points.universe.companies.rename("company")
        earlier = np.full((len(shape.counts), len(companies)), UNPLACED)
        if self.steady and previous is not None:
            for row, before in enumerate(previous.counterparts(shape.counts)):
                count = shape.counts[row]
                if before is not None and before.nunique() == count:
                    earlier[row] = pd.factorize(before.reindex(companies))[0]
                else:
                    notes.append(f"No earlier level had {count} groups, so these start afresh.")
        task = (points, grid, self.seed, shape, earlier)
        [formed] = recall_or_run(_form_levels, _Formed, [task], "", THIS_PROCESS, self.cache)
        levels = pd.DataFrame(formed.labels.T, companies, level_names(len(shape.counts)))
        return levels, notes, decision

    def _choose(self, dataset: Dataset, points: Points) -> tuple[Grid, Decision | None]:
        """The grid of one embedder, clusterer and finest count; chosen, if there are several."""
        n_companies = int(points.universe.established.sum())
        grid = self._grid(n_companies, points)
        count = grid.n_groups[0]
        decision = None
        n_choices = len(grid.n_groups) * len(grid.embedders) * len(grid.clusterers)
        if self.method.counts is None or n_choices > 1:
            fold = fitting.validation_fold(dataset, points, self.method.preparation, self.training)
            grid = self._grid(min(n_companies, len(fold.features)), points)
            screening = _for_screening(grid)
            decision = fitting.choose(fold, screening, points.universe, self.seed, self.workers)
            count = int(decision.candidates.loc[decision.best(), "groups"])
        [winner] = fitting.winning_grids(grid, (count,), decision)
        return winner, decision

    def _grid(self, n_companies: int, points: Points) -> Grid:
        """The candidates whose number of groups can meet the bounds."""
        grid = self.method.grid(n_companies, fitting.usual_counts(n_companies, MOST_GROUPS_TRIED))
        established = points.universe.established
        faults = {
            count: self._shape(count).fault(int(established.sum()), len(established))
            for count in grid.n_groups
        }
        if all(faults.values()):
            raise InputError(faults[grid.n_groups[-1]])
        return replace(grid, n_groups=tuple(count for count in faults if not faults[count]))

    def _shape(self, finest_count: int) -> Shape:
        return Shape(self.levels or (finest_count,), self.bounds)

    def _own_names(self, coding: Coding, previous: Previous | None) -> dict[str, str]:
        """The user's names for the groups that exist: those carried on, and those given now."""
        earlier = {} if previous is None else previous.names("own_name")
        names = {coding.heirs[code]: name for code, name in earlier.items() if code in coding.heirs}
        for code, name in self.names.items():
            fitted = as_fitted(code)
            names[coding.heirs.get(fitted, fitted)] = name
        in_use = set(coding.levels.to_numpy().flat)
        return {code: name for code, name in names.items() if name and code in in_use}


@dataclass(frozen=True)
class _Formed(Arrays):
    labels: Labels


def _form_levels(points: Points, grid: Grid, seed: int, shape: Shape, earlier: Labels) -> _Formed:
    [labels] = fitting.form_levels(points, grid, seed, [shape], earlier)
    return _Formed(labels=labels, causes=[])


def _code_names(
    levels: pd.DataFrame,
    points: Points,
    industries: pd.DataFrame | None,
    own_names: Mapping[str, str],
    coding: Coding,
    previous: Previous | None,
) -> pd.Series:
    """The name of every code in `levels`: the user's own, or else one that is true of it."""
    before = {} if previous is None else previous.names("name")
    before |= {coding.heirs[code]: name for code, name in before.items() if code in coding.heirs}
    table = points.table.to_numpy()
    names: dict[str, str] = {}
    for _, codes in levels.items():
        labels = pd.factorize(codes)[0]
        typical = pd.Series(
            -((table - centres(table, labels)[labels]) ** 2).sum(axis=1), codes.index
        )
        typical = typical.where(points.universe.established, -np.inf)
        names |= name_groups(codes, typical, industries, before)
    names = {code: own_names.get(as_fitted(code), name) for code, name in sorted(names.items())}
    return pd.Series(names, name="name").rename_axis("code")


def _with_codes(labels: pd.DataFrame, dataset: Dataset) -> pd.DataFrame:
    codes = dataset.industry_levels(labels.index)
    return labels.join(codes.drop(columns=labels.columns, errors="ignore"))


def _for_screening(grid: Grid) -> Grid:
    """Where only the number of groups is open, a clusterer's quick form will do."""
    if grid.candidates_per_count > 1:
        return grid
    return replace(grid, clusterers=(grid.clusterers[0].for_screening(),))


def _sample_notes(points: Points) -> list[str]:
    universe = points.universe
    notes = []
    if universe.window is not None:
        dates = universe.window.index
        note = f"Formed on {len(dates):,} returns, {dates[0]:%Y-%m-%d} to {dates[-1]:%Y-%m-%d}."
        if len(dates) < FEW_RETURNS:
            note += " So few make noisy groups."
        notes.append(note)
    notes += points.notes
    notes += short_history_notes(points, universe.companies)
    for reason, companies in universe.left_out.groupby(universe.left_out):
        notes.append(f"Left out ({reason}): {listed(companies.index)}.")
    return notes


def short_history_notes(points: Points, companies: pd.Index) -> list[str]:
    """Name those of the `companies` that were too new to help form the groups."""
    universe = points.universe
    newcomers = universe.companies[~universe.established & universe.companies.isin(companies)]
    if newcomers.empty:
        return []
    return [f"Short history, so placed in the nearest group: {listed(newcomers)}."]


def _choice_note(decision: Decision, has_returns: bool) -> str:
    candidates = decision.candidates
    best = candidates.loc[decision.best()]
    counts = candidates["groups"]
    varied = [best[kind] for kind in ("embedder", "clusterer") if candidates[kind].nunique() > 1]
    chosen = ", ".join([f"{best.groups} groups", *varied])
    score = "peer R² on held-out returns" if has_returns else "silhouette, in sample"
    note = f"Chose {chosen} among {len(candidates):,} candidates by {score} ({best.score:.3f})."
    if has_returns and best.score <= 0:
        note += " No candidate's peers moved together there, so the groups may be noise."
    elif best.groups == counts.max() and counts.nunique() > 1:
        note += " That is the most tried, and more may fit better."
    if failed := candidates["score"].isna().sum():
        note += f" {failed:,} failed. {' '.join(decision.causes[:1])}"
    return note
