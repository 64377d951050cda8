"""Size limits, set above real use so that a mistaken input is refused at once."""

from peermap.core.errors import InputError

MAX_COMPANIES = 20_000


def check_company_count(n_companies: int) -> None:
    """Refuse a market whose company-by-company matrices would exhaust memory."""
    if n_companies > MAX_COMPANIES:
        raise InputError(
            f"{n_companies:,} companies is over the limit of {MAX_COMPANIES:,}. "
            "Narrow the universe, and check that dates and companies are not swapped."
        )


def largest_perplexity(n_companies: int) -> int:
    """The largest whole perplexity that t-SNE allows: it needs n - 1 >= 3 x perplexity."""
    return (n_companies - 1) // 3
