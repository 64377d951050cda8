"""Valuing companies from their peers' multiples."""

from peermap.workflows.value.result import Explanation, Valuation
from peermap.workflows.value.run import value

__all__ = ["Explanation", "Valuation", "value"]
