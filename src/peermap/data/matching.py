"""Ids that two files spell differently."""

import re
from collections.abc import Iterable
from difflib import get_close_matches

from peermap.data.notes import listed

_SHOWN = 12


def _skeletons(name: str) -> list[str]:
    """An id without case, punctuation and leading zeros; then also without its exchange."""
    bare = re.sub(r"(?i)(\.[a-z]{1,2}| [a-z]{2}( equity)?)$|^([a-z]+:|@)", "", name)
    return [re.sub(r"[\W_]+", "", text).lstrip("0").casefold() for text in (name, bare)]


def unmatched_notes(ids: Iterable[str], companies: Iterable[str], what: str) -> list[str]:
    """List the `companies` that are not among the `ids` of the file `what`, with likely matches.

    Nothing is matched by guess: BRK.B and BRK-B stay two companies until the user renames one.
    """
    known, wanted = set(ids), set(companies)
    absent, spare = sorted(wanted - known), sorted(known - wanted)
    if not absent:
        return []
    alike = {_skeletons(name)[form]: name for form in (1, 0) for name in spare}
    likely = {
        name: alike[form] for name in absent for form in _skeletons(name)[::-1] if form in alike
    }
    for name in absent[:_SHOWN]:
        if name not in likely and (close := get_close_matches(name, spare, n=1, cutoff=0.85)):
            likely[name] = close[0]
    notes = [f"Companies that are not in the {what} ({len(absent):,}): {listed(absent, _SHOWN)}."]
    if likely:
        pairs = [f"{name} may be {other}" for name, other in sorted(likely.items())]
        notes.append(f"Likely matches in the {what}: {listed(pairs, _SHOWN)}. Spell them alike.")
    elif spare:
        notes.append(f"Ids that are only in the {what}: {listed(spare, _SHOWN)}.")
    return notes
