"""A bounded store of finished work, addressed by content. It holds arrays only."""

import hashlib
import io
import os
import uuid
import zipfile
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from importlib.metadata import version
from pathlib import Path

import numpy as np

from peermap.core.paths import cache_folder

MAX_BYTES = 2**30
LIBRARIES = ["numba", "numpy", "openTSNE", "osqp", "pandas", "scikit-learn", "scipy"]


def content_key(*parts: object) -> str:
    """Hash arrays and plain values, with the versions of the libraries that do the numbers."""
    digest = hashlib.sha256(_library_versions().encode())
    for part in parts:
        if isinstance(part, np.ndarray):
            digest.update(np.ascontiguousarray(part).data)
            part = (part.shape, part.dtype.str)
        digest.update(repr(part).encode() + b"\0")
    return digest.hexdigest()


@cache
def _library_versions() -> str:
    return " ".join(map(version, LIBRARIES))


@dataclass(frozen=True)
class Cache:
    """Arrays on disk; past `max_bytes`, the least recently used go first."""

    folder: Path = field(default_factory=lambda: cache_folder() / "candidates")
    max_bytes: int = MAX_BYTES

    @property
    def results(self) -> "Cache":
        """A store for scores and returns. They are quicker to make, so must not push maps out."""
        return Cache(self.folder / "results", self.max_bytes // 4)

    def get(self, key: str) -> np.ndarray | None:
        """Return the array, or None if it is absent or damaged."""
        path = self.folder / f"{key}.npz"
        try:
            # Only a member that is read to its end has its checksum tested.
            with zipfile.ZipFile(path) as archive:
                contents = archive.read(f"{key}.npy")
            array = np.load(io.BytesIO(contents), allow_pickle=False)
        except Exception:  # damage can show as almost any error
            return None
        with suppress(OSError):
            path.touch()
        return array

    def put(self, key: str, array: np.ndarray) -> None:
        """Store the array. A full or read-only disk costs a recomputation, never the run."""
        partial = self.folder / f"partial-{uuid.uuid4().hex}.npz"
        with suppress(OSError):
            self.folder.mkdir(parents=True, exist_ok=True)
            try:
                np.savez(partial, allow_pickle=False, **{key: array})
                partial.replace(self.folder / f"{key}.npz")
            finally:
                partial.unlink(missing_ok=True)

    def trim(self) -> None:
        """Delete the least recently used entries until the rest fit."""
        with suppress(OSError):  # another run may be trimming too
            files = [file for file in os.scandir(self.folder) if file.name.endswith(".npz")]
            entries = [(file.stat(), file) for file in files]
            entries.sort(key=lambda entry: entry[0].st_mtime_ns, reverse=True)
            total = 0
            for stat, file in entries:
                total += stat.st_size
                if total > self.max_bytes:
                    Path(file).unlink(missing_ok=True)
