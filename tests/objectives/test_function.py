import numpy as np
import pandas as pd
import pytest

from peermap import InputError
from peermap.objectives.function import FunctionObjective

DATA = pd.DataFrame([[1.0, 3.0, 8.0]], columns=list("abc"))
GROUPINGS = pd.DataFrame([[0, 0, 1]], columns=list("abc"))


def later_mean(train, later):
    return later.to_numpy().mean()


@pytest.mark.parametrize(("how", "expected"), [("weighted", 4), ("mean", 5), ("sum", 10), (min, 2)])
def test_results_of_the_groups_are_aggregated(how, expected):
    assert FunctionObjective(later_mean, how).score(DATA, DATA, GROUPINGS) == [expected]


@pytest.mark.parametrize("how", ["weighted", "mean", "sum", pd.Series.max])
def test_a_group_without_a_result_fails_the_grouping(how):
    objective = FunctionObjective(lambda train, later: np.nan if "c" in later else 1, how)
    assert np.isnan(objective.score(DATA, DATA, GROUPINGS))


def test_a_group_with_no_training_rows_is_fitted_on_all():
    objective = FunctionObjective(lambda train, later: len(train), cross_sectional=True)
    assert objective.score(DATA.T[:2], DATA.T[2:], GROUPINGS) == [2]


def test_a_model_cannot_spoil_the_data_of_the_next_candidate():
    def doubling(train, later, groups):
        later *= 2
        return later["a"].sum()

    twice = pd.concat([GROUPINGS] * 2)
    assert FunctionObjective(doubling).score(DATA, DATA.copy(), twice).tolist() == [2, 2]


def test_a_wrong_signature_is_refused():
    with pytest.raises(InputError, match="train, later, groups"):
        FunctionObjective(lambda data: 0)
