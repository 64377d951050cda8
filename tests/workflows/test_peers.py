import numpy as np
import pandas as pd
import pytest

import peermap
from peermap import InputError, peers
from peermap.grouping import fitting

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


def test_a_later_question_reuses_the_groups_of_the_same_returns_only(monkeypatch):
    formed = []
    form_levels = fitting.form_levels

    def spy(*arguments):
        formed.append(1)
        return form_levels(*arguments)

    monkeypatch.setattr(fitting, "form_levels", spy)
    first = peers(RETURNS[:-7], FIRST)
    peers(RETURNS[:-7], RETURNS.columns[1])
    pd.testing.assert_frame_equal(peers(RETURNS[:-7], FIRST), first)
    assert len(formed) == 1
    peers(RETURNS[:-8], FIRST)
    peers(RETURNS[:-7], FIRST, seed=1)
    peers(RETURNS[:-7], FIRST, n_groups=3)
    assert len(formed) == 4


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


def test_several_companies_get_their_own_lists():
    other = RETURNS.columns[7]
    table = peers(RETURNS, [other, FIRST, FIRST.lower()], 3)
    assert table["peer_of"].tolist() == [other] * 3 + [FIRST] * 3
    own = table.tail(3).drop(columns="peer_of").reset_index(drop=True)
    pd.testing.assert_frame_equal(own, peers(RETURNS, FIRST, 3))
    with pytest.raises(InputError, match="at least one"):
        peers(RETURNS, [])


def test_notes_tell_of_no_close_peer_and_of_a_short_history():
    returns = RETURNS.assign(LONER=np.random.default_rng(0).normal(0, 0.02, 500))
    returns["LONER"] += RETURNS.mean(axis=1)
    returns.iloc[:-200, 1] = np.nan
    young = returns.columns[1]
    notes = peers(returns, [FIRST, "LONER", young]).attrs["notes"]
    assert [note.split()[0] for note in notes if "no close peer" in note] == ["LONER"]
    assert f"{young} has a short history, 200 of 500 returns" in " ".join(notes)


def test_the_industry_is_the_finest_one():
    market = peermap.simulate_market(12, 100, 2)
    labels = pd.DataFrame({"company": market.returns.columns, "sector": "Wide"})
    labels["industry"] = ["Odd", "Even"] * 6
    table = peermap.peers(market.returns, "SIM00000", industries=labels, method="ward")
    assert set(table["industry"]) == {"Odd", "Even"}
