import pandas as pd
from typer.testing import CliRunner

import peermap
from peermap.cli import app
from tests.workflows.value.accounts import simulate_fundamentals


def test_value_writes_its_tables_and_shows_a_company(tmp_path):
    market = peermap.simulate_market(40, 200, 4)
    prices, fundamentals, out = (tmp_path / name for name in ("p.csv", "f.csv", "out"))
    (100 * (1 + market.returns).cumprod()).to_csv(prices)
    simulate_fundamentals(market, market.returns.index[[120, 199]]).to_csv(
        fundamentals, index=False
    )
    flags = ["--fundamentals", fundamentals, "--company", "SIM00002", "--out", out]

    result = CliRunner().invoke(app, ["value", *map(str, [prices, *flags])], catch_exceptions=False)

    assert "SIM00002 as of" in result.output
    estimates = pd.read_csv(out / "estimates.csv")
    assert list(estimates) == ["as_of", "company", "driver", "method", "estimate", "market_cap"]
    assert (estimates["method"] == "selected").sum() == 40 * 4
    assert pd.read_csv(out / "peers.csv")["peer"][0] in result.output
