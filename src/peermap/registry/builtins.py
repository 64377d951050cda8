"""The built-in methods, registered as any other plugin is.

Each is given by its address, so that a run imports only those that it uses.
"""

from peermap.registry.hooks import hookimpl


@hookimpl
def peermap_embedders() -> dict[str, str]:
    return {
        "tsne": "peermap.embedders.tsne:TSNE",
        "opentsne": "peermap.embedders.opentsne:OpenTSNE",
        "pca": "peermap.embedders.pca:PCA",
        "none": "peermap.embedders.identity:Identity",
        "autoencoder": "peermap.embedders.autoencoder:Autoencoder",
    }


@hookimpl
def peermap_clusterers() -> dict[str, str]:
    return {
        "specc": "peermap.clusterers.specc:Specc",
        "ward": "peermap.clusterers.ward:Ward",
        "kmeans": "peermap.clusterers.kmeans:KMeans",
        "consensus": "peermap.clusterers.consensus:Consensus",
        "comovement": "peermap.clusterers.comovement:Comovement",
    }


@hookimpl
def peermap_benchmarks() -> dict[str, str]:
    return {
        "industry": "peermap.benchmarks.industry:IndustryCodes",
        "trbc": "peermap.benchmarks.industry:IndustryCodes",
        "random": "peermap.benchmarks.shuffled:RandomGroups",
    }


@hookimpl
def peermap_portfolio_models() -> dict[str, str]:
    return {
        "least-variance": "peermap.portfolios.least_variance:LeastVariance",
        "value-weighted": "peermap.portfolios.value_weighted:ValueWeighted",
        "tangency": "peermap.portfolios.classic:Tangency",
        "min-variance": "peermap.portfolios.classic:MinimumVariance",
        "target-return": "peermap.portfolios.target_return:TargetReturn",
        "equal-weight": "peermap.portfolios.classic:EqualWeight",
        "capped-tangency": "peermap.portfolios.capped:CappedTangency",
        "long-only": "peermap.portfolios.long_only:LongOnly",
        "shrinkage": "peermap.portfolios.shrinkage:Shrinkage",
    }


@hookimpl
def peermap_objectives() -> dict[str, str]:
    return {
        "sharpe": "peermap.objectives.portfolio:SharpeRatio",
        "min-variance": "peermap.objectives.portfolio:LowVariance",
        "peer-r2": "peermap.objectives.comovement:PeerR2",
        "silhouette": "peermap.objectives.comovement:Silhouette",
        "valuation-mse": "peermap.objectives.valuation:MeanSquaredError",
        "valuation-median": "peermap.objectives.valuation:MedianAbsoluteError",
    }
