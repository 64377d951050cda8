"""The built-in methods, registered as any other plugin is."""

from importlib import import_module

from peermap.registry.hooks import hookimpl


def _present(**names):
    found = {}
    for name, path in names.items():
        module, attribute = path.split(":")
        try:
            found[name.replace("_", "-")] = getattr(import_module(f"peermap.{module}"), attribute)
        except Exception:
            pass
    return found


@hookimpl
def peermap_embedders():
    return _present(
        tsne="embedders.tsne:TSNE",
        pca="embedders.pca:PCA",
        none="embedders.identity:Identity",
        autoencoder="embedders.autoencoder:Autoencoder",
    )


@hookimpl
def peermap_clusterers():
    return _present(
        specc="clusterers.specc:Specc",
        ward="clusterers.ward:Ward",
        kmeans="clusterers.kmeans:KMeans",
        consensus="clusterers.consensus:Consensus",
        comovement="clusterers.comovement:Comovement",
    )


@hookimpl
def peermap_benchmarks():
    return _present(
        industry="benchmarks.industry:IndustryCodes",
        trbc="benchmarks.industry:IndustryCodes",
        random="benchmarks.shuffled:RandomGroups",
    )


@hookimpl
def peermap_portfolio_models():
    return _present(
        tangency="portfolios.classic:Tangency",
        min_variance="portfolios.classic:MinimumVariance",
        equal_weight="portfolios.classic:EqualWeight",
        capped_tangency="portfolios.capped:CappedTangency",
        long_only="portfolios.long_only:LongOnly",
        shrinkage="portfolios.shrinkage:Shrinkage",
    )


@hookimpl
def peermap_objectives():
    return _present(
        sharpe="objectives.portfolio:SharpeRatio",
        min_variance="objectives.portfolio:LowVariance",
        peer_r2="objectives.comovement:PeerR2",
        valuation_mse="objectives.valuation:MeanSquaredError",
        valuation_median="objectives.valuation:MedianAbsoluteError",
    )
