"""The report: every figure against its tolerance."""

from collections.abc import Mapping

from replication.parity.tolerances import Figure

TIERS = ("Numbers", "Subspaces", "Labels", "Distributions", "The suite can fail")


def render(figures: list[Figure], versions: Mapping[str, str]) -> str:
    """The report in Markdown."""
    held = sum(figure.holds for figure in figures)
    lines = [
        "# Parity with R",
        "",
        f"{held} of {len(figures)} figures are within tolerance. `make parity` wrote this report.",
        "",
        ", ".join(f"{name} {version}" for name, version in versions.items()) + ".",
    ]
    for tier in sorted({figure.tolerance.tier for figure in figures}, key=TIERS.index):
        own = [figure for figure in figures if figure.tolerance.tier == tier]
        lines += ["", f"## {tier}", "", "| Figure | Value | Tolerance | Result | Notes |"]
        lines += ["|---|--:|---|---|---|", *map(_row, own), ""]
        tolerances = dict.fromkeys(figure.tolerance for figure in own)
        lines += [f"- **{str(each).capitalize()}.** {each.reason}" for each in tolerances]
    return "\n".join(lines) + "\n"


def _row(figure: Figure) -> str:
    result = "ok" if figure.holds else "**OUT**"
    return (
        f"| {figure.name} | {figure.value:.3g} | {figure.tolerance} | {result} | {figure.detail} |"
    )
