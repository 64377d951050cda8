"""One company's value, and the table of comparable companies that it follows from."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from peermap.core.errors import InputError
from peermap.core.threads import one_thread
from peermap.objectives.valuation import MIN_PEERS
from peermap.runs.result import Result
from peermap.valuation.adjustments import ADJUSTMENTS
from peermap.valuation.appraisal import Appraisal, Models
from peermap.valuation.choice import PeerChoice
from peermap.valuation.similarity import NO_PEER, similarity
from peermap.valuation.tables import company_rows, driver_rows
from peermap.valuation.wording import amount, cautions, reason

QUARTILES = {"lower quartile": 0.25, "median": 0.5, "upper quartile": 0.75}


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Explanation(Result):
    """One company's value and what is behind it.

    Attributes
    ----------
    value, low, high
        The value of its equity, and a range that aims to hold 8 market caps in 10.
    typical_error
        The median absolute error to expect for such a company.
    market_cap, shares
        As given; NaN if unknown. Neither has a say in the value.
    comparables
        One row for each ``peer``, the most similar first: its ``name``, ``why`` it is there, its
        ``weight``, and the multiple that it trades at on each driver.
    accounts
        The ``market_cap``, ``net_debt`` and drivers behind those multiples, by peer.
    peers
        One row for each ``driver`` and ``peer``: its ``traded_multiple``, the factor of each
        adjustment, and the ``multiple`` that is used, after the limit on outliers. A driver's
        multiple is the harmonic mean of these, under the ``weight``.
    drivers
        The company's rows of `Valuation.values`. The value is their weighted mean.
    notes
        What a reader of this value must know.

    Examples
    --------
    >>> import pandas as pd
    >>> import peermap
    >>> accounts = pd.DataFrame({"company": list("ABCDE"), "earnings": [1, 2, 3, 4, 5]})
    >>> accounts = accounts.assign(as_of="2024-03-28", market_cap=[10, 20, 30, 40, None])
    >>> explanation = peermap.value(fundamentals=accounts).explain("E")
    >>> round(explanation.value), explanation.comparables["peer"].tolist()
    (50, ['D', 'C', 'B', 'A'])
    """

    company: str
    as_of: pd.Timestamp
    value: float
    low: float
    high: float
    typical_error: float
    market_cap: float
    shares: float
    comparables: pd.DataFrame
    accounts: pd.DataFrame
    peers: pd.DataFrame
    drivers: pd.DataFrame

    @property
    def per_share(self) -> float:
        """The value of one share; NaN without ``shares``."""
        return self.value / self.shares

    @property
    def quartiles(self) -> pd.DataFrame:
        """Of the multiples that the `comparables` trade at, by driver."""
        multiples = self.comparables[list(self.drivers["driver"])]
        return multiples.quantile(list(QUARTILES.values())).set_axis(list(QUARTILES))

    @property
    def adjustments(self) -> pd.DataFrame:
        """By driver: the peers' mean multiple as ``traded``, and the factors to the one ``used``.

        Each factor is the change in the weighted harmonic mean when that step is applied.
        """
        steps = self.peers[["traded_multiple", *ADJUSTMENTS]].cumprod(axis=1)
        steps = steps.assign(outliers=self.peers["multiple"])
        yields = (1 / steps).mul(self.peers["weight"], axis=0)
        means = 1 / yields.groupby(self.peers["driver"], sort=False).sum()
        factors = means / means.shift(axis=1, fill_value=1.0)
        table = factors.rename(columns={"traded_multiple": "traded"})
        return pd.DataFrame(table.assign(used=means["outliers"]))

    def headlines(self) -> list[str]:
        """The answer, in a few sentences."""
        lines = [repr(self)]
        if self.shares > 0:
            low = self.low / self.shares
            high = self.high / self.shares
            lines.append(
                f"Per share: {amount(self.per_share)} (range {amount(low)} to {amount(high)})"
            )
        if self.typical_error >= 0:
            lines.append(
                f"Such a company is typically missed by {self.typical_error:.0%}, and the range "
                "aims to hold 8 in 10."
            )
        if self.market_cap > 0:
            lines.append(f"Its market cap, which was not used: {amount(self.market_cap)}")
        return lines

    def overview(self) -> pd.DataFrame:
        """The `comparables`."""
        return self.comparables

    def tables(self) -> dict[str, pd.DataFrame]:
        """The `comparables` and the `peers`."""
        return {"comparables": self.comparables, "peers": self.peers}

    def key_figures(self) -> dict[str, float]:
        """The typical error, and the value and range of a share if the shares are known."""
        figures = {"typical_error": self.typical_error}
        if self.shares > 0:
            ends = {"value": self.value, "low": self.low, "high": self.high}
            figures |= {f"{end}_per_share": total / self.shares for end, total in ends.items()}
        return figures

    def __repr__(self) -> str:
        return (
            f"{self.company} as of {self.as_of:%Y-%m-%d}: {amount(self.value)} "
            f"(range {amount(self.low)} to {amount(self.high)})"
        )


def explain(models: Models, company: str, choice: PeerChoice) -> Explanation:
    """Value one company of a snapshot, from the usual peers or from the analyst's."""
    listing = models.snapshot.companies.get_loc(company)
    row = models.snapshot.main[listing]
    with one_thread():
        appraisal = _appraise(models, row, choice)
    snapshot = appraisal.snapshot
    drivers = driver_rows([appraisal]).reset_index(drop=True)
    if drivers.empty:
        raise InputError(
            f"No multiple of {company} is shared by enough of these peers. "
            "Change `peers`, `drop` or `within`."
        )
    is_peer = appraisal.table.peers[0] != NO_PEER
    peers = appraisal.table.peers[0, is_peer]
    names = pd.Index(snapshot.companies[peers], name="peer")
    used = list(drivers["driver"])

    comparables = pd.DataFrame(snapshot.multiples[peers], names, snapshot.drivers)[used]
    comparables.insert(0, "name", snapshot.names.iloc[peers].fillna("").to_numpy())
    comparables.insert(1, "why", [reason(snapshot, row, peer) for peer in peers])
    comparables.insert(2, "weight", appraisal.table.weights[0, is_peer])
    accounts = snapshot.figures.iloc[peers][used].set_axis(names)
    accounts.insert(0, "market_cap", snapshot.company_cap[peers])
    accounts.insert(1, "net_debt", snapshot.net_debt[peers])

    notes = cautions(appraisal, drivers, list(peers))
    if choice.is_made:
        notes.append(f"Your choice: {choice}. The range is as wide as with the usual peers.")
    total = company_rows([appraisal]).iloc[0]
    return Explanation(
        company=company,
        as_of=snapshot.date,
        value=float(total["value"]),
        low=float(total["low"]),
        high=float(total["high"]),
        typical_error=appraisal.spread.typical_error(0),
        market_cap=float(snapshot.market_cap[listing]),
        shares=float(snapshot.shares[listing]),
        comparables=comparables.reset_index(),
        accounts=accounts,
        peers=pd.concat([_peer_rows(appraisal, driver) for driver in used], ignore_index=True),
        drivers=drivers.assign(market_cap=snapshot.market_cap[listing]),
        notes=tuple(notes),
    )


def _appraise(models: Models, row: int, choice: PeerChoice) -> Appraisal:
    rows = np.array([row])
    model = models.model(models.knowledge[row], models.snapshot.folds[row])
    appraisal = model.appraise(rows)
    if not choice.is_made:
        return appraisal
    scores = choice.restrict(model.snapshot, row, similarity(model.snapshot, rows)[0])
    n_allowed = int(np.isfinite(scores).sum())
    fewest = min(MIN_PEERS, n_allowed)
    if choice.peers is None:
        table = model.table(rows, scores[None], fewest=fewest)
    else:
        # The analyst has judged them comparable, so they count alike.
        alike = np.where(np.isfinite(scores), 0.0, -np.inf)
        table = model.table(rows, alike[None], n_allowed, fewest)
    return model.with_table(appraisal, table)


def _peer_rows(appraisal: Appraisal, driver: str) -> pd.DataFrame:
    snapshot = appraisal.snapshot
    table = appraisal.table
    column = snapshot.drivers.index(driver)
    has_multiple = np.isfinite(table.adjusted[0, :, column])
    peers = table.peers[0, has_multiple]
    weights = table.weights[0, has_multiple]
    factors = table.factors[0, has_multiple, column]
    return pd.DataFrame(
        {
            "driver": driver,
            "peer": snapshot.companies[peers],
            "weight": weights / weights.sum(),
            "multiple": table.adjusted[0, has_multiple, column],
            "traded_multiple": snapshot.multiples[peers, column],
            **dict(zip(ADJUSTMENTS, factors.T, strict=True)),
        }
    )
