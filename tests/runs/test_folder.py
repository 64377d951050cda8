import pandas as pd
import pytest

from peermap import InputError
from peermap.runs.folder import claimed_folder, read_manifest, writing_folder
from peermap.runs.tables import read_csv, write_csv

ONE = {"command": "backtest", "run": "one"}


def write(folder, run="one", text="result"):
    manifest = ONE | {"run": run}
    with claimed_folder(folder, manifest), writing_folder(folder, manifest) as staging:
        (staging / "table.csv").write_text(text)


def test_the_same_run_may_be_written_again(tmp_path):
    write(tmp_path)
    write(tmp_path, text="again")
    assert (tmp_path / "table.csv").read_text() == "again"
    assert list(read_manifest(tmp_path)["files"]) == ["table.csv"]


@pytest.mark.parametrize("name", ["notes.txt", "table.csv"])
def test_a_file_that_the_user_added_or_edited_is_never_lost(tmp_path, name):
    write(tmp_path)
    (tmp_path / name).write_text("mine")
    with pytest.raises(InputError, match=f"holds something else: {name}"):
        write(tmp_path)
    assert (tmp_path / name).read_text() == "mine"


def test_a_file_that_appears_during_the_run_costs_neither_itself_nor_the_run(tmp_path):
    with claimed_folder(tmp_path, ONE):
        (tmp_path / "notes.txt").write_text("mine")
        with writing_folder(tmp_path, ONE) as staging:
            (staging / "table.csv").write_text("result")
    assert {path.name for path in tmp_path.iterdir()} == {"notes.txt", "table.csv", "manifest.json"}


def test_a_file_of_the_same_name_that_appears_during_the_run_is_kept(tmp_path):
    with pytest.raises(InputError), writing_folder(tmp_path, ONE) as staging:
        (staging / "table.csv").write_text("result")
        (tmp_path / "table.csv").write_text("mine")
    assert (tmp_path / "table.csv").read_text() == "mine"


def test_another_run_is_refused(tmp_path):
    write(tmp_path)
    with pytest.raises(InputError, match="holds another run"):
        write(tmp_path, run="two")


def test_a_folder_is_refused_while_another_run_holds_it(tmp_path):
    with claimed_folder(tmp_path, ONE):
        with pytest.raises(InputError, match="in use by another run"):
            write(tmp_path, run="two")
        with writing_folder(tmp_path, ONE) as staging:
            (staging / "table.csv").write_text("first")
    assert read_manifest(tmp_path)["run"] == "one"
    assert (tmp_path / "table.csv").read_text() == "first"


def test_a_run_that_fails_leaves_no_folder(tmp_path):
    with pytest.raises(ZeroDivisionError), claimed_folder(tmp_path / "new", ONE):
        raise ZeroDivisionError
    assert not list(tmp_path.iterdir())


def test_text_stays_text_and_comes_back_unchanged(tmp_path):
    table = pd.DataFrame({"company": ["=1+1", "'=x", "NA", "007", "-A"], "@weight": [-0.1] * 5})
    write_csv(table, tmp_path / "t.csv")
    cells = [line.split(",")[0] for line in (tmp_path / "t.csv").read_text().splitlines()]
    assert cells == ["company", "'=1+1", "''=x", "NA", "007", "'-A"]
    pd.testing.assert_frame_equal(read_csv(tmp_path / "t.csv", ["company"], []), table)


def test_a_manifest_with_a_damaged_list_of_files_is_not_ours(tmp_path):
    damaged = '{"format_version": 2, "command": "backtest", "run": "one", "files": []}'
    (tmp_path / "manifest.json").write_text(damaged)
    with pytest.raises(InputError, match="holds something else"):
        write(tmp_path)
