import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from matplotlib.text import Text

import peermap
from peermap.report import canvas
from peermap.report.study_page import study_page
from peermap.report.study_tables import full_table, paper_table, terminal_table

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning", "error::UserWarning")
AWKWARD = r"_<b>$\x$&%"
SMALL = {"embedder": "pca", "clusterer": "ward", "restarts": 1, "bootstrap": 20, "jobs": 1}
SMALL |= {"training": 60, "validation": 30, "refit": 40, "random_paths": 2}


@pytest.fixture(scope="module")
def study():
    """A simulated study in which one benchmark and one industry have awkward names."""
    market = peermap.simulate_market(12, 170, 3)
    industries = market.sectors.map({0: AWKWARD, 1: "銀行", 2: "Oil"}).to_frame()
    study = peermap.backtest(market.returns, industries=industries, groups=[2, 3], seeds=2, **SMALL)
    points = pd.DataFrame(np.random.default_rng(0).normal(size=(12, 2)), columns=["x", "y"])
    maps = points.assign(company=market.returns.columns, perplexity=12)
    groups = maps[["company", "perplexity"]].assign(industry=industries["sector"].array, group=1)
    study.manifest["data"]["simulated"] = True
    figures = pd.concat([groups.assign(figure=2), groups.assign(figure=3)])
    rename = {study.table["strategy"].iloc[-1]: AWKWARD}
    return replace(
        study, maps=maps, map_groups=figures, table=study.table.replace(rename),
        trading=study.trading.replace(rename), returns=study.returns.rename(columns=rename),
        verdict=replace(study.verdict, tests=study.verdict.tests.replace(rename)),
    )  # fmt: skip


def write_page(study, folder):
    with study_page(study).writing(folder):
        pass


def test_every_exhibit_is_written_and_the_page_needs_nothing_else(study, tmp_path):
    write_page(study, tmp_path)
    numbered = {f"figure{number}.{kind}" for number in (1, 2, 3, 6) for kind in ("pdf", "png")}
    others = {"table1.tex", "report.html", "wealth.png", "drawdown.png", "weights.png"}
    assert {path.name for path in tmp_path.iterdir()} == numbered | others
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert page.count('src="data:image/png') == 7
    assert not re.search(r'<script|src="(?!data:)', page)
    assert b"CreationDate" not in (tmp_path / "figure6.pdf").read_bytes()


def test_the_smallest_study_has_a_report(tmp_path):
    returns = peermap.simulate_market(6, 93, 2).returns
    study = peermap.backtest(returns, groups=[2], benchmarks=[], full_model=False, **SMALL)
    write_page(study, tmp_path)
    assert "No conclusion" in (tmp_path / "report.html").read_text(encoding="utf-8")
    assert not (tmp_path / "figure1.png").exists()


def html_of(study):
    page = study_page(study)
    return page.html(dict.fromkeys(page.pictures, b""))


def test_names_stay_text(study, tmp_path):
    page = html_of(study)
    study_page(study).attachments["table1.tex"](tmp_path / "table1.tex")
    latex = (tmp_path / "table1.tex").read_text(encoding="utf-8")
    assert "<b>" not in page
    assert r"_&lt;b&gt;$\x$&amp;%" in page
    assert r"\_\textless{}b\textgreater{}\$\textbackslash{}x\$\&\% & 3 &" in latex


@pytest.mark.parametrize("simulated", [True, False])
def test_only_simulated_studies_are_labelled(study, simulated, tmp_path, monkeypatch):
    def save_texts(figure, path, **options):
        path.write_text(" ".join(text.get_text() for text in figure.texts))

    monkeypatch.setattr(canvas.Figure, "savefig", save_texts)
    data = study.manifest["data"] | {"simulated": simulated}
    manifest = study.manifest | {"data": data}
    write_page(replace(study, manifest=manifest, notes=()), tmp_path)
    assert {b"Simulated market" in path.read_bytes() for path in tmp_path.iterdir()} == {simulated}


def test_tables_show_the_studys_numbers(study):
    rows = study.table.set_index("strategy")
    shown = full_table(study).set_index("Strategy")
    assert shown.index.tolist() == rows.index.tolist()
    assert shown["Sharpe"].astype(float).tolist() == rows["sharpe"].round(3).tolist()
    assert {"Peak leverage", "Over seeds (sd)"} <= set(shown)
    beside = paper_table(study).set_index("Strategy")["RND (std. error)"]
    assert beside["TS_3"] == "{sharpe:.3f} ({standard_error:.3f})".format(**rows.loc["RND_3"])
    assert beside["N_full"] == ""


def test_figure_6_plots_the_table(study):
    sharpe = study.table.set_index("strategy")["sharpe"]
    top, bottom = study.plot().axes
    assert list(top.lines[0].get_ydata()) == sharpe[["TS_2", "TS_3"]].tolist()
    leads = [sharpe[f"TS_{count}"] - sharpe[f"RND_{count}"] for count in (2, 3)]
    assert [bar.get_height() for bar in bottom.patches] == pytest.approx(leads)


def test_figures_survive_missing_results_and_ruin(study):
    table = study.table.assign(sharpe=np.nan, standard_error=np.nan)
    ruined = replace(study, table=table, returns=study.returns - 2)
    for name in ("figure6", "wealth"):
        assert ruined.plot(name)._repr_png_()
    texts = [text.get_text() for text in ruined.plot("drawdown").findobj(Text)]
    assert "TS_auto (ruined)" in texts


def test_keywords_are_set_as_code_on_the_page_and_in_a_notebook(study):
    noted = replace(study, notes=("Shorten `training` or `<i>`.",))
    for markup in (html_of(noted), noted._repr_html_()):
        assert "<li>Shorten <code>training</code> or <code>&lt;i&gt;</code>.</li>" in markup
        assert "`" not in markup


def test_a_large_study_shows_its_main_rows():
    returns = peermap.simulate_market(12, 170, 3).returns
    study = peermap.backtest(
        returns, groups=range(2, 8), model="tangency", selected_paths=0, **SMALL
    )
    counted = study.table[study.table["family"] == "TS"]
    best = counted.loc[counted["sharpe"].idxmax(), "groups"]
    main = {f"TS_{best:.0f}", f"RND_{best:.0f}", "TS_auto", "MW_full", "N_full"}
    assert set(terminal_table(study)["Strategy"]) == set(study.overview()["strategy"]) == main
