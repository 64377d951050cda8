"""What a study ran, in words: for its page's header, its LaTeX caption and its rows' names."""

from peermap.core.frequency import period_name
from peermap.report.facts import (
    data_facts,
    method_facts,
    plugin_names,
    seed_facts,
    setting_in_words,
)
from peermap.runs.folder import Manifest
from peermap.statistics.roles import (
    AUTO,
    ENGINE,
    EQUAL_WEIGHTS,
    FULL_MODEL,
    OWN,
    STANDALONE,
    benchmark_kinds,
    matched_families,
    prefixes,
    roles,
)
from peermap.studies.result import Study

MEANINGS = {
    AUTO: "The strategy that could have been chosen in advance: at each refit it takes the "
    "grouping, and the number of groups, that scored best on validation data.",
    f"{ENGINE}_{OWN}": "The clusterer chooses the number of groups.",
    EQUAL_WEIGHTS: "Equal weights on every company.",
    FULL_MODEL: "The same portfolio model without groups.",
    "RND": "Random groups of the same sizes: the winner's labels, shuffled.",
    "RNDsel": "Random groups selected the same way: the best of all the candidates, shuffled.",
}


def strategy_facts(manifest: Manifest) -> dict[str, str]:
    """What decides the weights."""
    rebalance = manifest["schedule"]["rebalance"]
    unit = period_name(manifest["data"]["periods_per_year"])
    if rebalance == 1:
        rebalance = f"every {unit}"
    elif isinstance(rebalance, int):
        rebalance = f"every {rebalance} {unit}s"
    return {
        **data_facts(manifest),
        **method_facts(manifest),
        "Model": setting_in_words(manifest["settings"]["model"]),
        "Objective": ", ".join(plugin_names(manifest, "objective")),
        "Rebalancing": rebalance,
        **seed_facts(manifest),
    }


def study_facts(study: Study) -> dict[str, str]:
    """What decides the weights, and the terms of the test."""
    dates = study.returns.index
    cost = study.manifest["settings"]["cost"]
    return strategy_facts(study.manifest) | {
        "Costs": f"{cost:g} basis points" if cost else "none",
        "Risk-free rate": _rate(study),
        "Test": f"{len(dates):,} returns, {dates[0]:%Y-%m-%d} to {dates[-1]:%Y-%m-%d}",
    }


def row_meanings(study: Study) -> dict[str, str]:
    """What the names in the tables mean: those of this study, and no others."""
    table = study.table
    role = roles(table)
    plain = [name.removeprefix(prefix) for name, prefix in prefixes(table).items()]
    meanings = {name: MEANINGS[name] for name in (AUTO, f"{ENGINE}_{OWN}") if name in plain}
    counted = [name for name in plain if name.removeprefix(f"{ENGINE}_").isdecimal()]
    if counted:
        count = counted[0].removeprefix(f"{ENGINE}_")
        meaning = f"The grouping into {count} that scored best on validation data."
        if len(set(counted)) > 1:
            meaning += " The other numbers likewise; to pick among them takes hindsight."
        meanings[counted[0]] = meaning
    for family in matched_families(table):
        meanings[family] = MEANINGS.get(family, "A benchmark with the same number of groups.")
    scheme = study.manifest["data"]["industry_scheme"]
    for name in benchmark_kinds(table)[role == STANDALONE].unique():
        source = "industry" if scheme and name.startswith(scheme) else "this benchmark"
        meanings[name] = MEANINGS.get(name, f"The same portfolio model on groups by {source}.")
    return meanings


def _rate(study: Study) -> str:
    """The rate over the test, and the table that it came from, if any."""
    source = study.manifest["data"].get("risk_free")  # folders of release 0.1.0 do not name it
    annual = study.key_figures()["risk_free"]
    if isinstance(source, str):
        return f"{annual:.2%} a year on average, from {source}"
    return f"{annual:.2%} a year"
