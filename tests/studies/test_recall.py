"""What a rerun takes from the cache, and what it must work out again."""

from dataclasses import dataclass

import numpy as np
import pytest
from pandas.testing import assert_frame_equal

import peermap
from peermap.core.plugin import Plugin
from peermap.engine.cache import Cache
from peermap.engine.recall import Arrays, recall_or_run
from peermap.engine.workers import THIS_PROCESS, Workers
from peermap.registry.making import make

TABLES = ["table", "trading", "returns", "weights", "groups", "selections", "maps", "map_groups"]


@pytest.fixture
def stages(monkeypatch):
    """The titles of the stages that had work to do."""
    titles = set()
    run = Workers.map

    def spy(workers, function, tasks, total, title):
        if total:
            titles.add(title)
        return run(workers, function, tasks, total, title)

    monkeypatch.setattr(Workers, "map", spy)
    return titles


def assert_same_tables(one, other):
    for name in TABLES:
        assert_frame_equal(getattr(one, name), getattr(other, name), check_exact=True)


def test_another_cost_repeats_no_work(market, small, saved, stages):
    recalled = peermap.replicate(market.returns, **small | {"cost": 7})
    assert not stages
    fresh = peermap.replicate(market.returns, **small | {"cost": 7}, cache=False)
    assert_same_tables(recalled, fresh)


@pytest.mark.parametrize(
    "change",
    [
        {"options": {"tangency": {"sign": "absolute"}}},
        {"estimation": 60},
        {"rebalance": 5},
        {"risk_free": 0.05},
        {"validation_weights": "rolling"},
    ],
    ids=lambda change: next(iter(change)),
)
def test_no_other_change_gets_an_old_answer(market, small, saved, change):
    settings = small | {"cost": 3} | change
    recalled = peermap.replicate(market.returns, **settings)
    assert not recalled.table.equals(saved.table)
    assert_same_tables(recalled, peermap.replicate(market.returns, **settings, cache=False))


@dataclass(frozen=True)
class Answer(Arrays):
    numbers: np.ndarray


def count_calls(plugin, folder, causes=()):
    calls = []

    def work(_):
        calls.append(1)
        return Answer(numbers=np.arange(3), causes=list(causes))

    for _ in range(2):
        [answer] = recall_or_run(work, Answer, [(plugin,)], "", THIS_PROCESS, Cache(folder))
        assert answer.numbers.tolist() == [0, 1, 2]
    return len(calls)


def test_only_what_peermap_alone_decides_is_kept(tmp_path):
    built_in = make("model", "tangency")
    foreign = Plugin("model", "theirs", built_in.instance, {}, "their-package 1.0", "a hash")
    assert count_calls(built_in, tmp_path) == 1
    assert count_calls(foreign, tmp_path) == 2
    assert count_calls(make("objective", "sharpe", model=built_in), tmp_path) == 1
    assert count_calls(make("objective", "sharpe", model=foreign), tmp_path) == 2
    assert count_calls(make("clusterer", "specc", affinity=np.inner), tmp_path) == 2


def test_a_failure_is_not_kept(tmp_path):
    assert count_calls(make("model", "tangency"), tmp_path, ["No memory."]) == 2
