"""t-SNE as openTSNE runs it, with none of Rtsne's choices."""

from dataclasses import dataclass

import numpy as np

from peermap.core.protocols import Floats
from peermap.embedders.tsne import check_at_least_one, check_perplexity_fits


@dataclass(frozen=True)
class OpenTSNE:
    """t-SNE by openTSNE's own optimiser, with its own defaults.

    For openTSNE's other settings, pass an ``openTSNE.TSNE(...)`` object as the embedder.

    Parameters
    ----------
    perplexity
        Roughly, how many neighbours each company attends to. It needs
        ``companies - 1 >= 3 * perplexity``, and is never lowered to fit.
    """

    perplexity: float = 30.0

    def __post_init__(self) -> None:
        check_at_least_one(self.perplexity, "perplexity")

    def check(self, n_companies: int) -> None:
        """Raise `InputError` if there are too few companies for the perplexity, or too many."""
        check_perplexity_fits(self.perplexity, n_companies)

    def expected_seconds(self, n_companies: int) -> float:
        """About how long one map takes."""
        return 4e-3 * n_companies

    def embed(self, features: Floats, *, seed: int) -> Floats:
        """Map (companies, features) to (companies, 2)."""
        import openTSNE

        self.check(len(features))
        optimiser = openTSNE.TSNE(perplexity=self.perplexity, random_state=seed)
        return np.array(optimiser.fit(features))
