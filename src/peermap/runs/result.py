"""What every workflow returns, and what the report layer is handed."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

import pandas as pd

from peermap.core.errors import InputError
from peermap.runs.html import as_html

if TYPE_CHECKING:
    from matplotlib.figure import Figure

ROWS_SHOWN = 30


class Report(Protocol):
    """A result's page. The report layer lies above this one, so a workflow hands it down."""

    def plot(self, name: str | None = None) -> "Figure":
        """Draw one of its figures."""

    def writing(self, folder: Path) -> AbstractContextManager:
        """Write it, with its figures, in a folder by the end of the block."""


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Result(ABC):
    """The base of every workflow's result.

    Attributes
    ----------
    notes
        What a reader must know: whether the market is simulated, warnings about the data, and what
        was left out or failed.
    manifest
        How it was run: ``command``, ``run`` (its id), ``settings``, ``plugins`` and ``data``.
    folder
        Where it was saved, if it was.
    make_page
        Given the result, says which tables and figures it has, for `plot` and ``report.html``.

    Examples
    --------
    >>> import peermap
    >>> result = peermap.classify(peermap.simulate_market(30, 300, 3).returns, 3)
    >>> isinstance(result, peermap.Result), len(result.tables()["groups"])
    (True, 30)
    """

    notes: tuple[str, ...] = ()
    manifest: dict[str, Any] = field(default_factory=dict)
    folder: Path | None = None
    make_page: Callable[..., Report] | None = None

    @abstractmethod
    def headlines(self) -> list[str]:
        """The main findings, a sentence each."""

    @abstractmethod
    def overview(self) -> pd.DataFrame:
        """The one table to look at first."""

    @abstractmethod
    def tables(self) -> dict[str, pd.DataFrame]:
        """What a folder gets as CSV files, by the stem of each file's name. No index is saved."""

    def key_figures(self) -> dict[str, float]:
        """The numbers in the `headlines` that no table holds. A folder gets ``key_figures.csv``."""
        return {}

    def plot(self, name: str | None = None) -> "Figure":
        """Draw the result's main figure, or another of those on its page.

        Parameters
        ----------
        name
            The stem of a figure's file in the result's folder, such as ``"wealth"`` for a study.

        Returns
        -------
        matplotlib.figure.Figure
            It shows in a notebook, and ``savefig`` saves it.

        Examples
        --------
        >>> import peermap
        >>> result = peermap.classify(peermap.simulate_market(30, 300, 3).returns, 3)
        >>> result.plot().savefig("groups.png")
        """
        if self.make_page is None:
            raise InputError("This is a part of a result. Call `plot` on the whole.")
        return self.make_page(self).plot(name)

    def __repr__(self) -> str:
        table = self.overview().to_string(index=False, max_rows=ROWS_SHOWN, float_format=_rounded)
        return "\n".join([*self._opening(), "", table])

    def _repr_html_(self) -> str:
        opening = "".join(f"<p>{as_html(line)}</p>" for line in self._opening())
        table = self.overview().to_html(index=False, max_rows=ROWS_SHOWN, float_format=_rounded)
        if not self.notes:
            return opening + table
        notes = "".join(f"<li>{as_html(note)}</li>" for note in self.notes)
        return f"{opening}{table}<details><summary>Notes</summary><ul>{notes}</ul></details>"

    def _opening(self) -> list[str]:
        if self.manifest.get("data", {}).get("simulated"):
            return ["Simulated market.", *self.headlines()]
        return self.headlines()


def _rounded(number: float) -> str:
    return f"{number:,.3f}"
