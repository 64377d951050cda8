import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from peermap_r import Kernlab, Rtsne
from peermap_r.session import RError, call, require
from sklearn.metrics import adjusted_rand_score

import peermap
from peermap.core.protocols import FAILED

pytestmark = pytest.mark.r

PLANTED = np.repeat([0, 1, 2], 15)
BLOBS = np.random.default_rng(0).normal(size=(45, 2)) + 8 * np.eye(3, 2)[PLANTED]


def command(*arguments, **environment):
    return subprocess.run(
        [sys.executable, "-m", "peermap", *map(str, arguments)],
        capture_output=True,
        text=True,
        env=os.environ | environment,
    )


@pytest.fixture
def backtest(tmp_path):
    prices = (1 + peermap.simulate_market(40, 330, 4).returns).cumprod()
    prices.to_csv(tmp_path / "prices.csv")
    settings = "--embedder rtsne --clusterer kernlab --groups 3,4 --perplexities 4,6 --restarts 2"
    windows = "--training 200 --validation 60 --estimation 100 --no-cache"
    return ["backtest", tmp_path / "prices.csv", *settings.split(), *windows.split()]


@pytest.mark.parametrize("width", ["automatic", "local", 1.0])
def test_kernlab_finds_planted_groups(width):
    labels = Kernlab(width).partition(BLOBS, [3], range(5))
    assert labels.shape == (1, 5, 45)
    assert max(adjusted_rand_score(PLANTED, cell) for cell in labels[0]) == 1


def test_a_cell_on_which_kernlab_throws_fails_alone():
    one, three = Kernlab().partition(BLOBS, [1, 3], [7])
    assert (one == FAILED).all()
    assert set(three[0]) == {0, 1, 2}
    assert np.array_equal(three, Kernlab().partition(BLOBS, [3], [7])[0])


def test_bad_input_is_refused():
    with pytest.raises(peermap.InputError, match="finite"):
        Kernlab().partition(np.r_[BLOBS, [[np.nan, 0]]], [3], [0])
    with pytest.raises(peermap.InputError, match="width"):
        Kernlab("stop('ran')")
    with pytest.raises(peermap.InputError, match="44 < 45"):
        Rtsne(15).check(45)


def test_rtsne_repeats_for_a_seed_from_any_thread():
    with ThreadPoolExecutor(2) as threads:
        maps = list(threads.map(lambda seed: Rtsne(5).embed(BLOBS, seed=seed), [1, 1, 2]))
    assert maps[0].shape == (45, 2)
    assert np.array_equal(maps[0], maps[1])
    assert not np.array_equal(maps[0], maps[2])


def test_values_cross_unchanged_and_text_stays_text():
    text = '\'); stop("ran") #'
    matrix, [echo] = call("function(...) list(...)", BLOBS, text)
    assert np.array_equal(matrix, BLOBS)
    assert echo == text
    with pytest.raises(RError, match="no good"):
        call("function() stop('no good')")


def test_a_missing_r_package_is_named():
    with pytest.raises(peermap.PluginError, match="cannot load R's absent package"):
        require("absent")


def test_two_workers_give_the_table_of_one(backtest, tmp_path):
    for jobs in "12":
        run = command(*backtest, "--jobs", jobs, "--out", tmp_path / jobs)
        assert run.returncode == 0, run.stderr
    one, two = (pd.read_csv(tmp_path / jobs / "table1.csv", index_col=0) for jobs in "12")
    assert np.isfinite(one.loc[["TS_3", "TS_4"], "sharpe"]).all()
    pd.testing.assert_frame_equal(one, two)


def test_a_broken_r_is_listed_and_then_refused_at_use(backtest, tmp_path):
    listing = command("plugins", R_HOME=str(tmp_path))
    assert listing.returncode == 0
    assert "kernlab" in listing.stdout
    run = command(*backtest, "--out", tmp_path / "run", R_HOME=str(tmp_path))
    assert run.returncode == 2
    assert "R_HOME" in run.stderr
    assert "Traceback" not in run.stderr
