"""Arithmetic on batches of groupings, each a row of labels."""

import numpy as np

from peermap.core.compiled import kernel
from peermap.core.protocols import Floats, Labels


def renumber(labels: Labels) -> Labels:
    """Number each row's groups from 0 in order of first appearance; negative labels stay -1.

    Equal groupings then have equal labels, whatever their groups were called.
    """
    rows = np.array(labels, dtype=np.int32, order="C").reshape(-1, labels.shape[-1])
    if rows.size and rows.max() >= rows.shape[1]:
        ranks = np.unique(rows, return_inverse=True)[1].reshape(rows.shape)
        rows = np.where(rows < 0, -1, ranks).astype(np.int32)
    _renumber_in_place(rows)
    return rows.reshape(labels.shape)


@kernel()
def _renumber_in_place(rows: Labels) -> None:
    for row in rows:
        new_label = np.full(max(row.max(), 0) + 1, -1)
        seen = 0
        for company, label in enumerate(row):
            if label >= 0 and new_label[label] < 0:
                new_label[label] = seen
                seen += 1
            row[company] = new_label[label] if label >= 0 else -1


def group_returns(returns: Floats, labels: Labels, n_groups: int) -> Floats:
    """Equal-weight returns (groupings, groups, days) from returns (days, companies).

    Labels run from 0 to ``n_groups - 1``; a company labelled -1 is left out.
    """
    by_company = np.array(returns.T, dtype=np.float64, order="C")
    return _group_means(by_company, np.array(labels, dtype=np.int32, order="C"), n_groups)


@kernel()
def _group_means(by_company: Floats, labels: Labels, n_groups: int) -> Floats:
    n_companies, n_days = by_company.shape
    means = np.zeros((len(labels), n_groups, n_days))
    for grouping in range(len(labels)):
        sizes = np.zeros(n_groups)
        for company in range(n_companies):
            group = labels[grouping, company]
            if group >= 0:
                sizes[group] += 1
                total, own = means[grouping, group], by_company[company]
                for day in range(n_days):
                    total[day] += own[day]
        for group in range(n_groups):
            total, size = means[grouping, group], sizes[group]
            for day in range(n_days):
                total[day] /= size
    return means
