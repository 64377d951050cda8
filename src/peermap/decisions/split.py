"""What both ways of splitting the data give: folds that choose, and a test that only scores."""

from dataclasses import dataclass, field, replace

import pandas as pd

from peermap.data.corrections import Corrections
from peermap.data.dataset import Dataset
from peermap.data.universe import Universe
from peermap.engine.candidates import Fold
from peermap.grouping.points import Points, make_points
from peermap.registry.method import Preparation


@dataclass(frozen=True, kw_only=True)
class Split:
    """The folds that choose, the fold that tests, and what to tell the user about them.

    Attributes
    ----------
    test_corrections
        The corrections that were known when the test began.
    settings
        The sizes of the split, for the manifest.
    tables
        What the split holds that `dataset` does not, for the run's id.
    closest_peers
        For each company that is in the test for its halt, the one whose group it joins if the
        winner gives it none.
    """

    dataset: Dataset
    folds: list[Fold]
    test: Fold
    test_corrections: Corrections
    is_by_company: bool
    settings: dict[str, int]
    notes: list[str]
    tables: tuple[pd.DataFrame, ...] = ()
    closest_peers: dict[str, str] = field(default_factory=dict)

    @property
    def n_rows(self) -> int | None:
        """How many of the last returns a split in time uses."""
        if self.is_by_company:
            return None
        sizes = self.settings
        return sizes["training"] + sizes["folds"] * sizes["validation"] + sizes["test"]


def universe_points(
    dataset: Dataset, universe: Universe, n_rows: int, preparation: Preparation
) -> Points:
    """What is clustered. A move across a gap is earned, but shows no co-movement: it is left 0."""
    window = dataset.single_period_returns.tail(n_rows)[universe.companies].fillna(0.0)
    return make_points(dataset, replace(universe, window=window), preparation)
