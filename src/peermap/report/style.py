"""Colours shared by the figures and the pages."""

# Neighbours in the list differ in both hue and lightness, and all show on white.
PALETTE = (
    "#0072b2", "#e69f00", "#009e73", "#d7301f", "#7b4fb3", "#56b4e9", "#8c510a", "#f078b8",
    "#9bb300", "#333333", "#00bfb2", "#99004d", "#1b2a8f", "#ff9670", "#17591f", "#b9a2ee",
    "#c9b268", "#8a949e", "#cc33cc", "#6fdc6f", "#005f6b", "#f2d200", "#5e3c4f", "#c98686",
)  # fmt: skip


def group_colour(group: int) -> str:
    """The colour of a group number, the same in every figure and page."""
    return PALETTE[group % len(PALETTE)]
