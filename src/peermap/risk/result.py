"""What `latent_risk` returns."""

from dataclasses import dataclass

import pandas as pd

from peermap.core.errors import InputError
from peermap.covariances.factor_models import BASELINE
from peermap.risk.fit import DEFAULT_MODEL, UNGROUPED_MODEL, Fit
from peermap.risk.forecasts import verdict, volatility_gap
from peermap.risk.hedge import Hedge
from peermap.risk.portfolio import PortfolioRisk
from peermap.runs.result import Result


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class LatentRisk(Result):
    """Factors and groups at each refit, and how they fared on the block that followed.

    In every table ``as_of`` is the last date that a fit saw, and a ``later`` column is measured
    on the block after it. The latest fit has no such block.

    Attributes
    ----------
    loadings_by_refit
        One row for each refit and company: its loading on each factor, and its group under the
        number that `classify` gives it on that date.
    explained_variance
        Each factor's share of the variance, on the formation window and later.
    drift
        Each factor's loadings against those of the refit before.
    scores, reconstruction
        Dates by factors, and dates by companies. Each date is seen through the last fit before it.
    anomalies, day_anomalies
        Reconstruction error by company and by day, as a multiple of the formation window's.
    pairs, pair_selections
        The pair candidates at each refit, and their comparison with pairs chosen on returns.
    forecasts, forecasts_by_refit
        Risk forecasts with and without a representation, on average and in each block.
    grouping
        At each refit, the share of companies that changed group and the later peer R².
    all_groups, group_names
        The latest groups with the recent listings, and from each group to a readable name.
    portfolio, hedge
        The risk of the `holdings`, and a basket against one position; None unless asked for.
    latest
        The fit on the last formation window, which the methods below apply.

    Examples
    --------
    >>> import peermap
    >>> returns = peermap.simulate_market(20, 160, 2).returns
    >>> risk = peermap.latent_risk(returns[:-10], 2)
    >>> risk.transform(returns[-10:]).shape, risk.covariance("pca+groups").shape
    ((10, 2), (20, 20))
    """

    loadings_by_refit: pd.DataFrame
    explained_variance: pd.DataFrame
    drift: pd.DataFrame
    scores: pd.DataFrame
    reconstruction: pd.DataFrame
    anomalies: pd.DataFrame
    day_anomalies: pd.DataFrame
    pairs: pd.DataFrame
    pair_selections: pd.DataFrame
    forecasts: pd.DataFrame
    forecasts_by_refit: pd.DataFrame
    grouping: pd.DataFrame
    group_names: pd.Series
    all_groups: pd.Series
    latest: Fit
    portfolio: PortfolioRisk | None = None
    hedge: Hedge | None = None

    @property
    def as_of(self) -> pd.Timestamp:
        """The last date used."""
        return self.latest.as_of

    @property
    def loadings(self) -> pd.DataFrame:
        """The latest loadings, companies by factors."""
        return self.latest.loadings

    @property
    def groups(self) -> pd.Series:
        """The latest groups, from company to group."""
        return self.latest.groups

    def transform(self, returns: pd.DataFrame) -> pd.DataFrame:
        """Factor scores of new returns, by the latest fit.

        Parameters
        ----------
        returns
            Dates by companies. A gap or a missing company is filled from the others.

        Returns
        -------
        DataFrame
            Dates by factors.
        """
        return self.latest.scores(self._checked(returns))

    def reconstruct(self, returns: pd.DataFrame) -> pd.DataFrame:
        """What the latest fit makes of new returns.

        Parameters
        ----------
        returns
            As for `transform`.

        Returns
        -------
        DataFrame
            Dates by the fitted companies.
        """
        return self.latest.reconstruct(self._checked(returns))

    def covariance(self, model: str = DEFAULT_MODEL) -> pd.DataFrame:
        """A model's forecast of the next period's covariances.

        Parameters
        ----------
        model
            One of the models in `forecasts`. The default is `GroupCovariance`'s, for a month.

        Returns
        -------
        DataFrame
            Companies by companies.
        """
        forecasts = self.latest.covariances()
        if model not in forecasts:
            raise InputError(f"Unknown model '{model}'. Choose from: {', '.join(forecasts)}.")
        return pd.DataFrame(forecasts[model].matrix(), self.groups.index, self.groups.index)

    def headlines(self) -> list[str]:
        """The main findings, a sentence each. Those on the user's own positions come first."""
        return [*self.own_headlines(), *self.market_headlines()]

    def own_headlines(self) -> list[str]:
        """The findings on the holdings and the hedge, if there are any."""
        return [line for part in (self.portfolio, self.hedge) if part for line in part.headlines()]

    def market_headlines(self) -> list[str]:
        """The findings on the risk models and the factors."""
        settings = self.latest.settings
        figures = self.key_figures()
        return [
            *(verdict(self.forecasts_by_refit, *pair) for pair in self._rivalries()),
            f"{settings.n_factors} factors of the {settings.on} matrix, fitted on "
            f"{settings.formation:,} returns and applied unchanged to the next {settings.block:,}. "
            f"Blocks evaluated: {figures['blocks']}.",
            f"They explain {figures['explained_where_fitted']:.1%} of the variance where they were "
            f"fitted and {figures['explained_later']:.1%} of the next block's.",
            f"On average {figures['spanned']:.1%} of a factor lies in the span of the previous "
            f"fit's, and {figures['group_turnover']:.1%} of the companies change group at a refit.",
        ]

    def key_figures(self) -> dict[str, float]:
        """Means over the refits, each model against its rival, and the user's own figures."""
        shares = self.explained_variance.dropna().groupby("as_of")[["formation", "later"]].sum()
        figures = {
            "blocks": self.forecasts_by_refit["as_of"].nunique(),
            "explained_where_fitted": shares["formation"].mean(),
            "explained_later": shares["later"].mean(),
            "spanned": self.drift["spanned"].mean(),
            "group_turnover": self.grouping["turnover"].mean(),
        }
        for model, rival in self._rivalries():
            gap, pvalue = volatility_gap(self.forecasts_by_refit, model, rival)
            figures[f"{model} against {rival}"] = gap
            figures[f"{model} against {rival}, p"] = pvalue
        if self.portfolio is not None:
            figures |= {"beta": self.portfolio.beta, "unpriced": self.portfolio.unpriced}
        if self.hedge is not None:
            figures |= {"unhedged": self.hedge.unhedged, "hedged": self.hedge.hedged}
            means = self.hedge.record[["hedged", "market_hedged", "unhedged"]].mean()
            figures |= {f"mean_{name}": mean for name, mean in means.items()}
        return figures

    def _rivalries(self) -> list[tuple[str, str]]:
        """The models that the headlines judge, each with its rival."""
        models = set(self.forecasts_by_refit["model"])
        representation = self.latest.settings.representation
        rivalries = [
            (DEFAULT_MODEL, BASELINE),
            (DEFAULT_MODEL, UNGROUPED_MODEL),
            (representation if representation in models else "pca", BASELINE),
        ]
        return [pair for pair in rivalries if models.issuperset(pair)]

    def overview(self) -> pd.DataFrame:
        """The holdings' risk by group or, without holdings, the `scoreboard`."""
        return self.scoreboard() if self.portfolio is None else self.portfolio.groups

    def scoreboard(self) -> pd.DataFrame:
        """Each model's forecast and realised volatility, against the baseline's."""
        columns = ["model", "forecast", "realised", "turnover", "versus_baseline", "pvalue"]
        return self.forecasts[columns]

    def tables(self) -> dict[str, pd.DataFrame]:
        """What a folder gets as CSV files. Of the reconstruction, it gets the last block."""
        last_block = self.reconstruction.tail(self.latest.settings.block).dropna(axis=1, how="all")
        own = {}
        if self.portfolio is not None:
            own["portfolio"] = self.portfolio.summary
            own["portfolio_groups"] = self.portfolio.groups
            own["portfolio_companies"] = self.portfolio.companies
        if self.hedge is not None:
            own["hedge"] = self.hedge.basket
            own["hedge_record"] = self.hedge.record
        return own | {
            "loadings": self.loadings_by_refit,
            "explained_variance": self.explained_variance,
            "drift": self.drift,
            "scores": self.scores.reset_index(),
            "reconstruction": last_block.reset_index(allow_duplicates=True),
            "anomalies": self.anomalies,
            "day_anomalies": self.day_anomalies,
            "pairs": self.pairs,
            "pair_selections": self.pair_selections,
            "forecasts": self.forecasts,
            "forecasts_by_refit": self.forecasts_by_refit,
            "grouping": self.grouping,
        }

    def _checked(self, returns: pd.DataFrame) -> pd.DataFrame:
        returns = pd.DataFrame(returns).rename(columns=str)
        if returns.columns.has_duplicates or not returns.columns.isin(self.groups.index).any():
            raise InputError(
                "Give a DataFrame of returns with one column for each company, named as in the "
                f"fit: {', '.join(self.groups.index[:3])}, ..."
            )
        return returns
