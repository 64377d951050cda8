"""Spectral clustering as R's ``kernlab::specc`` does it, seed for seed."""

from peermap.clusterers.specc.api import Specc, SpeccResult, specc

__all__ = ["Specc", "SpeccResult", "specc"]
