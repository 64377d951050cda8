import numpy as np
import pytest
from sklearn.cluster import DBSCAN, AgglomerativeClustering, Birch, KMeans, SpectralClustering
from sklearn.decomposition import PCA
from sklearn.ensemble import RandomTreesEmbedding
from sklearn.mixture import GaussianMixture
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.random_projection import GaussianRandomProjection

from peermap.registry import make

TRUTH = np.arange(30) % 3
POINTS = np.random.default_rng(0).normal(size=(30, 4)) * 0.1 + 2 * np.eye(4)[TRUTH]


@pytest.mark.parametrize(
    "estimator",
    [
        KMeans(),
        AgglomerativeClustering(),
        Birch(),
        SpectralClustering(),
        GaussianMixture(),
        DBSCAN(),
        make_pipeline(StandardScaler(), make_pipeline(PCA(3), KMeans(n_init=5))),
    ],
    ids=lambda estimator: type(estimator).__name__,
)
def test_a_clusterer_finds_planted_groups_and_is_left_unfitted(estimator):
    before = repr(estimator), set(vars(estimator))
    labels, cause = make("clusterer", estimator).partition(POINTS, [3], [0, 1])
    assert cause is None
    assert (labels == TRUTH).all()
    assert (repr(estimator), set(vars(estimator))) == before


@pytest.mark.parametrize(
    "estimator",
    [DBSCAN(), AgglomerativeClustering(None, distance_threshold=2), Birch(n_clusters=None)],
)
def test_groups_of_its_own_choosing_are_merged_but_never_split(estimator):
    points = POINTS + np.where(TRUTH == 1, 5, 0)[:, None]
    labels, cause = make("clusterer", estimator).partition(points, [2, 3, 4], [0])
    assert (labels[0] == (TRUTH == 1)).all()
    assert (labels[1] == TRUTH).all()
    assert (labels[2] == -1).all()
    assert "exactly 4 groups (it made 3)" in cause


def test_sparse_output_becomes_a_map():
    assert make("embedder", RandomTreesEmbedding(3)).embed(POINTS, seed=0).sum() == 3 * 30


def test_a_transformer_gives_its_own_answer():
    points = make("embedder", PCA(2).set_output(transform="pandas")).embed(POINTS, seed=0)
    assert points == pytest.approx(PCA(2).fit_transform(POINTS))


def test_the_seed_reaches_the_steps_of_a_pipeline():
    embedder = make("embedder", make_pipeline(StandardScaler(), GaussianRandomProjection(2)))
    assert np.array_equal(embedder.embed(POINTS, seed=1), embedder.embed(POINTS, seed=1))
    assert not np.allclose(embedder.embed(POINTS, seed=1), embedder.embed(POINTS, seed=2))
