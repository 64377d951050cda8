"""Arithmetic on batches of groupings, each a row of labels."""

import numpy as np

from peermap.core.compiled import kernel, subroutine
from peermap.core.protocols import Floats, Labels

BLOCK_DAYS = 256


def renumber(labels: Labels) -> Labels:
    """Number each row's groups from 0 in order of first appearance; negative labels stay -1.

    Equal groupings then have equal labels, whatever their groups were called.
    """
    rows = np.array(labels, dtype=np.int32, order="C").reshape(-1, labels.shape[-1])
    if rows.size and rows.max() >= rows.shape[1]:
        ranks = np.unique(rows, return_inverse=True)[1].reshape(rows.shape)
        rows = np.where(rows < 0, -1, ranks).astype(np.int32)
    _renumber_in_place(rows, np.empty(rows.max(initial=0) + 1, dtype=np.int32))
    return rows.reshape(labels.shape)


@kernel()
def _renumber_in_place(rows: Labels, new_label: Labels) -> None:
    n_rows, n_companies = rows.shape
    for row in range(n_rows):
        for label in range(len(new_label)):
            new_label[label] = -1
        seen = 0
        for company in range(n_companies):
            label = rows[row, company]
            if label < 0:
                rows[row, company] = -1
                continue
            if new_label[label] < 0:
                new_label[label] = seen
                seen += 1
            rows[row, company] = new_label[label]


def distinct_groupings(rows: Labels) -> tuple[Labels, Labels]:
    """Where each different row first stands, and for every row which of those it equals."""
    place_of: dict[bytes, int] = {}
    places = np.array([place_of.setdefault(row.tobytes(), len(place_of)) for row in rows], int)
    _, firsts = np.unique(places, return_index=True)
    return firsts, places


def group_returns(returns: Floats, labels: Labels, n_groups: int) -> Floats:
    """Equal-weight returns (groupings, groups, days) from returns (days, companies).

    Labels run from 0 to ``n_groups - 1``; a company labelled -1 is left out.
    """
    by_company = np.require(returns.T, np.float64, ["C", "W"])
    return _group_means(by_company, np.array(labels, dtype=np.int32, order="C"), n_groups)


@kernel()
def _group_means(by_company: Floats, labels: Labels, n_groups: int) -> Floats:
    n_groupings = len(labels)
    n_days = by_company.shape[1]
    members, ends = _members(labels, n_groups)
    means = np.empty((n_groupings, n_groups, n_days))
    # A block of days stays in the processor's cache while every grouping reads it.
    for first in range(0, n_days, BLOCK_DAYS):
        block = by_company[:, first : first + BLOCK_DAYS].copy()
        days = block.shape[1]
        total = np.empty(days)
        for grouping in range(n_groupings):
            own = members[grouping]
            for group in range(n_groups):
                start = ends[grouping, group]
                stop = ends[grouping, group + 1]
                fours = start + (stop - start) // 4 * 4
                for day in range(days):
                    total[day] = 0.0
                for at in range(start, fours, 4):  # four at a time, to write a quarter as often
                    a = own[at]
                    b = own[at + 1]
                    c = own[at + 2]
                    d = own[at + 3]
                    for day in range(days):
                        total[day] += (block[a, day] + block[b, day]) + (
                            block[c, day] + block[d, day]
                        )
                for at in range(fours, stop):
                    a = own[at]
                    for day in range(days):
                        total[day] += block[a, day]
                mean = means[grouping, group, first:]
                share = 1 / (stop - start)
                for day in range(days):
                    mean[day] = total[day] * share
    return means


@subroutine()
def _members(labels: Labels, n_groups: int) -> tuple[Labels, Labels]:
    """Each row's companies in order of group; group g is ``ends[g]`` to ``ends[g + 1]``."""
    members = np.empty(labels.shape, dtype=np.uint32)
    # A counting sort. Sizes go two places on, so that their running sum leaves each group's start
    # one place on, and placing its members then advances that to the group's end.
    ends = np.zeros((len(labels), n_groups + 2), dtype=np.int64)
    for row in range(len(labels)):
        for group in labels[row]:
            if group >= 0:
                ends[row, group + 2] += 1
        for group in range(n_groups):
            ends[row, group + 2] += ends[row, group + 1]
        for company, group in enumerate(labels[row]):
            if group >= 0:
                members[row, ends[row, group + 1]] = company
                ends[row, group + 1] += 1
    return members, ends
