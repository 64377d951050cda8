"""A run's folder: never over someone's files, never shared, and never half finished."""

import hashlib
import json
import platform
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from importlib.metadata import version
from pathlib import Path
from typing import Any

from peermap.core.errors import InputError

FORMAT_VERSION = 2
MANIFEST = "manifest.json"
STAGING = ".peermap-partial"
LOCK = ".peermap-lock"
# Looking at a folder in a file manager can leave these in it.
LITTER = (".DS_Store", "Thumbs.db", "desktop.ini")
ADVICE = "Give `out` a new or empty folder."
LIBRARIES = ["peermap", "numba", "numpy", "openTSNE", "pandas", "scikit-learn", "scipy"]

Manifest = Mapping[str, Any]


@contextmanager
def claimed_folder(folder: Path, manifest: Manifest) -> Iterator[None]:
    """Hold a folder that is new, empty, or has this same run untouched; refuse any other."""
    import filelock  # which a run without a folder need not wait for

    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file. {ADVICE}")
    is_new = not folder.exists()
    folder.mkdir(parents=True, exist_ok=True)
    # The system frees this lock when a process dies, so a killed run can be given again.
    lock = filelock.FileLock(folder / LOCK)
    try:
        lock.acquire(blocking=False)
    except filelock.Timeout:
        raise InputError(f"{folder} is in use by another run. {ADVICE}") from None
    try:
        names = {path.name for path in folder.iterdir()} - {STAGING, LOCK, *LITTER}
        _refuse_any(folder, names - _own_files(folder, manifest))
        yield
    finally:
        with suppress(OSError):  # Windows deletes the file on release instead
            (folder / LOCK).unlink()
        lock.release()
        if is_new:
            with suppress(OSError):  # only a folder that is still empty goes
                folder.rmdir()


@contextmanager
def writing_folder(folder: Path, manifest: Manifest) -> Iterator[Path]:
    """Yield a folder to write files in, then move them to the claimed `folder`, the manifest last.

    A file that has appeared since the claim is left alone.
    """
    staging = folder / STAGING
    ours = _own_files(folder, manifest)
    if not (folder / MANIFEST).exists():
        _delete(folder, ours)  # a killed run had begun to move them in
    shutil.rmtree(staging, ignore_errors=True)
    staging.mkdir(parents=True)
    try:
        yield staging
        files = {path.name: file_hash(path) for path in sorted(staging.iterdir())}
        present = {name for name in [*files, MANIFEST] if (folder / name).exists()}
        _refuse_any(folder, present - ours)
        versions = {"python": platform.python_version()}
        versions |= {library: version(library) for library in LIBRARIES}
        saved = {"format_version": FORMAT_VERSION, "versions": versions, **manifest, "files": files}
        text = json.dumps(saved, indent=2, default=str)
        (staging / MANIFEST).write_text(text + "\n", encoding="utf-8")
    except BaseException:
        shutil.rmtree(staging, ignore_errors=True)
        raise
    (folder / MANIFEST).unlink(missing_ok=True)
    _delete(folder, ours)
    for name in [*files, MANIFEST]:
        (staging / name).replace(folder / name)
    staging.rmdir()


def read_manifest(folder: Path) -> dict[str, Any]:
    """The manifest of a finished run."""
    manifest = _manifest_or_none(folder / MANIFEST)
    if manifest is None:
        raise InputError(f"{folder} is not a finished peermap run: it has no valid {MANIFEST}.")
    if manifest["format_version"] not in range(1, FORMAT_VERSION + 1):
        raise InputError(
            f"{folder} has format version {manifest['format_version']}, and this peermap reads "
            f"versions up to {FORMAT_VERSION}. Upgrade peermap."
        )
    return manifest


def file_hash(path: Path) -> str:
    """SHA-256 of a file."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _own_files(folder: Path, manifest: Manifest) -> set[str]:
    """The files that this run wrote before, or had begun to move in, and that are untouched."""
    for path in (folder / MANIFEST, folder / STAGING / MANIFEST):
        if saved := _manifest_or_none(path):
            if saved["run"] != manifest["run"]:
                raise InputError(
                    f"{folder} holds another run, with other data or settings. {ADVICE}"
                )
            hashes = saved["files"] | {MANIFEST: file_hash(path)}
            present = [file for file in folder.iterdir() if file.is_file() and file.name in hashes]
            return {file.name for file in present if file_hash(file) == hashes[file.name]}
    return set()


def _refuse_any(folder: Path, foreign: set[str]) -> None:
    if foreign:
        raise InputError(
            f"{folder} holds something else: {min(foreign)} is not as this run wrote it. {ADVICE}"
        )


def _delete(folder: Path, names: set[str]) -> None:
    for name in names:
        (folder / name).unlink(missing_ok=True)


def _manifest_or_none(path: Path) -> dict[str, Any] | None:
    try:
        manifest = json.loads(path.read_text(encoding="utf-8"))
    except (OSError, ValueError):
        return None
    needed = {"format_version", "command", "run", "files"}
    is_whole = isinstance(manifest, dict) and needed <= manifest.keys()
    return manifest if is_whole and isinstance(manifest["files"], dict) else None
