"""Recomputing a saved study from its groups and the prices, with no map or clustering."""

from dataclasses import replace

import numpy as np
import pandas as pd

from peermap.core.errors import InputError
from peermap.core.plugin import Plugin
from peermap.data.panel import Panel
from peermap.engine.market import Market
from peermap.engine.terms import TradingTerms
from peermap.engine.workers import Workers
from peermap.runs.run import Run
from peermap.runs.tables import read_csv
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


def compare_tables(
    study: Study, panel: Panel, models: list[Plugin], workers: Workers
) -> pd.DataFrame:
    """Trade the groups again: each ``file``, its ``difference`` and whether it ``agrees``."""
    record = study.record
    companies = study.weights.columns
    dates = record.risk_free.index
    first_seed = study.manifest["settings"]["seed"]
    ledgers = _reopen_ledgers(study, panel, models)
    ledger = ledgers[0]
    workers = Run({}, models, None).begin(workers, verification_work(record, ledgers))
    outcomes = {
        seed: trade_variants(ledgers, strategies, seed, workers)
        for seed, strategies in record.labels.items()
    }
    again = tabulate(outcomes, dates[ledger.test_rows], companies, list(ledger.save_weights))
    again["groups"] = groups_table(record.labels[first_seed], dates[record.starts], companies)
    differences = {}
    for field, table in again.items():
        file, _, _ = TABLES[field]
        differences[file] = _difference(getattr(study, field), table)
    verdict = ledger.verdict(again, study.selections, first_seed)
    differences[TESTS] = _difference(study.verdict.tests, verdict.tests)
    derived = replace(study, table=again["table"], returns=again["returns"]).tables()
    for name in DERIVED:
        if study.folder is not None and (study.folder / f"{name}.csv").is_file():
            text = derived[name].select_dtypes("str").columns
            days = derived[name].select_dtypes("datetime").columns
            saved = read_csv(study.folder / f"{name}.csv", list(text), list(days))
            differences[f"{name}.csv"] = _difference(saved, derived[name])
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
