import json
import re

import numpy as np
import pandas as pd
import pytest

import peermap
from peermap.report.map_page import aligned, write_map_page


def page_data(classification, path, **options):
    write_map_page(classification, path, **options)
    text = path.read_text(encoding="utf-8")
    return json.loads(re.search(r'type="application/json">(.*?)</script>', text)[1])


def classified(n_companies):
    return peermap.classify(peermap.simulate_market(n_companies, 300, 2).returns, n_groups=2)


def test_alignment_undoes_a_turn_and_a_mirror():
    points = pd.DataFrame(np.random.default_rng(0).normal(size=(20, 2)), columns=["x", "y"])
    turned = (points @ np.array([[0.6, 0.8], [0.8, -0.6]])).set_axis(["x", "y"], axis=1)
    pd.testing.assert_frame_equal(aligned(turned, points.iloc[5:]), points)


@pytest.mark.parametrize(
    ("n_companies", "asked", "used"),
    [(3, None, [1]), (20, None, [2, 6]), (20, [50, 3, 60], [3, 6])],
)
def test_a_small_market_gets_lower_perplexities(tmp_path, n_companies, asked, used):
    data = page_data(classified(n_companies), tmp_path / "map.html", perplexities=asked)
    maps = np.array(data["refits"][0]["maps"])
    assert data["perplexities"] == used
    assert maps.shape == (len(used), n_companies, 2)
    assert np.isfinite(maps).all()


def test_never_writes_over_a_file(tmp_path):
    (tmp_path / "map.html").write_text("mine")
    with pytest.raises(FileExistsError):
        write_map_page(classified(8), tmp_path / "map.html")
    assert (tmp_path / "map.html").read_text() == "mine"
