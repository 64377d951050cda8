"""The embedder that changes nothing."""

from dataclasses import dataclass
from typing import ClassVar

from peermap.core.protocols import Floats


@dataclass(frozen=True)
class Identity:
    """No map: cluster the features themselves."""

    keeps_columns: ClassVar[bool] = True

    def embed(self, features: Floats, *, seed: int) -> Floats:
        return features
