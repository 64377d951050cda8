"""Third-party plugins, sound and not, in a whole study."""

import os
import re
import subprocess
import sys
import tomllib
from pathlib import Path

import pandas as pd
import pytest

import peermap

TUTORIAL = (Path(__file__).parents[2] / "docs/plugins.md").read_text(encoding="utf-8")
RETURNS = peermap.simulate_market(20, 120, 3).returns
SMALL = {"training": 60, "validation": 20, "estimation": 50, "groups": 3, "restarts": 2}
SMALL |= {"embedder": "pca", "clusterer": "ward"}
NONSENSE = """
    import sys
    import numpy as np

    class Nonsense:
        def answer(self, *arguments, **keywords):
            return {}
        embed = partition = groupings = weights = score = answer

    @peermap.hookimpl
    def peermap_embedders():
        return {{"nonsense": Nonsense}}

    peermap_clusterers = peermap_benchmarks = peermap_embedders
    peermap_portfolio_models = peermap_objectives = peermap_embedders
"""
ANSWERS = ["1 / 0", "None", "'text'", "np.zeros(7)", "sys.exit()"]


def first_block(language):
    return re.search(rf"```{language}\n(.*?)```", TUTORIAL, flags=re.DOTALL)[1]


def backtest(**settings):
    return peermap.backtest(RETURNS, **SMALL | settings, random_paths=2, jobs=1, cache=False)


def test_the_tutorials_plugin_runs_in_workers_beside_broken_ones(install, tmp_path):
    (module,) = tomllib.loads(first_block("toml"))["project"]["entry-points"]["peermap"].values()
    install(module, first_block("python"))
    install("broken", "import not_installed")
    install("acme", NONSENSE.format("1 / 0"))
    (1 + RETURNS).cumprod().to_csv(tmp_path / "prices.csv")
    flags = [f"--{k}={v}" for k, v in (SMALL | {"clusterer": "strips,nonsense"}).items()]
    command = ["backtest", "prices.csv", *flags, "--set=strips.axes=1,2", "--jobs=2", "--out=run"]
    done = subprocess.run(
        [sys.executable, "-m", "peermap", *command],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": str(tmp_path)},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    assert "The clusterer 'nonsense' (acme 1.2) failed: ZeroDivisionError" in done.stdout
    winners = pd.read_csv(tmp_path / "run/selections.csv")["clusterer"]
    assert winners.str.fullmatch(r"strips\(axes=[12]\)").all()


@pytest.mark.parametrize("answer", ANSWERS)
@pytest.mark.parametrize("kind", ["embedder", "clusterer", "benchmark", "model", "objective"])
def test_nonsense_is_named_in_the_error(install, kind, answer):
    install("acme", NONSENSE.format(answer))
    with pytest.raises(peermap.PluginError, match=rf"The {kind} 'nonsense' \(acme 1.2\)"):
        backtest(**{"benchmarks" if kind == "benchmark" else kind: "nonsense"})


@pytest.mark.parametrize(("kind", "sound"), [("embedder", "pca"), ("clusterer", "ward")])
def test_a_failing_plugin_leaves_the_rest_of_the_grid_unchanged(install, kind, sound):
    install("acme", NONSENSE.format("1 / 0"))
    mixed = backtest(**{kind: ["nonsense", sound]}, selected_paths=0)
    pd.testing.assert_frame_equal(mixed.returns, backtest(selected_paths=0).returns)
    assert "'nonsense' (acme 1.2) failed: ZeroDivision" in " ".join(mixed.manifest["failures"])
