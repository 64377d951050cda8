"""The package works outside the checkout, from a wheel and from a git URL."""

import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


@pytest.mark.install
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_copy_runs_the_demo_and_draws_a_map(source, tmp_path):
    def run(*command):
        return subprocess.check_output(command, cwd=tmp_path, text=True, stderr=subprocess.STDOUT)

    if source == "wheel":
        run(sys.executable, "-m", "build", "--outdir", "dist", ROOT)
    package = next(tmp_path.glob("dist/*.whl"), f"git+{ROOT.as_uri()}")
    venv.create(tmp_path / "env")
    python, peermap = tmp_path / "env/bin/python", tmp_path / "env/bin/peermap"
    run(sys.executable, "-m", "pip", "--python", python, "install", "--no-deps", package)
    # Borrow the dependencies. A folder named in a .pth file brings no editable installs along.
    site = next(tmp_path.glob("env/lib/python*/site-packages"))
    (site / "dependencies.pth").write_text(sysconfig.get_path("purelib"))
    assert run(python, "-c", "import peermap; print(peermap.__file__)").startswith(str(site))
    assert "specc" in run(peermap, "plugins")
    if source == "wheel":  # both hold the same files, and compiling them once takes a minute
        first = run(peermap, "demo", "--out", "demo")
        assert "TS_6" in first
        assert first.count("Compiling for this processor") == 1
        assert "Compiling" not in run(peermap, "demo", "--out", "demo")
        run(peermap, "classify", "demo/prices.csv", "--method", "ward", "--out", "groups")
        assert (tmp_path / "groups/map.html").exists()
