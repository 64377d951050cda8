"""Recomputing a saved study from its groups and the prices, with no map or clustering."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from peermap.core.errors import InputError
from peermap.core.plugin import Plugin
from peermap.data.panel import Panel
from peermap.engine.market import Market
from peermap.engine.terms import TradingTerms
from peermap.engine.workers import THIS_PROCESS, Workers
from peermap.runs.tables import read_csv
from peermap.statistics.roles import AUTO
from peermap.studies.ledger import Ledger, tabulate, trade_variants
from peermap.studies.result import Study
from peermap.studies.storage import TABLES, TESTS
from peermap.studies.strategies import groups_table
from peermap.studies.variants import Variant
from peermap.studies.work import verification_work

# Another machine's BLAS rounds differently, and a nearly reversed portfolio magnifies that.
TOLERANCE = 1e-6
# The tables that a study works out from its returns whenever they are asked for.
DERIVED = ("subperiods", "alphas", "confidence_set")


@dataclass(frozen=True, eq=False)
class _SavedWeights:
    """A model of companies that trades to the weights which a study held on the next day."""

    weights: pd.DataFrame

    def allocate(self, returns: pd.DataFrame, groups: pd.Series, **_: object) -> pd.Series:
        next_day = self.weights.index.searchsorted(returns.index[-1], side="right")
        return self.weights.iloc[next_day][returns.columns]


def compare_tables(
    study: Study, panel: Panel, models: list[Plugin], workers: Workers
) -> pd.DataFrame:
    """Trade the groups again: each ``file``, its ``difference`` and whether it ``agrees``."""
    ledgers = _reopen_ledgers(study, panel, models)
    ledger = ledgers[0]
    workers = workers.for_work(verification_work(study.record, ledgers), models)
    outcomes = {
        seed: trade_variants(ledgers, strategies, seed, workers)
        for seed, strategies in study.record.labels.items()
    }
    test_dates = study.record.risk_free.index[ledger.test_rows]
    again = tabulate(outcomes, test_dates, study.weights.columns, list(ledger.save_weights))
    differences = {}
    for field, table in again.items():
        file, _, _ = TABLES[field]
        differences[file] = _difference(getattr(study, field), table)
    return _agreement(differences | _later_differences(study, ledger, again))


def compare_without_model(study: Study, panel: Panel, models: list[Plugin]) -> pd.DataFrame:
    """As `compare_tables`, where a model no longer gives the weights that it gave the study.

    Only the row whose weights are saved can be traded again. The other rows' returns are taken as
    they stand.
    """
    first, *_ = _reopen_ledgers(study, panel, models)
    ledger = replace(first, model=Plugin("model", "saved weights", _SavedWeights(study.weights)))
    seed = study.manifest["settings"]["seed"]
    name = ledger.variant.row_name(AUTO)
    outcome = trade_variants([ledger], {name: study.record.labels[seed][name]}, seed, THIS_PROCESS)
    returns = study.returns.assign(**{name: outcome[name].returns})
    tables = {"returns": returns, "table": study.table, "trading": study.trading}
    differences = {"returns.csv": _difference(study.returns, returns)}
    return _agreement(differences | _later_differences(study, ledger, tables))


def _later_differences(
    study: Study, ledger: Ledger, again: dict[str, pd.DataFrame]
) -> dict[str, float]:
    """By file, for the groups, and for what follows from the tables that were made `again`."""
    record = study.record
    seed = study.manifest["settings"]["seed"]
    starts = record.risk_free.index[record.starts]
    groups = groups_table(record.labels[seed], starts, study.weights.columns)
    verdict = ledger.verdict(again, study.selections, seed)
    differences = {
        "groups.csv": _difference(study.groups, groups),
        TESTS: _difference(study.verdict.tests, verdict.tests),
    }
    derived = replace(study, table=again["table"], returns=again["returns"]).tables()
    for name in DERIVED:
        if study.folder is not None and (study.folder / f"{name}.csv").is_file():
            text = derived[name].select_dtypes("str").columns
            days = derived[name].select_dtypes("datetime").columns
            saved = read_csv(study.folder / f"{name}.csv", list(text), list(days))
            differences[f"{name}.csv"] = _difference(saved, derived[name])
    return differences


def _agreement(differences: dict[str, float]) -> pd.DataFrame:
    tables = pd.DataFrame(differences.items(), columns=["file", "difference"])
    return tables.assign(agrees=tables["difference"] <= TOLERANCE)


def _reopen_ledgers(study: Study, panel: Panel, models: list[Plugin]) -> list[Ledger]:
    record = study.record
    companies = study.weights.columns
    dates = record.risk_free.index
    if not (companies.isin(panel.returns.columns).all() and dates.isin(panel.returns.index).all()):
        raise InputError(f"{panel.source} lacks some of the study's companies or dates.")
    settings = study.manifest["settings"]
    schedule = study.manifest["schedule"]
    year = study.manifest["data"]["periods_per_year"]
    stops = [*record.starts[1:], len(dates)]
    market = _reopen_market(study, panel)
    # Folders of release 0.1.0 have one variant, and do not list it.
    only = {"method": "", "model": settings["model"], "estimation": schedule["estimation"]}
    variants = [dict(variant) for variant in study.manifest.get("variants", [only])]
    labels = list(dict.fromkeys(variant["model"] for variant in variants))
    if len(models) != len(labels):
        raise InputError(f"Give `model` one for each of the study's: {', '.join(labels)}.")
    ledgers = []
    for variant in variants:
        terms = TradingTerms.of(variant.pop("estimation"), schedule["rebalance"], dates, year)
        ledger = Ledger(
            market=market,
            periods=list(map(range, record.starts, stops)),
            variant=Variant(**variant),
            model=models[labels.index(variant["model"])],
            terms=terms,
            cost=settings["cost"],
            periods_per_year=year,
            bootstrap=settings["bootstrap"],
            save_weights=settings.get("save_weights", ()),
        )
        ledgers.append(ledger)
    return ledgers


def _reopen_market(study: Study, panel: Panel) -> Market:
    record = study.record
    cells = (record.risk_free.index, study.weights.columns)
    if study.manifest["format_version"] == 1:
        # Those studies took every print as it stood, and traded on holidays.
        return Market.of(panel.bridged.loc[cells], record.risk_free, record.investable)
    if study.manifest["settings"]["universe"] == "complete":
        panel = panel.in_hindsight()
    return Market.of(
        panel.earned.loc[cells],
        record.risk_free,
        record.investable,
        observed=panel.compared,
        paused=panel.paused,
        facts=record.facts,
    )


def _difference(saved: pd.DataFrame, again: pd.DataFrame) -> float:
    """The largest difference in a number; infinite if rows, text or gaps differ.

    Only the saved columns count, so a later release may add columns.
    """
    if len(saved) != len(again) or not saved.columns.isin(again.columns).all():
        return np.inf
    numbers = again.select_dtypes(["number", "bool"]).columns.intersection(saved.columns)
    text = saved.columns.difference(numbers)
    if (saved.index != again.index).any():
        return np.inf
    are_both_empty = saved[text].isna() & again[text].isna()
    if not ((saved[text] == again[text]) | are_both_empty).all(axis=None):
        return np.inf
    old = saved[numbers].apply(pd.to_numeric, errors="coerce").to_numpy(float)
    new = again[numbers].to_numpy(float)
    with np.errstate(invalid="ignore"):
        gaps = np.abs(old - new) / np.maximum(np.abs(new), 1)
    gaps[(old == new) | (np.isnan(old) & np.isnan(new))] = 0
    return float(np.nan_to_num(gaps, nan=np.inf, posinf=np.inf).max(initial=0))
