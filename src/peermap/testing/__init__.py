"""Conformance checks for plugin authors. Hypothesis strategies are in `.strategies`."""

from peermap.testing.checks import check_plugin
from peermap.testing.purity import ConformanceError

__all__ = ["ConformanceError", "check_plugin"]
