"""peermap classify, peers and compare."""

import json

import pandas as pd
import pytest

pytestmark = pytest.mark.usefixtures("small_study")


def test_classify_writes_groups_and_a_map_and_carries_on(run, tmp_path):
    line = "classify prices.csv --industries industries.csv --groups 4 --jobs 1"
    assert run(f"{line} --as-of 2000-10-31 --perplexities 5 --method paper --out old")[0] == 0
    assert (tmp_path / "old/map.html").exists()
    status, printed = run(f"{line} --previous old --steady --no-map --out new")
    assert (status, "Changes since" in printed) == (0, True)
    groups = pd.read_csv(tmp_path / "new/groups.csv")
    assert list(groups)[:5] == ["as_of", "company", "group", "name", "confidence"]
    assert (len(groups), groups["group"].nunique()) == (32, 4)
    status, printed = run(f"{line} --groups 6 --previous old --no-map --out moved")
    moved = pd.read_csv(tmp_path / "moved/moves.csv")["company"]
    assert moved.iloc[-1] in printed.partition("Moves: the last")[2]
    status, printed = run(f"{line} --out old")
    assert (status, "holds another run" in printed) == (2, True)


def test_features_need_no_prices(run, tmp_path):
    (tmp_path / "scores.csv").write_text("company,esg\nA,1\nB,2\nC,8\nD,9\nE,9\n")
    status, printed = run("classify --features scores.csv --no-map")
    assert (status, "5 companies" in printed) == (0, True)
    assert "Peers of A." in run("peers a --features scores.csv")[1]
    assert run("classify")[0] == 2


def test_peers_lists_as_many_as_asked(run):
    status, printed = run("peers SIM00000 prices.csv -n 3")
    assert (status, printed.count("yes") + printed.count(" no ")) == (0, 3)


def test_peers_takes_several_companies(run):
    status, printed = run("peers SIM00000 SIM00001 SIM00002 prices.csv -n 2")
    assert (status, printed.count("Peers of SIM")) == (0, 3)
    assert run("peers prices.csv SIM00000 SIM00001 SIM00002 -n 2") == (status, printed)


def test_levels_names_and_no_steady(run, tmp_path):
    line = "classify prices.csv --no-map"
    assert run(f"{line} --levels 2,4 --max-size 10 --as-of 2000-10-31 --out old")[0] == 0
    (tmp_path / "names.csv").write_text("code,name\nG00.01,Our banks\n")
    status, printed = run(f"{line} --previous old --names names.csv --out new")
    assert (status, "2 and 4 nested" in printed, "Our banks" in printed) == (0, True, True)
    assert run(f"{line} --previous old --levels 2,4 --no-steady --out fresh")[0] == 0
    manifests = [(tmp_path / name / "manifest.json").read_text() for name in ("new", "fresh")]
    assert [json.loads(text)["settings"]["steady"] for text in manifests] == [True, False]


def test_peers_takes_its_arguments_in_either_order_and_writes_on_request(run, tmp_path):
    assert run("peers prices.csv SIM00000") == run("peers SIM00000 prices.csv")
    assert run("peers prices.csv SIM00000 --clusterer ward --jobs 1 -n 4 --out near")[0] == 0
    assert len(pd.read_csv(tmp_path / "near/peers.csv")) == 4
    for line, cause in [("SIM00000 typo.csv", "Neither"), ("SIM00000", "and the prices")]:
        status, printed = run(f"peers {line}")
        assert (status, cause in printed) == (2, True)


@pytest.mark.parametrize("command", ["classify --no-map", "peers SIM00000", "compare", "risk"])
def test_later_rows_change_nothing_and_a_simulated_market_is_labelled(run, tmp_path, command):
    prices = pd.read_csv(tmp_path / "prices.csv", index_col=0)
    prices.iloc[200:] = prices.iloc[200:, ::-1].to_numpy()
    prices.assign(LATE=prices.iloc[200:, 0]).to_csv(tmp_path / "changed.csv")
    written = []
    for name in ("prices", "changed"):
        flags = f"--as-of {prices.index[199]} --clusterer ward --out {name}"
        status, printed = run(f"{command} {name}.csv {flags}")
        assert (status, "Simulated market" in printed) == (0, True)
        manifest = json.loads((tmp_path / name / "manifest.json").read_text())
        manifest["files"].pop("report.html", None)  # it names the file of prices
        written.append((manifest["run"], manifest["files"], manifest["data"]["simulated"]))
    assert written[0] == written[1]
    assert written[0][2] is True


def test_compare_prints_and_writes_the_scoreboard(run, tmp_path):
    status, printed = run(
        "compare prices.csv --industries industries.csv --methods default,pca+ward "
        "--set pca.n_components=3 --training 160 --test 100 --jobs 1 --out board"
    )
    assert (status, "pca+ward" in printed, "nan" in printed) == (0, True, False)
    assert len(pd.read_csv(tmp_path / "board/scoreboard.csv")) == 6
