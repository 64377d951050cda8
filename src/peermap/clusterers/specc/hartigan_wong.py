"""k-means by Hartigan and Wong (1979), Applied Statistics algorithm AS 136."""

import numpy as np

from peermap.core.compiled import kernel
from peermap.core.protocols import Floats, Labels

MAX_ROUNDS = 200
MAX_QUICK_PASSES = 50


@kernel()
def hartigan_wong(rows: Floats, starts: Labels) -> tuple[Labels, float]:
    """Labels and total within-group sum of squares, starting from the rows `starts`."""
    n, k = len(rows), len(starts)
    centres = np.zeros((k, rows.shape[1]))
    own, second = np.zeros(n, np.int64), np.zeros(n, np.int64)
    for i in range(n):
        best = runner_up = np.inf
        for group in range(k):
            distance = _squared(rows, i, rows, starts[group])
            if distance < best or i == starts[group]:
                runner_up, second[i] = best, own[i]
                best, own[i] = distance, group
            elif distance < runner_up:
                runner_up, second[i] = distance, group
    sizes = np.zeros(k)
    _average(rows, own, centres, sizes)
    changed, live = np.full(k, -1), np.full(k, n + 1)
    saving = np.zeros(n)
    settled = 0
    for _ in range(MAX_ROUNDS):
        for i in range(n):
            settled += 1
            home = own[i]
            if sizes[home] > 1:
                if changed[home] != 0:
                    saving[i] = _squared(rows, i, centres, home) * (sizes[home] / (sizes[home] - 1))
                target = second[i]
                cost = _squared(rows, i, centres, target) * (sizes[target] / (sizes[target] + 1))
                for group in range(k):
                    if group == home or group == second[i] or i + 1 >= max(live[home], live[group]):
                        continue
                    factor = sizes[group] / (sizes[group] + 1)
                    distance = _squared(rows, i, centres, group)
                    if distance < cost / factor:
                        cost, target = distance * factor, group
                second[i] = target
                if cost < saving[i]:
                    settled = 0
                    live[home] = live[target] = n + i + 1
                    changed[home] = changed[target] = i + 1
                    _move(rows, i, own, second, centres, sizes)
            if settled == n:
                break
        if settled == n:
            break
        for group in range(k):
            live[group] -= n
        quiet = step = 0
        while quiet < n and step + 1 < MAX_QUICK_PASSES * n:
            i = step % n
            quiet += 1
            step += 1
            home, target = own[i], second[i]
            if sizes[home] > 1:
                if step <= changed[home]:
                    saving[i] = _squared(rows, i, centres, home) * (sizes[home] / (sizes[home] - 1))
                if step < changed[home] or step < changed[target]:
                    factor = sizes[target] / (sizes[target] + 1)
                    if _squared(rows, i, centres, target) < saving[i] / factor:
                        quiet = settled = 0
                        live[home] = live[target] = n + 1
                        changed[home] = changed[target] = step + n
                        _move(rows, i, own, second, centres, sizes)
        if quiet < n or k == 2:
            break
        for group in range(k):
            changed[group] = 0
    _average(rows, own, centres, sizes)
    total = 0.0
    for i in range(n):
        total += _squared(rows, i, centres, own[i])
    return own, total


@kernel()
def _squared(rows: Floats, i: int, centres: Floats, group: int) -> float:
    total = 0.0
    for axis in range(rows.shape[1]):
        total += (rows[i, axis] - centres[group, axis]) ** 2
    return total


@kernel()
def _average(rows: Floats, own: Labels, centres: Floats, sizes: Floats) -> None:
    centres[:], sizes[:] = 0, 0
    for i in range(len(rows)):
        sizes[own[i]] += 1
        for axis in range(rows.shape[1]):
            centres[own[i], axis] += rows[i, axis]
    for group in range(len(sizes)):
        for axis in range(rows.shape[1]):
            centres[group, axis] /= sizes[group]


@kernel()
def _move(
    rows: Floats, i: int, own: Labels, second: Labels, centres: Floats, sizes: Floats
) -> None:
    home, target = own[i], second[i]
    for axis in range(rows.shape[1]):
        value = rows[i, axis]
        centres[home, axis] = (centres[home, axis] * sizes[home] - value) / (sizes[home] - 1)
        centres[target, axis] = (centres[target, axis] * sizes[target] + value) / (
            sizes[target] + 1
        )
    sizes[home] -= 1
    sizes[target] += 1
    own[i], second[i] = target, home
