"""Settings for a process that is ours alone: a command or a worker, never a user's Python."""

import atexit
import gc

# Python looks for garbage after every 700 new objects. Loading the libraries makes some 300,000.
OBJECTS_BETWEEN_COLLECTIONS = 500_000
# Just under the largest block from which glibc's malloc learns; see M_MMAP_THRESHOLD in mallopt(3).
LARGE_BLOCK = 31 * 2**20


def tune_process() -> None:
    """Spend less time on collecting garbage, and on asking the system for memory."""
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)  # Python would otherwise search every object again as it ends
    # Once so large a block has been freed, malloc keeps freed arrays' memory for the next ones.
    bytes(LARGE_BLOCK)
