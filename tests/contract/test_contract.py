"""What every workflow promises, checked on each of them in the same way."""

import json
import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache

import pandas as pd
import pytest

import peermap
from peermap.cli import main
from peermap.clusterers.comovement import Comovement
from peermap.embedders.pca import PCA
from peermap.runs.folder import claimed_folder
from tests.contract.worlds import DATES, TODAY, another_future, known_world, save
from tests.pictures import blank_pictures

FILES = ("industries", "features", "membership", "corrections")
STEPS = {"embedder": "pca", "clusterer": "comovement"}
STUDY = {"groups": 3, "restarts": 1, "training": 200, "validation": 50, "estimation": 100}
STUDY |= {"refit": 100}
RIVALS = {"random_paths": 2, "bootstrap": 20}
FLAG_OF_KEYWORD = {"n_groups": "groups", "n_factors": "factors"}


@dataclass(frozen=True, eq=False)
class Workflow:
    """How to run one. `history` names a table that walks forward, and its column of dates."""

    name: str
    function: Callable
    keywords: dict
    history: tuple[str, str] | None = None
    more_files: tuple[str, ...] = ()
    arguments: dict = field(default_factory=dict)
    has_command: bool = True

    def all_keywords(self, world):
        files = {name: world / f"{name}.csv" for name in (*FILES, *self.more_files)}
        return files | STEPS | self.keywords | {"jobs": 1}

    def run(self, world, out, **changes):
        keywords = self.arguments | self.all_keywords(world) | changes
        return self.function(world / "prices.csv", out=out, **keywords)


def decide(prices, industries, **keywords):
    return peermap.decide(prices, "peer-r2", **keywords)


WORKFLOWS = [
    Workflow("backtest", peermap.backtest, STUDY | RIVALS, ("returns", "date")),
    Workflow("weights", peermap.weights, STUDY),
    Workflow(
        "classify",
        peermap.classify,
        {"n_groups": [2, 3, 4], "training": 200, "history": 2, "refit": 119},
        ("history", "as_of"),
    ),
    Workflow("peers", peermap.peers, {"n_groups": [2, 3, 4]}, arguments={"company": "SIM00000"}),
    Workflow("compare", peermap.compare, {"training": 200, "test": 100}, ("periods", "as_of")),
    Workflow(
        "risk",
        peermap.latent_risk,
        {"n_factors": 2, "n_groups": 3, "formation": 200, "block": 119},
        ("loadings", "as_of"),
    ),
    Workflow("value", peermap.value, {"n_groups": 3}, ("values", "as_of"), ("fundamentals",)),
    Workflow("decide", decide, {"n_groups": [2, 3, 4], "shuffles": 3}, has_command=False),
]


def over(workflows):
    return pytest.mark.parametrize("workflow", workflows, ids=lambda workflow: workflow.name)


@pytest.fixture(scope="module")
def world(tmp_path_factory):
    return save(known_world(), tmp_path_factory.mktemp("known"))


@pytest.fixture(scope="module")
def other_world(tmp_path_factory):
    return save(another_future(), tmp_path_factory.mktemp("other"))


@pytest.fixture(scope="module")
def usual_run(world, tmp_path_factory):
    """From a workflow to its result as of today, and its folder; each is run once."""

    @cache
    def run(workflow):
        folder = tmp_path_factory.mktemp(workflow.name)
        with blank_pictures():
            return workflow.run(world, folder, as_of=TODAY), folder

    return run


def saved_tables(folder):
    tables = {path.name: path.read_text() for path in folder.glob("*.csv")}
    assert tables
    return tables


def tables_of(result):
    return {"peers": result} if isinstance(result, pd.DataFrame) else result.tables()


def assert_same_tables(result, expected):
    assert tables_of(result).keys() == tables_of(expected).keys()
    for name, table in tables_of(result).items():
        pd.testing.assert_frame_equal(table, tables_of(expected)[name], check_exact=True, obj=name)


def manifest(folder):
    return json.loads((folder / "manifest.json").read_text())


@over(WORKFLOWS)
def test_nothing_after_as_of_changes_a_result(workflow, other_world, usual_run):
    expected, _ = usual_run(workflow)
    assert_same_tables(workflow.run(other_world, None, as_of=TODAY), expected)


@over([workflow for workflow in WORKFLOWS if workflow.history])
def test_nothing_later_changes_the_earlier_steps_of_a_walk(workflow, world, other_world):
    name, column = workflow.history
    tables = [workflow.run(each, None).tables()[name] for each in (world, other_world)]
    # A period of `compare` is dated by its start, and scored on the days after it.
    last = DATES[400] if workflow.name == "compare" else TODAY
    earlier = [table[table[column] <= last].dropna(axis=1, how="all") for table in tables]
    assert len(earlier[0])
    pd.testing.assert_frame_equal(*(table.reset_index(drop=True) for table in earlier))
    assert not tables[0].equals(tables[1])


@over([workflow for workflow in WORKFLOWS if workflow.has_command])
@pytest.mark.usefixtures("unpainted")
def test_the_command_equals_the_api(workflow, world, usual_run, tmp_path, monkeypatch, capsys):
    line = [workflow.name, world / "prices.csv", *workflow.arguments.values()]
    keywords = workflow.all_keywords(world) | {"as_of": TODAY.date(), "out": tmp_path}
    for keyword, value in keywords.items():
        line.append("--" + FLAG_OF_KEYWORD.get(keyword, keyword).replace("_", "-"))
        line.append(",".join(map(str, value)) if isinstance(value, list) else value)
    monkeypatch.setattr(sys, "argv", ["peermap", *map(str, line)])
    with pytest.raises(SystemExit) as stop:
        main()
    printed = "".join(capsys.readouterr())
    assert stop.value.code == 0, printed
    _, folder = usual_run(workflow)
    assert saved_tables(tmp_path) == saved_tables(folder)
    assert manifest(tmp_path)["run"] == manifest(folder)["run"]
    assert "Simulated market" in printed
    assert "`" not in printed


@over(WORKFLOWS)
def test_a_name_equals_its_object(workflow, world, usual_run):
    expected, _ = usual_run(workflow)
    result = workflow.run(world, None, as_of=TODAY, embedder=PCA(), clusterer=Comovement())
    assert_same_tables(result, expected)


@over(WORKFLOWS)
def test_warnings_and_the_simulated_label_arrive(workflow, usual_run):
    result, folder = usual_run(workflow)
    notes = result.attrs["notes"] if workflow.name == "peers" else result.notes
    for where in (notes, manifest(folder)["notes"]):
        assert any(note.startswith("Simulated market") for note in where)
        assert any(note.startswith("Warning") and "SIM00000" in note for note in where)
    assert manifest(folder)["data"]["simulated"]


@over(WORKFLOWS)
@pytest.mark.parametrize(
    "change",
    [{"clusterer": "ward"}, {"options": {"pca": {"n_components": 3}}}, {"corrections": None}],
    ids=["plugin", "setting", "data"],
)
def test_a_different_run_is_refused_the_folder(workflow, change, world, usual_run):
    _, folder = usual_run(workflow)
    before = saved_tables(folder)
    with pytest.raises(peermap.InputError, match="holds another run"):
        workflow.run(world, folder, as_of=TODAY, **change)
    assert saved_tables(folder) == before


@over(WORKFLOWS)
def test_a_folder_in_use_is_refused(workflow, world, tmp_path):
    in_use = pytest.raises(peermap.InputError, match="in use by another run")
    with claimed_folder(tmp_path, {"run": "another"}), in_use:
        workflow.run(world, tmp_path)


@over([workflow for workflow in WORKFLOWS if workflow.name != "peers"])
def test_a_result_shows_itself_briefly(workflow, usual_run):
    result, folder = usual_run(workflow)
    assert isinstance(result, peermap.Result)
    assert result.folder == folder
    assert 2 < len(repr(result).splitlines()) < 60
    assert "<table" in result._repr_html_()
    assert result.plot().axes


@over(WORKFLOWS)
def test_a_folder_has_a_page(workflow, usual_run):
    _, folder = usual_run(workflow)
    page = "map.html" if workflow.name == "classify" else "report.html"
    assert "SIM00000" in (folder / page).read_text(encoding="utf-8")
