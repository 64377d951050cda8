"""A planned study, from its candidates to its verdict."""

import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import pandas as pd

from peermap.engine.selection import Decision
from peermap.studies.choosing import decide_refits, review_selections, select_among_shuffles
from peermap.studies.compiling import share_compiling
from peermap.studies.facts import open_market
from peermap.studies.ledger import Ledger, Outcome, tabulate, trade_variants
from peermap.studies.manifest import failures, verdict_record
from peermap.studies.maps import start_maps
from peermap.studies.plan import Plan
from peermap.studies.result import Record, Study
from peermap.studies.strategies import Strategies, form_strategies, groups_table
from peermap.studies.variants import depends_on_method

Seconds = dict[str, float]


def run_study(plans: list[Plan], factors: pd.DataFrame | None) -> Study:
    """Choose, trade and judge. The manifest holds only what the work itself found out."""
    dataset = plans[0].dataset
    settings = plans[0].settings
    ledgers = _open_ledgers(plans)
    share_compiling(plans)
    seconds: Seconds = defaultdict(float)
    labels: dict[int, Strategies] = {}
    outcomes: dict[int, dict[str, Outcome]] = {}
    failed = []
    for seed in settings.root_seeds:
        decisions, labels[seed] = _choose(plans, seed, seconds)
        with _timed(seconds, "trading"):
            unchanged = {
                name: outcome
                for name, outcome in outcomes.get(settings.seed, {}).items()
                if np.array_equal(labels[seed].get(name, []), labels[settings.seed][name])
            }
            outcomes[seed] = trade_variants(
                ledgers, labels[seed], seed, plans[0].workers, unchanged, plans[0].results_cache
            )
        failed += failures(seed, [each for own in decisions for each in own], outcomes[seed])
        if seed == settings.seed:
            first_decisions = decisions

    ledger = ledgers[0]
    dates = dataset.returns.index
    with _timed(seconds, "inference"):
        reviews = map(review_selections, plans, first_decisions)
        selections = pd.concat(reviews, ignore_index=True)
    with _timed(seconds, "maps"):
        with_maps = (plan for plan in plans if plan.method.perplexities_used)
        drawing = start_maps(next(with_maps, plans[0]))
    # The workers draw while this process tabulates and judges.
    tables = tabulate(outcomes, dates[ledger.test_rows], dataset.companies, settings.save_weights)
    with _timed(seconds, "inference"):
        verdict = ledger.verdict(tables, selections, settings.seed)
    with _timed(seconds, "maps"):
        maps, map_groups = drawing.tables()
    starts = np.array([days.start for days in ledger.periods])
    return Study(
        table=tables["table"],
        trading=tables["trading"],
        returns=tables["returns"],
        weights=tables["weights"],
        saved_weights=tables.get("saved_weights"),
        seeds=tables["seeds"],
        risk_free=dataset.risk_free.iloc[ledger.test_rows].rename("risk_free").rename_axis("date"),
        factors=factors,
        company_names=dataset.company_names,
        groups=groups_table(labels[settings.seed], dates[starts], dataset.companies),
        selections=selections,
        maps=maps,
        map_groups=map_groups,
        record=Record(
            dataset.risk_free, ledger.market.investable, starts, labels, ledger.market.facts
        ),
        verdict=verdict,
        notes=plans[0].notes,
        manifest={"failures": failed, "seconds": dict(seconds), "verdict": verdict_record(verdict)},
    )


def _choose(
    plans: list[Plan], seed: int, seconds: Seconds
) -> tuple[list[list[Decision]], Strategies]:
    """Each plan's decisions, and the groups of every row under its name in the study."""
    decisions = []
    strategies: Strategies = {}
    for plan in plans:
        with _timed(seconds, "candidates"):
            decisions.append(decide_refits(plan, seed, may_all_fail=len(plans) > 1))
        with _timed(seconds, "inference"):
            shuffles = select_among_shuffles(plan, decisions[-1], seed)
        with _timed(seconds, "trading"):
            formed = form_strategies(plan, decisions[-1], shuffles, seed)
        strategies |= {plan.variant.row_name(name): labels for name, labels in formed.items()}
    if len(plans) > 1:  # the rows that methods share go last
        names = sorted(strategies, key=lambda name: not depends_on_method(name))
        strategies = {name: strategies[name] for name in names}
    return decisions, strategies


def _open_ledgers(plans: list[Plan]) -> list[Ledger]:
    """One ledger for each plan, all in one market."""
    told = next((plan for plan in plans if plan.model.weights_companies), plans[0])
    market = open_market(told.dataset, told.facts())
    return [
        Ledger(
            market=market,
            periods=plan.periods,
            variant=plan.variant,
            model=plan.model,
            terms=plan.terms,
            cost=plan.settings.cost,
            periods_per_year=plan.dataset.periods_per_year,
            bootstrap=plan.settings.bootstrap,
            save_weights=plan.settings.save_weights,
        )
        for plan in plans
    ]


@contextmanager
def _timed(seconds: Seconds, stage: str) -> Iterator[None]:
    start = time.perf_counter()
    yield
    seconds[stage] = round(seconds[stage] + time.perf_counter() - start, 3)
