"""Groups of companies as of a date."""

from peermap.workflows.classify.result import Classification
from peermap.workflows.classify.run import classify

__all__ = ["Classification", "classify"]
