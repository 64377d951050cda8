"""Hashes of source code, so that nothing kept on disk outlives the code that made it."""

import hashlib
from functools import cache
from pathlib import Path


def source_hash(top: Path) -> str:
    """Of a module's file or, given a package's ``__init__.py``, of all its modules."""
    sources = sorted(top.parent.rglob("*.py")) if top.stem == "__init__" else [top]
    digest = hashlib.sha256()
    for source in sources:
        digest.update(source.read_bytes())
    return digest.hexdigest()


@cache
def own_source_hash() -> str:
    """Of all of peermap."""
    return source_hash(Path(__file__).parents[1] / "__init__.py")
