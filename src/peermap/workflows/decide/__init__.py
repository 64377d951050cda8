"""The decision engine for any model."""

from peermap.workflows.decide.result import Choice
from peermap.workflows.decide.run import decide

__all__ = ["Choice", "decide"]
