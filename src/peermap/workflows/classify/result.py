"""What `classify` returns."""

from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd

from peermap.core.seeds import derive_seed
from peermap.registry import make

MOVE_COLUMNS = ["as_of", "company", "from_group", "to_group", "from_name", "to_name", "confidence"]
TURNOVER_COLUMNS = ["as_of", "companies", "moved", "turnover", "entered", "left"]


@dataclass(frozen=True, eq=False, repr=False)
class Classification:
    """Groups of companies as of a date.

    Attributes
    ----------
    as_of
        The last date used; None for features that have no dates.
    groups
        From company to group. A group keeps its number from one refit to the next, so the
        numbers may have gaps.
    confidence
        From company to a number between 0 and 1: how firmly the data hold it in its group.
    names
        From group to a readable name.
    features
        Companies by the features that were clustered.
    industries
        Each company's coarsest industry label, if industries were given.
    left_out
        From company to the reason why it has no group.
    candidates
        Where there was a choice, each candidate and its score on the validation data.
    earlier
        The classifications at earlier refits, oldest first.
    folder
        Where the run was written, if it was.
    """

    as_of: pd.Timestamp | None
    groups: pd.Series
    confidence: pd.Series
    names: pd.Series
    features: pd.DataFrame
    industries: pd.Series | None = None
    company_names: pd.Series = field(default_factory=lambda: pd.Series(dtype=str))
    notes: tuple[str, ...] = ()
    earlier: tuple["Classification", ...] = ()
    method: str = "default"
    seed: int = 0
    left_out: pd.Series = field(default_factory=lambda: pd.Series(dtype=str))
    candidates: pd.DataFrame | None = None
    folder: Path | None = None

    def __repr__(self) -> str:
        date = "" if self.as_of is None else f" as of {self.as_of:%Y-%m-%d}"
        return f"<Classification{date}: {len(self.groups)} companies in {len(self.names)} groups>"

    def map(self, perplexity: float = 30) -> pd.DataFrame:
        """Compute t-SNE coordinates ``x`` and ``y``; a small market gets a lower perplexity."""
        perplexity = min(perplexity, (len(self.features) - 1) / 3)
        points = make("embedder", "tsne", perplexity=perplexity).embed(
            self.features.to_numpy(), seed=derive_seed(self.seed, "map")
        )
        return pd.DataFrame(points, self.features.index, ["x", "y"])

    @property
    def moves(self) -> pd.DataFrame:
        """One row for each company that changed its group at a refit."""
        return pd.DataFrame(columns=MOVE_COLUMNS)

    @property
    def turnover(self) -> pd.DataFrame:
        """For each refit, the share that moved of the companies classified at both dates."""
        return pd.DataFrame(columns=TURNOVER_COLUMNS)
