"""Running tasks here, in local processes or on a Dask cluster, with identical results."""

import functools
import gc
import importlib
import os
import threading
import time
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import BrokenExecutor
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from typing import TypeVar

from peermap.core.errors import InputError, PeermapError
from peermap.core.limits import OBJECTS_BETWEEN_COLLECTIONS
from peermap.core.threads import one_thread
from peermap.engine.cluster import run_on_cluster

Answer = TypeVar("Answer")


@dataclass(frozen=True)
class Workers:
    """Where tasks run.

    Attributes
    ----------
    jobs
        Local processes; None uses every core.
    scheduler
        Address of a Dask scheduler, used in place of local processes.
    progress
        Whether to draw progress bars on standard error.
    """

    jobs: int | None = None
    scheduler: str | None = None
    progress: bool = False

    def __post_init__(self) -> None:
        if self.jobs is not None and self.jobs < 1 and self.jobs != -1:
            raise InputError(f"`jobs` must be 1 or more, not {self.jobs}.")

    def map(
        self, function: Callable[..., Answer], tasks: Iterable[tuple], total: int, title: str
    ) -> Iterator[Answer]:
        """Yield ``function(*task)`` for each of `total` tasks, in order, taking them lazily.

        Local processes begin at once, so the caller can do other work before it takes the answers.
        """
        # A partial is opaque to Dask, which would otherwise rebuild our dataclasses.
        calls = (functools.partial(_on_one_thread, function, *task) for task in tasks)
        if total == 0:
            return iter(())
        if self.scheduler:
            answers = run_on_cluster(self.scheduler, calls)
        elif self.jobs == 1:
            answers = (call() for call in calls)
        else:
            answers = _start_in_processes(calls, self.jobs)
        return self._collect(answers, total, title)

    @contextmanager
    def loading(self, module: str) -> Iterator[None]:
        """Let local processes start and import `module`, while the block does other work."""
        if self.scheduler or self.jobs == 1:
            yield
            return
        calls = [functools.partial(_load, module)] * _count_processes(self.jobs)
        loaded = _start_in_processes(calls, self.jobs)
        try:
            yield
        finally:
            with suppress(Exception):  # any fault here shows again in the real tasks
                list(loaded)

    def _collect(
        self, answers: Generator[Answer, None, None], total: int, title: str
    ) -> Iterator[Answer]:
        with closing(answers):
            try:
                if self.progress:
                    yield from _with_bar(answers, total, title)
                else:
                    yield from answers
            except BrokenExecutor as error:
                raise PeermapError(
                    "A worker process died. Either memory ran out, or a plugin crashed or could "
                    "not be sent to it. `jobs=1` shows which."
                ) from error


THIS_PROCESS = Workers(jobs=1)


def _with_bar(answers: Iterable[Answer], total: int, title: str) -> Iterable[Answer]:
    from rich.console import Console
    from rich.progress import track

    return track(answers, f"{title:<28}", total, console=Console(stderr=True))


def _start_in_processes(
    calls: Iterable[Callable[[], Answer]], jobs: int | None
) -> Generator[Answer, None, None]:
    import joblib

    with joblib.parallel_config(
        "loky", inner_max_num_threads=1, initializer=_set_up_worker, initargs=(os.getpid(),)
    ):
        parallel = joblib.Parallel(
            _count_processes(jobs), return_as="generator", batch_size=1, max_nbytes=None
        )
    return parallel(joblib.delayed(call)() for call in calls)


def _count_processes(jobs: int | None) -> int:
    import joblib

    cores = joblib.cpu_count()
    return cores if jobs is None or jobs == -1 else min(jobs, 4 * cores)


def _load(module: str) -> None:
    importlib.import_module(module)


def _on_one_thread(function: Callable[..., Answer], *arguments: object) -> Answer:
    with one_thread():
        return function(*arguments)


def _set_up_worker(parent: int) -> None:
    from joblib.externals.loky import process_executor

    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
    # Every second, loky collects garbage, and replaces a worker that has grown by 300 MB. Ours
    # grow that much by loading libraries, which a new worker would only load again.
    process_executor._MEMORY_LEAK_CHECK_DELAY = 300
    _stop_with_parent(parent)


def _stop_with_parent(parent: int) -> None:
    """Leave no orphan behind when the main process is killed outright."""

    def watch() -> None:
        while os.name != "posix" or os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
