"""The one rule for a run's workers, and for the warning that it will be long."""

import sys
import time
import warnings

import pytest

import peermap
from peermap.cli import main
from peermap.clusterers import Ward
from peermap.engine import duration
from peermap.engine.duration import Work, grid_seconds
from peermap.engine.workers import Workers
from peermap.registry import make
from peermap.registry.method import sole_method
from peermap.runs.run import Run

MARKET = peermap.simulate_market(30, 400, 3)
RETURNS = MARKET.returns
RUN = Run({}, [make("clusterer", "ward")], None)
STUDY = {"groups": 3, "training": 100, "validation": 30, "model": "equal-weight"}


class Glacial(Ward):
    def expected_seconds(self, shape, n_counts, n_seeds):
        return 1e5

    def partition(self, points, n_groups, seeds):
        raise AssertionError("The work began before the warning.")


def accounts():
    table = RETURNS.iloc[0].abs().rename("earnings").rename_axis("company").reset_index()
    return table.assign(as_of=RETURNS.index[-1], market_cap=1.0)


WORKFLOWS = {
    "peers": lambda **method: peermap.peers(RETURNS, "SIM00007", **method),
    "classify": lambda **method: peermap.classify(RETURNS, 3, **method),
    "compare": lambda **method: peermap.compare(RETURNS, n_groups=3, **method),
    "risk": lambda **method: peermap.latent_risk(RETURNS, **method),
    "value": lambda **method: peermap.value(RETURNS, accounts(), perplexities=5, **method),
    "decide": lambda **method: peermap.decide(RETURNS, "peer-r2", **method),
    "backtest": lambda **method: peermap.backtest(RETURNS, **STUDY, **method),
    "weights": lambda **method: peermap.weights(RETURNS, **STUDY, **method),
}


@pytest.mark.filterwarnings("error::peermap.LongRunWarning")
@pytest.mark.parametrize("name", WORKFLOWS)
def test_every_workflow_warns_before_its_long_work(name):
    with pytest.raises(peermap.LongRunWarning, match=r"may take about \d+ hours"):
        WORKFLOWS[name](clusterer=Glacial(), jobs=1)


@pytest.mark.filterwarnings("error::peermap.LongRunWarning")
def test_the_warning_counts_the_workers():
    work = Work(shared=1000, alone=50, advice="Do less.")
    assert not RUN.begin(Workers(2), work).has_warned
    with pytest.warns(peermap.LongRunWarning, match="about 18 minutes. Do less.") as said:
        assert RUN.begin(Workers(1), work).has_warned
    assert said[0].message.seconds == 1050


def test_no_number_of_workers_shortens_one_task():
    work = Work(alone=60).plus(shared=2400, n_tasks=2).plus(shared=60, n_tasks=60)
    with pytest.warns(peermap.LongRunWarning) as said:
        RUN.begin(Workers(4), work)
    assert said[0].message.seconds == 60 + 1200 + 1
    assert RUN.begin(Workers(), Work().plus(shared=60, n_tasks=1)).jobs == 1


def expected_seconds(monkeypatch, workflow, **keywords):
    monkeypatch.setattr(duration, "LONG_RUN", 0)
    with (
        warnings.catch_warnings(action="error", category=peermap.LongRunWarning),
        pytest.raises(peermap.LongRunWarning) as said,
    ):
        workflow(RETURNS, jobs=1, **keywords)
    return said.value.seconds


@pytest.mark.parametrize(
    ("workflow", "plain", "more"),
    [
        (peermap.classify, {"levels": [6]}, {"levels": [2, 3, 6]}),
        (peermap.latent_risk, {}, {"hedge": "SIM00007"}),
        (peermap.backtest, STUDY, STUDY | {"industries": MARKET.industries}),
    ],
)
def test_levels_hedges_and_industry_rows_are_counted(monkeypatch, workflow, plain, more):
    seconds = [expected_seconds(monkeypatch, workflow, **keywords) for keywords in (plain, more)]
    assert seconds[0] < seconds[1]


def test_only_little_work_of_built_in_plugins_stays_in_this_process():
    assert RUN.begin(Workers(), Work(shared=1)).jobs == 1
    assert RUN.begin(Workers(), Work(shared=60)).jobs is None
    assert RUN.begin(Workers(2), Work(shared=1)).jobs == 2
    unknown = Run({}, [make("clusterer", Glacial())], None)
    assert unknown.begin(Workers(), Work(shared=1)).jobs is None


def test_the_papers_grid_is_short_on_its_own_market_and_long_on_a_whole_one():
    method = sole_method("paper", None, perplexities=range(3, 54, 5), restarts=30)
    paper, whole = (grid_seconds(method.grid(n, range(2, 21)), n) for n in (315, 5000))
    assert paper < duration.LONG_RUN < whole


@pytest.mark.parametrize(("has_warned", "n_warnings"), [(False, 1), (True, 0)])
def test_work_with_no_estimate_is_announced_once_from_its_pace(monkeypatch, has_warned, n_warnings):
    clock = [0]

    def take_a_minute():
        clock[0] += 60

    monkeypatch.setattr(time, "monotonic", lambda: clock[0])
    with warnings.catch_warnings(record=True, action="always") as said:
        list(Workers(1, has_warned=has_warned).map(take_a_minute, [()] * 20, 20, ""))
    message = "This run may take about 20 minutes. 1 of 20 tasks are done."
    assert [str(each.message) for each in said] == [message] * n_warnings


@pytest.mark.filterwarnings("always::peermap.LongRunWarning")
def test_a_command_says_it_in_one_line_with_flags(monkeypatch, capsys, tmp_path):
    RETURNS.to_csv(tmp_path / "returns.csv")
    monkeypatch.setattr(duration, "LONG_RUN", 0)
    monkeypatch.setattr(sys, "argv", ["peermap", "peers", "SIM00007", f"{tmp_path}/returns.csv"])
    with pytest.raises(SystemExit):
        main()
    advice = "Fewer --groups, --perplexities or --restarts shorten it."
    assert capsys.readouterr().err == f"This run may take about 0 minutes. {advice}\n"
