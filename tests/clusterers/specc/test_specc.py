import numpy as np
import pytest

from peermap import Specc, specc
from peermap.clusterers.specc.graph import Graph
from peermap.core.errors import InputError
from tests.clusterers.specc import awkward, reference

CLOUD = np.random.default_rng(0).normal(size=(200, 2))


@pytest.mark.parametrize("width", ["automatic", "local", 0.5])
@pytest.mark.parametrize(("n", "k"), [(20, 3), (90, 2), (90, 30), (200, 5), (200, 12), (200, 20)])
def test_equals_the_exhaustive_reference(n, k, width):
    result = specc(CLOUD[:n], k, seed=k, width=width)
    expected = reference.specc(CLOUD[:n], k, seed=k, width=width)
    assert (result.labels == expected.labels).all()
    assert result.within_ss == pytest.approx(expected.within_ss)
    if width == "local":
        assert result.width is None and result.sigma is None
    else:
        assert result.width == pytest.approx(expected.width)
        assert result.sigma == pytest.approx(1 / (2 * expected.width**2))


def test_skipped_widths_still_use_their_draws(monkeypatch):
    points = np.random.default_rng(1).random((200, 2))
    tried, vectors = [], Graph.vectors
    monkeypatch.setattr(Graph, "vectors", lambda *given: tried.append(given) or vectors(*given))
    labels = specc(points, 8, seed=3).labels
    assert len(tried) < len(reference.search(points, [8], 3)[0]) - 10
    assert (labels == reference.specc(points, 8, seed=3).labels).all()


def test_a_middle_width_can_win_on_a_clumped_map():
    random = np.random.default_rng(0)
    corners = np.argwhere(np.ones((3, 3))) + 0.2 * random.normal(size=(9, 2))
    points = np.repeat(corners, 25, axis=0) + 0.06 * random.normal(size=(225, 2))
    counts, winners = range(9, 21), []
    for seed in range(3):
        widths, scores, _ = reference.search(points, counts, seed)
        for k, best in zip(counts, widths[np.nanargmin(scores, axis=1)], strict=True):
            if best > 0.5:  # clear of the narrow widths, where rounding decides
                winners.append(best)
                chosen = specc(points, k, seed=seed).width
                assert chosen == pytest.approx(best) or chosen < 0.3
    assert min(winners) < 2


@pytest.mark.parametrize("width", ["automatic", "local", 0.1])
@pytest.mark.parametrize(("n", "counts"), [(170, [20, 1, 2, 30, 170, 7, 2]), (660, [3, 9])])
def test_a_cell_is_independent_of_its_grid(n, counts, width):
    # Separate blobs leave much to rounding, so equal labels here need equal bits.
    points, seeds = awkward.blobs(np.random.default_rng(2), n), [5, 0]
    grid = Specc(width).partition(points, counts, seeds)
    assert grid.shape == (len(counts), len(seeds), n)
    for row, column in np.ndindex(grid.shape[:2]):
        alone = specc(points, counts[row], seed=seeds[column], width=width)
        assert (grid[row, column] == alone.labels).all()


@pytest.mark.parametrize("scale", [1e-300, 1e300])
def test_scale_does_not_matter(scale):
    plain, scaled = specc(CLOUD, 6), specc(CLOUD * scale, 6)
    assert (plain.labels == scaled.labels).all()
    assert scaled.width / scale == pytest.approx(plain.width)


def test_an_outlier_joins_its_nearest_neighbour_at_a_narrow_width():
    points = np.vstack([CLOUD[:50], CLOUD[50:100] + 30, [[500, 500], [-500, -500]]])
    labels = specc(points, 2, width=1.0).labels
    assert set(labels[:50]) == {labels[-1]} != {labels[-2]} == set(labels[50:100])


def test_awkward_inputs_give_exactly_k_groups():
    for case in range(400):
        awkward.check(case)


def test_large_awkward_inputs_give_exactly_k_groups():
    for case in range(len(awkward.KINDS)):
        awkward.check(case, n=660)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"points": [[0, 1], [2, np.nan], [3, 3]]}, "NaN or infinity, the first in row 1"),
        ({"points": [["a", "b"]]}, "real numbers"),
        ({"points": CLOUD * 1j}, "real numbers"),
        ({"points": np.empty((0, 2))}, "shape"),
        ({"points": np.zeros((20_001, 2))}, "limit"),
        ({"k": 0}, "1 to 200 groups"),
        ({"k": 201}, "1 to 200 groups"),
        ({"k": 2.5}, "whole number"),
        ({"seed": None}, "whole number"),
        ({"seed": 2**40}, "32 bits"),
        ({"width": "auto"}, "width"),
        ({"width": 0}, "width"),
        ({"width": np.nan}, "width"),
    ],
)
def test_bad_input_is_refused_by_name(changes, cause):
    with pytest.raises(InputError, match=cause):
        specc(**{"points": CLOUD, "k": 2} | changes)


def test_partition_wants_lists():
    with pytest.raises(InputError, match=r"such as \[5\]"):
        Specc().partition(CLOUD, 5, [0])
