"""Generated inputs, among them the kinds on which kernlab throws. peermap must group them all."""

from collections import Counter
from collections.abc import Iterator
from functools import partial

import numpy as np

import peermap
from peermap.core.protocols import FAILED
from replication.parity.markets import Answer, Question, Scope
from replication.parity.tolerances import NO_FAILURE, Figure

KINDS = ("blobs", "near-equal points", "copies", "far outlier", "line", "lattice", "extreme scale",
         "one group", "many groups")  # fmt: skip


def questions(scope: Scope) -> list[Question]:
    return [partial(_ask, 10_000 if scope.is_full else 180, 180)]


def compare(answers: list[Answer]) -> Iterator[Figure]:
    [answer] = answers
    failures = [number for number in range(answer["inputs"]) if not _is_grouped(number)]
    thrown = Counter(KINDS[number % len(KINDS)] for number in answer["thrown"])
    detail = f"kernlab throws on {thrown.total()} of the first {answer['asked']}: "
    detail += ", ".join(f"{kind} {count}" for kind, count in thrown.most_common())
    detail += f". peermap fails on numbers {failures[:10]}" if failures else ""
    name = f"Failures in {answer['inputs']:,} generated inputs"
    yield Figure(NO_FAILURE, name, len(failures), detail)


def generate(number: int) -> tuple[np.ndarray, int, str | float]:
    """The points, the number of groups and the width of one input."""
    random = np.random.default_rng(number)
    n = int(random.integers(4, 100 if number % 10 == 0 else 30))
    k = int(random.integers(2, min(max(n // 2, 3), 21)))
    points = random.normal(0, 8, (4, 2))[random.integers(4, size=n)] + random.normal(size=(n, 2))
    match KINDS[number % len(KINDS)]:
        case "near-equal points":
            points[1] = points[0] + 10.0 ** random.uniform(-15, -5)
        case "copies":
            points = points[random.integers(random.integers(1, n), size=n)]
        case "far outlier":
            points[0] *= 10.0 ** random.uniform(1, 9)
        case "line":
            points[:, 1] = points[:, 0]
        case "lattice":
            points = np.column_stack(np.divmod(np.arange(n), 4.0))
        case "extreme scale":
            points *= 10.0 ** random.uniform(-200, 200)
        case "one group":
            k = 1
        case "many groups":
            k = int(random.integers(3 * n // 4, n + 1))
    widths = ["automatic", "automatic", "local", 10.0 ** random.uniform(-3, 3)]
    return points, k, widths[random.integers(4)]


def _is_grouped(number: int) -> bool:
    points, k, width = generate(number)
    try:
        labels = peermap.specc(points, k, seed=number, width=width).labels
    except Exception:
        return False
    return len(labels) == len(points) and set(labels) == set(range(k))


def _ask(n_inputs: int, n_asked: int) -> Answer:
    from peermap_r import Kernlab

    def throws(number: int) -> bool:
        points, k, width = generate(number)
        return (Kernlab(width).partition(points, [k], [number]) == FAILED).all()

    return {"inputs": n_inputs, "asked": n_asked, "thrown": list(filter(throws, range(n_asked)))}
