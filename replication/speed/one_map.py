"""One map and one clustering of a whole market, each on one thread, beside its rival.

    python -m replication.speed.one_map map
    replication/parity/with-r.sh python -m replication.speed.one_map specc

The market is sp500, grown by shifted copies. kernlab takes minutes on 3,000 points.
"""

import argparse
from typing import Any

import numpy as np
from sklearn.manifold import trustworthiness
from sklearn.metrics import adjusted_rand_score

import peermap
from peermap.core.protocols import Floats
from peermap.embedders.tsne import TSNE
from replication.parity.markets import complete_returns
from replication.parity.r import r_versions
from replication.speed import rivals
from replication.speed.markets import grown_prices
from replication.speed.measuring import results_folder, save, timed

DAYS = 1260
SECTORS = 11
PERPLEXITY = 30
SEED = 0


def features_of(n_companies: int) -> Floats:
    real = complete_returns("sp500").tail(DAYS + 1)
    returns = grown_prices(real, n_companies).pct_change().tail(DAYS)
    return np.ascontiguousarray(returns.to_numpy().T)


def time_peermap(features: Floats) -> tuple[float, float, Floats, Any]:
    """Seconds for a map and for a clustering of it, then both results. Compiling is left out."""
    embedder = TSNE(PERPLEXITY)
    points = embedder.embed(features, seed=SEED)
    peermap.specc(points, SECTORS, seed=SEED)
    map_seconds, points = timed(embedder.embed, features, seed=SEED)
    specc_seconds, result = timed(peermap.specc, points, SECTORS, seed=SEED)
    return map_seconds, specc_seconds, points, result.labels


def against_opentsne(features: Floats) -> dict[str, Any]:
    seconds, _, points, _ = time_peermap(features)
    rivals.warm_up(rivals.opentsne, rivals.one_start_spectral)
    runs = {"peermap": (seconds, points)}
    for method in ("bh", "fft"):
        runs[f"openTSNE {method}"] = timed(rivals.opentsne, features, PERPLEXITY, SEED, method)
    return {
        "seconds": {name: run[0] for name, run in runs.items()},
        "trustworthiness": {name: trustworthiness(features, run[1]) for name, run in runs.items()},
        "times_as_fast": min(runs["openTSNE bh"][0], runs["openTSNE fft"][0]) / seconds,
    }


def against_kernlab(features: Floats) -> dict[str, Any]:
    versions = r_versions()
    _, seconds, points, labels = time_peermap(features)
    rivals.warm_up(rivals.rtsne, rivals.kernlab)
    r_seconds, r_labels = timed(rivals.kernlab, points, SECTORS, SEED)
    if r_labels.min() < 0:
        raise SystemExit(f"kernlab threw an error after {r_seconds:.0f} s, so there is no ratio.")
    return {
        "groups": SECTORS,
        "seconds": {"peermap": seconds, "kernlab": r_seconds},
        "times_as_fast": r_seconds / seconds,
        "adjusted_rand_index": adjusted_rand_score(labels, r_labels),
        "rival_versions": versions,
    }


def main() -> None:
    parts = {"map": against_opentsne, "specc": against_kernlab}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("part", choices=parts)
    parser.add_argument("--small", action="store_true", help="try it on 150, saved apart")
    arguments = parser.parse_args()
    n_companies = 150 if arguments.small else 3000
    figures = parts[arguments.part](features_of(n_companies))
    market = {"companies": n_companies, "days": DAYS, "perplexity": PERPLEXITY}
    save(results_folder(arguments.small) / f"one-{arguments.part}.json", market | figures)


if __name__ == "__main__":
    main()
