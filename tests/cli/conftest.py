import sys

import pytest

import peermap
from peermap.cli import main


@pytest.fixture
def run(monkeypatch, capsys, tmp_path):
    """Run a command line in an empty folder; return its status and all that it printed."""
    monkeypatch.chdir(tmp_path)

    def run_command(line):
        monkeypatch.setattr(sys, "argv", ["peermap", *line.split()])
        with pytest.raises(SystemExit) as stop:
            main()
        return stop.value.code, "".join(capsys.readouterr())

    return run_command


@pytest.fixture
def small_study(tmp_path):
    """Write prices.csv and industries.csv; return the flags of a study that takes a moment."""
    market = peermap.simulate_market(32, 261, 4, seed=1)
    (100 * (1 + market.returns).cumprod()).to_csv(tmp_path / "prices.csv")
    market.industries.to_csv(tmp_path / "industries.csv")
    return (
        "prices.csv --industries industries.csv --groups 2,4 --perplexities 4,9 --restarts 2 "
        "--training 120 --validation 40 --estimation 80 --refit 40 --random-paths 3"
    )
