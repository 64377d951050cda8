"""The readers' results take a date as the workflows do."""

import pandas as pd
import pytest

import peermap

SPELLS = pd.DataFrame(
    {"company": ["A", "A"], "start": ["2010-01-04", "2018-06-01"], "sector": ["Oil", "Power"]}
)
EXCLUSION = pd.DataFrame([{"date": "2018-06-01", "action": "exclude", "company": "A"}])
AFTER = [20180601, "2018", "28.06.2018", pd.Timestamp("2018-06-01 23:00", tz="America/New_York")]


@pytest.mark.parametrize("as_of", AFTER)
def test_any_spelling_of_a_date_sees_what_was_known_by_then(as_of):
    assert peermap.read_industries(SPELLS).levels(["A"], as_of).iloc[0, 0] == "Power"
    assert peermap.read_corrections(EXCLUSION).excluded(as_of) == {"A"}


def test_a_date_with_two_readings_is_refused():
    with pytest.raises(peermap.InputError, match="YYYY-MM-DD"):
        peermap.read_industries(SPELLS).levels(["A"], "01/07/2018")
    with pytest.raises(peermap.InputError, match="YYYY-MM-DD"):
        peermap.read_corrections(EXCLUSION).in_force("01/07/2018")
