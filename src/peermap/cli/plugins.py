"""peermap plugins"""

from peermap.cli.console import say, show_table
from peermap.core.errors import PluginError


def plugins() -> None:
    """List the registered embedders, clusterers, benchmarks, models and objectives."""
    from peermap import registry

    show_table(registry.plugins())
    catalogue = registry.load_catalogue()
    say(*catalogue.load_failures)
    if catalogue.mistakes:
        raise PluginError("\n".join(catalogue.mistakes))
