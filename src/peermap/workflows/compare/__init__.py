"""The scoreboard: methods and industry codes, formed on the past and scored on what followed."""

from peermap.workflows.compare.result import Comparison
from peermap.workflows.compare.run import compare

__all__ = ["Comparison", "compare"]
