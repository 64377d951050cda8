"""`classify`: groups of companies as of a date."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import pandas as pd

from peermap.core.counts import check_count
from peermap.core.errors import InputError
from peermap.core.types import (
    Counts,
    DateLike,
    Features,
    Numbers,
    Options,
    PathName,
    PluginSpec,
    PluginSpecs,
    TableSource,
)
from peermap.data.corrections import Corrections, read_corrections
from peermap.data.dataset import Dataset, read_dataset
from peermap.data.industries import Industries
from peermap.data.notes import listed
from peermap.data.panel import ReturnsSource
from peermap.data.universe import MIN_RETURNS
from peermap.engine.duration import map_seconds
from peermap.engine.windows import Windows
from peermap.engine.workers import Workers
from peermap.grouping.classifier import Classifier
from peermap.grouping.codes import as_fitted
from peermap.grouping.fitting import training_rows
from peermap.grouping.levels import UNBOUNDED, read_bounds, read_levels
from peermap.grouping.naming import read_names
from peermap.grouping.previous import read_previous
from peermap.grouping.result import Classification
from peermap.grouping.work import classification_work
from peermap.registry import make
from peermap.registry.method import Method, feature_table, sole_method
from peermap.report.group_pages import classification_page
from peermap.report.map_page import write_map_page
from peermap.runs.run import start_run

USUAL_MAPS = 2


def classify(
    returns: ReturnsSource | None = None,
    n_groups: Counts | None = None,
    *,
    levels: Counts | None = None,
    min_size: Counts | None = None,
    max_size: Counts | None = None,
    features: Features | None = None,
    industries: TableSource | Industries | None = None,
    membership: TableSource | None = None,
    corrections: TableSource | Corrections | None = None,
    as_of: DateLike | None = None,
    method: PluginSpec = "default",
    embedder: PluginSpecs | None = None,
    clusterer: PluginSpecs | None = None,
    perplexities: Numbers | None = None,
    restarts: int | None = None,
    options: Options | None = None,
    training: int | None = None,
    feature_weight: float = 0.5,
    remove_factors: int = 0,
    history: int = 0,
    refit: int | None = None,
    previous: Classification | PathName | None = None,
    steady: bool | None = None,
    names: TableSource | None = None,
    seed: int = 0,
    jobs: int | None = None,
    progress: bool = False,
    out: PathName | None = None,
    draw_map: bool = True,
) -> Classification:
    """Group companies by their returns, by a table of features, or by both.

    Parameters
    ----------
    returns
        Dates by companies, or anything that `read_returns` reads.
    n_groups
        A number, or several to choose among on validation data. By default, 2 to 30.
    levels
        In place of `n_groups`, the numbers of nested groups, such as ``[11, 25, 70]``.
    min_size, max_size
        Bounds on the companies in a finest group; or a list of them, one for each level.
    features
        What is clustered. A table of companies by numbers of any kind, with an ``as_of`` column if
        they change over time; or a scaling of the returns, which replaces the method's.
    industries
        Codes or labels. They name the groups and never shape them.
    membership
        Who is in the universe when. Only the members on a date get a group on it.
    corrections
        An expert's moves, merges and exclusions; see `read_corrections`.
    as_of
        Nothing dated later is used. By default, the last date of the returns.
    method
        ``"default"``, ``"paper"``, or steps joined by ``+``, as in ``"standardised+pca+ward"``.
    embedder, clusterer
        Names or objects that replace that step of the method. A list is chosen among.
    perplexities, restarts, options
        t-SNE's perplexities, clusterings for each candidate, and settings by plugin name.
    training
        How many of the latest returns are used. By default, five years.
    feature_weight
        The features' say, from 0 to 1, when there are returns too.
    remove_factors
        Leading principal components to take out of the returns first.
    history, refit
        Also classify at `history` earlier dates, `refit` returns apart (by default, a year).
    previous
        An earlier `Classification`, or its folder, whose codes and names carry on.
    steady
        Update the earlier groups, so that a company moves only for a clear gain. This is the
        default with `previous`, whose numbers of groups then stand unless others are given.
    names
        Your own names for groups: a mapping from code to name, or a table of ``code`` and ``name``.
    seed, jobs, progress
        The root seed, worker processes (all cores by default), and whether to draw progress bars.
    out, draw_map
        A new folder for the tables, and whether it gets the map page.

    Returns
    -------
    Classification
        The groups, with their names and each company's confidence.

    Examples
    --------
    >>> import peermap
    >>> returns = peermap.simulate_market().returns
    >>> peermap.classify(returns, n_groups=6).groups.nunique()
    6
    >>> peermap.classify(returns, levels=[6, 12]).levels.nunique().tolist()
    [6, 12]
    """
    corrections = read_corrections(corrections)
    dataset = read_dataset(
        returns,
        industries=industries,
        features=feature_table(features),
        membership=membership,
        corrections=corrections,
        as_of=as_of,
    )
    datasets = [*map(dataset.until, _earlier_dates(dataset, history, refit)), dataset]
    before = None if previous is None else read_previous(previous, datasets[0].date)
    counts = read_levels(levels, n_groups)
    if before is not None and steady is not False and counts is None and n_groups is None:
        counts = before.counts
    chosen = sole_method(
        method,
        options,
        features=features,
        embedder=embedder,
        clusterer=clusterer,
        n_groups=n_groups if counts is None else counts[-1],
        perplexities=perplexities,
        restarts=restarts,
        feature_weight=feature_weight,
        remove_factors=remove_factors,
    )
    draws_map = out is not None and draw_map
    if chosen.ignores_perplexities and not draws_map:
        raise InputError("Perplexities are for t-SNE, and here no method or map page uses it.")
    bounds = read_bounds(min_size, max_size, len(counts) if counts else 1)
    if min_size is not None or max_size is not None:
        _check_bounded(chosen)
    notes = []
    if steady:
        _check_steady(chosen, has_earlier=history > 0 or before is not None)
    elif steady is None and before is not None:
        obstacle = _why_not_steady(chosen)
        steady = obstacle is None
        if obstacle:
            notes.append(f"The groups start afresh. {obstacle}")
    classifier = Classifier(
        method=chosen,
        training=training_rows(dataset, training),
        seed=seed,
        workers=Workers(jobs, progress=progress),
        levels=counts,
        bounds=bounds,
        steady=bool(steady),
        names=read_names(names),
    )
    # The page shows the maps that were clustered, if any were.
    drawn = chosen.perplexities if chosen.ignores_perplexities else chosen.perplexities_used
    settings = chosen.settings | {
        "training": classifier.training,
        "history": history,
        "refit": refit,
        "levels": counts and list(counts),
        "sizes": None if set(bounds) == {UNBOUNDED} else [list(level) for level in bounds],
        "steady": classifier.steady,
        "seed": seed,
    }

    work = classification_work(chosen, len(dataset.companies), len(datasets), len(bounds))
    if draws_map:
        n_maps = len(datasets) * (len(drawn) or USUAL_MAPS)
        one_map = map_seconds(make("embedder", "tsne"), len(dataset.companies))
        work = work.plus(shared=n_maps * one_map, n_tasks=n_maps)

    @contextmanager
    def write_map(result: Classification, folder: Path) -> Iterator[None]:
        yield
        if draw_map:
            write_map_page(result, folder / "map.html", drawn, classifier.workers.map)

    inputs = [before and vars(before), classifier.names, corrections.table, draw_map, drawn]
    with start_run("classify", dataset, settings, chosen.plugins, out, inputs) as run:
        classifier = replace(classifier, workers=run.begin(classifier.workers, work))
        *earlier, latest = classifier.classify_in_turn(datasets, before)
        result = replace(
            latest,
            earlier=tuple(earlier),
            corrections=corrections,  # later ones too, or the page would export a file without them
            previous=before and before.table,
            previous_scheme=before and before.scheme,
            notes=(*latest.notes, *notes, *_unused_name_notes(classifier.names, latest)),
        )
        return run.finish(result, classification_page, writing=write_map)


def _earlier_dates(dataset: Dataset, history: int, refit: int | None) -> list[pd.Timestamp]:
    """Dates of the earlier refits, oldest first. Features alone step by their own dates."""
    check_count(history, "`history`", least=0)
    if refit is not None:
        check_count(refit, "`refit`")
    if history == 0:
        return []
    if dataset.has_returns:
        dates = dataset.returns.index
        step = refit or dataset.periods_per_year
        windows = Windows(training=MIN_RETURNS, test=step, anchor="last")
    elif dataset.features is None or dataset.has_undated_features:
        raise InputError("A history needs dates. Give the features an as_of column.")
    else:
        dates = pd.DatetimeIndex(dataset.features["as_of"]).unique().sort_values()
        windows = Windows(training=1, test=refit or 1, anchor="last")
    room = max(len(dates) - windows.training, 0) // windows.test
    if history > room:
        raise InputError(
            f"The data have room for {room} earlier refits {windows.test} apart, not {history}. "
            "Lower `history` or `refit`."
        )
    return [dates[block.start - 1] for block in windows.test_blocks(len(dates))[-history:]]


def _check_bounded(method: Method) -> None:
    for clusterer in method.clusterers:
        if not clusterer.can_nest:
            raise InputError(
                f"{clusterer} cannot bound the size of a group: it has no nest method. Leave out "
                "`min_size` and `max_size`, or use the default clusterer."
            )


def _check_steady(method: Method, has_earlier: bool) -> None:
    if not has_earlier:
        raise InputError("`steady` needs earlier groups: add `previous` or `history`.")
    if obstacle := _why_not_steady(method):
        raise InputError(obstacle)


def _why_not_steady(method: Method) -> str | None:
    if method.counts is None or len(method.counts) > 1:
        return "`steady` needs one number of groups: set `n_groups` or `levels`."
    for clusterer in method.clusterers:
        if not (clusterer.can_nest or clusterer.can_update):
            return f"{clusterer} cannot update earlier groups, which `steady` needs."
    return None


def _unused_name_notes(names: Mapping[str, str], result: Classification) -> list[str]:
    """Refuse a name for a code that never was, and note one whose group is gone."""
    if unknown := [code for code in names if as_fitted(code) not in result.issued]:
        raise InputError(
            f"`names` has codes that no group has: {listed(unknown)}. The codes here are "
            f"{listed(result.code_names.index)}. To name an earlier run's groups, add `previous`."
        )
    in_use = set(result.code_names)
    unused = [code for code, name in names.items() if name and name not in in_use]
    if not unused:
        return []
    return [f"No company has these codes now, so their names are unused: {listed(unused)}."]
