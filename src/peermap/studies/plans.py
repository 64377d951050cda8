"""One plan for each method and model of a study, all on the same days."""

from collections.abc import Mapping
from dataclasses import replace

import pandas as pd

from peermap.core.errors import InputError
from peermap.core.plugin import Plugin
from peermap.data.dataset import Dataset
from peermap.data.readers.factors import read_factors
from peermap.registry import PluginFactory
from peermap.registry.making import as_list
from peermap.registry.method import Method, make_method
from peermap.runs.run import Run
from peermap.statistics.alphas import factor_alphas
from peermap.studies.plan import Plan, make_plan
from peermap.studies.settings import PAPER_PERPLEXITIES, StudySettings
from peermap.studies.variants import Variant
from peermap.studies.work import study_work

USUAL_FEATURE_WEIGHT = 0.5


def make_plans(
    whole: Dataset, settings: StudySettings, *, for_next_day: bool = False
) -> list[Plan]:
    """Plan each method with each model, as each would be planned alone."""
    dataset, notes = _choose_universe(whole, settings)
    factory = PluginFactory(settings.options)
    models = factory.make_all("model", settings.model)
    methods = _make_methods(factory, settings)
    if not models or not methods:
        raise InputError("A study needs at least one method and one `model`.")
    if all(method.ignores_perplexities for method in methods.values()):
        notes += next(iter(methods.values())).notes
    plans = []
    for model in models:
        for name, method in methods.items():
            variant = Variant(
                method=name,
                model=model.label,
                method_prefix=f"{name}:" if len(methods) > 1 else "",
                model_prefix=f"{model.label}:" if len(models) > 1 else "",
            )
            plans.append(make_plan(dataset, settings, variant, method, model, for_next_day))
    factory.refuse_unused_options()

    # A model that waits for its features holds the others back.
    first_day = max(plan.refits[0].days.start for plan in plans)
    n_used = len(whole.returns) - first_day + max(map(_rows_looked_back, plans))
    notes = [*whole.notes(dataset.companies, n_used), *notes]
    notes += [note for plan in plans for note in plan.notes]
    return [
        replace(
            plan,
            grids={r: grid for r, grid in plan.grids.items() if r.days.start >= first_day},
            notes=tuple(dict.fromkeys(notes)),
        )
        for plan in plans
    ]


def _rows_looked_back(plan: Plan) -> int:
    windows = plan.windows
    return max(windows.training, plan.terms.estimation) + windows.folds * windows.validation


def factors_of_test(plan: Plan) -> pd.DataFrame | None:
    """The factors over the test. Those that cannot give alphas are refused at once."""
    if plan.settings.factors is None:
        return None
    dates = plan.dataset.returns.index[plan.periods[0].start :]
    factors = read_factors(plan.settings.factors)
    # A month's factors may be dated on the weekend after its last close.
    last = dates[-1] + pd.offsets.BDay() - pd.Timedelta(days=1)
    of_test = factors.loc[dates[0].replace(day=1) : last]
    # If they miss the test altogether, the refusal should say what they do cover.
    factor_alphas(pd.Series(0.0, dates), factors if len(of_test) < 2 else of_test)
    return of_test


def plugins_of(plans: list[Plan]) -> list[Plugin]:
    """Every plugin of a study, once."""
    plugins = [plugin for plan in plans for plugin in plan.plugins]
    return list({(plugin.kind, plugin.label): plugin for plugin in plugins}.values())


def with_workers_of(plans: list[Plan], run: Run, *, for_next_day: bool = False) -> list[Plan]:
    """The same plans, with the workers that their work calls for."""
    workers = run.begin(plans[0].workers, study_work(plans, for_next_day))
    return [replace(plan, workers=workers) for plan in plans]


def _choose_universe(whole: Dataset, settings: StudySettings) -> tuple[Dataset, list[str]]:
    """The data of the companies that a refit may take, and the notes on that rule."""
    dataset = whole
    rule_notes = []
    if settings.universe == "complete":
        dataset = whole.complete()
        n_kept = len(dataset.companies)
        if n_kept == 0:
            raise InputError(
                "No company is complete over the whole sample. Use `universe='refit'`."
            )
        rule_notes.append(
            f"Universe: the {n_kept:,} companies that are complete over the whole sample; "
            f"{len(whole.companies) - n_kept:,} were dropped. This is the paper's rule, and it "
            "looks ahead."
        )
    industries = dataset.industries
    if industries is not None and industries.levels(dataset.companies).isna().all(axis=None):
        causes = industries.notes(whole.companies)
        raise InputError(" ".join(["No company has an industry code.", *causes]))
    return dataset, rule_notes


def _make_methods(factory: PluginFactory, settings: StudySettings) -> dict[str, Method]:
    """The methods, by the name that their rows get."""
    if isinstance(settings.methods, Mapping):
        return {
            str(name): _make_method(factory, settings, spec)
            for name, spec in settings.methods.items()
        }
    specs = [settings.method_or_usual] if settings.methods is None else as_list(settings.methods)
    methods: dict[str, Method] = {}
    for spec in specs:
        method = _make_method(factory, settings, spec)
        if method.name in methods:
            raise InputError(
                f"Two of the `methods` are called {method.name}. Give each once or, in Python, "
                "name them in a dict."
            )
        methods[method.name] = method
    return methods


def _make_method(factory: PluginFactory, settings: StudySettings, spec: object) -> Method:
    feature_weight = settings.feature_weight
    method = make_method(
        factory,
        spec,
        features=settings.features,
        embedder=settings.embedder,
        clusterer=settings.clusterer,
        n_groups=settings.groups,
        perplexities=settings.perplexities,
        restarts=settings.restarts,
        feature_weight=USUAL_FEATURE_WEIGHT if feature_weight is None else feature_weight,
        remove_factors=settings.remove_factors,
        usual_perplexities=settings.preset_perplexities or PAPER_PERPLEXITIES,
    )
    if settings.preset_perplexities and method.perplexities_used:
        return replace(method, perplexities_are_asked=True)
    return method
