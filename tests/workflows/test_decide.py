import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score

import peermap


def peer_error(train, later, groups):
    """Squared error of each company's return as the mean of the others in its group."""
    together = (groups.to_numpy()[:, None] == groups.to_numpy()) & ~np.eye(len(groups), dtype=bool)
    returns = later.to_numpy()
    return ((returns - returns @ together / together.sum(axis=0).clip(1)) ** 2).mean()


def mean_error(train, later):
    return ((later["target"] - train["target"].mean()) ** 2).mean()


def planted_market(seed=0, strength=1.0):
    """Four groups and nothing finer."""
    random = np.random.default_rng(seed)
    planted = np.arange(40) % 4
    returns = strength * random.normal(size=(360, 4))[:, planted] + random.normal(size=(360, 40))
    dates, names = pd.bdate_range("2020-01-01", periods=360), [f"C{i:02}" for i in range(40)]
    return pd.DataFrame(returns / 100, dates, names), planted


def planted_table():
    random = np.random.default_rng(0)
    planted = np.arange(120) % 3
    table = pd.DataFrame({"trait": planted + random.normal(0, 0.05, 120), "earnings": 1.0})
    target = np.array([10, 40, 20])[planted] * np.exp(random.normal(0, 0.05, 120))
    return table.assign(target=target, market_cap=target), planted


def decide(data, objective=peer_error, **settings):
    settings = {"minimise": callable(objective), "n_groups": range(2, 8), "jobs": 1} | settings
    return peermap.decide(data, objective, **{"shuffles": 19} | settings)


@pytest.mark.parametrize("objective", [peer_error, "peer-r2"])
def test_finds_the_planted_grouping_and_its_count(objective):
    returns, planted = planted_market()
    choice = decide(returns, objective)
    assert adjusted_rand_score(planted, choice.groups) == 1
    assert choice.gain > 0
    assert choice.pvalue == 1 / 20
    assert sorted(choice.candidates["groups"]) == list(range(2, 8))
    assert "Chose 4 groups" in repr(choice)


def test_shows_no_gain_on_noise():
    choices = [decide(planted_market(seed, strength=0)[0], folds=1) for seed in range(20)]
    gains = pd.Series([choice.gain for choice in choices])
    assert abs(gains.mean()) < 2.5 * gains.sem()
    assert 0.35 < np.mean([choice.pvalue for choice in choices]) < 0.7


def test_the_test_rows_have_no_say_in_the_choice():
    returns, _ = planted_market()
    before = decide(returns, test=50)
    returns.iloc[-50:] = planted_market(1, strength=0)[0].iloc[-50:]
    after = decide(returns, test=50)
    assert before.candidates.equals(after.candidates)
    assert before.groups.equals(after.groups)
    assert after.test_score != before.test_score


def test_folds_run_forward_and_are_averaged():
    returns, _ = planted_market()
    windows = set()

    def first_row(train, later, groups):
        rows = returns.index.get_indexer([*train.index[[0, -1]], *later.index[[0, -1]]])
        windows.add(tuple(rows))
        return rows[2]

    choice = decide(returns, first_row, folds=2, training=100, validation=30, test=40)
    assert windows == {(160, 259, 260, 289), (190, 289, 290, 319), (220, 319, 320, 359)}
    assert (set(choice.candidates["score"]), choice.test_score) == ({275}, 320)


def test_two_workers_give_the_same_answer():
    returns, _ = planted_market()
    results = [
        decide(returns, lambda train, later: later.mean(axis=1).var(), jobs=jobs) for jobs in (1, 2)
    ]
    assert results[0].candidates.equals(results[1].candidates)
    assert results[0].shuffled_scores.equals(results[1].shuffled_scores)


@pytest.mark.parametrize("objective", [mean_error, "valuation-mse", "valuation-median"])
def test_a_cross_section_is_split_by_company(objective):
    table, planted = planted_table()
    choice = decide(table, objective, features=["trait"], n_groups=[1, 2, 3])
    assert adjusted_rand_score(planted, choice.groups) == 1
    assert abs(choice.test_score) < abs(choice.ungrouped_score) / 5


def test_test_companies_are_in_no_fold():
    table, _ = planted_table()
    calls = []

    def record(train, later, groups):
        calls.append((set(train.index), set(later.index)))
        return 0

    decide(table, record, features=["trait"], n_groups=3, shuffles=1)
    (choosing, tested), folds = calls[-1], calls[:3]
    assert (len(tested), choosing & tested) == (30, set())
    assert all(train | later == choosing and not train & later for train, later in folds)
    assert set.union(*(later for _, later in folds)) == choosing


def test_a_cross_section_can_be_grouped_on_returns():
    returns, planted = planted_market()
    table = pd.DataFrame({"company": returns.columns, "target": planted})
    assert decide(table, mean_error, features=returns, n_groups=[2, 4]).n_groups == 4


@pytest.mark.parametrize("objective", ["sharpe", "min-variance"])
def test_portfolio_objectives_by_name(objective):
    choice = decide(planted_market()[0], objective, model="long-only", n_groups=[2, 4])
    assert np.isfinite([choice.test_score, choice.gain, *choice.candidates["score"]]).all()


def test_a_failing_candidate_stays_visible_and_never_wins():
    def fragile(train, later, groups):
        return peer_error(train, later, groups) + 0 / (groups.nunique() - 4)

    choice = decide(planted_market()[0], fragile)
    assert choice.candidates.set_index("groups")["score"].isna().idxmax() == 4 != choice.n_groups
    assert "ZeroDivisionError" in choice.notes[-1]
    with pytest.raises(peermap.PluginError, match="must return one number"):
        decide(planted_market()[0], lambda train, later, groups: later)


@pytest.mark.parametrize(
    ("is_table", "settings", "message"),
    [
        (False, {"training": 1000}, "too short"),
        (False, {"folds": 0}, "whole number"),
        (False, {"n_groups": 41}, "more groups"),
        (False, {"objective": "valuation-mse"}, "row for each company"),
        (False, {"objective": "sharpe", "minimise": True}, "leave out"),
        (False, {"test": 200}, "too short"),
        (False, {"features": pd.DataFrame({"company": ["C00"], "size": [1]})}, "no dates"),
        (True, {}, "what to group on"),
        (True, {"features": ["market_cap"]}, "own value"),
        (True, {"features": np.ones((120, 2))}, "must be column names"),
        (True, {"features": ["nothing"]}, "no column nothing"),
        (True, {"features": ["trait"], "objective": "sharpe"}, "needs returns"),
    ],
)
def test_bad_input_names_its_cause(is_table, settings, message):
    data, _ = planted_table() if is_table else planted_market()
    with pytest.raises(peermap.InputError, match=message):
        decide(data, **settings)


def test_the_model_sees_a_fall_across_a_halt():
    prices = 100 * (1 + planted_market()[0]).cumprod()
    prices.iloc[330:, 0] *= 0.1
    prices.iloc[327:330, 0] = np.nan
    choice = decide(prices, lambda train, later, groups: later["C00"].min(), n_groups=4)
    assert choice.test_score == pytest.approx(prices["C00"].iloc[331] / prices["C00"].iloc[326] - 1)
    assert any(note.startswith("Warning") for note in choice.notes)


def test_a_halt_across_a_split_is_booked_once_and_never_leaks_from_the_test():
    prices = 100 * (1 + planted_market()[0]).cumprod()
    prices.iloc[230:250, 0] = prices.iloc[290:310, 1] = np.nan
    prices.iloc[250:, 0] *= 0.2
    prices.iloc[310:, 1] *= 0.2
    falls = {}

    def record(train, later, groups):
        falls[later.index[-1]] = later.columns[later.min() < -0.5].tolist()
        return 0

    decide(prices, record, n_groups=4, folds=2, training=100, validation=60, test=60)
    assert falls == dict(zip(prices.index[[239, 299, 359]], [["C00"], [], ["C01"]], strict=True))


@pytest.mark.parametrize(("first_halted", "is_excluded"), [(230, False), (290, True)])
def test_a_halt_into_the_test_is_booked_though_the_winner_has_no_group_for_it(
    first_halted, is_excluded
):
    returns, sectors = planted_market()
    prices = 100 * (1 + returns).cumprod()
    prices.iloc[first_halted:310, 0] = np.nan
    prices.iloc[310:, 0] *= 0.2
    corrections = None
    if is_excluded:
        row = {"date": prices.index[295], "action": "exclude", "company": "C00", "target": ""}
        corrections = pd.DataFrame([row])
    falls = {}
    test_groups = []

    def record(train, later, groups):
        falls[later.index[-1]] = later.columns[later.min() < -0.5].tolist()
        if later.index[-1] == prices.index[-1]:
            test_groups.append(groups)
        return 0

    windows = {"folds": 2, "training": 100, "validation": 60, "test": 60}
    decide(prices, record, n_groups=4, corrections=corrections, shuffles=1, **windows)
    assert falls == dict(zip(prices.index[[239, 299, 359]], [[], [], ["C00"]], strict=True))
    winner = test_groups[0]
    sector_of = pd.Series(np.asarray(sectors), returns.columns)
    assert set(sector_of[winner.index[winner == winner["C00"]]]) == {sector_of["C00"]}


def test_each_fold_holds_those_who_were_in_the_universe():
    returns, _ = planted_market()
    dates = returns.index
    membership = pd.DataFrame({"company": returns.columns, "end": pd.NaT})
    membership.loc[0, "end"] = dates[200]
    rows = [(dates[270], "exclude", "C01", ""), (dates[330], "move", "C02", "C03")]
    corrections = pd.DataFrame(rows, columns=["date", "action", "company", "target"])
    seen = {}

    def record(train, later, groups):
        last_earned = later.ne(0)[::-1].idxmax()
        seen.setdefault(later.index[0], (last_earned, groups))
        return 0

    choice = decide(returns, record, n_groups=4, membership=membership, corrections=corrections)
    assert seen[dates[180]][0]["C00"] == dates[200]
    assert seen[dates[240]][0]["C01"] == dates[269]
    assert "C00" not in seen[dates[240]][1]
    _, tested = seen[dates[300]]
    assert list(tested.index) == list(choice.groups.index) == list(returns.columns[2:])
    assert tested["C02"] != tested["C03"]  # the move was made after the test began
    assert choice.groups["C02"] == choice.groups["C03"]


def test_returns_can_be_grouped_on_features_as_they_were_known():
    returns, planted = planted_market()
    halves = np.arange(40) // 20
    known = pd.DataFrame({"as_of": returns.index[0], "company": returns.columns, "size": halves})
    features = pd.concat([known, known.assign(as_of=returns.index[250], size=planted)])
    dates_in_a_column = returns.reset_index(names="date")
    choice = decide(dates_in_a_column, features=features, feature_weight=1, n_groups=2)
    assert adjusted_rand_score(halves, choice.groups) == 1
    with pytest.raises(peermap.InputError, match="before any of the features"):
        decide(returns, features=known.assign(as_of=returns.index[200]))


def test_a_table_honours_its_date_membership_and_corrections():
    table, _ = planted_table()
    both = pd.concat([table.assign(as_of="2020-01-01"), table.assign(as_of="2021-01-01", trait=0)])
    rows = [("2019-01-01", "exclude", "1", ""), ("2019-01-01", "move", "2", "3")]
    choice = decide(
        both,
        mean_error,
        features=["trait"],
        n_groups=3,
        as_of="2020-06-30",
        membership=pd.DataFrame({"company": table.index[1:], "start": "2019-01-01"}),
        corrections=pd.DataFrame(rows, columns=["date", "action", "company", "target"]),
    )
    assert list(choice.groups.index) == list(range(2, 120))
    assert choice.groups[2] == choice.groups[3] != choice.groups[5]


def test_the_folder_holds_the_tables_and_refuses_another_run(tmp_path):
    returns = peermap.simulate_market(20, 200, 2).returns
    choice = decide(returns, "peer-r2", n_groups=2, out=tmp_path)
    assert choice.notes[0].startswith("Simulated market")
    assert pd.read_csv(tmp_path / "groups.csv", index_col=0)["group"].equals(choice.groups)
    scores = pd.read_csv(tmp_path / "test_scores.csv", index_col=0)["score"]
    assert scores["chosen"] == pytest.approx(choice.test_score)
    with pytest.raises(peermap.InputError, match="another run"):
        decide(returns, "peer-r2", n_groups=2, remove_factors=1, out=tmp_path)


def test_a_dated_table_takes_its_features_from_a_file_of_prices(tmp_path):
    market = peermap.simulate_market(40, 200, 2)
    (100 * (1 + market.returns).cumprod()).to_csv(tmp_path / "prices.csv")
    table = pd.DataFrame({"as_of": "2030-01-01", "company": market.sectors.index})
    table = table.assign(sales=1.0, market_cap=1.0 + market.sectors.to_numpy())
    with pytest.raises(peermap.InputError, match="Say what to group on"):
        peermap.decide(table, "valuation-mse")
    prices = str(tmp_path / "prices.csv")
    choice = peermap.decide(table, "valuation-mse", features=prices, n_groups=2, jobs=1)
    assert choice.test_score > choice.ungrouped_score
    by_id = table.set_index("company").rename_axis("ticker")  # its first column now holds dates
    again = peermap.decide(by_id, "valuation-mse", features=prices, n_groups=2, jobs=1)
    assert again.test_score == choice.test_score


@pytest.mark.parametrize("later", [20240328, "28/03/2024", "2024-03-28T00:00Z"])
def test_a_later_row_is_unknown_however_its_date_is_written(later):
    table, _ = planted_table()
    with pytest.raises(peermap.InputError, match="No row of the data is dated"):
        decide(table.assign(as_of=later), mean_error, features=["trait"], as_of="2020-06-30")


def test_an_unreadable_date_and_an_empty_table_are_refused():
    table, _ = planted_table()
    with pytest.raises(peermap.InputError, match="Cannot read 'soon' as a date"):
        decide(table.assign(as_of="soon"), mean_error, features=["trait"])
    with pytest.raises(peermap.InputError, match="empty"):
        decide(pd.DataFrame(), mean_error)
