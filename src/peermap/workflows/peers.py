"""`peers`: the companies most like one company, or like each of several."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import pandas as pd

from peermap.core.counts import check_count
from peermap.core.errors import InputError
from peermap.core.types import (
    Counts,
    DateLike,
    Features,
    Numbers,
    Options,
    PathName,
    PluginSpec,
    PluginSpecs,
    TableSource,
)
from peermap.data.corrections import Corrections
from peermap.data.dataset import read_dataset
from peermap.data.industries import Industries
from peermap.data.panel import ReturnsSource
from peermap.engine.cache import Cache
from peermap.engine.workers import Workers
from peermap.grouping.classifier import Classifier, short_history_notes
from peermap.grouping.fitting import latest_points, training_rows, without_excluded
from peermap.grouping.peers import PeerList, cautions, find_company, rank_peers
from peermap.grouping.work import classification_work
from peermap.registry.method import feature_table, sole_method
from peermap.report.group_pages import peers_page
from peermap.runs.run import start_run

COMPANIES_A_GROUP = 10
MOST_GROUPS = 25


def peers(
    returns: ReturnsSource | None,
    company: str | Iterable[str],
    n: int = 10,
    *,
    features: Features | None = None,
    industries: TableSource | Industries | None = None,
    membership: TableSource | None = None,
    corrections: TableSource | Corrections | None = None,
    as_of: DateLike | None = None,
    n_groups: Counts | None = None,
    method: PluginSpec = "default",
    embedder: PluginSpecs | None = None,
    clusterer: PluginSpecs | None = None,
    perplexities: Numbers | None = None,
    restarts: int | None = None,
    options: Options | None = None,
    training: int | None = None,
    feature_weight: float = 0.5,
    remove_factors: int = 0,
    seed: int = 0,
    jobs: int | None = None,
    progress: bool = False,
    out: PathName | None = None,
) -> pd.DataFrame:
    """Rank a company's peers by their similarity to it.

    Parameters
    ----------
    returns
        As for `classify`, like the keywords; None for features alone.
    company
        An id, or a name from the industries, in any case; or a list of them.
    n
        How many peers to list.
    n_groups
        The number of groups behind ``same_group``: by default one for ten companies, up to 25.
    method
        Forms those groups. Only its scaling of the returns or features affects the ranking.
    out
        A new folder for ``peers.csv`` and ``report.html``.

    Returns
    -------
    DataFrame
        The nearest first: ``rank``, ``company``, ``similarity``, ``same_group`` (after any
        corrections), and where known ``correlation`` (of plain returns), ``company_name`` and
        the finest ``industry``. ``attrs`` holds the ``company``, its ``group_name``, ``as_of`` and
        ``notes``, which say if it has no close peer or a short history. For a list, a first column
        ``peer_of`` tells the companies apart, and ``company`` and ``group_name`` in ``attrs`` are
        lists.

    Examples
    --------
    >>> import peermap
    >>> market = peermap.simulate_market(30, 300, 3)
    >>> peermap.peers(market.returns, "SIM00007", n=3)["same_group"].tolist()
    [True, True, True]
    >>> peermap.peers(market.returns, ["SIM00007", "SIM00008"], n=1)["peer_of"].tolist()
    ['SIM00007', 'SIM00008']
    """
    check_count(n, "The number of peers")
    is_list = isinstance(company, Iterable) and not isinstance(company, str)
    wanted = list(company) if is_list else [company]
    if not wanted:
        raise InputError("Give at least one company.")
    dataset = read_dataset(
        returns,
        industries=industries,
        features=feature_table(features),
        membership=membership,
        corrections=corrections,
        as_of=as_of,
    )
    chosen = sole_method(
        method,
        options,
        features=features,
        embedder=embedder,
        clusterer=clusterer,
        n_groups=n_groups,
        perplexities=perplexities,
        restarts=restarts,
        feature_weight=feature_weight,
        remove_factors=remove_factors,
    )
    chosen.refuse_ignored_perplexities()
    training = training_rows(dataset, training)
    points = latest_points(dataset, chosen.preparation, training)
    kept = without_excluded(points, dataset)
    found = [find_company(str(name), kept.universe, dataset.industries) for name in wanted]
    companies = list(dict.fromkeys(found))
    if chosen.counts is None:
        usual = points.universe.established.sum() // COMPANIES_A_GROUP
        chosen = replace(chosen, counts=(int(np.clip(usual, 2, MOST_GROUPS)),))
    workers = Workers(jobs, progress=progress)
    asked = companies if is_list else companies[0]
    settings = chosen.settings | {"training": training, "company": asked, "top": n, "seed": seed}

    with start_run("peers", dataset, settings, chosen.plugins, out) as run:
        workers = run.begin(workers, classification_work(chosen, len(points.table)))
        # One question tends to follow another, and every company's peers come from the same groups.
        classifier = Classifier(
            method=chosen, training=training, seed=seed, workers=workers, cache=Cache().results
        )
        grouped = classifier.group(dataset, points)
        groups = grouped.groups
        ranked = {one: rank_peers(kept, groups, one, n) for one in companies}
        table = pd.concat(ranked, names=["peer_of"]).reset_index("peer_of", drop=not is_list)
        table = table.reset_index(drop=True)
        if len(dataset.company_names):
            table["company_name"] = dataset.company_names.reindex(table["company"]).array
        if grouped.industry_words is not None:
            words = grouped.industry_words.loc[table["company"]]
            table["industry"] = words.ffill(axis="columns").iloc[:, -1].array
        # Of the data's faults, only those of the companies in the answer bear on it.
        bearing = pd.Index([*companies, *table["company"]])
        on_any_company = dataset.warnings(grouped.coding.levels.index, training)
        on_any_company += short_history_notes(kept, kept.universe.companies)
        notes = (
            *(note for note in grouped.notes if note not in on_any_company),
            *short_history_notes(kept, bearing),
            *dataset.warnings(bearing, training),
            *(note for one in companies for note in cautions(kept, one, ranked[one])),
        )
        run.finish(PeerList(companies=tuple(companies), table=table, notes=notes), peers_page)
    group_names = grouped.names[groups[companies]].tolist()
    table.attrs = {
        "company": asked,
        "group_name": group_names if is_list else group_names[0],
        "as_of": grouped.as_of,
        "notes": notes,
    }
    return table
