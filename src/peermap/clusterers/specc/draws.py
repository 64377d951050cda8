"""R's random draws: ``set.seed`` and ``sample``.

A generator is an array holding the Mersenne Twister's 624 words and then its position, so that
compiled code can draw from it and a copy continues the same stream.
"""

import numpy as np

from peermap.core.compiled import kernel, subroutine
from peermap.core.protocols import Labels

WORDS = 624


def set_seed(seed: int) -> Labels:
    """The generator that R has after ``set.seed(seed)``."""
    multipliers = np.cumprod(np.full(51 + WORDS, 69069, dtype=np.uint32), dtype=np.uint32)
    # Step j of v <- 69069 v + 1 is 69069^j v + (69069^(j-1) + ... + 1), modulo 2^32.
    increments = np.cumsum(multipliers, dtype=np.uint32) - multipliers + np.uint32(1)
    steps = multipliers * np.uint32(seed % 2**32) + increments
    return np.append(steps[51:].astype(np.int64), WORDS)


@kernel()
def sample(generator: Labels, n: int, size: int) -> Labels:
    """R's ``sample(n, size)``, counted from 0."""
    pool = np.empty(n, np.int64)
    drawn = np.empty(size, np.int64)
    for item in range(n):
        pool[item] = item
    for turn in range(size):
        left = n - turn
        bits = 0
        while 1 << bits < left:
            bits += 1
        index = left
        while index >= left:
            index = 0
            for _ in range(bits // 16 + 1):
                index = index << 16 | _next_word(generator) >> 16
            index &= (1 << bits) - 1
        drawn[turn] = pool[index]
        pool[index] = pool[left - 1]
    return drawn


@subroutine()
def _next_word(generator: Labels) -> int:
    """One output of MT19937 (Matsumoto and Nishimura, 1998), twisting a word at a time."""
    at = generator[WORDS] % WORDS
    joined = generator[at] & 0x80000000 | generator[(at + 1) % WORDS] & 0x7FFFFFFF
    word = generator[(at + 397) % WORDS] ^ joined >> 1 ^ (joined & 1) * 0x9908B0DF
    generator[at] = word
    generator[WORDS] = at + 1
    word ^= word >> 11
    word ^= word << 7 & 0x9D2C5680
    word ^= word << 15 & 0xEFC60000
    return word ^ word >> 18
