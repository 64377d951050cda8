"""The page of `latent_risk`."""

import pandas as pd

from peermap.covariances.factor_models import BASELINE
from peermap.report import charts
from peermap.report.cells import DATE, TEXT, Columns, as_cells
from peermap.report.facts import data_facts, method_facts, seed_facts
from peermap.report.page import Page
from peermap.report.parts import Part, Picture, Table
from peermap.risk.fit import DEFAULT_MODEL
from peermap.risk.hedge import Hedge
from peermap.risk.portfolio import PortfolioRisk
from peermap.risk.result import LatentRisk

ROWS_SHOWN = 12
MOST_FACTORS_DRAWN = 8
MOST_GROUPS_DRAWN = 20
SHARE_COLUMNS: Columns = {
    "weight": ("Weight", "z.1%"),
    "volatility": ("Volatility", ".1%"),
    "beta": ("Beta", "z.2f"),
    "risk_share": ("Share of risk", "z.1%"),
    "active_weight": ("Active weight", "z.1%"),
    "tracking_contribution": ("Part of the tracking error", "z.2%"),
}
BASKET_COLUMNS: Columns = {
    "company": ("Company", TEXT),
    "sell": ("Sell", "z.2f"),
    "correlation": ("Forecast correlation", "z.2f"),
}
RECORD_COLUMNS: Columns = {
    "as_of": ("Chosen on", DATE),
    "basket": ("Basket", TEXT),
    "forecast": ("Forecast", ".1%"),
    "hedged": ("With the basket", ".1%"),
    "market_hedged": ("With the market", ".1%"),
    "unhedged": ("Unhedged", ".1%"),
}
FORECAST_COLUMNS: Columns = {
    "model": ("Model", TEXT),
    "forecast": ("Forecast", ".1%"),
    "realised": ("Realised", ".1%"),
    "turnover": ("Turnover", ".2f"),
    "versus_baseline": (f"Log ratio to {BASELINE}", "+z.3f"),
    "standard_error": ("Std. error", ".3f"),
    "pvalue": ("p", ".3f"),
}
ANOMALY_COLUMNS: Columns = {
    "company": ("Company", TEXT),
    "score": ("Score", ".1f"),
    "worst_date": ("Worst date", DATE),
    "worst_error": ("Error then", "+.1f"),
}
PAIR_COLUMNS: Columns = {
    "company": ("Company", TEXT),
    "partner": ("Partner", TEXT),
    "group": ("Group", ".0f"),
    "hedge_ratio": ("Hedge ratio", "z.2f"),
    "residual_correlation": ("Residual correlation", "z.2f"),
}
SELECTION_COLUMNS: Columns = {
    "selection": ("Chosen on", TEXT),
    "later_residual_correlation": ("Residual correlation", "z.2f"),
    "later_correlation": ("Correlation", "z.2f"),
    "later_spread_volatility": ("Volatility of the spread", ".1%"),
    "turnover": ("Turnover", ".0%"),
}


def risk_page(risk: LatentRisk) -> Page:
    manifest = risk.manifest
    settings = risk.latest.settings
    facts = data_facts(manifest) | method_facts(manifest)
    facts["Factors"] = f"{settings.n_factors} ({settings.representation}, on the {settings.on})"
    sections = {
        "The portfolio": _portfolio(risk.portfolio) if risk.portfolio else [],
        "The hedge": _hedge(risk.hedge) if risk.hedge else [],
        "Risk models": _models(risk.forecasts),
        "Factors": _factors(risk),
        "Anomalies and pairs": _places_to_look(risk),
    }
    return Page(risk, f"Risk as of {risk.as_of:%Y-%m-%d}", facts | seed_facts(manifest), sections)


def _portfolio(portfolio: PortfolioRisk) -> list[Part]:
    def shares(name: str, caption: str, table: pd.DataFrame) -> Picture:
        held = table[table["weight"] != 0]  # the others are only in the benchmark
        pairs = held.head(ROWS_SHOWN)[["weight", "risk_share"]]
        pairs = pairs.set_axis(["of wealth", "of risk"], axis="columns")
        return Picture(name, caption, charts.bars, [pairs, "Share", charts.percent])

    companies = as_cells(portfolio.companies, {"company": ("Company", TEXT), **SHARE_COLUMNS})
    groups = as_cells(portfolio.groups, {"name": ("Group", TEXT), **SHARE_COLUMNS})
    by_company = Table(companies, "Volatilities are annual.", "portfolio_companies")
    return [
        shares(
            "holdings", "The holdings that add most risk.", portfolio.companies.set_index("company")
        ),
        *by_company.folded_after(ROWS_SHOWN),
        shares("holdings_by_group", "The holdings by group.", portfolio.groups.set_index("name")),
        Table(groups, source="portfolio_groups"),
    ]


def _hedge(hedge: Hedge) -> list[Part]:
    if hedge.basket.empty:
        return []
    return [
        Table(
            as_cells(hedge.basket, BASKET_COLUMNS), f"For each unit of {hedge.company}.", "hedge"
        ),
        Table(
            as_cells(hedge.record, RECORD_COLUMNS),
            f"Annual volatility of {hedge.company} in the block after each earlier basket.",
            "hedge_record",
        ),
    ]


def _models(forecasts: pd.DataFrame) -> list[Part]:
    by_model = forecasts.set_index("model")
    volatility = Picture(
        "risk",
        "The volatility of each model's least-variance portfolio in the next block, as forecast "
        "and as realised. A good model's is low, and close to its forecast.",
        charts.bars,
        [by_model[["forecast", "realised"]], "Annual volatility", charts.percent],
    )
    gaps = by_model["versus_baseline"].drop(BASELINE)
    reach = 2 * by_model["standard_error"].drop(BASELINE)
    spans = pd.DataFrame({"value": gaps, "low": gaps - reach, "high": gaps + reach})
    against_baseline = Picture(
        "versus_baseline",
        "Realised volatility against the baseline's, with two standard errors. Left is better.",
        charts.ranges,
        [spans, "Log ratio", charts.plain, [DEFAULT_MODEL], {BASELINE: 0}],
    )
    table = Table(as_cells(forecasts, FORECAST_COLUMNS), "Means over the blocks.", "forecasts")
    return [volatility, table, against_baseline]


def _factors(risk: LatentRisk) -> list[Part]:
    shares = risk.explained_variance.dropna().groupby("factor", sort=False)
    explained = shares[["formation", "later"]].mean().head(MOST_FACTORS_DRAWN)
    explained = explained.set_axis(["where fitted", "in the next block"], axis="columns")
    largest = risk.groups.value_counts().index[:MOST_GROUPS_DRAWN].sort_values()
    loadings = risk.loadings.groupby(risk.groups).mean().loc[largest].iloc[:, :MOST_FACTORS_DRAWN]
    loadings = loadings.rename(lambda group: f"{group}: {risk.group_names[group]}")
    drift = risk.drift.pivot_table("similarity", "as_of", "factor", sort=False)
    return [
        Picture(
            "explained",
            "The share of the variance that each factor explains, averaged over the refits.",
            charts.bars,
            [explained, "Variance explained", charts.percent],
        ),
        Picture(
            "loadings",
            "The latest loadings, averaged in each group. Blue is positive and red is negative.",
            charts.heat_map,
            [loadings.set_axis(range(1, loadings.shape[1] + 1), axis="columns"), "Factor"],
        ),
        Picture(
            "drift",
            "Each factor's loadings against those of the refit before. 1 is no change.",
            charts.lines,
            [drift.iloc[:, :MOST_FACTORS_DRAWN], "Cosine", charts.plain],
        ),
    ]


def _places_to_look(risk: LatentRisk) -> list[Part]:
    anomalies = risk.anomalies[risk.anomalies["as_of"] == risk.anomalies["as_of"].max()]
    pairs = risk.pairs[risk.pairs["as_of"] == risk.as_of]
    return [
        "An anomaly or a pair is a place to look, not a forecast of returns.",
        Picture(
            "anomalies",
            "What the factors miss out of sample, as a multiple of what they miss where fitted.",
            charts.lines,
            [risk.day_anomalies.set_index("date")[["score"]], "Error", charts.plain],
        ),
        Table(
            as_cells(anomalies.head(ROWS_SHOWN), ANOMALY_COLUMNS),
            "The companies that the factors missed most in the last block. 1 is usual. An extreme "
            "move is dated by the next price, which confirms it.",
            "anomalies",
        ),
        Table(as_cells(pairs.head(ROWS_SHOWN), PAIR_COLUMNS), "The latest candidates.", "pairs"),
        Table(
            as_cells(risk.pair_selections, SELECTION_COLUMNS),
            "Pairs chosen with and without the factors, as they were in the next block.",
            "pair_selections",
        ),
    ]
