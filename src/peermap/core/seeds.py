"""Seeds derive from a root seed and a stable key, never from the order of work."""

import hashlib


def derive_seed(root: int, *key: str | int) -> int:
    """Return a seed for the piece of work named by `key`.

    It fits in 31 bits, so that R's ``set.seed`` and scikit-learn both accept it.
    """
    text = "\x1f".join(str(part) for part in (root, *key))
    return int.from_bytes(hashlib.sha256(text.encode()).digest()[:4]) >> 1
