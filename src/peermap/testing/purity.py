"""What every kind of plugin owes: an answer that depends on its arguments alone."""

import pickle
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from copy import deepcopy
from dataclasses import replace

import joblib
import numpy as np
import pandas as pd

from peermap.core.errors import PluginError
from peermap.core.plugin import BrokenContractError, Plugin
from peermap.data.simulated import SimulatedMarket


class ConformanceError(AssertionError):
    """A plugin does not keep the contract of its hook.

    It is an `AssertionError`, so a test runner reports it as a failed test.

    Parameters
    ----------
    message
        Names the plugin and its fault.

    Examples
    --------
    >>> from peermap.testing import ConformanceError, check_plugin
    >>> class HalfInvested:
    ...     def weights(self, returns):
    ...         return [0.5 / returns.shape[1]] * returns.shape[1]
    >>> try:
    ...     check_plugin("model", HalfInvested())
    ... except ConformanceError as error:
    ...     print(error)
    The model 'HalfInvested' (your own object) returned weights that sum to 0.5, not 1.
    """


def require(condition: object, plugin: Plugin, fault: str) -> None:
    """Blame `plugin` for `fault` unless `condition` holds."""
    if not condition:
        raise ConformanceError(f"{plugin} {fault}")


@contextmanager
def may_refuse() -> Iterator[None]:
    """A plugin may refuse hard input, but it must not answer in the wrong form."""
    try:
        yield
    except BrokenContractError:
        raise
    except PluginError:
        pass


def halves(market: SimulatedMarket) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The early and the late half of the returns: two unrelated inputs of one shape."""
    middle = len(market.returns) // 2
    return market.returns[:middle], market.returns[middle : 2 * middle]


def as_in_a_worker(plugin: Plugin) -> Plugin:
    """The copy of the plugin that a worker process would get."""
    try:
        # Workers use cloudpickle, which also takes lambdas and classes defined in a notebook.
        sent = joblib.wrap_non_picklable_objects(plugin.instance, keep_wrapper=False)
        return replace(plugin, instance=pickle.loads(pickle.dumps(sent)))
    except Exception as error:
        raise ConformanceError(
            f"{plugin} does not pickle, so it cannot be sent to workers: {error}. Keep locks, "
            "connections and open files out of its attributes."
        ) from error


def check_purity(
    plugin: Plugin, method: str, arguments: tuple, other_arguments: tuple, **keywords: object
) -> None:
    """Check that a method leaves its arguments alone, repeats itself and remembers nothing."""

    def call(copy: Plugin, given: tuple) -> object:
        handed = deepcopy(given)
        named = deepcopy(keywords)
        with plugin.blamed():
            answer = getattr(copy.instance, method)(*handed, **named)
        is_untouched = _is_same((handed, named), (given, keywords))
        require(is_untouched, plugin, f"modifies the arguments of `{method}`.")
        return deepcopy(answer)

    first = call(as_in_a_worker(plugin), arguments)
    require(
        _is_same(call(as_in_a_worker(plugin), arguments), first),
        plugin,
        f"is not deterministic: `{method}` gave two answers for the same arguments. "
        "Draw random numbers only from the seed that is passed in.",
    )
    used = as_in_a_worker(plugin)
    call(used, other_arguments)
    require(
        _is_same(call(used, arguments), first),
        plugin,
        f"carries state from one call of `{method}` to the next. Calls come in any order, "
        "so an earlier one may have seen later days: that is look-ahead.",
    )


def _is_same(one: object, other: object) -> bool:
    if isinstance(one, Mapping) and isinstance(other, Mapping):
        return list(one) == list(other) and all(_is_same(one[key], other[key]) for key in one)
    if isinstance(one, tuple) and isinstance(other, tuple):
        return all(map(_is_same, one, other))
    if isinstance(one, pd.Timestamp):
        return one == other
    if isinstance(one, pd.DataFrame | pd.Series):
        return one.equals(other)
    return np.array_equal(np.asarray(one, float), np.asarray(other, float), equal_nan=True)
