"""A readable and true name for each group, from its industries and its most typical members."""

from collections.abc import Mapping

import pandas as pd

from peermap.core.errors import InputError
from peermap.core.types import TableSource
from peermap.data.readers.columns import Choices
from peermap.data.readers.text_tables import text_table

MIXED = "Mixed"
SHOWN_BESIDE_AN_INDUSTRY = 2
SHOWN_ALONE = 3

Claim = tuple[str, set[str]]  # an industry, and a group's members in it


def name_groups(
    groups: pd.Series, typical: pd.Series, labels: pd.DataFrame | None, earlier: Mapping[str, str]
) -> dict[str, str]:
    """Name each group, as in ``Banks (JPM, BAC)`` or ``Mixed (TSLA, UBER, ABNB)``.

    Parameters
    ----------
    typical
        From company to a number that is higher for more typical members.
    labels
        Companies by industry levels, coarsest first.
    earlier
        The groups' last names. Each stays for as long as it is true.
    """
    claims = {} if labels is None else _industries_of_most(groups, labels)
    ranked = groups.loc[typical.sort_values(ascending=False, kind="stable").index]
    names = {}
    with_industry = set() if labels is None else set(labels.dropna(how="all").index)
    for group, index in ranked.index.groupby(ranked).items():
        members = index.tolist()
        # Each heading that is true of the group, with the members that may stand for it.
        headings = {
            industry: [member for member in members if member in its]
            for industry, its in claims.get(group, [])
        }
        n_shown = SHOWN_BESIDE_AN_INDUSTRY if headings else SHOWN_ALONE
        if not headings:
            # A group whose members mostly have no known industry is not known to be mixed.
            is_known = len(with_industry.intersection(members)) > len(members) / 2
            headings = {MIXED if is_known else "": members}
        heading, examples = next(iter(headings.items()))
        shown = ", ".join(examples[:n_shown])
        names[group] = f"{heading} ({shown})" if heading else shown
        if group in earlier and _is_true(earlier[group], headings):
            names[group] = earlier[group]
    return names


def read_names(source: TableSource | None) -> dict[str, str]:
    """The user's own names by code, from a mapping or a table with the columns code and name."""
    if source is None:
        return {}
    if isinstance(source, Mapping | pd.Series):
        return {str(code): str(name).strip() for code, name in source.items()}
    with text_table(source, Choices(id_column="code"), "^name$", required=["name"]) as found:
        if "name" not in found.rows:
            raise InputError("There is no column named name. Give the columns code and name.")
        table = found.rows[["company", "name"]].drop_duplicates().set_index("company")
        if table.index.has_duplicates:
            raise InputError(f"{table.index[table.index.duplicated()][0]} has two names. Keep one.")
    return table["name"].to_dict()


def _industries_of_most(groups: pd.Series, labels: pd.DataFrame) -> dict[str, list[Claim]]:
    """For each group, the labels that over half of its members have, the best match first."""
    sizes = groups.value_counts().to_dict()
    matches = []
    for _, level in labels.items():
        known = level.dropna().astype(str)
        companies = known.index.to_numpy()
        totals = known.value_counts().to_dict()
        for (group, label), rows in known.groupby([groups[known.index], known]).indices.items():
            if len(rows) > sizes[group] / 2:
                overlap = len(rows) / (sizes[group] + totals[label])
                matches.append((overlap, group, (label, set(companies[rows]))))
    claims: dict[str, list[Claim]] = {}
    for _, group, claim in sorted(matches, key=lambda match: -match[0]):
        claims.setdefault(group, []).append(claim)
    return claims


def _is_true(name: str, headings: Mapping[str, list[str]]) -> bool:
    """Whether a name has one of the headings, and lists only members that stand for it."""
    heading, _, shown = name.removesuffix(")").rpartition(" (")
    return heading in headings and set(shown.split(", ")) <= set(headings[heading])
