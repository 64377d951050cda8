"""How much data is read."""

from peermap.core.errors import InputError

MAX_BYTES = 2_000_000_000
MAX_CELLS = 250_000_000
TOP_ROWS = 100  # a header is looked for this far down


def check_size(size: int, limit: int = MAX_BYTES, unit: str = "bytes") -> None:
    """Refuse data that would exhaust memory."""
    if size > limit:
        raise InputError(
            f"The data is over the limit of {limit:,} {unit}. "
            "Keep only the companies, dates and columns that you need; Parquet is the most compact."
        )
