"""Painting is most of what it costs to save a small run."""

from pathlib import Path
from unittest.mock import patch


def blank_pictures():
    """Within this context, figures are still made, but each is saved as an empty file."""

    def save_blank(figure, path, **options):
        Path(path).write_bytes(b"")

    return patch("matplotlib.figure.Figure.savefig", save_blank)
