"""Turning names and objects into checked plugins. Only this package imports pluggy."""

from peermap.registry.catalogue import load_catalogue, register, unregister
from peermap.registry.making import Maker, make, plugins

__all__ = ["Maker", "load_catalogue", "make", "plugins", "register", "unregister"]
