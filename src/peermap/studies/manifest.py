"""The record of how a study was run."""

import os
from contextlib import suppress
from pathlib import Path

import pandas as pd

from peermap.data.readers.dates import parse_bound
from peermap.engine.selection import Decision
from peermap.runs.run import Run
from peermap.statistics.verdict import Verdict
from peermap.studies.ledger import Outcome
from peermap.studies.plan import Plan

# The settings that are recorded as they were given. Tables and objects are described under `data`
# and `plugins`, and those that say how to run change no result.
AS_GIVEN = {
    "universe", "validation_weights", "training", "validation", "estimation", "refit", "folds",
    "rebalance", "cost", "full_model", "random_paths", "bootstrap", "seed", "seeds",
}  # fmt: skip
CANDIDATE_CAUSES_SHOWN = 10
TRADING_CAUSES_SHOWN = 3


def recorded_settings(plans: list[Plan]) -> dict[str, object]:
    """The settings that can change a result, with the grids as the refits use them.

    Where variants differ in one, it is given for each, by the prefix of its rows.
    """
    by_prefix = {plan.variant.prefix: _settings_of(plan) for plan in plans}
    recorded = _settings_of(plans[0])
    for name, first in recorded.items():
        values = {prefix: own[name] for prefix, own in by_prefix.items()}
        if any(value != first for value in values.values()):
            recorded[name] = values
    return recorded


def _settings_of(plan: Plan) -> dict[str, object]:
    embedders = [embedder.settings for embedder in plan.embedders]
    test_start = parse_bound(plan.settings.test_start, "`test_start`", first_day=True)
    return {
        **plan.method.settings,
        "groups": sorted({count for grid in plan.grids.values() for count in grid.n_groups}),
        "perplexities": sorted({own["perplexity"] for own in embedders if "perplexity" in own}),
        "clusters_features": plan.refits[-1].clusters_features,
        "model": plan.model.label,
        "selected_paths": plan.selected_paths,
        "test_start": test_start and f"{test_start:%Y-%m-%d}",
        "save_weights": list(plan.settings.save_weights),
        **plan.settings.model_dump(include=AS_GIVEN),
    }


def details(plans: list[Plan], run: Run) -> dict[str, object]:
    """What a study's manifest holds beyond every run's."""
    plan = plans[0]
    dates = plan.dataset.returns.index
    map_dates = [dates[-plan.windows.training], dates[-1]]
    data = run.manifest["data"] | {
        "companies": len(plan.dataset.companies),
        "map_dates": [f"{date:%Y-%m-%d}" for date in map_dates],
    }
    source = Path(data["source"])
    with suppress(ValueError):  # on Windows, no path leads to another drive
        if run.folder is not None and source.exists():
            # As seen from the folder, so that `verify` finds the prices from anywhere.
            data["path"] = os.path.relpath(source.resolve(), run.folder.resolve())
    schedule = {
        "training": plan.windows.training,
        "validation": plan.windows.validation,
        "estimation": plan.terms.estimation,
        "refit": plan.windows.test,
        "rebalance": plan.terms.rebalance,
        "folds": plan.windows.folds,
    }
    return {
        "data": data,
        "seeds": plan.settings.root_seeds,
        "schedule": schedule,
        "variants": [vars(own.variant) | {"estimation": own.terms.estimation} for own in plans],
    }


def verdict_record(verdict: Verdict) -> dict[str, object]:
    """A verdict without its table of tests, which has a file of its own."""
    return {name: value for name, value in vars(verdict).items() if name != "tests"}


def failures(seed: int, decisions: list[Decision], outcomes: dict[str, Outcome]) -> list[str]:
    """Lines that count what failed under one root seed, and say why."""
    scores = pd.concat([decision.candidates["score"] for decision in decisions])
    lines = []
    if failed := scores.isna().sum():
        lines.append(f"Seed {seed}: {failed:,} of {len(scores):,} candidates failed; none can win.")
        causes = dict.fromkeys(cause for decision in decisions for cause in decision.causes)
        lines += list(causes)[:CANDIDATE_CAUSES_SHOWN]
    if stalled := [name for name, outcome in outcomes.items() if outcome.row["failed_days"]]:
        lines.append(
            f"Seed {seed}: on some dates {', '.join(stalled)} had no groups or no weights, and "
            "left their holdings alone (failed_days in Table 1)."
        )
        causes = dict.fromkeys(cause for name in stalled for cause in outcomes[name].causes)
        lines += list(causes)[:TRADING_CAUSES_SHOWN]
    return lines
