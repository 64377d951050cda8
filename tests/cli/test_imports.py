"""A small command loads only what it uses: each of these libraries costs it 20 to 500 ms."""

import subprocess
import sys

import peermap

NEVER = {
    "arch",
    "distributed",
    "filelock",
    "jinja2",
    "matplotlib",
    "openTSNE",
    "osqp",
    "peermap.clusterers.specc",
    "peermap.portfolios",
    "peermap.studies",
    "requests",
    "scipy.optimize",
    "scipy.stats",
    "skfolio",
    "sklearn",
    "statsmodels",
    "xlsxwriter",
}
# One process runs them in turn, so each may load all that the one before it did.
NOT_LOADED_BY = {
    "--help": NEVER | {"joblib", "numba", "scipy", "numpy", "pandas"},
    "check returns.csv": NEVER | {"joblib", "numba", "scipy"},
    "peers SIM00007 returns.csv": NEVER,
}
SCRIPT = """
import sys
from peermap.cli import app

for line in sys.argv[1:]:
    app(line.split(), standalone_mode=False)
    print("Loaded:", *sys.modules)
"""


def test_small_commands_load_no_heavy_library(tmp_path):
    peermap.simulate_market(30, 150, 3).returns.to_csv(tmp_path / "returns.csv")
    command = [sys.executable, "-c", SCRIPT, *NOT_LOADED_BY]
    printed = subprocess.check_output(command, cwd=tmp_path, text=True).splitlines()
    loaded = [set(line.split()) for line in printed if line.startswith("Loaded:")]
    assert "numba" in loaded[-1]
    for (line, heavy), modules in zip(NOT_LOADED_BY.items(), loaded, strict=True):
        assert heavy & modules == set(), line
