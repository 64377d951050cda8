"""Studies in real processes that are killed, interrupted, or run on a real Dask cluster."""

import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pandas as pd
import psutil
import pytest
from distributed import LocalCluster

pytestmark = pytest.mark.usefixtures("unpainted")
TABLES = ["table1.csv", "returns.csv", "groups.csv", "selections.csv", "tests.csv"]

# A third party's clusterer. While the file `stall` exists, it stalls at the last refit.
PLUGIN = """
import os, pathlib, time
import peermap

class Stalling(peermap.Specc):
    def partition(self, points, n_groups, seeds):
        with open("calls", "a") as calls:
            print(os.getpid(), file=calls)
        if os.path.exists("stall") and len(points) == 31:
            pathlib.Path(f"stalled-{os.getpid()}").touch()
            while os.path.exists("stall"):
                time.sleep(0.05)
        return super().partition(points, n_groups, seeds)

@peermap.hookimpl
def peermap_clusterers():
    return {"stalling": Stalling}
"""


@pytest.fixture
def start(tmp_path, monkeypatch, small_study):
    """Start Python modules as processes. They and this one see the plugin as installed."""
    info = tmp_path / "site" / "stalling-1.0.dist-info"
    info.mkdir(parents=True)
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: stalling\nVersion: 1.0\n")
    (info / "entry_points.txt").write_text("[peermap]\nstalling = stalling\n")
    (tmp_path / "site" / "stalling.py").write_text(PLUGIN)
    monkeypatch.chdir(tmp_path)
    prices = pd.read_csv("prices.csv", index_col=0)
    prices.iloc[230:, 0] = None  # leaves the last refit 31 companies
    prices.to_csv("prices.csv")
    monkeypatch.syspath_prepend(tmp_path / "site")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "site"), prepend=os.pathsep)
    monkeypatch.setenv("PEERMAP_CACHE", str(tmp_path / "cache"))
    started = []

    def start_module(line):
        process = psutil.Popen(
            [sys.executable, "-m", *line.split()],
            start_new_session=True,
            # A shell that runs the tests in the background hands down an ignored SIGINT.
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
        )
        started.append(process)
        return process

    yield start_module
    subprocess.run(["kill", "-KILL", "--", *(f"-{p.pid}" for p in started)], capture_output=True)
    sys.modules.pop("stalling", None)


def wait_for(condition):
    for _ in range(6000):
        if found := condition():
            return found
        time.sleep(0.05)
    pytest.fail("Gave up waiting.")


def stalled():
    return [int(path.name.split("-")[1]) for path in Path().glob("stalled-*")]


def is_gone(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def assert_same_tables_as_an_undisturbed_run(run, small_study):
    assert run(f"backtest {small_study} --clusterer specc --no-cache --jobs 1 --out plain")[0] == 0
    for name in TABLES:
        found = Path("out", name).read_text().replace("stalling", "specc")
        assert found == Path("plain", name).read_text()


@pytest.mark.parametrize("how", ["killed", "interrupted"])
def test_a_stopped_run_takes_its_workers_along_and_resumes(start, run, small_study, how):
    command = f"backtest {small_study} --clusterer stalling --out out"
    Path("stall").touch()
    study = start(f"peermap {command} --jobs 2")
    # Four maps are done, each with its points, labels and scores.
    wait_for(lambda: len(stalled()) == 2 and len(list(Path("cache").rglob("[!p]*.npz"))) == 12)
    if how == "killed":
        study.kill()
    else:
        os.killpg(study.pid, signal.SIGINT)
    assert study.wait(60) != 0
    wait_for(lambda: all(map(is_gone, stalled())))
    assert not Path("out/manifest.json").exists()
    Path("stall").unlink()
    Path("calls").unlink()
    assert run(f"{command} --jobs 1")[0] == 0
    # The last refit's two maps, and that of the figures. The other four come from the cache.
    assert len(Path("calls").read_text().split()) == 2 + 1
    assert_same_tables_as_an_undisturbed_run(run, small_study)


def kill_a_stalled_worker():
    os.kill(wait_for(stalled)[0], signal.SIGKILL)
    Path("stall").unlink()


def test_a_dask_cluster_that_loses_a_worker_gives_the_same_tables(start, run, small_study):
    cluster = LocalCluster(n_workers=0, host="127.0.0.1", dashboard_address=None)
    address = cluster.scheduler_address
    flags = "--host 127.0.0.1 --no-dashboard --dashboard-address 127.0.0.1:0 --nthreads 1"
    with cluster, ThreadPoolExecutor() as background:
        workers = [start(f"dask worker {address} {flags} --no-nanny") for _ in range(2)]
        cluster.wait_for_workers(2, timeout=120)
        Path("stall").touch()
        killing = background.submit(kill_a_stalled_worker)
        status, printed = run(
            f"backtest {small_study} --clusterer stalling --scheduler {address} --jobs 1 --out out"
        )
        assert status == 0, printed
        killing.result()
    assert set(map(int, Path("calls").read_text().split())) == {worker.pid for worker in workers}
    assert_same_tables_as_an_undisturbed_run(run, small_study)
