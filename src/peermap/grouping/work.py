"""How much work it is to classify companies."""

from peermap.engine.candidates import Grid
from peermap.engine.duration import Work, grid_seconds
from peermap.grouping.classifier import MOST_GROUPS_TRIED
from peermap.grouping.fitting import usual_counts
from peermap.registry.method import Method

ADVICE = "Fewer `n_groups`, `perplexities` or `restarts` shorten it."
# Preparing the returns, and naming and describing the groups: for a company, and for a pair.
DESCRIBING = 4e-4
DESCRIBING_A_PAIR = 1e-7


def classification_work(method: Method, n_companies: int, n_dates: int = 1) -> Work:
    """Choosing among the method's candidates and forming the winner, on each of some dates."""
    counts = method.counts or tuple(usual_counts(n_companies, MOST_GROUPS_TRIED))
    grid = Grid(method.embedders, method.clusterers, counts, method.restarts)
    winner = Grid(grid.embedders[:1], grid.clusterers[:1], counts[-1:], method.restarts)
    describing = DESCRIBING * n_companies + DESCRIBING_A_PAIR * n_companies**2
    work = Work(alone=n_dates * (grid_seconds(winner, n_companies) + describing), advice=ADVICE)
    if len(grid.embedders) > 1:  # each map is a task
        return work.plus(shared=n_dates * grid_seconds(grid, n_companies))
    if len(counts) > 1 or len(grid.clusterers) > 1:
        return work.plus(alone=n_dates * grid_seconds(grid, n_companies))
    return work
