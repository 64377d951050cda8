"""Whatever is registered, so that a new method is tested without being listed."""

import peermap
from peermap.registry import make

REGISTERED = peermap.plugins()
BUILT_IN = REGISTERED[REGISTERED["origin"].str.startswith("peermap ")]


def built_in(kind):
    return [make(kind, name) for name in BUILT_IN.loc[BUILT_IN["kind"] == kind, "name"]]
