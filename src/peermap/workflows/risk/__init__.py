"""Latent risk: factors fitted on a formation window and applied unchanged to the next block."""

from peermap.workflows.risk.result import LatentRisk
from peermap.workflows.risk.run import latent_risk

__all__ = ["LatentRisk", "latent_risk"]
