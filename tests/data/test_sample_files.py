"""Every sample file gives the outcome that its manifest asks for."""

import pandas as pd
import pytest

from peermap import InputError, read_panel
from tests.data.samples import FILES, PRICES, assert_expected, said


def manifest(folder):
    rows = pd.read_csv(FILES / folder / "manifest.csv", keep_default_na=False).itertuples()
    return [pytest.param(row, id=row.file) for row in rows]


@pytest.mark.parametrize("row", manifest("ok"))
def test_good_files_give_the_expected_returns(row):
    assert_expected(read_panel(FILES / "ok" / row.file).returns, row.expected_ids.split("|"))


@pytest.mark.parametrize("row", manifest("bad"))
def test_bad_files_are_refused_or_flagged_by_name(row):
    path = FILES / "bad" / row.file
    if row.action == "refuse":
        with pytest.raises(InputError) as error:
            read_panel(path)
        message = str(error.value).replace(str(path), "")
    else:
        message = " ".join(str(note) for note in read_panel(path).notes if note.warns)
    assert message
    assert all(word in message for word in row.message_must_name.split("|"))


@pytest.mark.parametrize(
    ("file", "words"),
    [
        ("repeated_identical_row.csv", ["repeats", "2021-03-08"]),
        ("yfinance_auto_adjust.csv", ["Close, which may not be adjusted"]),
        ("datastream_padded.xlsx", ["#ERROR", "2021-02-15, 2021-04-02"]),
        ("french_style.csv", ["only the first table", "ZQNON", "percent"]),
    ],
)
def test_nothing_is_dropped_silently(file, words):
    summary = said(read_panel(FILES / "ok" / file))
    assert all(word in summary for word in words)


@pytest.mark.parametrize("path", sorted((FILES / "r").iterdir()), ids=lambda path: path.name)
def test_objects_saved_by_r(path):
    assert_expected(read_panel(path).returns)


def test_an_opendocument_workbook():
    assert_expected(read_panel(FILES / "prices.ods").returns)


def test_a_stata_file(tmp_path):
    PRICES.to_stata(tmp_path / "prices.dta", version=118)
    assert_expected(read_panel(tmp_path / "prices.dta").returns)
