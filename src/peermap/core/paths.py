"""Where peermap keeps what it can rebuild or download again."""

import os
from pathlib import Path

import platformdirs


def cache_folder() -> Path:
    """The folder named by ``PEERMAP_CACHE``, or else the user's usual cache folder."""
    return Path(os.environ.get("PEERMAP_CACHE") or platformdirs.user_cache_dir("peermap"))
