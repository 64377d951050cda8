"""The page of a study, with the paper's figures and its Table 1 in LaTeX."""

from collections.abc import Callable, Sequence

from peermap.core.frequency import period_name
from peermap.report import charts, study_figures
from peermap.report import study_tables as tables
from peermap.report.cells import as_cells
from peermap.report.latex import latex_attachment
from peermap.report.page import Page
from peermap.report.parts import Part, Picture, Table, Terms
from peermap.report.study_facts import row_meanings, study_facts
from peermap.report.style import JOURNAL_WIDTH
from peermap.report.weights_page import HOLDING_COLUMNS
from peermap.statistics.roles import (
    ENGINE,
    RANDOM_FAMILIES,
    STANDALONE,
    auto_rows,
    best_strategy,
    by_count,
    matched_families,
    mostly_failed,
)
from peermap.statistics.sentences import LEVEL
from peermap.studies.published import CITATION
from peermap.studies.result import Study

TITLES = {
    "replicate": "Replication of “Company classification using machine learning”",
    "backtest": "Backtest",
    "demo": "Demo",
}
HOLDINGS_SHOWN = 20
REFITS_SHOWN = 24


def study_page(study: Study) -> Page:
    facts = study_facts(study)
    sections = {
        "Sharpe ratios": _sharpe_ratios(study),
        "Beside the paper": _beside_the_paper(study),
        "Tests": _tests(study),
        "Trading": _trading(study),
        "Latest holdings": _holdings(study),
        "Selection": _selection(study),
        "Maps": _maps(study),
    }
    terms = " ".join(f"{name}: {fact}." for name, fact in facts.items())
    caption = f"{_table_caption(study)} {terms}"
    if study.manifest["data"]["simulated"]:
        caption = f"Simulated market. {caption}"
    latex = {"table1.tex": latex_attachment(tables.paper_table(study), caption)}
    unused = [] if _has_random_groups(study) else ["random_paths", "selected_paths"]
    return Page(study, TITLES[study.manifest["command"]], facts, sections, latex, unused)


def _has_random_groups(study: Study) -> bool:
    return any(family in RANDOM_FAMILIES for family in matched_families(study.table))


def _numbered(number: int, caption: str, draw: Callable[..., None], *data: object) -> Picture:
    """A figure that keeps its number from the paper."""
    caption = f"Figure {number}. {caption}"
    return Picture(f"figure{number}", caption, draw, data, JOURNAL_WIDTH, has_pdf=True)


def _table_caption(study: Study) -> str:
    sentences = ["Annualised Sharpe ratios after any costs, with bootstrap standard errors."]
    if _has_random_groups(study):
        sentences.append("Random groups show means over their paths.")
    if study.table["reversed_days"].any():
        unit = period_name(study.manifest["data"]["periods_per_year"])
        sentences.append(f"In a reversed {unit} the model gave the lowest Sharpe ratio.")
    return " ".join([*sentences, "Leverage is the sum of absolute weights."])


def _sharpe_ratios(study: Study) -> list[Part]:
    parts: list[Part] = [
        _figure_6(study),
        Terms(row_meanings(study)),
        Table(tables.paper_table(study), f"Table 1. {_table_caption(study)}", "table1"),
    ]
    if matched_families(study.table):
        parts.append(Table(tables.full_table(study), folded_under="Every row in full"))
    parts.append(tables.subperiods_table(study))
    return parts


def _figure_6(study: Study) -> Picture:
    table = study.table
    if study.has_variants or len(by_count(table, ENGINE)) < 2:
        shown = study.rows_of(ENGINE, STANDALONE)
        rows = table[table["strategy"].isin(shown) & ~table["strategy"].isin(mostly_failed(table))]
        return _numbered(
            6,
            "Sharpe ratios in the test, with a standard error on either side. The strategies on "
            "trial are orange.",
            charts.ranges,
            tables.sharpe_ranges(rows),
            "Annualised Sharpe ratio",
            charts.plain,
            study.rows_of(ENGINE),
            {},
        )
    caption = "Sharpe ratios in the test. Lines mark the rows that have no set number of groups."
    if families := matched_families(table):
        caption += f" The bars below show the lead over {families[0]}."
    seeds = study.seeds["seed"].nunique()
    return _numbered(6, caption, study_figures.sharpe_by_count, table, seeds, study.published)


def _beside_the_paper(study: Study) -> list[Part]:
    if study.published is None or study.published.empty:
        return []
    caption = "Annualised Sharpe ratios, with standard errors in brackets."
    if (study.published["strategy"] != study.published["name_in_paper"]).any():
        caption += " The paper's industry rows use TRBC codes."
    return [
        f"{CITATION} Its companies and its seed are not published, so the figures cannot be "
        "expected to match one for one.",
        Table(tables.beside_the_paper(study.table, study.published), caption, "published"),
    ]


def _tests(study: Study) -> list[Part]:
    parts: list[Part] = []
    method = (
        "Ledoit and Wolf's block bootstrap, with Romano and Wolf's adjustment down each column."
    )
    if _has_random_groups(study):
        method += " Random groups are tested on their first path."
    if not study.verdict.tests.empty:
        parts += [
            "Each cell sets a strategy against a benchmark, with the one-sided p-value in "
            f"brackets. Those that pass at the {LEVEL:.0%} level are bold.",
            tables.tests_table(study, "difference", f"The lead in Sharpe ratio. {method}"),
        ]
        if "volatility_ratio" in study.verdict.tests:  # release 0.1.0 did not test variances
            parts.append(
                tables.tests_table(study, "volatility_ratio", "The ratio of volatilities.")
            )
    if study.has_variants and study.confidence_set is not None:
        parts.append(tables.confidence_table(study.confidence_set, "confidence_set"))
    if study.alphas is not None:
        parts.append(tables.alphas_table(study.alphas, study.rows_of(ENGINE, STANDALONE)))
    return parts


def _trading(study: Study) -> list[Part]:
    autos = auto_rows(study.table)
    best = best_strategy(study.table)
    returns = study.returns.filter(list(dict.fromkeys([*autos, best, *study.rows_of(STANDALONE)])))
    caption = "What one unit grew to, after any costs."
    if len(study.rows_of(ENGINE)) > 2 * len(autos):
        caption += f" {best} is the best with hindsight."
    trading = tables.trading_table(study)
    is_main = study.trading["strategy"].isin(study.rows_of(ENGINE, STANDALONE))
    return [
        _over_time("wealth", caption, study_figures.wealth_over_time, [returns]),
        _over_time(
            "drawdown",
            "The loss from the highest wealth so far.",
            study_figures.drawdowns,
            [returns],
        ),
        Table(
            trading[is_main],
            "The annual return is the arithmetic mean. Turnover counts purchases and sales, as a "
            "multiple of capital. The break-even cost uses up the mean excess return.",
            "trading",
        ),
        Table(trading[~is_main], folded_under="The matched benchmarks"),
    ]


def _over_time(
    name: str, caption: str, draw: Callable[..., None], data: Sequence[object]
) -> Picture:
    return Picture(name, caption, draw, data, JOURNAL_WIDTH)


def _holdings(study: Study) -> list[Part]:
    held = study.holdings
    if held.empty:
        return []
    name = auto_rows(study.table)[0]
    largest = study.weights[held["company"].head(HOLDINGS_SHOWN)]
    leverage = study.weights.abs().sum(axis="columns")
    return [
        f"What {name} held on {study.weights.index[-1]:%Y-%m-%d}, the last date of the test.",
        Table(as_cells(held.head(HOLDINGS_SHOWN), HOLDING_COLUMNS), "The largest.", "holdings"),
        _over_time(
            "weights",
            "Its leverage, and the past weights of these companies.",
            study_figures.weights_over_time,
            [largest, leverage],
        ),
    ]


def _selection(study: Study) -> list[Part]:
    caption = ""
    if study.selections["rank_correlation"].notna().any():
        caption = (
            "The rank correlation is between all candidates' validation and test scores. Near "
            "zero, the choice among them is no better than chance."
        )
    table = Table(tables.refits_table(study), caption, "selections")
    return [
        "What was chosen at each refit. A winner's validation score is the best of those tried, so "
        "it tends to overstate what follows.",
        *table.folded_after(REFITS_SHOWN),
    ]


def _maps(study: Study) -> list[Part]:
    if study.maps.empty:
        return []
    data = study.manifest["data"]
    parts: list[Part] = [
        f"t-SNE maps of what the study clusters, from {' to '.join(data['map_dates'])}, one dot a "
        "company. They are drawn at the perplexities and numbers of groups of the paper's figures, "
        "and feed no result.",
        _numbered(1, "The map at each perplexity.", study_figures.maps_by_perplexity, study.maps),
    ]
    for number in study.map_groups["figure"].unique():
        groups = study.map_groups[study.map_groups["figure"] == number]
        points = groups.merge(study.maps, on=["perplexity", "company"])
        # Release 0.1.0 coloured every map with specc, and did not say so.
        clusterer = points["clusterer"].iloc[0] if "clusterer" in points else "specc"
        caption = (
            f"Groups by {clusterer} on the map at perplexity {points['perplexity'].iloc[0]:g}."
        )
        draw = study_figures.industries_and_groups
        parts.append(_numbered(number, caption, draw, points, data["industry_scheme"], clusterer))
    return parts
