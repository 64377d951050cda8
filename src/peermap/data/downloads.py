"""Downloads over one connection, which wait out a busy server and are kept only when whole."""

import hashlib
import tempfile
from pathlib import Path

import requests
from requests.adapters import HTTPAdapter
from urllib3 import Retry

from peermap.core.errors import InputError

LONGEST_WAIT = 300  # seconds, whatever a server asks for
SILENCE_LIMIT = 60  # seconds without a byte


def open_session() -> requests.Session:
    """A session that honours Retry-After, and else waits twice as long after each refusal."""
    retry = Retry(
        total=8,
        connect=1,
        read=2,
        other=0,
        backoff_factor=1,
        retry_after_max=LONGEST_WAIT,
        status_forcelist=(429, 500, 502, 503, 504),
    )
    session = requests.Session()
    for scheme in ("http://", "https://"):
        session.mount(scheme, HTTPAdapter(max_retries=retry))
    return session


def download(session: requests.Session, url: str, sha256: str, path: Path) -> None:
    """Save a file that has this hash, unless it is there already."""
    if path.exists() and hashlib.sha256(path.read_bytes()).hexdigest() == sha256:
        return
    try:
        response = session.get(url, timeout=SILENCE_LIMIT)
        response.raise_for_status()
    except requests.RequestException as error:
        raise InputError(
            f"Cannot download {url} ({error}). Check the connection, or set PEERMAP_MIRROR, and "
            "try again: the files that did arrive are kept."
        ) from None
    if hashlib.sha256(response.content).hexdigest() != sha256:
        raise InputError(f"{url} does not have its pinned SHA256 hash, so nothing of it was kept.")
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent) as folder:
        draft = Path(folder, path.name)
        draft.write_bytes(response.content)
        draft.replace(path)
