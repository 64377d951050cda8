import numpy as np
import pandas as pd
import pytest

import peermap
from peermap.data.dataset import read_dataset
from tests.contract.worlds import DATES, TODAY, another_future, known_world


def dataset_of(world):
    tables = dict(world)
    return read_dataset(tables.pop("prices"), **tables)


def test_until_cuts_later_companies_columns_and_code_levels():
    whole = dataset_of(another_future())
    past = whole.until(TODAY)
    assert len(whole.industries.level_names) == 4
    assert past.industries.level_names == ("GICS2", "GICS4")
    assert "SIM09999" in whole.companies.difference(past.companies)
    assert set(whole.features) - set(past.features) == {"growth"}
    assert set(whole.fundamentals) - set(past.fundamentals) == {"ebitda"}
    assert past.membership["end"].max() == DATES[400]
    assert len(past.corrections.table) == 2


def test_each_company_left_out_has_a_reason():
    universe = dataset_of(known_world()).full_universe(600)
    assert universe.left_out.to_dict() == {
        "SIM00001": "over 2% of returns missing",
        "SIM00002": "not a member",
        "SIM00005": "excluded by a correction",
    }


def test_warnings_about_features_reach_the_notes_also_from_a_table_read_before():
    source = pd.DataFrame({"company": ["A", "B", "C"], "margin": [0.5, np.inf, 1.5]})
    with pytest.warns(peermap.DataWarning):
        table = peermap.read_features(source)
    [note] = read_dataset(None, features=table).notes()
    assert note.startswith("Warning") and "margin of B" in note


def test_a_numpy_rate_is_recorded_as_a_number():
    returns = peermap.simulate_market(12, 30).returns
    assert read_dataset(returns, risk_free=np.float32(0.125)).rate == 0.125


@pytest.mark.parametrize(
    ("name", "value"), [("n_companies", 20.5), ("n_days", -1), ("n_sectors", 2.5), ("seed", -1)]
)
def test_a_simulated_market_needs_whole_numbers(name, value):
    with pytest.raises(peermap.InputError, match=name):
        peermap.simulate_market(**{name: value})
