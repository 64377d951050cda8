import json
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest


def test_replicate_writes_a_folder_that_verifies(run, small_study):
    status, output = run(f"replicate {small_study} --jobs 1 --out out")
    assert status == 0 and "TS_4" in output and "SIM2" in output
    manifest = json.loads(Path("out/manifest.json").read_text())
    assert {"report.html", "table1.tex", "figure1.pdf", "figure6.pdf"} <= manifest["files"].keys()
    assert all(output.count(note) == 1 for note in manifest["notes"]) and manifest["notes"]
    assert run("verify out --jobs 1")[0] == 0
    Path("out/returns.csv").write_text(Path("out/returns.csv").read_text().replace("0.01", "0.02"))
    status, output = run("verify out --jobs 1")
    assert status == 1 and "Not verified" in output


@pytest.mark.usefixtures("unpainted")
def test_a_toml_file_stands_in_for_flags_and_flags_win(run, small_study):
    Path("studies").mkdir()
    Path("studies/pca.toml").write_text(
        'prices = "../prices.csv"\nembedder = ["pca", "none"]\nclusterer = "ward"\n'
        'groups = "2-3"\nrestarts = 1\ntraining = 120\nvalidation = 40\ncost = 5\nbenchmarks = []\n'
        'full-model = false\nout = "out"\n[options.pca]\nn_components = [2, 5]\n'
    )
    flags = "--cost 7 --model capped-tangency --set capped-tangency.max-leverage=1.5 --jobs 1"
    assert run(f"backtest --config studies/pca.toml {flags}")[0] == 0
    manifest = json.loads(Path("studies/out/manifest.json").read_text())
    assert manifest["settings"]["cost"] == 7
    assert manifest["settings"]["model"] == "capped-tangency(max_leverage=1.5)"
    assert set(pd.read_csv("studies/out/selections.csv")["candidates"]) == {3}
    strategies = pd.read_csv("studies/out/table1.csv")["strategy"]
    assert strategies.tolist() == ["TS_2", "TS_3", "TS_auto", "N_full"]


@pytest.mark.usefixtures("unpainted")
def test_weights_prints_and_saves_the_portfolio(run, small_study):
    status, output = run(f"weights {small_study} --as-of 2000-11-15 --jobs 1 --out out")
    assert status == 0 and "2000-11-15" in output
    assert pd.read_csv("out/weights.csv")["weight"].sum() == pytest.approx(1)


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--out .", "holds something else"),
        ("--out prices.csv", "is a file"),
        ("--groups six", "Write 2-20 or 6,10"),
        ("--model tangent", "Unknown model 'tangent'"),
        ("--set pca", "pca.n_components=2,5"),
        ("--rebalance often", "--rebalance cannot be 'often'"),
        ("--config prices.csv", "not valid TOML"),
        ("--config absent.toml", "absent.toml"),
        ("--jobs 0", "--jobs must be 1 or more"),
    ],
)
def test_bad_input_gets_status_2_and_its_cause(run, small_study, flags, cause):
    status, output = run(f"backtest {small_study} {flags}")
    assert status == 2 and cause in output


def test_help_loads_no_heavy_library():
    code = "import sys, peermap.cli; print({'numpy', 'pandas', 'pydantic'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


@pytest.mark.usefixtures("unpainted")
def test_weights_never_reads_a_row_after_its_date(run, small_study):
    with Path("prices.csv").open("a") as prices:
        prices.write("2001-01-02" + ",-5" * 32 + "\n")
    assert run(f"weights {small_study} --jobs 1")[0] == 2
    assert run(f"weights {small_study} --jobs 1 --as-of 2001-01-01")[0] == 0


@pytest.mark.usefixtures("unpainted")
def test_one_toml_file_gives_one_table_of_methods_on_markets(run, small_study):
    prices = pd.read_csv("prices.csv", index_col=0)
    prices.iloc[:, :12].to_csv("small.csv")
    prices.pct_change().mean(axis="columns").rename("market").dropna().to_csv("factors.csv")
    Path("paper").mkdir()
    Path("paper/study.toml").write_text(
        'markets = ["../prices.csv", "../small.csv"]\nmethods = ["ward", "kmeans"]\ngroups = 3\n'
        'model = "min-variance"\ntraining = 120\nvalidation = 40\ntest_start = 2000-09-01\n'
        'factors = "../factors.csv"\nrandom_paths = 1\njobs = 1\nout = "../out"\n'
    )
    status, output = run("backtest --config paper/study.toml")
    assert status == 0 and "One correction allows for" in output
    table = pd.read_csv("out/joined/table.csv").set_index(["run", "strategy"])
    assert table.loc["small", "kmeans:TS_3"][["alpha", "pvalue_adjusted"]].notna().all()
    assert set(table["start"]) == {"2000-09-01"}
    assert run("join out/prices out/small --out again")[0] == 0
    assert Path("again/table.tex").read_text() == Path("out/joined/table.tex").read_text()
