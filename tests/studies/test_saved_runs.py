import errno
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import peermap
from peermap.studies import storage


def test_a_saved_study_opens_whole(saved):
    opened = peermap.load_study(saved.folder)
    for name in storage.TABLES.keys() - storage.ON_REQUEST:
        assert_frame_equal(
            getattr(opened, name), getattr(saved, name), check_exact=True, check_dtype=False,
            check_freq=False, check_index_type=False,
        )  # fmt: skip
    assert opened.verdict.sentences == saved.verdict.sentences
    assert opened.manifest == saved.manifest
    assert opened.notes == saved.notes and opened.notes


def test_verify_accepts_the_study_and_rejects_other_prices(saved, market):
    result = peermap.verify(saved.folder, market.returns, jobs=1)
    assert result.ok and result.same_data and len(result.tables) == 8
    other = market.returns.copy()
    other.iloc[200, 3] += 0.01
    result = peermap.verify(saved.folder, other, jobs=1)
    assert not result.ok and not result.same_data
    with pytest.raises(peermap.InputError, match="peermap verify RUN PRICES"):
        peermap.verify(saved.folder)


@pytest.mark.parametrize(
    ("name", "column"), [("table1.csv", "sharpe"), ("groups.csv", "group"), ("seeds.csv", "sharpe")]
)
def test_verify_finds_an_edited_table(saved, market, tmp_path, name, column):
    folder = shutil.copytree(saved.folder, tmp_path / "copy")
    table = pd.read_csv(folder / name)
    table.loc[len(table) - 1, column] += 1
    table.to_csv(folder / name, index=False)
    result = peermap.verify(folder, market.returns, jobs=1)
    assert result.tables.query("not agrees")["file"].tolist() == result.changed_files == [name]


@pytest.mark.usefixtures("unpainted")
def test_a_full_disk_leaves_no_finished_folder_and_the_rerun_agrees(
    saved, market, small, tmp_path, monkeypatch
):
    def full_disk(*arguments, **keywords):
        raise OSError(errno.ENOSPC, "No space left on device")

    settings = small | {"seeds": 2, "cost": 3, "out": tmp_path}
    with monkeypatch.context() as patch, pytest.raises(OSError, match="No space"):
        patch.setattr("numpy.savez_compressed", full_disk)
        peermap.replicate(market.returns, **settings)
    assert not list(tmp_path.iterdir())
    peermap.replicate(market.returns, **settings)
    assert (tmp_path / "table1.csv").read_bytes() == (saved.folder / "table1.csv").read_bytes()


def test_odd_ids_survive_saving(market, capped, tmp_path):
    ids = ["date", "NA", "=1+1", "007", "<b>", *market.returns.columns[5:]]
    returns = market.returns.set_axis(ids, axis="columns")
    settings = capped | {"industries": None, "embedder": "none", "out": tmp_path}
    study = peermap.backtest(returns, **settings)
    assert peermap.load_study(tmp_path).weights.columns.equals(study.weights.columns)
    assert peermap.verify(tmp_path, returns, jobs=1).ok


@pytest.mark.usefixtures("unpainted")
def test_a_study_of_the_complete_companies_up_to_a_date_verifies(market, small, tmp_path):
    returns = market.returns.copy()
    returns.iloc[100, 0] = np.nan
    settings = small | {"method": "ward", "perplexities": None, "as_of": returns.index[200]}
    study = peermap.replicate(returns, **settings, out=tmp_path)
    assert study.manifest["data"]["companies"] == 31 and len(study.returns) == 41
    result = peermap.verify(tmp_path, returns, jobs=1)
    assert result.ok and result.same_data


def test_format_1_meant_every_21_rows_by_monthly():
    result = peermap.verify(Path(__file__).with_name("format_1") / "monthly", jobs=1)
    assert result.tables["agrees"].all()


def test_a_folder_of_format_1_still_opens_and_verifies():
    folder = Path(__file__).with_name("format_1") / "run"
    study = peermap.load_study(folder)
    assert study.table["sharpe"].notna().sum() == 11 and study.verdict.sentences
    result = peermap.verify(folder, jobs=1)
    assert result.tables["agrees"].all()
    # The figures and the page, which nothing reads, are left out of the repository.
    assert {Path(name).suffix for name in result.changed_files} == {".html", ".pdf", ".png"}


def test_a_folder_of_format_2_opens_and_verifies():
    folder = Path(__file__).with_name("format_2") / "run"
    assert "ward:TS_auto" in peermap.load_study(folder).returns
    result = peermap.verify(folder, jobs=1)
    assert result.revised_models == ("least-variance",)
    assert result.tables["agrees"].all()
    assert {"returns.csv", "groups.csv", "tests.csv"} <= set(result.tables["file"])


@pytest.mark.parametrize("factor", [1, 1.001])
def test_with_a_revised_model_the_returns_must_still_follow_from_the_prices(factor, tmp_path):
    folder = Path(__file__).with_name("format_2")
    prices = pd.read_csv(folder / "prices.csv", index_col=0)
    prices.iloc[-3] *= factor
    prices.to_csv(tmp_path / "prices.csv")
    tables = peermap.verify(folder / "run", tmp_path / "prices.csv", jobs=1).tables
    assert tables.set_index("file").loc["returns.csv", "agrees"] == (factor == 1)


def test_a_model_that_is_not_revised_is_traded_again(market, tmp_path, unpainted):
    settings = {"method": "ward", "groups": 3, "training": 180, "validation": 40, "jobs": 1}
    peermap.backtest(market.returns, **settings, out=tmp_path)
    result = peermap.verify(tmp_path, market.returns, jobs=1)
    assert result.ok and not result.revised_models
    assert "weights.csv" in set(result.tables["file"])
