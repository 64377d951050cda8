"""What `classify` returns."""

from dataclasses import dataclass, field
from functools import cached_property

import pandas as pd

from peermap.core.limits import largest_perplexity
from peermap.core.threads import one_thread
from peermap.data.corrections import Corrections
from peermap.grouping import identity
from peermap.grouping.codes import depth, group_numbers, names_by_number
from peermap.grouping.fitting import map_seed
from peermap.registry import make
from peermap.runs.result import Result


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Classification(Result):
    """Groups of companies as of a date.

    Attributes
    ----------
    as_of
        The last date used; None for features that have no dates.
    known_on
        The day whose corrections and industries hold: after `as_of`, if it has no prices.
    levels
        Companies by levels, coarsest first, after any corrections. A code such as ``G03.01`` starts
        with its parent's, and lasts from one refit to the next. Flat groups are one level.
    fitted
        The same before any correction, with the excluded companies. No correction changes it.
    level_confidence
        Companies by levels: the chance of staying with the same peers when the days are resampled.
    code_names, own_names
        From code to name, at every level; and those of the names that the user gave.
    issued
        Every code that the scheme has used, oldest first.
    peers
        Each company's ten nearest, in any group: ``company``, ``rank``, ``peer``, ``similarity``.
    features
        Companies by the features that were clustered. A gap holds the group's mean.
    industry_levels
        Companies by the industries' labels, coarsest first, and then their codes; or None.
    left_out
        From company to the reason why it has no group.
    candidates
        Where there was a choice, each candidate and its score on the validation data.
    earlier
        The classifications at earlier refits, oldest first.
    previous, previous_scheme
        The `table` and the `scheme` of the run that this one carries on from, if any.

    Examples
    --------
    >>> import peermap
    >>> result = peermap.classify(peermap.simulate_market(30, 300, 3).returns, 3)
    >>> result.summary["companies"].tolist()
    [10, 10, 10]
    """

    as_of: pd.Timestamp | None
    known_on: pd.Timestamp | None = None
    levels: pd.DataFrame
    fitted: pd.DataFrame
    level_confidence: pd.DataFrame
    code_names: pd.Series
    issued: tuple[str, ...]
    peers: pd.DataFrame
    features: pd.DataFrame
    own_names: pd.Series = field(default_factory=lambda: pd.Series(dtype=str))
    industry_levels: pd.DataFrame | None = None
    company_names: pd.Series = field(default_factory=lambda: pd.Series(dtype=str))
    earlier: tuple["Classification", ...] = ()
    method: str = "default"
    seed: int = 0
    left_out: pd.Series = field(default_factory=lambda: pd.Series(dtype=str))
    candidates: pd.DataFrame | None = None
    corrections: Corrections | None = None
    previous: pd.DataFrame | None = None
    previous_scheme: pd.DataFrame | None = None

    def headlines(self) -> list[str]:
        date = "" if self.as_of is None else f" as of {self.as_of:%Y-%m-%d}"
        *coarser, finest = map(str, self.levels.nunique())
        counts = f"{', '.join(coarser)} and {finest} nested" if coarser else finest
        return [f"{len(self.levels):,} companies in {counts} groups{date}."]

    def overview(self) -> pd.DataFrame:
        if self.levels.shape[1] == 1:
            return self.summary
        in_use = self.codes.query("companies > 0").sort_values("code", ignore_index=True)
        return in_use[["code", "name", "companies", "confidence"]]

    def tables(self) -> dict[str, pd.DataFrame]:
        tables = {
            "groups": self.table,
            "summary": self.summary,
            "scheme": self.scheme,
            "codes": self.codes,
            "fitted": self.fitted.reset_index(),
            "left_out": self.left_out.rename_axis("company").reset_index(),
            "candidates": self.candidates,
            "moves": self.moves,
            "turnover": self.turnover,
        }
        if self.earlier:
            tables["history"] = pd.concat([refit.table for refit in (*self.earlier, self)])
        return {name: table for name, table in tables.items() if table is not None and len(table)}

    def map(self, perplexity: float = 30) -> pd.DataFrame:
        """Compute t-SNE coordinates ``x`` and ``y``; a small market gets a lower perplexity."""
        perplexity = min(perplexity, max(largest_perplexity(len(self.features)), 1))
        tsne = make("embedder", "tsne", perplexity=perplexity)
        with one_thread():
            points = tsne.embed(self.features.to_numpy(), seed=map_seed(self.seed))
        return pd.DataFrame(points, self.features.index, ["x", "y"])

    @cached_property
    def groups(self) -> pd.Series:
        """From company to the lasting number of its finest group. The numbers may have gaps."""
        return group_numbers(self.levels.iloc[:, -1], self.issued)

    @property
    def names(self) -> pd.Series:
        """From the number of a finest group to its name."""
        return names_by_number(self.levels.iloc[:, -1], self.issued, self.code_names)

    @property
    def confidence(self) -> pd.Series:
        """The finest level of `level_confidence`."""
        return self.level_confidence.iloc[:, -1].rename("confidence")

    @property
    def industries(self) -> pd.Series | None:
        """Each company's coarsest industry label, if industries were given."""
        return None if self.industry_levels is None else self.industry_levels.iloc[:, 0]

    @property
    def table(self) -> pd.DataFrame:
        """One row for each company: its finest group, with name and confidence, and its codes."""
        columns = {
            "group": self.groups,
            "name": self.groups.map(self.names),
            "confidence": self.confidence,
        }
        if len(self.company_names):
            columns["company_name"] = self.company_names.reindex(self.groups.index)
        if self.industries is not None:
            columns["industry"] = self.industries
        columns |= dict(self.levels.items())
        for level in self.levels.columns[:-1]:
            columns[f"{level}_name"] = self.levels[level].map(self.code_names)
            columns[f"{level}_confidence"] = self.level_confidence[level]
        table = pd.DataFrame(columns).rename_axis("company").reset_index()
        table.insert(0, "as_of", pd.NaT if self.as_of is None else self.as_of)
        return table

    @property
    def summary(self) -> pd.DataFrame:
        """One row for each finest group: its name, size, mean confidence and code."""
        return self.table.groupby(["group", "name"], as_index=False).agg(
            companies=("company", "size"),
            confidence=("confidence", "mean"),
            code=(self.levels.columns[-1], "first"),
        )

    @property
    def codes(self) -> pd.DataFrame:
        """One row for each code ever issued, oldest first; a retired one has no companies."""
        by_code = self.level_confidence.stack().groupby(self.levels.stack())
        table = pd.DataFrame({"code": list(dict.fromkeys([*self.issued, *self.code_names.index]))})
        codes = table["code"]
        return table.assign(
            level=codes.map(depth),
            name=codes.map(self.code_names),
            companies=codes.map(by_code.size()).fillna(0).astype(int),
            confidence=codes.map(by_code.mean()),
            own_name=codes.map(self.own_names),
        )

    @property
    def scheme(self) -> pd.DataFrame:
        """Each company's codes at every refit, from ``start`` to ``end``, as `industries` takes."""
        parts = [refit._dated_codes() for refit in (*self.earlier, self)]
        before = self.previous_scheme
        # Codes of another depth are another scheme.
        if before is not None and before.columns.equals(parts[0].columns):
            parts.insert(0, before[before["start"] < parts[0]["start"].iloc[0]])
        scheme = pd.concat([part for part in parts if len(part)], ignore_index=True)
        starts = pd.DatetimeIndex(scheme["start"].unique())
        ends = pd.Series(starts, starts).shift(-1) - pd.Timedelta(days=1)
        return scheme.assign(end=ends.reindex(scheme["start"]).to_numpy())

    @property
    def moves(self) -> pd.DataFrame:
        """One row for each company that changed its group at a refit."""
        return identity.moves(self._refit_tables())

    @property
    def turnover(self) -> pd.DataFrame:
        """For each refit, the share that moved of the companies classified at both dates."""
        return identity.turnover(self._refit_tables())

    def _dated_codes(self) -> pd.DataFrame:
        table = self.levels.add_prefix("industry_")
        for number, (_, codes) in enumerate(self.levels.items(), start=1):
            table[f"name_{number}"] = codes.map(self.code_names)
        table.insert(0, "start", pd.NaT if self.as_of is None else self.as_of)
        table.insert(1, "end", pd.NaT)
        return table.reset_index()

    def _refit_tables(self) -> list[pd.DataFrame]:
        first = [] if self.previous is None else [self.previous]
        return [*first, *(refit.table for refit in (*self.earlier, self))]
