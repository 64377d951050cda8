"""`verify`: whether a saved study follows from its groups and prices."""

from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from peermap.core.errors import InputError
from peermap.core.plugin import OWN_OBJECT, Plugin
from peermap.core.threads import one_thread
from peermap.core.types import PathName, PluginSpecs
from peermap.data.panel import Panel, ReturnsSource, read_panel
from peermap.engine.workers import Workers
from peermap.registry import PluginFactory, make
from peermap.runs.folder import Manifest
from peermap.studies.storage import changed_files, read_study
from peermap.studies.verification import compare_tables, compare_without_model


@dataclass(frozen=True, eq=False)
class Verification:
    """Whether a saved study follows from its groups and prices.

    Attributes
    ----------
    tables
        ``file``, its largest ``difference`` from the recomputed table (relative where a value
        is above 1), and whether it ``agrees``.
    same_data
        Whether the returns have the hash that the study recorded.
    changed_files
        Files that are no longer, byte for byte, as the study wrote them.
    revised_models
        The study's models that have since been revised. If there are any, only ``TS_auto`` was
        traded again, from its saved weights, and `tables` lacks those that need the models.

    Examples
    --------
    >>> import pandas as pd
    >>> import peermap
    >>> tables = pd.DataFrame({"file": ["table1.csv"], "difference": [0.0], "agrees": [True]})
    >>> peermap.Verification(tables, same_data=True, changed_files=["report.html"]).ok
    False
    """

    tables: pd.DataFrame
    same_data: bool
    changed_files: list[str]
    revised_models: tuple[str, ...] = ()

    @property
    def ok(self) -> bool:
        """Whether every table agrees and no file has changed."""
        return bool(self.tables["agrees"].all()) and not self.changed_files


def verify(
    folder: PathName,
    prices: ReturnsSource | None = None,
    *,
    model: PluginSpecs | None = None,
    jobs: int | None = None,
) -> Verification:
    """Trade a saved study's groups again, and compare the result with its tables.

    Parameters
    ----------
    folder
        The folder of a finished `replicate`, `backtest` or `demo`.
    prices
        The study's prices or returns, if they are no longer where it read them.
    model
        The study's portfolio model, if that was an object and not a registered name. If it had
        several, all of them in their order.
    jobs
        Worker processes. By default, all cores.

    Returns
    -------
    Verification
        Which tables agree, and which files have changed.

    Examples
    --------
    >>> import peermap
    >>> returns = peermap.simulate_market(12, 170, 3).returns
    >>> study = peermap.backtest(
    ...     returns, method="ward", groups=3, restarts=1, training=100, validation=30, out="run"
    ... )
    >>> peermap.verify("run", returns, jobs=1).ok
    True
    """
    folder = Path(folder).expanduser()
    study = read_study(folder)
    panel = _read_prices(folder, study.manifest, prices)
    models = _make_models(study.manifest, model)
    revised = _revised(study.manifest, models)
    with one_thread():  # as in the study
        if revised:
            tables = compare_without_model(study, panel, models)
        else:
            tables = compare_tables(study, panel, models, Workers(jobs))
    return Verification(
        tables=tables,
        revised_models=revised,
        same_data=panel.digest == study.manifest["data"]["sha256"],
        changed_files=changed_files(folder, study.manifest),
    )


def _read_prices(folder: Path, manifest: Manifest, prices: ReturnsSource | None) -> Panel:
    data = manifest["data"]
    reading = data["read_with"]
    if isinstance(prices, Panel | pd.DataFrame):
        return read_panel(prices, end=reading.get("end"))
    if prices is not None:
        return read_panel(prices, **reading)
    if manifest["command"] == "demo":
        source = folder / "prices.csv"
    elif "path" in data:
        source = (folder / data["path"]).resolve()
    else:
        source = data["source"]
    try:
        return read_panel(source, **reading)
    except (InputError, OSError) as error:
        raise InputError(
            f"Cannot read the study's prices again ({error}) Name them: peermap verify RUN PRICES"
        ) from None


def _revised(manifest: Manifest, models: list[Plugin]) -> tuple[str, ...]:
    used = [plugin for plugin in manifest["plugins"] if plugin["kind"] == "model"]
    revisions = {plugin["name"]: plugin.get("revision", 1) for plugin in used}
    known = [model for model in models if model.name in revisions]
    return tuple(model.name for model in known if model.revision != revisions[model.name])


def _make_models(manifest: Manifest, given: PluginSpecs | None) -> list[Plugin]:
    if given is not None:
        return list(PluginFactory().make_all("model", given))
    models = []
    for used in manifest["plugins"]:
        if used["kind"] != "model":
            continue
        if used["origin"] == OWN_OBJECT:
            raise InputError(
                f"The study's model was a {used['name']} object. Pass one as `model=`."
            )
        models.append(make("model", used["name"], **used["settings"]))
    return models
