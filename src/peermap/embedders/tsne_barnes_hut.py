"""t-SNE's descent in the plane by the Barnes-Hut method, as an optimiser that openTSNE accepts.

The approximation (van der Maaten 2014) is part of what Rtsne does, and this one takes the same
steps. It slightly understates the repulsion, which draws a small market's map together again after
the first steps have blown it apart. An exact gradient leaves such a map too wide, with a worse fit.
"""

import numpy as np
from openTSNE.tsne import gradient_descent
from scipy import sparse

from peermap.core.compiled import kernel, subroutine
from peermap.core.protocols import Floats, Labels

# A cell acts as one mass on points for which its longer half side is under THETA x the distance.
THETA = 0.5
# Neighbouring points walk the tree together, so that the processor handles many at once.
BATCH = 64
# A cell this much smaller than the map holds points that coincide.
SMALLEST_CELL = 2.0**-40
# Smaller affinities move nothing, and their products would be denormal, which is slow.
NEGLIGIBLE = 1e-20

# Compressed sparse rows: where each row starts, the columns, and the values.
Pairs = tuple[Labels, Labels, Floats]


class BarnesHutDescent(gradient_descent):
    """Gradient descent with momentum and gains (van der Maaten and Hinton 2008)."""

    def __call__(
        self,
        embedding: Floats,
        P: sparse.csr_matrix,
        n_iter: int,
        learning_rate: float,
        momentum: float,
        exaggeration: float,
        **_: object,
    ) -> tuple[None, Floats]:
        points = np.array(embedding.T, order="C")
        if self.gains is None:  # type: ignore[has-type]
            self.gains = np.ones_like(points)
            self.update = np.zeros_like(points)
        pairs = linked_pairs(P * exaggeration)
        _descend(points, pairs, self.gains, self.update, n_iter, learning_rate, momentum)
        embedding[:] = points.T
        return None, embedding


def linked_pairs(affinities: sparse.csr_matrix) -> Pairs:
    """Each pair of a symmetric sparse matrix, once."""
    upper = sparse.triu(affinities, format="csr")
    upper.data[upper.data < NEGLIGIBLE] = 0
    # Unsigned indices spare numba a test for negative ones.
    return upper.indptr.astype(np.uint64), upper.indices.astype(np.uint32), upper.data


@kernel()
def _descend(
    points: Floats,
    pairs: Pairs,
    gains: Floats,
    update: Floats,
    n_steps: int,
    learning_rate: float,
    momentum: float,
) -> None:
    n_points = points.shape[1]
    for _ in range(n_steps):
        pull = attraction(points, pairs)
        push = repulsion(points)
        for axis in range(2):
            place = points[axis]
            gain = gains[axis]
            step = update[axis]
            for i in range(n_points):
                # A quarter of the gradient, as in Rtsne and openTSNE.
                slope = pull[axis, i] - push[axis, i]
                has_turned = np.sign(slope) == np.sign(step[i])
                gain[i] = max(gain[i] * 0.8, 0.01) if has_turned else gain[i] + 0.2
                step[i] = momentum * step[i] - learning_rate * gain[i] * slope
                place[i] += step[i]
            total = 0.0
            for i in range(n_points):
                total += place[i]
            for i in range(n_points):
                place[i] -= total / n_points


@subroutine(fastmath={"contract"})
def attraction(points: Floats, pairs: Pairs) -> Floats:
    """The affinities' pull on `points` (2, companies)."""
    starts, others, affinities = pairs
    x = points[0]
    y = points[1]
    pull = np.zeros(points.shape)
    for i in range(len(x)):
        own_x = x[i]
        own_y = y[i]
        pull_x = 0.0
        pull_y = 0.0
        for pair in range(starts[i], starts[i + 1]):
            j = others[pair]
            dx = own_x - x[j]
            dy = own_y - y[j]
            strength = affinities[pair] / (1 + dx * dx + dy * dy)
            pull_x = pull_x + strength * dx
            pull_y = pull_y + strength * dy
            pull[0, j] -= strength * dx
            pull[1, j] -= strength * dy
        pull[0, i] += pull_x
        pull[1, i] += pull_y
    return pull


@subroutine(fastmath={"contract"})
def repulsion(points: Floats) -> Floats:
    """All points' push on `points` (2, companies), in single precision."""
    n_points = points.shape[1]
    order, spans, cells, cell_from = _quadtree(points)
    push = np.empty(points.shape)
    total = 0.0
    x = np.zeros(BATCH, np.float32)
    y = np.zeros(BATCH, np.float32)
    push_x = np.zeros(BATCH, np.float32)
    push_y = np.zeros(BATCH, np.float32)
    closeness = np.zeros(BATCH, np.float32)
    felt = np.zeros(BATCH, np.int32)  # how many points, in the tree's order, have pushed each one
    for first in range(0, n_points, BATCH):
        size = min(BATCH, n_points - first)
        for i in range(BATCH):
            point = order[first + min(i, size - 1)]
            x[i] = points[0, point]
            y[i] = points[1, point]
            push_x[i] = push_y[i] = closeness[i] = felt[i] = 0
        cell = 0
        while cell < len(cells):
            start = spans[cell, 0]
            stop = spans[cell, 1]
            centre_x = cells[cell, 0]
            centre_y = cells[cell, 1]
            reach = cells[cell, 2]
            mass = np.float32(stop - start)
            itself = np.int32(start - first if stop - start == 1 else -1)
            opened = np.int32(0)
            # Choices in this loop are expressions, not branches, so that it is vectorised.
            for i in range(BATCH):
                dx = x[i] - centre_x
                dy = y[i] - centre_y
                squared = dx * dx + dy * dy
                is_due = felt[i] == start
                is_far = squared > reach
                q = np.float32(1) / (np.float32(1) + squared)
                weight = mass * q if is_due & is_far & (np.int32(i) != itself) else np.float32(0)
                closeness[i] += weight
                push_x[i] += weight * q * dx
                push_y[i] += weight * q * dy
                felt[i] = stop if is_due & is_far else felt[i]
                opened = np.int32(opened | np.int32(is_due & ~is_far))
            cell = cell + 1 if opened else cell_from[stop]
        for i in range(size):
            push[0, order[first + i]] = push_x[i]
            push[1, order[first + i]] = push_y[i]
            total += closeness[i]
    for i in range(n_points):
        push[0, i] /= total
        push[1, i] /= total
    return push


@subroutine()
def _quadtree(points: Floats) -> tuple[Labels, Labels, Floats, Labels]:
    """Split the map into quarters, again and again, and list the cells depth first.

    Returns
    -------
    order
        The points, ordered so that each cell holds a span of them.
    spans
        (cells, 2): where each cell's span starts and stops.
    cells
        (cells, 3): the centre of mass, and the squared distance from which it stands for the cell.
    cell_from
        For each position in `order`, the largest cell that starts there.
    """
    n_points = points.shape[1]
    x = points[0]
    y = points[1]
    order = np.empty(n_points, np.uint32)
    quarters = np.empty((4, n_points), np.uint32)
    spans = np.empty((2 * n_points, 2), np.int32)
    cells = np.empty((2 * n_points, 3), np.float32)
    cell_from = np.empty(n_points + 1, np.int32)
    mean_x = mean_y = half_x = half_y = 0.0
    for i in range(n_points):
        order[i] = i
        cell_from[i] = -1
        mean_x = mean_x + x[i] / n_points
        mean_y = mean_y + y[i] / n_points
    for i in range(n_points):
        half_x = max(half_x, abs(x[i] - mean_x))
        half_y = max(half_y, abs(y[i] - mean_y))
    half_x = half_x + 1e-5
    half_y = half_y + 1e-5
    n_cells = 0
    counts = np.zeros(4, np.int64)
    pending = [(0, n_points, mean_x, mean_y, 1.0)]
    while pending:
        start, stop, middle_x, middle_y, scale = pending.pop()
        if stop - start == 1:
            centre_x = x[order[start]]
            centre_y = y[order[start]]
            reach = -1.0
        else:
            total_x = total_y = 0.0
            counts[0] = counts[1] = counts[2] = counts[3] = 0
            for position in range(start, stop):
                point = order[position]
                total_x = total_x + x[point]
                total_y = total_y + y[point]
                quarter = (x[point] > middle_x) + 2 * (y[point] > middle_y)
                if scale <= SMALLEST_CELL:  # points that coincide are dealt out in turn
                    quarter = position % 4
                quarters[quarter, counts[quarter]] = point
                counts[quarter] += 1
            end = stop
            for quarter in range(4):
                count = counts[quarter]
                if count:
                    for i in range(count):
                        order[end - count + i] = quarters[quarter, i]
                    inner_x = middle_x + half_x * scale * (quarter % 2 - 0.5)
                    inner_y = middle_y + half_y * scale * (quarter // 2 - 0.5)
                    pending.append((end - count, end, inner_x, inner_y, scale / 2))
                    end -= count
            if pending[-1][1] == stop:  # one quarter holds them all, and is the same mass
                continue
            centre_x = total_x / (stop - start)
            centre_y = total_y / (stop - start)
            reach = (max(half_x, half_y) * scale / THETA) ** 2
        if cell_from[start] < 0:
            cell_from[start] = n_cells
        spans[n_cells, 0] = start
        spans[n_cells, 1] = stop
        cells[n_cells, 0] = centre_x
        cells[n_cells, 1] = centre_y
        cells[n_cells, 2] = reach
        n_cells += 1
    cell_from[n_points] = n_cells
    return order, spans, cells[:n_cells], cell_from
