"""Group and fit at each refit, then apply the fit to the block after it."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

from peermap.data.calendars import overlapping
from peermap.data.dataset import Dataset
from peermap.data.listings import listings_note
from peermap.data.notes import listed
from peermap.engine.earnings import Earnings
from peermap.engine.workers import Workers
from peermap.grouping.classifier import Classifier
from peermap.grouping.identity import number_groups
from peermap.risk.anomalies import company_anomalies, day_anomalies, scaled_errors
from peermap.risk.fit import Fit, Formation, drift, explained_variance, fit_window
from peermap.risk.forecasts import compare_forecasts, repeated_models, score_forecasts, traded
from peermap.risk.pairs import SHOWN_SELECTION, compare_selections, pair_candidates
from peermap.risk.result import LatentRisk
from peermap.risk.settings import RiskSettings
from peermap.statistics.quality import peer_correlations, peer_r2

Tables = dict[str, pd.DataFrame]


def walk_forward(
    dataset: Dataset,
    dates: Sequence[pd.Timestamp],
    classifier: Classifier,
    settings: RiskSettings,
    workers: Workers,
) -> LatentRisk:
    """Refit on each of the dates, from what was known then."""
    groupings = []
    for past in map(dataset.until, dates):
        points = classifier.points(past)
        grouped = classifier.group(past, points)
        groupings.append(grouped.groups)

    tasks = (
        (Formation.of(past, settings.formation), groups, settings)
        for past, groups in zip(map(dataset.until, dates), groupings, strict=True)
    )
    fits = workers.map(fit_window, tasks, len(dates), "Fitting factors")
    tables, latest = _follow(fits, dataset)
    by_refit = tables.pop("forecasts_by_refit")
    repeats = repeated_models(by_refit)
    by_refit = by_refit[~by_refit["model"].isin(list(repeats))].reset_index(drop=True)
    notes = [
        *dataset.notes(),
        *points.notes,
        *_left_out_notes(dataset.companies, latest),
        *(f"{note} Only the first is paired." for note in listings_note(latest.first_listing)),
        *(f"{model} has no row: it always equals {same}." for model, same in repeats.items()),
    ]
    pairs = tables.pop("pairs")
    shown = pairs[pairs["selection"] == SHOWN_SELECTION]
    return LatentRisk(
        **tables,
        pairs=shown.drop(columns="selection").reset_index(drop=True),
        pair_selections=compare_selections(pairs),
        forecasts=compare_forecasts(by_refit),
        forecasts_by_refit=by_refit,
        all_groups=grouped.groups,
        group_names=grouped.names,
        latest=latest,
        notes=tuple(notes),
    )


def _follow(fits: Iterable[Fit], dataset: Dataset) -> tuple[Tables, Fit]:
    """The tables of all refits, and the last fit. Fits come one at a time, to bound the memory."""
    earnings = Earnings.of(dataset)
    compared = dataset.while_eligible(dataset.single_period_returns)
    by_refit = defaultdict(list)
    by_date = defaultdict(list)
    earlier = None
    held = None
    for fit in fits:
        start = dataset.returns.index.searchsorted(fit.as_of, side="right")
        rows = slice(start, start + fit.settings.block)
        later = _as_fitted(earnings.returns.iloc[rows], fit)
        if earlier is not None:
            fit = fit.aligned_to(earlier)
        tables = _describe(fit, earlier, _as_fitted(compared.iloc[rows], fit))
        if len(later):  # the latest fit has no block yet
            errors = scaled_errors(fit, later)
            tables["anomalies"] = company_anomalies(errors)
            tables["day_anomalies"] = day_anomalies(errors)
            forecasts, weights = score_forecasts(fit, earnings.in_block(rows))
            forecasts["turnover"] = np.nan if held is None else traded(weights, held)
            tables["forecasts_by_refit"] = forecasts
            held = weights
            by_date["scores"].append(fit.scores(later))
            by_date["reconstruction"].append(fit.reconstruct(later).where(later.notna()))
        for name, table in tables.items():
            table.insert(0, "as_of", fit.as_of)
            by_refit[name].append(table)
        earlier = fit

    joined = {name: pd.concat(parts, ignore_index=True) for name, parts in by_refit.items()}
    joined |= {name: pd.concat(parts) for name, parts in by_date.items()}
    return joined, fit


def _as_fitted(returns: pd.DataFrame, fit: Fit) -> pd.DataFrame:
    return overlapping(returns[fit.window.columns], fit.span)


def _describe(fit: Fit, earlier: Fit | None, later: pd.DataFrame) -> Tables:
    loadings = pd.concat([fit.groups.rename("group"), fit.loadings], axis=1)
    correlations = peer_correlations(later.to_numpy(), fit.groups.to_numpy()[None])
    grouping = {
        "companies": len(fit.groups),
        "groups": fit.groups.nunique(),
        "turnover": np.nan,
        "later_peer_r2": peer_r2(correlations),
    }
    tables = {
        "loadings_by_refit": loadings.rename_axis("company").reset_index(),
        "explained_variance": explained_variance(fit, later),
        "pairs": pair_candidates(fit, later),
    }
    if earlier is not None:
        tables["drift"] = drift(fit, earlier)
        grouping["turnover"] = _share_moved(fit.groups, earlier.groups)
    tables["grouping"] = pd.DataFrame(grouping)
    return tables


def _share_moved(groups: pd.Series, earlier: pd.Series) -> float:
    """Each refit numbers its groups by size, so they are matched before they are compared."""
    matched = number_groups(groups, earlier, first_free=earlier.max() + 1)
    now, before = matched.align(earlier, join="inner")
    return (now != before).mean()


def _left_out_notes(companies: pd.Index, latest: Fit) -> list[str]:
    left_out = companies.difference(latest.groups.index)
    if left_out.empty:
        return []
    return [
        "Left out of the latest fit, as excluded, not a member or without a full window of "
        f"returns to {latest.as_of:%Y-%m-%d}: {listed(left_out)}."
    ]
