"""Group companies by how their returns move, and measure what the groups are worth."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from peermap.clusterers.specc import Specc, specc

# Names load on first use, so that `peermap --help` does not wait for numba and pandas.
_NAMES = {
    "clusterers.specc": ["Specc", "specc"],
    "core.errors": ["DataWarning", "InputError", "PeermapError", "PluginError"],
    "data.company_tables": ["read_features", "read_industries"],
    "data.corrections": ["read_corrections"],
    "data.panel": ["read_panel", "read_returns"],
    "data.public": ["fetch"],
    "data.simulated": ["simulate_market"],
    "registry.hooks": ["hookimpl"],
    "registry": ["plugins", "register", "unregister"],
    "statistics.sharpe": ["sharpe_ratio"],
    "statistics.sharpe_tests": ["sharpe_difference"],
    "statistics.overfitting": ["deflated_sharpe_ratio", "overfitting_probability"],
    "workflows.classify": ["classify"],
    "workflows.compare": ["compare"],
    "workflows.decide": ["decide"],
    "workflows.estimator": ["PeerGroups"],
    "workflows.peers": ["peers"],
    "workflows.risk": ["latent_risk"],
    "workflows.study": ["backtest", "load_study", "replicate", "verify", "weights"],
    "workflows.value": ["value"],
}
_MODULE_OF = {name: module for module, names in _NAMES.items() for name in names}

__all__ = sorted(_MODULE_OF)


def __getattr__(name: str) -> Any:
    if name == "__version__":
        return import_module("importlib.metadata").version("peermap")
    if name not in _MODULE_OF:
        raise AttributeError(f"module 'peermap' has no attribute {name!r}")
    return getattr(import_module(f"peermap.{_MODULE_OF[name]}"), name)


def __dir__() -> list[str]:
    return list(__all__)
