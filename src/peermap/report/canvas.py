"""The look of a printed figure, and saving one."""

import warnings
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import matplotlib.style
from matplotlib.figure import Figure

# The text width of a journal page, in inches.
WIDTH = 6.5
STYLE = {
    "font.family": "STIXGeneral",  # ships with matplotlib, and embeds twice as fast as its default
    "font.size": 9.5,
    "axes.titlesize": 10,
    "axes.linewidth": 0.6,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "axes.titley": 1.0,  # a fixed place spares matplotlib a slow search
    "grid.color": "#e6e8eb",
    "grid.linewidth": 0.6,
    "lines.linewidth": 1.1,
    "legend.frameon": False,
    "legend.fontsize": 8.5,
    "date.converter": "concise",
    "pdf.fonttype": 42,  # journals refuse Type 3 fonts
    "text.parse_math": False,  # a name with dollar signs stays text
}


def save_figure(draw: Callable[..., Figure], data: Sequence[Any], stem: Path, stamp: str) -> None:
    """Save ``draw(*data)`` with `stamp` in a corner, whatever the user's own style.

    Every figure is saved as PNG, and the paper's numbered ones as PDF too.
    """
    with matplotlib.style.context(["default", STYLE]), warnings.catch_warnings():
        # A name in a script that the font lacks shows as boxes; the tables have it in full.
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        figure = draw(*data)
        figure.text(0.995, 0.006, stamp, ha="right", va="bottom", color="#b3261e", size=8)
        figure.savefig(stem.with_suffix(".png"), dpi=200, pil_kwargs={"compress_level": 3})
        if stem.name.startswith("figure"):
            # Without a date, the same study gives the same bytes.
            figure.savefig(stem.with_suffix(".pdf"), metadata={"CreationDate": None})
