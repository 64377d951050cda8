"""The embedder that changes nothing."""

from dataclasses import dataclass

from peermap.core.protocols import Floats


@dataclass(frozen=True)
class Identity:
    """No map: cluster the features themselves."""

    def embed(self, features: Floats, *, seed: int) -> Floats:
        return features
