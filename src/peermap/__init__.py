"""Group companies by how their returns move, and measure what the groups are worth."""

from importlib.metadata import version

import lazy_loader

__version__ = version("peermap")

# The names in __init__.pyi load at first use, so that `peermap --help` need not wait for pandas.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
