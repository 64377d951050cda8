"""Valuing the companies of one snapshot, a fold at a time.

Whatever is fitted or measured for a fold sees no market cap of that fold's companies. So a
company's own value cannot reach its estimate through a slope, a weight or a range.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from peermap.core.protocols import Floats, Labels
from peermap.objectives.valuation import MIN_PEERS, STANDARD_DRIVERS
from peermap.valuation.adjustments import fit_adjuster
from peermap.valuation.arithmetic import Blend, blend, harmonic_mean, limit_outliers
from peermap.valuation.ranges import Spread, difficulty_traits, spread, usual_errors
from peermap.valuation.similarity import N_PEERS, NO_PEER, most_similar, peer_weights, similarity
from peermap.valuation.snapshot import ENTERPRISE_DRIVERS, Snapshot

# Listed companies whose errors give the weights and ranges: bounds the cost on a large market.
MOST_JUDGED = 800


class Knowledge(NamedTuple):
    """What is known of a company. Its errors are those of listed ones valued on as little."""

    has_returns: bool
    has_debt: bool
    missing_figures: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class PeerTable:
    """The comparable companies of some `rows` of a snapshot.

    Attributes
    ----------
    peers, weights
        (rows, peers), the most similar first.
    factors
        (rows, peers, drivers, adjustments).
    adjusted
        (rows, peers, drivers): the peers' multiples after the factors and the limit on outliers.
    multiples
        (rows, drivers): their weighted harmonic means.
    """

    rows: Labels
    peers: Labels
    weights: Floats
    factors: Floats
    adjusted: Floats
    multiples: Floats


@dataclass(frozen=True, eq=False)
class Appraisal:
    """The values of a table's companies, with the spread of the blend and of each driver."""

    snapshot: Snapshot
    table: PeerTable
    usual_errors: Floats
    blended: Blend
    spread: Spread
    driver_spreads: list[Spread]


def knowledge_of(snapshot: Snapshot) -> list[Knowledge]:
    """What is known of each company."""
    standard = snapshot.figures.columns.intersection(STANDARD_DRIVERS)
    names = standard.to_numpy()
    gaps = snapshot.figures[standard].isna().to_numpy(bool)
    # With returns, a missing figure matters little, and is not worth a model of its own.
    gaps = gaps & ~snapshot.has_returns[:, None]
    facts = zip(snapshot.has_returns, np.isfinite(snapshot.net_debt), gaps, strict=True)
    return [Knowledge(bool(returns), bool(debt), tuple(names[gap])) for returns, debt, gap in facts]


class Appraiser:
    """Values companies from as much of a snapshot as some `Knowledge` covers."""

    def __init__(self, snapshot: Snapshot, knowledge: Knowledge) -> None:
        if not knowledge.has_returns:
            snapshot = snapshot.without_returns()
        if not knowledge.has_debt:
            snapshot = snapshot.without_debt()
        self.snapshot = snapshot.without_figures(knowledge.missing_figures)
        self.knowledge = knowledge

    @cached_property
    def sample(self) -> tuple[Labels, Floats]:
        """Rows whose errors may be measured, and their `similarity`. No market cap picks them."""
        snapshot = self.snapshot
        is_main = snapshot.main == np.arange(len(snapshot.main))
        rows = np.flatnonzero(is_main & (snapshot.has_returns == self.knowledge.has_returns))
        rows = rows[snapshot.draws[rows].argsort(kind="stable")[:MOST_JUDGED]]
        return rows, similarity(snapshot, rows)


class FoldModel:
    """The adjustments for one fold's companies, and the errors that they make on the others."""

    def __init__(self, appraiser: Appraiser, fold: int) -> None:
        self.appraiser = appraiser
        self.snapshot = appraiser.snapshot
        self.is_hidden = self.snapshot.folds == fold
        self.visible = np.where(self.is_hidden[:, None], np.nan, self.snapshot.multiples)
        self.adjusters = [
            fit_adjuster(self.snapshot, driver, multiples)
            for driver, multiples in zip(self.snapshot.drivers, self.visible.T, strict=True)
        ]

    def table(
        self, rows: Labels, scores: Floats, count: int = N_PEERS, fewest: int = MIN_PEERS
    ) -> PeerTable:
        """Take the `count` highest `scores` as peers. The `fewest` must have a multiple."""
        peers = most_similar(scores, count)
        weights = peer_weights(scores, peers)
        traded = self.snapshot.multiples[peers]
        traded[peers == NO_PEER] = np.nan
        factors = np.stack([adjuster.factors(rows, peers) for adjuster in self.adjusters], axis=2)
        adjusted = limit_outliers(traded * factors.prod(axis=3))
        multiples = harmonic_mean(adjusted, weights, fewest)
        return PeerTable(rows, peers, weights, factors, adjusted, multiples)

    def appraise(self, rows: Labels) -> Appraisal:
        """Value some of the fold's companies from their most similar peers."""
        misses, judged, judged_blend = self._record
        scores = similarity(self.snapshot, rows)
        table = self.table(rows, scores)
        errors = usual_errors(scores, misses)
        blended = self._blend(table, errors)

        known_traits = difficulty_traits(self.snapshot, judged, judged_blend)
        traits = difficulty_traits(self.snapshot, rows, blended)
        market_cap = self.snapshot.company_cap[judged]
        overall_spread, *driver_spreads = [
            spread(known_traits, np.log(market_cap / value), traits)
            for value in [judged_blend.value, *judged_blend.equity.T]
        ]
        return Appraisal(self.snapshot, table, errors, blended, overall_spread, driver_spreads)

    def with_table(self, appraisal: Appraisal, table: PeerTable) -> Appraisal:
        """The same companies valued from other peers. Their errors and spreads stay."""
        return replace(appraisal, table=table, blended=self._blend(table, appraisal.usual_errors))

    @cached_property
    def _record(self) -> tuple[Floats, Labels, Blend]:
        """Value companies outside the fold from each other.

        Returns the log errors of all companies' multiples, the rows judged, and their values.
        """
        sample, sample_scores = self.appraiser.sample
        is_judged = np.isfinite(self.visible[sample]).any(axis=1)
        rows = sample[is_judged]
        scores = np.where(self.is_hidden, -np.inf, sample_scores[is_judged])
        table = self.table(rows, scores)
        optimism = np.column_stack([adjuster.optimism[rows] for adjuster in self.adjusters])
        table = replace(table, multiples=table.multiples / np.exp(optimism))
        misses = np.full(self.visible.shape, np.nan)
        misses[rows] = np.log(self.visible[rows] / table.multiples)
        return misses, rows, self._blend(table, usual_errors(scores, misses))

    def _blend(self, table: PeerTable, errors: Floats) -> Blend:
        snapshot = self.snapshot
        gross = snapshot.amounts[table.rows] * table.multiples
        is_enterprise = np.isin(snapshot.drivers, ENTERPRISE_DRIVERS)
        has_other = np.isfinite(gross[:, ~is_enterprise]).any(axis=1)
        is_set_aside = (snapshot.is_financial[table.rows] & has_other)[:, None] & is_enterprise
        return blend(gross, snapshot.bridge[table.rows], errors, ~is_set_aside)


class Models:
    """The models of one snapshot, each made when it is first needed."""

    def __init__(self, snapshot: Snapshot) -> None:
        self.snapshot = snapshot
        self.knowledge = knowledge_of(snapshot)
        self._appraisers: dict[Knowledge, Appraiser] = {}
        self._models: dict[tuple[Knowledge, int], FoldModel] = {}

    def model(self, knowledge: Knowledge, fold: int) -> FoldModel:
        if knowledge not in self._appraisers:
            self._appraisers[knowledge] = Appraiser(self.snapshot, knowledge)
        if (knowledge, fold) not in self._models:
            self._models[knowledge, fold] = FoldModel(self._appraisers[knowledge], fold)
        return self._models[knowledge, fold]

    def appraise(self, rows: Labels, use_returns: bool = True) -> list[Appraisal]:
        """Value companies by their main rows, in batches that share a model."""
        batches: dict[tuple[Knowledge, int], list[int]] = {}
        folds = self.snapshot.folds
        for row in rows:
            knowledge = self.knowledge[row]
            if not use_returns:
                knowledge = knowledge._replace(has_returns=False)
            batches.setdefault((knowledge, folds[row]), []).append(row)
        return [self.model(*key).appraise(np.array(batch)) for key, batch in batches.items()]
