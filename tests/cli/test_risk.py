import peermap


def test_risk_prints_its_findings_and_honours_corrections(run, tmp_path):
    (1 + peermap.simulate_market(20, 301, 2).returns).cumprod().to_csv("prices.csv")
    (tmp_path / "fix.csv").write_text("date,action,company\n2000-01-01,exclude,SIM00004\n")
    status, output = run("risk prices.csv --factors 2 --groups 2 --corrections fix.csv --jobs 1")
    assert status == 0
    assert "fitted on 200 returns and applied unchanged to the next 100" in output
    assert "volatile with pca than with ledoit-wolf" in output
    (loadings,) = tmp_path.glob("runs/risk-*/loadings.csv")
    assert "SIM00003" in loadings.read_text()
    assert "SIM00004" not in loadings.read_text()
