"""The plain methods that the valuation is scored against.

Each takes the harmonic mean of its peers' multiples as they are, through the same bridge to equity.
"""

import numpy as np
import pandas as pd

from peermap.core.protocols import Floats, Labels
from peermap.data.dataset import Dataset
from peermap.objectives.valuation import MIN_PEERS, group_yields
from peermap.valuation.arithmetic import harmonic_mean, quantiles, to_equity
from peermap.valuation.clusters import Candidate, Clusters
from peermap.valuation.similarity import N_PEERS, NO_PEER, most_similar
from peermap.valuation.snapshot import N_FOLDS, Snapshot

RANDOM_GROUP_SIZE = 20
MARKET = Candidate("market", "all companies")
RANDOM = Candidate("random", f"groups of {RANDOM_GROUP_SIZE}")
INDUSTRY = "industry"
CORRELATED = "returns"

Groupings = dict[Candidate, Labels]


def groupings_of(snapshot: Snapshot, past: Dataset, clusters: Clusters) -> Groupings:
    """The labels of every candidate that puts companies in groups."""
    n_companies = len(snapshot.companies)
    dealt = np.empty(n_companies, dtype=int)
    dealt[np.argsort(snapshot.draws)] = np.arange(n_companies)
    groupings = {
        MARKET: np.zeros(n_companies, dtype=int),
        RANDOM: dealt % max(1, n_companies // RANDOM_GROUP_SIZE),
    }
    for name, codes in zip(snapshot.levels, snapshot.industries, strict=True):
        groupings[Candidate(str(name), INDUSTRY)] = codes
    for candidate, groups in clusters.items():
        corrected = past.corrections.apply(groups.reindex(snapshot.companies), past.date)
        groupings[candidate] = pd.factorize(corrected)[0]
    return groupings


def validation_errors(snapshot: Snapshot, groupings: Groupings) -> Floats:
    """(folds, candidates, drivers): the median absolute error on companies outside the fold."""
    errors = []
    for fold in range(N_FOLDS):
        visible = np.where((snapshot.folds == fold)[:, None], np.nan, snapshot.multiples)
        estimates = np.array([_group_multiples(visible, labels) for labels in groupings.values()])
        errors.append(quantiles(np.abs(estimates / visible - 1), 0.5, axis=1)[:, 0])
    return np.array(errors)


def rival_values(snapshot: Snapshot, groupings: Groupings, errors: Floats) -> dict[str, Floats]:
    """Each method's equity values (companies, drivers), by its best candidate in `errors`."""
    values = _values(snapshot, groupings, errors)
    lacks_debt = np.isnan(snapshot.bridge)
    if lacks_debt.any():
        on_equity = _values(snapshot.without_debt(), groupings, errors)
        values = {name: np.where(lacks_debt, on_equity[name], values[name]) for name in values}
    return values


def _values(snapshot: Snapshot, groupings: Groupings, errors: Floats) -> dict[str, Floats]:
    by_candidate = np.array([_group_multiples(snapshot.multiples, g) for g in groupings.values()])
    multiples = {}
    methods = pd.DataFrame(list(groupings)).groupby("method", sort=False).indices
    for method, members in methods.items():
        best_by_fold = members[np.nan_to_num(errors[:, members]).argmin(axis=1)]
        best = best_by_fold[snapshot.folds]  # (companies, drivers)
        multiples[method] = np.take_along_axis(by_candidate, best[None], axis=0)[0]
    if snapshot.has_returns.any():
        correlated = _correlated_multiples(snapshot)
        multiples[CORRELATED] = np.where(np.isnan(correlated), multiples[MARKET.method], correlated)
    return {
        method: to_equity(snapshot.amounts * multiple, snapshot.bridge)
        for method, multiple in multiples.items()
    }


def _group_multiples(multiples: Floats, labels: Labels) -> Floats:
    return np.column_stack([1 / group_yields(1 / column, labels) for column in multiples.T])


def _correlated_multiples(snapshot: Snapshot) -> Floats:
    multiples = np.full(snapshot.multiples.shape, np.nan)
    may_be_peer = snapshot.has_returns & np.isfinite(snapshot.company_cap)
    for fold in range(N_FOLDS):  # a fifth of the rows at a time, to spare memory
        rows = np.flatnonzero(snapshot.has_returns & (snapshot.folds == fold))
        scores = np.where(may_be_peer, snapshot.moves[rows] @ snapshot.moves.T, -np.inf)
        scores[np.arange(len(rows)), rows] = -np.inf
        peers = most_similar(scores, N_PEERS)
        traded = snapshot.multiples[peers]
        traded[peers == NO_PEER] = np.nan
        multiples[rows] = harmonic_mean(traded, np.ones(peers.shape), MIN_PEERS)
    return multiples
