"""What a user asks about their own positions, read before the long work and answered after it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import pandas as pd

from peermap.core.counts import check_count
from peermap.core.errors import InputError
from peermap.core.types import TableSource
from peermap.covariances.group_model import forecast_covariance
from peermap.data.dataset import Dataset
from peermap.data.holdings import Holdings
from peermap.engine.workers import Workers
from peermap.risk.hedge import check_hedged_company, hedge_position
from peermap.risk.history import priced_history
from peermap.risk.portfolio import Positions, portfolio_risk, read_positions
from peermap.risk.result import LatentRisk


@dataclass(frozen=True, eq=False)
class OwnPositions:
    """The arguments of `latent_risk` with these names, read and checked."""

    holdings: Positions | None
    benchmark: Positions | None
    hedge: str | None
    hedge_size: int

    @property
    def inputs(self) -> list[object]:
        """What the run's id must cover."""
        inputs: list[object] = [self.hedge, self.hedge_size]
        for positions in filter(None, [self.holdings, self.benchmark]):
            inputs += [positions.weights, positions.notes, positions.unpriced]
        return inputs

    def add_to(
        self, risk: LatentRisk, dataset: Dataset, dates: Sequence[pd.Timestamp], workers: Workers
    ) -> LatentRisk:
        """The result with its `portfolio` and `hedge`, from the refits on `dates`."""
        settings = risk.latest.settings
        company = self.hedge
        if self.holdings is not None:
            held = self.holdings.weights.index
            notes = [*self.holdings.notes]
            if self.benchmark is not None:
                held = held.union(self.benchmark.weights.index)
                notes += self.benchmark.notes
            history = priced_history(dataset, settings.formation, held)
            groups = risk.all_groups.convert_dtypes().to_frame("group")
            groups["name"] = risk.all_groups.map(risk.group_names)
            covariance = forecast_covariance(history.to_numpy())
            portfolio = portfolio_risk(
                dataset, history, covariance, self.holdings, self.benchmark, groups
            )
            risk = replace(risk, portfolio=portfolio, notes=(*notes, *risk.notes))
            company = company or portfolio.companies["company"].iloc[0]
        if company is None:
            return risk
        hedge = hedge_position(dataset, company, self.hedge_size, dates[:-1], settings, workers)
        return replace(risk, hedge=hedge)


def read_own_positions(
    dataset: Dataset,
    holdings: TableSource | Holdings | None,
    benchmark: TableSource | Holdings | None,
    hedge: str | None,
    hedge_size: int,
) -> OwnPositions:
    """Read the files, and refuse what cannot be answered."""
    check_count(hedge_size, "`hedge_size`")
    if benchmark is not None and holdings is None:
        raise InputError("A `benchmark` is compared with `holdings`. Give those too.")
    if hedge is not None:
        hedge = str(hedge)
        check_hedged_company(hedge, dataset)
    return OwnPositions(
        holdings=None if holdings is None else read_positions(holdings, dataset, "holdings"),
        benchmark=None if benchmark is None else read_positions(benchmark, dataset, "benchmark"),
        hedge=hedge,
        hedge_size=hedge_size,
    )
