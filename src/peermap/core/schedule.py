"""Which rows of a panel train, validate and test."""

from dataclasses import dataclass

from peermap.core.errors import InputError


@dataclass(frozen=True)
class Schedule:
    """Window lengths in rows of returns. The defaults are the paper's.

    Attributes
    ----------
    training, validation
        Groups are formed on `training` rows and compared on the `validation` rows after them.
    estimation
        Portfolio weights come from this many rows before they are used.
    refit, rebalance
        Rows for which a grouping stands, and rows between trades.
    folds
        Forward folds whose validation scores are averaged.
    """

    training: int = 1260
    validation: int = 252
    estimation: int = 504
    refit: int = 252
    rebalance: int = 1
    folds: int = 1

    def __post_init__(self) -> None:
        if self.estimation > self.training:
            raise InputError(
                f"The estimation window ({self.estimation}) must fit in the training window "
                f"({self.training}). Shorten it with --estimation."
            )

    @property
    def history(self) -> int:
        """Rows that a refit needs before its first test day."""
        return self.training + self.folds * self.validation

    def test_blocks(self, n_rows: int, shortest_test: int = 2) -> list[range]:
        """The rows that each refit is tested on."""
        needed = self.history + shortest_test
        if n_rows < needed:
            raise InputError(
                f"The sample is too short: {self.training:,} training + "
                f"{self.folds * self.validation:,} validation + at least {shortest_test} test "
                f"returns = {needed:,}, but it has {n_rows:,}. Give {needed - n_rows:,} more "
                "rows, or shorten --training or --validation."
            )
        starts = range(self.history, n_rows, self.refit)
        return [range(start, min(start + self.refit, n_rows)) for start in starts]

    def fold_rows(self, first_test_row: int) -> list[tuple[slice, slice]]:
        """Training and validation rows of a refit's folds, oldest first."""
        splits = range(
            first_test_row - self.folds * self.validation, first_test_row, self.validation
        )
        return [
            (slice(split - self.training, split), slice(split, split + self.validation))
            for split in splits
        ]
