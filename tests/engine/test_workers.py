from threadpoolctl import threadpool_info, threadpool_limits

from peermap.core.threads import one_thread
from peermap.engine.workers import Workers


def blas_threads():
    return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}


def test_worker_processes_have_one_thread_whatever_the_environment_says(monkeypatch):
    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "2")

    def threads_with_scipy():
        import scipy.linalg  # noqa: F401

        return {pool["num_threads"] for pool in threadpool_info()}

    assert list(Workers(jobs=2).map(threads_with_scipy, [(), ()], 2, "Counting")) == [{1}, {1}]


def test_a_task_runs_on_one_thread_and_the_caller_keeps_its_own():
    with one_thread():  # loads every BLAS that a task may use
        pass
    with threadpool_limits(2):
        assert list(Workers(jobs=1).map(blas_threads, [()], 1, "Counting")) == [{1}]
        assert 2 in blas_threads()
