import os

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=25, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    """Keep tests, and the processes that they start, out of the user's cache."""
    os.environ["PEERMAP_CACHE"] = str(tmp_path_factory.mktemp("cache"))
