"""Running tasks here, in local processes or on a Dask cluster, with identical results."""

import functools
import importlib
import os
import threading
import time
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import BrokenExecutor
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, replace
from typing import Self, TypeVar

from peermap.core.errors import InputError, PeermapError
from peermap.core.plugin import Plugin
from peermap.core.process import tune_process
from peermap.core.threads import one_thread
from peermap.engine.cluster import run_on_cluster
from peermap.engine.duration import Work, warn_if_long, watch_pace

# Sharing less than this many seconds of work saves less than it costs to start the workers.
WORTH_WORKERS = 3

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
    has_warned
        Whether the run has said that it is long. If not, `map` does once its pace shows that.
    """

    jobs: int | None = None
    scheduler: str | None = None
    progress: bool = False
    has_warned: bool = False

    def __post_init__(self) -> None:
        if self.jobs is not None and self.jobs < 1 and self.jobs != -1:
            raise InputError(f"`jobs` must be 1 or more, not {self.jobs}.")

    @property
    def n_processes(self) -> int:
        """How many tasks run at once on this machine."""
        if self.jobs == 1:
            return 1
        import joblib

        cores: int = joblib.cpu_count()
        return cores if self.jobs is None or self.jobs == -1 else min(self.jobs, 4 * cores)

    def for_work(self, work: Work, plugins: Iterable[Plugin]) -> Self:
        """The workers for this much work. Warn if it will take them long.

        Little work stays in this process, unless `jobs` was given. Only the built-in plugins are
        known to be quick.
        """
        workers = self
        is_built_in = all(plugin.is_built_in for plugin in plugins)
        if self.jobs is None and is_built_in and work.shared - work.longest < WORTH_WORKERS:
            workers = replace(self, jobs=1)
        # A cluster's size is not known, so its pace must tell the rest.
        each = 0.0 if self.scheduler else work.shared / workers.n_processes
        seconds = work.alone + max(each, work.longest)
        return replace(workers, has_warned=warn_if_long(seconds, work.advice))

    def map(
        self, function: Callable[..., Answer], tasks: Iterable[tuple], total: int, title: str
    ) -> Iterator[Answer]:
        """Yield ``function(*task)`` for each of `total` tasks, in order, taking them lazily.

        Local processes begin at once, so the caller can do other work before it takes the answers.
        """
        if total == 0:
            return iter(())
        # A partial is opaque to Dask, which would otherwise rebuild our dataclasses.
        calls = (functools.partial(function, *task) for task in tasks)
        if self.scheduler:
            limited = (functools.partial(_on_one_thread, call) for call in calls)
            answers = run_on_cluster(self.scheduler, limited)
        elif self.n_processes == 1:
            answers = (_on_one_thread(call) for call in calls)
        else:
            answers = _start_in_processes(calls, self.n_processes)
        return self._collect(answers, total, title)

    @contextmanager
    def loading(self, module: str) -> Iterator[None]:
        """Let local processes start and import `module`, while the block does other work."""
        if self.scheduler or self.n_processes == 1:
            yield
            return
        calls = [functools.partial(_load, module)] * self.n_processes
        loaded = _start_in_processes(calls, self.n_processes)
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
                paced = answers if self.has_warned else watch_pace(answers, total, self.n_processes)
                if self.progress:
                    yield from _with_bar(paced, total, title)
                else:
                    yield from paced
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
    calls: Iterable[Callable[[], Answer]], n_processes: int
) -> Generator[Answer, None, None]:
    import joblib

    with joblib.parallel_config(
        "loky", inner_max_num_threads=1, initializer=_set_up_worker, initargs=(os.getpid(),)
    ):
        parallel = joblib.Parallel(
            n_processes, return_as="generator", batch_size=1, max_nbytes=None
        )
    return parallel(joblib.delayed(call)() for call in calls)


def _load(module: str) -> None:
    importlib.import_module(module)


def _on_one_thread(call: Callable[[], Answer]) -> Answer:
    with one_thread():
        return call()


def _set_up_worker(parent: int) -> None:
    from joblib.externals.loky import process_executor

    tune_process()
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
