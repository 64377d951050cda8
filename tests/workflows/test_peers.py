import numpy as np
import pandas as pd
import pytest

import peermap
from peermap import InputError, peers

MARKET = peermap.simulate_market(40, 500, 4, sector_strength=1.5)
RETURNS, SECTORS = MARKET.returns, MARKET.sectors
FIRST = RETURNS.columns[0]


def test_a_twin_comes_first_and_then_the_sector():
    twin = RETURNS[FIRST] + np.random.default_rng(0).normal(0, 0.002, 500)
    table = peers(RETURNS.assign(TWIN=twin), FIRST.lower(), 11)
    assert table["company"][0] == "TWIN"
    assert table["correlation"][0] == pytest.approx(twin.corr(RETURNS[FIRST]))
    assert (SECTORS[table["company"][1:10]] == SECTORS[FIRST]).all()
    assert table["same_group"].tolist() == [True] * 10 + [False]
    assert table["similarity"].is_monotonic_decreasing


def test_features_alone_rank_by_distance():
    table = peers(None, "b", features=pd.DataFrame({"size": [1, 2, 2.5, 9, 20]}, list("abcde")))
    assert table["company"].tolist() == list("cade")


def test_corrections_drop_and_move_peers():
    nearest, second = peers(RETURNS, FIRST)["company"][:2]
    stranger = SECTORS.index[SECTORS[FIRST] != SECTORS][0]
    corrections = pd.DataFrame(
        {"date": "2000-06-01", "action": ["exclude", "move"]}
        | {"company": [nearest, second], "target": ["", stranger]}
    )
    table = peers(RETURNS, FIRST, corrections=corrections).set_index("company")
    assert nearest not in table.index
    assert not table["same_group"][second]
    with pytest.raises(InputError, match="excluded by a correction"):
        peers(RETURNS, nearest, corrections=corrections)


def test_an_unknown_company_gets_a_suggestion():
    with pytest.raises(InputError, match="Did you mean AAPL"):
        peers(RETURNS.rename(columns={FIRST: "AAPL"}), "APPL")
