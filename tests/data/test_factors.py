"""Invented numbers in the layouts of Ken French's files."""

import zipfile

import numpy as np
import pandas as pd
import pytest

from peermap import DataWarning, InputError, read_factors, read_risk_free

NAMES = ["Mkt-RF", "SMB", "HML", "RF"]
ANNUAL = "\n Annual Factors: January-December \n,Mkt-RF,SMB,HML,RF\n 2014, 9.4, -2.0, -4.5, 3.1\n"


def percents(dates):
    values = np.random.default_rng(0).normal(0, 2, (len(dates), 4)).round(2)
    return pd.DataFrame(values, dates, NAMES).assign(RF=0.01)


def french_text(table, date_format, ending=""):
    rows = table.to_csv(date_format=date_format, float_format="%8.2f")
    opening = "This file was created using the 202401 CRSP database.\nBills are from X, Inc.\n\n"
    return f"{opening}{rows}{ending}\nCopyright 2024 Kenneth R. French\n".replace("\n", "\r\n")


MONTHLY = percents(pd.date_range("2013-01-31", periods=30, freq="ME"))
DAILY = percents(pd.bdate_range("2013-01-02", periods=30))


def assert_reads_as(source, table):
    factors = read_factors(source)
    assert list(factors.index) == list(table.index)
    np.testing.assert_allclose(factors[table.columns], table / 100)


@pytest.mark.parametrize("separator", [",", " "])
@pytest.mark.parametrize(
    ("table", "date_format", "ending"), [(MONTHLY, "%Y%m", ANNUAL), (DAILY, "%Y%m%d", "")]
)
def test_a_file_as_it_is_downloaded(tmp_path, table, date_format, ending, separator):
    text = french_text(table, date_format, ending).replace(",", separator)
    with zipfile.ZipFile(tmp_path / "factors.zip", "w") as archive:
        archive.writestr(
            "F-F_Research_Data_Factors." + ("CSV" if separator == "," else "txt"), text
        )
    assert_reads_as(tmp_path / "factors.zip", table)


def test_momentum_joins_and_missing_codes_are_no_returns(tmp_path):
    momentum = MONTHLY[["SMB"]].set_axis(["Mom"], axis="columns")
    momentum.iloc[0] = -99.99
    (tmp_path / "mom.csv").write_text(french_text(momentum, "%Y%m"))
    assert_reads_as([MONTHLY, tmp_path / "mom.csv"], MONTHLY.join(momentum)[1:])


@pytest.mark.parametrize("table", [MONTHLY, DAILY])
def test_percent_and_fractions_read_alike(table):
    assert_reads_as(table, table)
    assert_reads_as(table / 100, table)


@pytest.mark.parametrize("names", [["Value", "Vol", "Size"], ["Mkt_ret", "Low_vol", "SMB_ret"]])
def test_factors_may_be_named_like_the_fields_of_prices(names):
    table = MONTHLY.set_axis([*names, "RF"], axis="columns").drop(columns="RF")
    assert_reads_as(table, table)


@pytest.mark.parametrize("name", ["rf", "R_F", "Risk-free rate"])
def test_a_rate_that_turns_negative_is_no_factor(name):
    table = MONTHLY.assign(RF=np.linspace(0.05, -0.04, len(MONTHLY)))
    assert_reads_as(table.rename(columns={"RF": name}), table)


@pytest.mark.parametrize("day", ["BME", "MS"])
def test_months_join_by_whichever_day_they_are_dated(day):
    momentum = MONTHLY[["SMB"]].set_axis(["Mom"], axis="columns")
    redated = momentum.set_axis(pd.date_range("2013-01-01", periods=len(MONTHLY), freq=day))
    assert_reads_as([MONTHLY, redated], MONTHLY.join(momentum))


@pytest.mark.parametrize("field", [None, "RF"])
@pytest.mark.parametrize("unit", [1, 100])
@pytest.mark.parametrize("market", ["Mkt-RF", "mktrf"])
def test_as_a_risk_free_rate_rf_has_the_unit_of_the_factors(market, unit, field):
    table = MONTHLY.rename(columns={"Mkt-RF": market}) / unit
    np.testing.assert_allclose(read_risk_free(table, MONTHLY.index, field=field), 0.0001)


def test_a_date_that_lacks_a_factor_is_named():
    table = DAILY.copy()
    table.loc["2013-01-15", "SMB"] = np.nan
    with pytest.warns(DataWarning, match=r"no return \(1\): 2013-01-15"):
        assert_reads_as(table, table.dropna())


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ((1 + DAILY / 100).cumprod(), "not prices"),
        (MONTHLY.assign(SMB=MONTHLY["SMB"] / 100), "one unit"),
        ([MONTHLY, DAILY], "differ in frequency"),
        ([MONTHLY, MONTHLY], "Give each once"),
        ([MONTHLY[:10], MONTHLY[20:].add_suffix("2").drop(columns="RF2")], "no date"),
        ([MONTHLY, MONTHLY[["RF"]]], "stands alone"),
        (MONTHLY.assign(SMB=np.nan), "no numbers for SMB"),
        ((DAILY / 100).assign(RF=0.01), "252% a year"),
        (MONTHLY.assign(RF=4.5), "54% a year"),
    ],
)
def test_bad_input_is_refused(source, cause):
    with pytest.raises(InputError, match=cause):
        read_factors(source)
