# The public names. __init__.py loads each at first use.
from .clusterers.specc import Specc, SpeccResult, specc
from .core.errors import DataWarning, InputError, LongRunWarning, PeermapError, PluginError
from .core.protocols import (
    BatchedPortfolioModel,
    Benchmark,
    Clusterer,
    CompanyModel,
    Embedder,
    Objective,
    PortfolioModel,
)
from .covariances.estimator import GroupCovariance
from .data.corrections import Corrections, read_corrections
from .data.features import read_features
from .data.holdings import Holdings, read_holdings
from .data.industries import Industries, read_industries
from .data.membership import read_membership
from .data.panel import Panel, read_panel, read_returns
from .data.public import Fetched, fetch
from .data.readers.factors import read_factors
from .data.risk_free import read_risk_free
from .data.simulated import SimulatedMarket, simulate_market
from .decisions.result import Choice
from .grouping.comparison import Comparison
from .grouping.result import Classification
from .registry import plugins, register, unregister
from .registry.hooks import hookimpl
from .risk.result import LatentRisk
from .runs.result import Result
from .statistics.alphas import factor_alphas
from .statistics.multiple_tests import model_confidence_set, romano_wolf
from .statistics.overfitting import deflated_sharpe_ratio, overfitting_probability
from .statistics.sharpe import sharpe_ratio
from .statistics.sharpe_tests import SharpeDifference, sharpe_difference
from .statistics.verdict import Verdict
from .studies.joined import JoinedStudies
from .studies.portfolio import Portfolio
from .studies.result import Study
from .valuation.explanation import Explanation
from .valuation.result import Valuation
from .workflows.backtest import backtest, demo, replicate
from .workflows.classify import classify
from .workflows.compare import compare
from .workflows.decide import decide
from .workflows.estimator import PeerGroups
from .workflows.join import join_studies
from .workflows.loading import load_study
from .workflows.peers import peers
from .workflows.risk import latent_risk
from .workflows.value import value
from .workflows.verify import Verification, verify
from .workflows.weights import weights

__version__: str

__all__ = [
    "BatchedPortfolioModel",
    "Benchmark",
    "Choice",
    "Classification",
    "Clusterer",
    "CompanyModel",
    "Comparison",
    "Corrections",
    "DataWarning",
    "Embedder",
    "Explanation",
    "Fetched",
    "GroupCovariance",
    "Holdings",
    "Industries",
    "InputError",
    "JoinedStudies",
    "LatentRisk",
    "LongRunWarning",
    "Objective",
    "Panel",
    "PeerGroups",
    "PeermapError",
    "PluginError",
    "Portfolio",
    "PortfolioModel",
    "Result",
    "SharpeDifference",
    "SimulatedMarket",
    "Specc",
    "SpeccResult",
    "Study",
    "Valuation",
    "Verdict",
    "Verification",
    "backtest",
    "classify",
    "compare",
    "decide",
    "deflated_sharpe_ratio",
    "demo",
    "factor_alphas",
    "fetch",
    "hookimpl",
    "join_studies",
    "latent_risk",
    "load_study",
    "model_confidence_set",
    "overfitting_probability",
    "peers",
    "plugins",
    "read_corrections",
    "read_factors",
    "read_features",
    "read_holdings",
    "read_industries",
    "read_membership",
    "read_panel",
    "read_returns",
    "read_risk_free",
    "register",
    "replicate",
    "romano_wolf",
    "sharpe_difference",
    "sharpe_ratio",
    "simulate_market",
    "specc",
    "unregister",
    "value",
    "verify",
    "weights",
]
