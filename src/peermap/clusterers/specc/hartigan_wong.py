"""k-means by Hartigan and Wong (1979), Applied Statistics algorithm AS 136.

It makes the published algorithm's transfers in the published order. Where that keeps books to
avoid computing a distance twice, this computes `LANES` numbers at a time instead.
"""

import numpy as np

from peermap.clusterers.specc.lanes import LANES, load, padded_zeros, spread, store, total, where
from peermap.core.compiled import kernel, subroutine
from peermap.core.protocols import Floats, Labels

MAX_ROUNDS = 200
MAX_QUICK_PASSES = 50
# A row moves only for a real gain, so that rounding cannot pass a tied row back and forth.
SAVING_DISCOUNT = 1 - 1e-14
# The rows of `groups`. A row's squared distance from a centre, times JOIN, is what joining that
# group adds to the sum of squares; times LEAVE, it is what leaving saves. A group is live, which
# is to say lately changed, for the rows before LIVE.
SIZE, JOIN, LEAVE, LIVE = range(4)
OFFSETS = np.arange(float(LANES))


@kernel()
def hartigan_wong(
    points: Floats, starts: Labels, rounds: int, first_centres: Floats | None
) -> tuple[Labels, float]:
    """Labels and total within-group sum of squares, after at most `rounds` rounds.

    Each group begins with its row of `starts`, which is also its centre unless `first_centres`
    are given. No group is ever empty, even if some of the starting rows are equal.
    """
    n, n_axes = points.shape
    k = len(starts)
    rows = padded_zeros(n, n_axes)
    columns = padded_zeros(n_axes, n)
    for i in range(n):
        for axis in range(n_axes):
            rows[i, axis] = columns[axis, i] = points[i, axis]
    centres = padded_zeros(k, n_axes)
    groups = padded_zeros(4, k)
    distances = padded_zeros(k, n)
    for group in range(k):
        groups[LIVE, group] = n
        for axis in range(n_axes):
            if first_centres is None:
                centres[group, axis] = rows[starts[group], axis]
            else:
                centres[group, axis] = first_centres[group, axis]
    own, second = _two_nearest(columns, centres, distances)
    for group in range(k):
        if own[starts[group]] != group:
            second[starts[group]] = own[starts[group]]
            own[starts[group]] = group
    _average(rows, own, centres, groups)
    for _ in range(rounds):
        if not _optimal_transfers(rows, columns, own, second, centres, groups, distances):
            break
        if not _quick_transfers(rows, own, second, centres, groups) or k == 2:
            break
    _average(rows, own, centres, groups)
    squares = spread(0.0)
    for i in range(n):
        for axis in range(0, n_axes, LANES):
            gap = load(rows, (i, axis)) - load(centres, (np.int64(own[i]), axis))
            squares += gap * gap
    return own[:n], total(squares)


@subroutine()
def _two_nearest(columns: Floats, centres: Floats, distances: Floats) -> tuple[Labels, Labels]:
    n = columns.shape[1]
    own = np.empty(n, np.int32)
    second = np.empty(n, np.int32)
    found = np.empty(2 * LANES)
    for block in range(0, n, LANES):
        least = next_least = spread(np.inf)
        nearest = spread(0.0)
        next_nearest = spread(1.0)
        for group in range(len(centres)):
            _measure(columns, block, centres, group, distances)
            distance = load(distances, (group, block))
            is_nearest = distance < least
            is_in_top_two = distance < next_least
            next_least = where(is_nearest, least, where(is_in_top_two, distance, next_least))
            next_nearest = where(is_nearest, nearest, where(is_in_top_two, group, next_nearest))
            least = where(is_nearest, distance, least)
            nearest = where(is_nearest, group, nearest)
        store(found, 0, nearest)
        store(found, LANES, next_nearest)
        for lane in range(LANES):
            own[block + lane] = found[lane]
            second[block + lane] = found[LANES + lane]
    return own, second


@subroutine()
def _optimal_transfers(
    rows: Floats,
    columns: Floats,
    own: Labels,
    second: Labels,
    centres: Floats,
    groups: Floats,
    distances: Floats,
) -> bool:
    """Offer each row in turn the best of the live groups. Return whether any row moved."""
    n = len(rows)
    k = len(centres)
    found = np.empty(2 * LANES)
    has_moved = False
    for block in range(0, n, LANES):
        for group in range(k):
            if block < groups[LIVE, group]:
                _measure(columns, block, centres, group, distances)
        position = load(OFFSETS, 0) + block
        i = block
        end = min(block + LANES, n)
        while i < end:
            # Judge the whole block at once. The verdicts hold up to the first row that moves.
            homes = load(own, block)
            seconds = load(second, block)
            saving = home_live = spread(0.0)
            for group in range(k):
                is_home = homes == group
                saving = where(
                    is_home, load(distances, (group, block)) * groups[LEAVE, group], saving
                )
                home_live = where(is_home, groups[LIVE, group], home_live)
            least = spread(np.inf)
            best = seconds
            for group in range(k):
                cost = load(distances, (group, block)) * groups[JOIN, group]
                is_live = (position < groups[LIVE, group]) | (position < home_live)
                cost = where((seconds == group) | (is_live & (homes != group)), cost, np.inf)
                best = where((cost < least) | ((cost == least) & (seconds == group)), group, best)
                least = where(cost < least, cost, least)
            store(found, 0, best)
            store(found, LANES, saving - least)
            while i < end:
                home = np.int64(own[i])
                target = int(found[i - block])
                gain = found[LANES + i - block]
                if groups[SIZE, home] > 1:
                    second[i] = target
                i += 1
                if gain > 0:
                    _move(rows, i - 1, own, second, centres, groups)
                    groups[LIVE, home] = groups[LIVE, target] = n + i - 1
                    _measure(columns, block, centres, int(home), distances)
                    _measure(columns, block, centres, target, distances)
                    has_moved = True
                    break
    for group in range(k):
        groups[LIVE, group] -= n
    return has_moved


@subroutine()
def _quick_transfers(
    rows: Floats, own: Labels, second: Labels, centres: Floats, groups: Floats
) -> bool:
    """Offer each row in turn its second group. Return whether they settled within the limit."""
    n = len(rows)
    i = quiet = 0
    for _ in range(MAX_QUICK_PASSES * n - 1):
        home = np.int64(own[i])
        target = np.int64(second[i])
        leaving = joining = spread(0.0)
        for axis in range(0, rows.shape[1], LANES):
            row = load(rows, (i, axis))
            from_home = row - load(centres, (home, axis))
            from_target = row - load(centres, (target, axis))
            leaving += from_home * from_home
            joining += from_target * from_target
        quiet += 1
        if total(leaving * groups[LEAVE, home] - joining * groups[JOIN, target]) > 0:
            _move(rows, i, own, second, centres, groups)
            groups[LIVE, home] = groups[LIVE, target] = n
            quiet = 0
        if quiet == n:
            return True
        i += 1
        if i == n:
            i = 0
    return False


@subroutine()
def _measure(columns: Floats, block: int, centres: Floats, group: int, distances: Floats) -> None:
    """Record the squared distances from a block of rows to one centre."""
    squares = spread(0.0)
    for axis in range(len(columns)):
        gap = load(columns, (axis, block)) - centres[group, axis]
        squares += gap * gap
    store(distances, (group, block), squares)


@subroutine()
def _move(
    rows: Floats, i: int, own: Labels, second: Labels, centres: Floats, groups: Floats
) -> None:
    """Move row `i` to its second group."""
    for group, change in ((np.int64(own[i]), -1.0), (np.int64(second[i]), 1.0)):
        size = groups[SIZE, group]
        for axis in range(0, rows.shape[1], LANES):
            sums = load(centres, (group, axis)) * size + load(rows, (i, axis)) * change
            store(centres, (group, axis), sums / (size + change))
        _resize(groups, int(group), size + change)
    own[i], second[i] = second[i], own[i]


@subroutine()
def _average(rows: Floats, own: Labels, centres: Floats, groups: Floats) -> None:
    """Compute the centres and sizes afresh."""
    for group in range(len(centres)):
        groups[SIZE, group] = 0
        for axis in range(0, rows.shape[1], LANES):
            store(centres, (group, axis), spread(0.0))
    for i in range(len(rows)):
        home = np.int64(own[i])
        groups[SIZE, home] += 1
        for axis in range(0, rows.shape[1], LANES):
            store(centres, (home, axis), load(centres, (home, axis)) + load(rows, (i, axis)))
    for group in range(len(centres)):
        _resize(groups, group, groups[SIZE, group])
        for axis in range(0, rows.shape[1], LANES):
            store(centres, (group, axis), load(centres, (group, axis)) / groups[SIZE, group])


@subroutine()
def _resize(groups: Floats, group: int, size: float) -> None:
    groups[SIZE, group] = size
    groups[JOIN, group] = size / (size + 1)
    groups[LEAVE, group] = SAVING_DISCOUNT * size / (size - 1) if size > 1 else 0.0
