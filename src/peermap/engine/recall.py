"""Running only those tasks whose answers the cache does not hold."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, fields
from typing import TypeVar

import numpy as np

from peermap.core.plugin import Plugin
from peermap.engine.cache import Cache, content_key
from peermap.engine.candidates import Grid
from peermap.engine.workers import Workers


@dataclass(frozen=True)
class Arrays:
    """An answer that can be stored: every field that a subclass adds is an array.

    One with `causes` of failure is never stored, since a failure may be a passing one.
    """

    causes: list[str]


Answer = TypeVar("Answer", bound=Arrays)


def recall_or_run(
    function: Callable[..., Answer],
    kind: type[Answer],
    tasks: Sequence[tuple],
    title: str,
    workers: Workers,
    cache: Cache | None,
) -> Iterator[Answer]:
    """As `Workers.map`, for a function of plugins or a grid that answers with a `kind`."""
    if cache is None:
        return workers.map(function, tasks, len(tasks), title)
    keys = task_keys(function, tasks)
    recalled = [_recall(cache, key, kind) for key in keys]
    missing = [task for task, answer in zip(tasks, recalled, strict=True) if answer is None]
    fresh = workers.map(function, missing, len(missing), title)
    return _merge(keys, recalled, fresh, cache)


def task_keys(function: Callable, tasks: Sequence[tuple]) -> list[str | None]:
    """A hash of each call; None where a plugin may depend on something that it does not cover."""
    import joblib

    digests: dict[int, str] = {}  # tasks share their large arguments
    keys: list[str | None] = []
    for task in tasks:
        plugins = [plugin for argument in task for plugin in _plugins_in(argument)]
        if not plugins or not all(plugin.is_self_contained for plugin in plugins):
            keys.append(None)
            continue
        for argument in task:
            if id(argument) not in digests:
                digests[id(argument)] = joblib.hash(argument, "sha1")
        keys.append(content_key(function.__name__, *(digests[id(each)] for each in task)))
    return keys


def _plugins_in(argument: object) -> tuple[Plugin, ...]:
    if isinstance(argument, Grid):
        return argument.embedders + argument.clusterers
    return (argument,) if isinstance(argument, Plugin) else ()


def _merge(
    keys: list[str | None], recalled: list[Answer | None], fresh: Iterator[Answer], cache: Cache
) -> Iterator[Answer]:
    for key, answer in zip(keys, recalled, strict=True):
        if answer is None:
            answer = next(fresh)
            _store(cache, key, answer)
        yield answer
    next(fresh, None)  # ends the progress bar
    if any(answer is None for answer in recalled):
        cache.trim()


def _recall(cache: Cache, key: str | None, kind: type[Answer]) -> Answer | None:
    if key is None:
        return None
    arrays = {name: cache.get(f"{key}-{name}") for name in _array_names(kind)}
    if any(array is None for array in arrays.values()):
        return None
    return kind(causes=[], **arrays)


def _store(cache: Cache, key: str | None, answer: Arrays) -> None:
    if key is None or answer.causes:
        return
    for name in _array_names(type(answer)):
        cache.put(f"{key}-{name}", np.asarray(getattr(answer, name)))


def _array_names(kind: type[Arrays]) -> list[str]:
    return [field.name for field in fields(kind) if field.name != "causes"]
