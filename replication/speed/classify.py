"""Time of `peermap.classify`, as a share of one default openTSNE fit and one SpectralClustering.

python replication/speed/classify.py [COMPANIES ...]
"""

import sys
import time
import warnings
from functools import partial

import numpy as np
from openTSNE import TSNE
from sklearn.cluster import SpectralClustering

import peermap

N_DAYS, N_GROUPS, REPEATS = 1260, 11, 3


def peers_pipeline(returns):
    points = np.asarray(TSNE(random_state=0).fit(returns.to_numpy().T))
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # well separated sectors leave its graph unconnected
        return SpectralClustering(N_GROUPS, random_state=0).fit_predict(points)


def seconds(work, repeats):
    """Wall and CPU time, the least of the repeats."""
    runs = []
    for _ in range(repeats):
        start = np.array([time.perf_counter(), time.process_time()])
        work()
        runs.append([time.perf_counter(), time.process_time()] - start)
    return np.min(runs, axis=0)


def main():
    small = peermap.simulate_market(120, 300).returns
    peermap.classify(small), peers_pipeline(small)  # leave imports and compiling out of both
    for n_companies in map(int, sys.argv[1:] or [500, 3000]):
        returns = peermap.simulate_market(n_companies, N_DAYS, N_GROUPS).returns
        peer = seconds(partial(peers_pipeline, returns), 1)
        print("{} companies: openTSNE + spectral {:.2f} s (CPU {:.2f})".format(n_companies, *peer))
        for label, n_groups in {
            f"{N_GROUPS} groups": N_GROUPS,
            "choosing among 2-30": None,
        }.items():
            ours = seconds(partial(peermap.classify, returns, n_groups), REPEATS)
            line = "  classify, {}: {:.2f} s (CPU {:.2f}), a share of {:.2f} (CPU {:.2f})"
            print(line.format(label, *ours, *(ours / peer)), flush=True)


if __name__ == "__main__":
    main()
