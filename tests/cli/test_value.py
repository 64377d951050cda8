from pathlib import Path

import pandas as pd
import pytest

import peermap
from tests.valuation.accounts import simulate_fundamentals


def test_value_writes_its_tables_and_shows_a_company(run):
    market = peermap.simulate_market(40, 200, 4)
    (100 * (1 + market.returns).cumprod()).to_csv("prices.csv")
    accounts = simulate_fundamentals(market, market.returns.index[[120, 199]])
    accounts.to_csv("accounts.csv", index=False)

    status, output = run("value prices.csv --fundamentals accounts.csv --company SIM00002 --out o")

    assert status == 0
    assert output.index("SIM00002 as of") < output.index("Median absolute error")
    assert Path("o/valuation.xlsx").exists()
    assert pd.read_csv("o/peers.csv")["peer"][0] in output
    estimates = pd.read_csv("o/estimates.csv")
    assert list(estimates) == ["as_of", "company", "driver", "method", "estimate", "market_cap"]
    assert (estimates["method"] == "selected").sum() == 40 * 4

    status, output = run("value prices.csv --fundamentals accounts.csv --drivers sales --out o")
    assert status == 2
    assert "another run" in output


@pytest.mark.usefixtures("unpainted")
def test_value_takes_a_method_from_a_config_and_settings_from_flags(run):
    market = peermap.simulate_market(40, 200, 4)
    (100 * (1 + market.returns).cumprod()).to_csv("prices.csv")
    simulate_fundamentals(market, market.returns.index[-1:]).to_csv("accounts.csv", index=False)
    Path("value.toml").write_text('fundamentals = "accounts.csv"\nmethod = "pca+ward"\ngroups = 4')

    status, _ = run(
        "value prices.csv --config value.toml --set pca.n_components=2,3 --jobs 1 --out o"
    )

    assert status == 0
    assert (pd.read_csv("o/candidates.csv")["method"] == "pca+ward").sum() == 2


def test_the_analyst_chooses_peers_from_the_command_line(run):
    market = peermap.simulate_market(40, 200, 4)
    simulate_fundamentals(market, market.returns.index[-1:]).to_csv("accounts.csv", index=False)
    market.industries.to_csv("industries.csv")
    line = "value --fundamentals accounts.csv --industries industries.csv --company SIM00002"

    status, _ = run(f"{line} --peers SIM00010,SIM00011,SIM00012 --drop SIM00011 --out named")
    assert status == 0
    assert list(pd.read_csv("named/comparables.csv")["peer"]) == ["SIM00010", "SIM00012"]

    status, _ = run(f"{line} --within SIM2 --out within")
    assert status == 0
    peers = pd.read_csv("within/comparables.csv")["peer"]
    assert set(market.sectors[peers]) == {market.sectors["SIM00002"]}
