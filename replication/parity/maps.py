"""Principal components against prcomp, and t-SNE against Rtsne."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np
from scipy.spatial.distance import cdist
from scipy.special import rel_entr

from peermap.embedders.pca import PCA
from peermap.embedders.tsne import TSNE, principal_scores
from replication.parity.markets import Answer, Market, Question, Scope
from replication.parity.measures import projector_error, relative_error
from replication.parity.r import call_r
from replication.parity.tolerances import PROJECTORS, SEED_SPREAD, TSNE_STEPS, Figure

SEEDS = 16
COMPONENTS = 10
FIRST_STEPS = 2
NEIGHBOURS = 10

_PRCOMP = "function(features, k) prcomp(features, rank. = k)$x"
# Given a start, Rtsne leaves out the exaggerated steps unless it is told their number.
_FIRST_STEPS = """function(features, perplexity, start, steps) Rtsne::Rtsne(
    features, perplexity = perplexity, Y_init = start, max_iter = steps,
    stop_lying_iter = 250, mom_switch_iter = 250
)$Y"""


def questions(scope: Scope) -> list[Question]:
    asked = [(Market(70, 120, seed=1), 8)]
    if scope.is_full:
        asked += [(Market(160, 1260, seed=2, sector_strength=1), 53), (Market(200, 500, seed=3), 3)]
    if scope.prices:
        asked += [(Market(315, 1260, seed=4, prices=scope.prices), 13)]
    return [partial(_ask, *pair) for pair in asked]


def compare(answers: list[Answer]) -> Iterator[Figure]:
    for answer in answers:
        features, embedder = answer["features"], TSNE(answer["perplexity"])
        market = f"{len(features)} {answer['source']} companies"
        scores = [PCA(COMPONENTS).embed(features, seed=0), principal_scores(features, COMPONENTS)]
        error = np.max([projector_error(ours, answer["components"]) for ours in scores])
        yield Figure(PROJECTORS, f"PCA, {market}", error, "the embedder's and t-SNE's own")

        market += f", perplexity {embedder.perplexity}"
        affinities = embedder.affinities(features)
        moved = replace(embedder, steps=FIRST_STEPS).descend(affinities, answer["start"].copy())
        error = relative_error(moved, answer["moved"])
        yield Figure(TSNE_STEPS, f"t-SNE's first {FIRST_STEPS} steps, {market}", error)

        maps = [embedder.embed(features, seed=seed) for seed in range(SEEDS)]
        for name, measure in {
            "KL divergence": partial(_divergence, affinities.P.toarray()),
            "Kept neighbours": partial(_kept_neighbours, features),
        }.items():
            ours, theirs = ([measure(points) for points in side] for side in (maps, answer["maps"]))
            our_median, median, spread = np.median(ours), np.median(theirs), np.std(theirs, ddof=1)
            detail = f"peermap {our_median:.3f}, R {median:.3f} (sd {spread:.3f}); {SEEDS} seeds"
            yield Figure(
                SEED_SPREAD, f"{name}, {market}", abs(our_median - median) / spread, detail
            )


def _divergence(affinities: np.ndarray, points: np.ndarray) -> float:
    closeness = 1 / (1 + cdist(points, points, "sqeuclidean")) - np.eye(len(points))
    return rel_entr(affinities, closeness / closeness.sum()).sum()


def _kept_neighbours(features: np.ndarray, points: np.ndarray) -> float:
    """The share of each company's nearest neighbours that are its nearest on the map too."""
    before, after = (
        cdist(rows, rows).argsort()[:, 1 : NEIGHBOURS + 1] for rows in (features, points)
    )
    return (before[:, :, None] == after[:, None]).sum() / before.size


def _ask(market: Market, perplexity: int) -> Answer:
    from peermap_r import Rtsne

    features = market.features()
    start = np.random.default_rng(market.seed).normal(0, 3, (len(features), 2))
    return {
        "source": market.source,
        "features": features,
        "perplexity": perplexity,
        "components": call_r(_PRCOMP, features, COMPONENTS),
        "start": start,
        "moved": call_r(_FIRST_STEPS, features, perplexity, start, FIRST_STEPS),
        "maps": [Rtsne(perplexity).embed(features, seed=seed) for seed in range(SEEDS)],
    }
