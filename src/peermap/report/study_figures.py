"""A study's figures. Margins are set by hand, since automatic layout draws everything twice."""

from __future__ import annotations

import math
from itertools import cycle
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from peermap.report.charts import percent
from peermap.report.style import BLUE, GREY, ORANGE, PALETTE, RED, group_colour
from peermap.statistics.roles import (
    AUTO,
    ENGINE,
    EQUAL_WEIGHTS,
    FULL_MODEL,
    OWN,
    STANDALONE,
    by_count,
    matched_families,
    roles,
)
from peermap.statistics.trading import drawdown, wealth

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure
    from matplotlib.lines import Line2D

NAMED_COLOURS = {AUTO: "#222222", FULL_MODEL: RED, EQUAL_WEIGHTS: "#f4988a"}
OTHER_COLOURS = (BLUE, "#2e9147", "#7b4fb3", "#00a5a8", "#8c510a")
MARKERS = "osD^v"
LEGEND: dict[str, Any] = {"loc": "upper left", "bbox_to_anchor": (1.01, 1), "borderaxespad": 0}
LOWEST_WEALTH = 0.01
MAP_HEIGHT = 2.5  # inches

# The entries of a legend: what was drawn, and its label.
Key = list[tuple[Any, str]]


def maps_by_perplexity(figure: Figure, maps: pd.DataFrame) -> None:
    """Figure 1: the same companies at each perplexity."""
    panels = maps.groupby("perplexity")
    rows = 2 if len(panels) == 4 else 1
    columns = len(panels) // rows
    figure.set_figheight(0.2 + rows * MAP_HEIGHT)
    margins = {"bottom": 0.07 / rows, "top": 1 - 0.1 / rows, "wspace": 0.05, "hspace": 0.14}
    grid = figure.add_gridspec(rows, columns, left=0.02, right=0.98, **margins)
    for position, (perplexity, points) in enumerate(panels):
        axes = _map_axes(figure.add_subplot(grid[position]), f"Perplexity {perplexity:g}")
        _scatter(axes, points, PALETTE[0], len(points))


def industries_and_groups(
    figure: Figure, points: pd.DataFrame, scheme: str | None, clusterer: str
) -> None:
    """Figures 2 and 3: one map coloured by industry, if known, and by group."""
    margins = {"left": 0.02, "right": 0.98, "top": 0.93, "wspace": 0.05}
    if points["industry"].notna().any():
        figure.set_figheight(4.1)
        grid = figure.add_gridspec(1, 2, bottom=0.27, **margins)
        axes = _map_axes(figure.add_subplot(grid[0]), f"Industries ({_short(scheme or 'given')})")
        _colour_by(axes, points, points["industry"].fillna("unknown").astype(str))
    else:
        figure.set_figheight(4.6)
        grid = figure.add_gridspec(1, 1, bottom=0.14, **margins)
    title = f"{_short(clusterer, 30)}, {points['group'].nunique()} groups"
    _colour_by(_map_axes(figure.add_subplot(grid[-1]), title), points, points["group"].astype(int))


def sharpe_by_count(
    figure: Figure, table: pd.DataFrame, seeds: int, published: pd.DataFrame | None
) -> None:
    """Figure 6: Sharpe ratios by number of groups, over their lead on random groups."""
    ours = by_count(table, ENGINE)
    families = matched_families(table)
    figure.set_figheight(4.4)
    margins = {"left": 0.105, "right": 0.76, "bottom": 0.1, "top": 0.97, "hspace": 0.1}
    heights = [3, 1] if families else [1]
    panels = figure.subplots(
        len(heights), sharex=True, squeeze=False, height_ratios=heights, gridspec_kw=margins
    )[:, 0]
    axes = panels[0]
    key = [
        *_draw_engine(axes, ours, seeds),
        *_draw_published(axes, published),
        *_draw_matched(axes, table, families),
        *_draw_levels(axes, table),
    ]
    axes.legend([artist for artist, _ in key], [label for _, label in key], **LEGEND)
    axes.set_ylabel("Annualised Sharpe ratio")
    if families:
        lead = (ours["sharpe"] - by_count(table, families[0])["sharpe"]).dropna()
        panels[1].bar(lead.index, lead.array, 0.6, color=np.where(lead > 0, BLUE, RED))
        panels[1].axhline(0, color="black", linewidth=0.6)
        panels[1].set_ylabel(f"{ENGINE} \N{MINUS SIGN} {_short(families[0], 10)}")
    for panel in panels:
        panel.grid(axis="y")
    panels[-1].set_xlabel("Number of groups")
    counts = ours.index.to_numpy(float)
    if 0 < len(counts) <= 20 and np.ptp(counts) <= 30:
        axes.set(xticks=counts, xlim=(counts.min() - 0.7, counts.max() + 0.7))
    else:
        axes.locator_params(axis="x", integer=True)


def _draw_engine(axes: Axes, ours: pd.DataFrame, seeds: int) -> Key:
    counts = ours.index.to_numpy(float)
    dots = axes.errorbar(
        counts,
        ours["sharpe"],
        ours["standard_error"],
        fmt="o",
        color=ORANGE,
        markersize=4.5,
        elinewidth=0.7,
        zorder=4,
    )
    key: Key = [(dots, f"{ENGINE} ± standard error")]
    if len(ours) >= 6:
        trend = np.polynomial.Polynomial.fit(counts, ours["sharpe"], 3)
        [line] = axes.plot(*trend.linspace(), color="black", zorder=3)
        key.append((line, "Cubic trend"))
    if seeds > 1:
        bottoms = ours["seed_mean"] - ours["seed_sd"]
        bars = axes.bar(counts, 2 * ours["seed_sd"], 0.6, bottoms, color=ORANGE, alpha=0.2)
        axes.use_sticky_edges = False
        key.append((bars, f"Mean ± sd, {seeds} seeds"))
    return key


def _draw_published(axes: Axes, published: pd.DataFrame | None) -> Key:
    if published is None:
        return []
    theirs = published[published["strategy"].str.startswith(f"{ENGINE}_")]
    [crosses] = axes.plot(theirs["groups"], theirs["sharpe"], "k+", zorder=5)
    return [(crosses, f"{ENGINE}, as published")]


def _draw_matched(axes: Axes, table: pd.DataFrame, families: list[str]) -> Key:
    key: Key = []
    for position, family in enumerate(families):
        marker = MARKERS[position % len(MARKERS)]
        fill = GREY if position == 0 else "white"
        sharpe = by_count(table, family)["sharpe"]
        [dots] = axes.plot(
            sharpe.index, sharpe.array, ls="", ms=3.8, color=GREY, marker=marker, mfc=fill
        )
        key.append((dots, _short(family)))
    return key


def _draw_levels(axes: Axes, table: pd.DataFrame) -> Key:
    """A level line for each strategy that has no one number of groups."""
    sharpe = table.set_index("strategy")["sharpe"]
    is_level = (roles(table) == STANDALONE) | sharpe.index.isin([AUTO, f"{ENGINE}_{OWN}"])
    levels = sharpe[is_level].dropna()
    key: Key = []
    for name, colour in _colours(levels.index).items():
        dashes = ":" if name == AUTO else "--"
        key.append((axes.axhline(levels[name], color=colour, ls=dashes), _short(name)))
    return key


def wealth_over_time(figure: Figure, returns: pd.DataFrame) -> None:
    """What one unit grew to. A ruined strategy leaves through the bottom of the plot."""
    paths = pd.DataFrame(wealth(returns.to_numpy()), returns.index, returns.columns)
    is_ruined = (paths <= 0).any()
    axes = _lines(figure, paths.clip(lower=LOWEST_WEALTH / 10), is_ruined)
    axes.set(yscale="log", ylabel="Wealth (log scale)")
    in_view = paths if is_ruined.all() else paths.loc[:, ~is_ruined]
    low = np.clip(0.9 * in_view.min(axis=None), LOWEST_WEALTH, 0.9)
    high = 1.1 * max(paths.max(axis=None), 1)
    axes.set_ylim(low, high)
    if high / low <= 8:
        from matplotlib.ticker import MaxNLocator  # here, so that the module loads quickly

        axes.yaxis.set_major_locator(MaxNLocator(6))
    elif high / low < 1000:
        axes.locator_params(axis="y", subs=(1, 2, 5))
    _plain_numbers(axes)


def drawdowns(figure: Figure, returns: pd.DataFrame) -> None:
    """The loss from the highest wealth so far."""
    paths = pd.DataFrame(-drawdown(returns.to_numpy()), returns.index, returns.columns)
    axes = _lines(figure, paths, (returns <= -1).any())
    axes.set_ylabel("Drawdown")
    axes.yaxis.set_major_formatter(lambda loss, _: percent(loss))


def weights_over_time(figure: Figure, weights: pd.DataFrame, leverage: pd.Series) -> None:
    """Gross leverage, over the weights of some companies."""
    rows_height = 0.15 * max(weights.shape[1], 6)
    height = 1.5 + rows_height
    figure.set_figheight(height)
    names = [_short(name, 28) for name in weights]
    left = max(0.11, 0.03 + 0.0135 * max(map(len, names)))  # room for capitals
    margins = {"left": left, "right": 0.84, "bottom": 0.45 / height, "top": 0.97, "hspace": 0.1}
    ratios = [0.8, rows_height]
    top, axes = figure.subplots(2, sharex=True, height_ratios=ratios, gridspec_kw=margins)
    top.plot(leverage.index, leverage.array, color=NAMED_COLOURS[AUTO], linewidth=0.8)
    top.set(ylabel="Leverage")
    top.grid(axis="y")
    if leverage.max() > 30:
        top.set_yscale("log")
        _plain_numbers(top)
    else:
        top.set_ylim(0, 1.1 * max(leverage.max(), 1))

    # More columns than pixels would only cost time.
    cells = weights.fillna(0).to_numpy()[:: 1 + len(weights) // 1500].T
    limit = np.quantile(np.abs(cells), 0.98) or 1
    first, last = axes.convert_xunits(weights.index[[0, -1]])
    image = axes.imshow(
        cells, "RdBu", vmin=-limit, vmax=limit, aspect="auto", interpolation="nearest",
        extent=(first, last + 1, len(cells) - 0.5, -0.5),
    )  # fmt: skip
    axes.set_yticks(range(len(cells)), names, fontsize=8)
    beside = axes.inset_axes((1.02, 0, 0.025, 1))
    colour_bar = figure.colorbar(image, beside, extend="both", label="Weight")
    colour_bar.ax.yaxis.set_major_formatter(lambda weight, _: percent(weight))


def _lines(figure: Figure, paths: pd.DataFrame, is_ruined: pd.Series) -> Axes:
    figure.set_figheight(max(2.9, 0.6 + 0.19 * paths.shape[1]))
    axes = figure.subplots(gridspec_kw={"left": 0.125, "right": 0.76, "bottom": 0.15, "top": 0.96})
    lines = []
    labels = []
    for position, (name, colour) in enumerate(_colours(paths.columns).items()):
        depth = 3 - position / 99  # the first strategy is drawn on top
        lines += axes.plot(paths.index, paths[name].array, color=colour, lw=0.9, zorder=depth)
        label = _short(name, 18)
        if is_ruined[name]:
            label += " (ruined)"
        labels.append(label)
    axes.legend(lines, labels, **LEGEND)
    axes.grid(axis="y")
    axes.margins(x=0)
    return axes


def _plain_numbers(axes: Axes) -> None:
    """Label a log scale with numbers, not powers."""
    axes.yaxis.set_major_formatter("{x:g}")
    axes.yaxis.minorticks_off()


def _colours(strategies: pd.Index) -> dict[str, str]:
    """A strategy keeps its colour from figure to figure."""
    spare = cycle(OTHER_COLOURS)
    colours = {}
    for name in strategies:
        if name in NAMED_COLOURS:
            colours[name] = NAMED_COLOURS[name]
        elif name.startswith(f"{ENGINE}_"):
            colours[name] = ORANGE
        else:
            colours[name] = next(spare)
    return colours


def _map_axes(axes: Axes, title: str) -> Axes:
    """A t-SNE map's axes mean nothing, so they get a frame and no scale."""
    axes.set(title=title, xticks=[], yticks=[])
    axes.set_aspect("equal", adjustable="datalim")
    axes.spines[:].set(visible=True, color="#b8bdc4")
    return axes


def _scatter(axes: Axes, points: pd.DataFrame, colour: str, n_companies: int) -> Line2D:
    size = np.clip(65 / np.sqrt(n_companies), 1.2, 4.5)
    return axes.plot(points["x"].array, points["y"].array, "o", color=colour, ms=size, mew=0)[0]


def _colour_by(axes: Axes, points: pd.DataFrame, labels: pd.Series) -> None:
    dots = {
        str(label): _scatter(axes, members, group_colour(position), len(points))
        for position, (label, members) in enumerate(points.groupby(labels))
    }
    longest = max(map(len, dots))
    if longest <= 2:
        most_columns = 8
    elif longest <= 8:
        most_columns = 4
    else:
        most_columns = 2
    rows = math.ceil(len(dots) / most_columns)
    if rows <= 7:  # a longer key would not fit, nor its colours be told apart
        axes.legend(
            dots.values(), [_short(label, 24) for label in dots], ncols=math.ceil(len(dots) / rows),
            loc="upper center", bbox_to_anchor=(0.5, 0), handlelength=0.8, handletextpad=0.3,
            columnspacing=0.9, markerscale=1.3, labelspacing=0.2, fontsize=8,
        )  # fmt: skip


def _short(name: str, most: int = 20) -> str:
    name = " ".join(str(name).split())
    if len(name) <= most:
        return name
    half = (most - 1) // 2  # a row's name tells most at its two ends
    return f"{name[:half]}…{name[-half:]}"
