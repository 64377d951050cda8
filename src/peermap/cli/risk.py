"""`peermap risk`."""

from typing import Annotated, Any

import typer

from peermap.cli import options
from peermap.cli.console import say, show_table
from peermap.cli.grouping_flags import reads_market, reads_method

ROWS_SHOWN = 8


@reads_market
@reads_method
def risk(
    market: dict[str, Any],
    steps: dict[str, Any],
    factors: Annotated[int, typer.Option(help="Number of factors.")] = 5,
    on: Annotated[str, typer.Option(help="Fit on the correlation or covariance.")] = "correlation",
    representation: Annotated[
        str, typer.Option(help="What gives the anomalies and pairs: pca or autoencoder.")
    ] = "pca",
    groups: Annotated[
        int | None, typer.Option(help="Number of groups.", show_default="up to 11")
    ] = None,
    pairs_per_group: Annotated[int, typer.Option(help="Pair candidates in each group.")] = 5,
    formation: Annotated[
        int | None, typer.Option(help="Returns that each fit sees.", show_default="five years")
    ] = None,
    block: Annotated[
        int | None, typer.Option(help="Returns that it is then applied to.", show_default="a year")
    ] = None,
    jobs: options.Jobs = None,
    out: options.Out = None,
) -> None:
    """Latent factors, anomalies, pair candidates, and whether they improve risk forecasts."""
    from peermap.workflows.risk import latent_risk

    result = latent_risk(
        **market,
        **steps,
        n_factors=factors,
        on=on,
        representation=representation,
        n_groups=groups,
        pairs_per_group=pairs_per_group,
        formation=formation,
        block=block,
        jobs=jobs,
        progress=True,
        out=out or "runs/risk-{run}",
    )
    say(*result.notes, "", *result.headlines(), "")
    show_table(
        result.forecasts[
            ["model", "forecast", "realised", "turnover", "versus_baseline", "pvalue"]
        ],
        "Annual volatility of the least-variance portfolio in the next block",
    )
    anomalies = result.anomalies[result.anomalies["as_of"] == result.anomalies["as_of"].max()]
    show_table(
        anomalies.drop(columns="as_of").astype({"worst_date": str}).head(ROWS_SHOWN),
        "Anomalies in the last block (1 is usual)",
        digits=1,
    )
    pairs = result.pairs[result.pairs["as_of"] == result.as_of].head(ROWS_SHOWN)
    show_table(
        pairs[["group", "company", "partner", "hedge_ratio", "residual_correlation"]],
        f"Pair candidates as of {result.as_of:%Y-%m-%d}",
        digits=2,
    )
    selections = result.pair_selections.rename(columns=lambda name: name.removeprefix("later_"))
    show_table(
        selections.drop(columns="spread_volatility"),
        "Pairs chosen with and without the factors, in the next block",
    )
    say("An anomaly or a pair is a place to look, not a forecast of returns.")
    say(f"Wrote {result.folder}")
