"""Walk-forward studies: the paper's, one with safe defaults, and what is done with them."""

from peermap.workflows.study.run import backtest, demo, replicate
from peermap.workflows.study.storage import load_study
from peermap.workflows.study.today import weights
from peermap.workflows.study.verification import verify

__all__ = ["backtest", "demo", "load_study", "replicate", "verify", "weights"]
