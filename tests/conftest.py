import gc
import os

import pytest
from hypothesis import settings

from peermap.core.process import tune_process
from tests.pictures import blank_pictures

# The test processes already fill the cores, and idle BLAS threads would spin beside them. This
# must come before NumPy loads. tests/engine/test_workers.py checks peermap's own limit.
os.environ.setdefault("OMP_NUM_THREADS", "1")
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
tune_process()  # as in a command

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=25, database=None)
settings.load_profile("seeded")


def pytest_collection_finish():
    gc.freeze()  # the libraries and tests that are loaded by now never become garbage


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    """Keep tests, and the processes that they start, out of the user's cache."""
    os.environ["PEERMAP_CACHE"] = str(tmp_path_factory.mktemp("cache"))


@pytest.fixture
def unpainted():
    """For a test that saves a run and never looks at its pictures."""
    with blank_pictures():
        yield
