import numpy as np
import pytest
from scipy.cluster.hierarchy import fcluster, linkage
from sklearn.metrics import adjusted_rand_score

import peermap
from peermap.clusterers.comovement import Comovement
from peermap.clusterers.consensus import Consensus
from peermap.clusterers.kmeans import KMeans
from peermap.clusterers.ward import Ward
from peermap.core.errors import InputError
from peermap.embedders.features import to_features

every_clusterer = pytest.mark.parametrize(
    "clusterer", [Ward(), KMeans(), Consensus(5), Comovement()]
)


def test_ward_is_scipys():
    points = np.random.default_rng(0).normal(size=(50, 8))
    for k in (1, 2, 7, 50):
        expected = fcluster(linkage(points, "ward"), k, "maxclust")
        assert adjusted_rand_score(Ward().partition(points, [k], [0])[0, 0], expected) == 1


@every_clusterer
def test_planted_sectors_are_found(clusterer):
    market = peermap.simulate_market(40, 400, 4)
    labels = clusterer.partition(to_features(market.returns, "cleaned").to_numpy(), [4], [0])
    assert adjusted_rand_score(labels[0, 0], market.sectors) == 1


@every_clusterer
def test_identical_points_still_make_exactly_k_groups(clusterer):
    labels = clusterer.partition(np.ones((6, 3)), [1, 3, 6], [0])
    assert [len(set(row)) for row in labels[:, 0]] == [1, 3, 6]


@pytest.mark.parametrize("starts", [0, 1.5, "many"])
def test_k_means_refuses_a_bad_number_of_starts_at_once(starts):
    with pytest.raises(InputError, match="starts"):
        KMeans(starts=starts)
