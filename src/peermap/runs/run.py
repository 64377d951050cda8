"""One run of a workflow: its id, its manifest, its folder and its workers."""

import hashlib
import json
import uuid
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, TypeVar

import pandas as pd

from peermap.core.plugin import Plugin
from peermap.core.types import PathName
from peermap.data.dataset import Dataset
from peermap.engine.duration import Work
from peermap.engine.workers import Workers
from peermap.runs.folder import claimed_folder, read_manifest, writing_folder
from peermap.runs.result import Report, Result
from peermap.runs.tables import write_csv

SomeResult = TypeVar("SomeResult", bound=Result)


@dataclass(frozen=True)
class Run:
    """A run that has begun. `start_run` makes one, and holds its `folder` until it ends."""

    manifest: dict[str, Any]
    plugins: Sequence[Plugin]
    folder: Path | None

    def begin(self, workers: Workers, work: Work) -> Workers:
        """Give the workers for this much work, and warn if it will take them long."""
        return workers.for_work(work, self.plugins)

    def finish(
        self,
        result: SomeResult,
        make_page: Callable[[SomeResult], Report],
        details: Mapping[str, object] | None = None,
        writing: Callable[[SomeResult, Path], AbstractContextManager] | None = None,
    ) -> SomeResult:
        """Give the result its page and its manifest, with any more `details`, and save it.

        A folder gets the tables, and the page or whatever ``writing(result, folder)`` writes. The
        tables are written inside that context, so that workers can draw meanwhile.
        """
        manifest = {**self.manifest, "notes": list(result.notes), **(details or {})}
        result = replace(result, manifest=manifest, make_page=make_page)
        if self.folder is None:
            return result
        with writing_folder(self.folder, manifest) as staging:
            if writing is None:
                other_files = make_page(result).writing(staging)
            else:
                other_files = writing(result, staging)
            with other_files:
                _write_tables(result, staging)
        return replace(result, manifest=read_manifest(self.folder), folder=self.folder)


@contextmanager
def start_run(
    command: str,
    dataset: Dataset,
    settings: Mapping[str, object],
    plugins: Sequence[Plugin],
    out: PathName | None,
    other_inputs: Sequence[object] = (),
) -> Iterator[Run]:
    """Name a run, and claim its folder before the long work. ``{run}`` in `out` gets the id.

    The id covers the data, the `settings`, the plugins with their code, and any `other_inputs`,
    such as tables. Give every setting that changes a saved file, and none that says how to run.
    """
    manifest: dict[str, Any] = {
        "command": command,
        "settings": dict(settings),
        "plugins": [_describe_plugin(plugin) for plugin in plugins],
        "data": _describe_data(dataset),
    }
    # Nothing can show that a user's own object is unchanged, so no two such runs are the same.
    code = [plugin.fingerprint or uuid.uuid4().hex for plugin in plugins]
    data = [manifest["data"]["sha256"], dataset.date, *_tables_of(dataset)]
    inputs = [command, settings, manifest["plugins"], code, data, other_inputs]
    with open_run(manifest, inputs, plugins, out) as run:
        yield run


@contextmanager
def open_run(
    manifest: Mapping[str, Any],
    inputs: Sequence[object],
    plugins: Sequence[Plugin],
    out: PathName | None,
) -> Iterator[Run]:
    """As `start_run`, for work on no one dataset. The id covers the `inputs`."""
    manifest = {**manifest, "run": _hash(inputs)}
    if out is None:
        yield Run(manifest, plugins, None)
        return
    folder = Path(str(out).replace("{run}", manifest["run"])).expanduser()
    with claimed_folder(folder, manifest):
        yield Run(manifest, plugins, folder)


def _write_tables(result: Result, folder: Path) -> None:
    for name, table in result.tables().items():
        write_csv(table, folder / f"{name}.csv")
    if figures := result.key_figures():
        rows = pd.DataFrame({"figure": list(figures), "value": list(figures.values())})
        write_csv(rows, folder / "key_figures.csv")


def _describe_plugin(plugin: Plugin) -> dict[str, object]:
    return {
        "kind": plugin.kind,
        "name": plugin.name,
        "settings": dict(plugin.settings),
        "origin": plugin.origin,
        "revision": plugin.revision,
    }


def _describe_data(dataset: Dataset) -> dict[str, object]:
    panel = dataset.panel
    dates = dataset.dates
    levels = dataset.industries.level_names if dataset.industries else ()
    return {
        "source": panel and panel.source,
        "read_with": panel and dict(panel.options),
        "sha256": panel and panel.digest,
        "simulated": dataset.is_simulated,
        "companies": len(dataset.companies),
        "as_of": dataset.date and f"{dataset.date:%Y-%m-%d}",
        "dates": panel and [f"{dates[0]:%Y-%m-%d}", f"{dates[-1]:%Y-%m-%d}"],
        "periods_per_year": dataset.periods_per_year,
        "industry_scheme": levels[0].rstrip("0123456789") if levels else None,
        "risk_free": dataset.rate,
        "reading": panel and panel.summary(limit=None),
    }


def _tables_of(dataset: Dataset) -> list[pd.DataFrame | pd.Series | None]:
    return [
        dataset.industries and dataset.industries.table,
        dataset.features,
        dataset.fundamentals,
        dataset.membership,
        dataset.corrections.table,
        dataset.risk_free,
    ]


def _hash(inputs: Sequence[object]) -> str:
    def as_text(value: object) -> str:
        return value.to_csv() if isinstance(value, pd.DataFrame | pd.Series) else str(value)

    text = json.dumps(inputs, sort_keys=True, default=as_text)
    return hashlib.sha256(text.encode()).hexdigest()[:12]
