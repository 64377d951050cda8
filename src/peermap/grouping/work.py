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
# Searching for each further level: for a company, up to a number at which the search is cut short.
NESTING = 1.5e-3
MOST_COMPANIES_NESTED = 1000


def classification_work(
    method: Method, n_companies: int, n_dates: int = 1, n_levels: int = 1
) -> Work:
    """Choosing among the method's candidates and forming the winner, on each of some dates."""
    counts = method.counts or tuple(usual_counts(n_companies, MOST_GROUPS_TRIED))
    grid = Grid(method.embedders, method.clusterers, counts, method.restarts)
    winner = Grid(grid.embedders[:1], grid.clusterers[:1], counts[-1:], method.restarts)
    forming = grid_seconds(winner, n_companies)
    if winner.clusterers[0].can_nest:
        forming += (n_levels - 1) * NESTING * min(n_companies, MOST_COMPANIES_NESTED)
    describing = n_levels * (DESCRIBING * n_companies + DESCRIBING_A_PAIR * n_companies**2)
    work = Work(alone=n_dates * (forming + describing), advice=ADVICE)
    if len(counts) * len(grid.embedders) * len(grid.clusterers) == 1:
        return work
    # The dates come in turn, and each map is a task.
    choosing = n_dates * grid_seconds(grid, n_companies)
    return work.plus(shared=choosing, n_tasks=len(grid.embedders))
