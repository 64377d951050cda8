"""Lasting hierarchical codes: G03 holds G03.01, which holds G03.01.02."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from peermap.grouping.identity import match_groups


@dataclass(frozen=True, eq=False)
class Coding:
    """A date's codes.

    Attributes
    ----------
    levels
        Companies by levels, coarsest first.
    issued
        Every code that the scheme has ever used, oldest first. None is given to a second group.
    heirs
        From an earlier code to that of the group which carries it on. They differ where a group
        has moved to another parent.
    """

    levels: pd.DataFrame
    issued: tuple[str, ...]
    heirs: dict[str, str]


def level_names(n_levels: int) -> list[str]:
    """The columns of a table of levels."""
    return [f"level_{level}" for level in range(1, n_levels + 1)]


def top_code(number: int) -> str:
    """The letter stops a spreadsheet from reading a code as a number or a date."""
    return f"G{number:02d}"


def depth(code: str) -> int:
    """A code's level, from 1."""
    return code.count(".") + 1


def as_fitted(code: str) -> str:
    """A group's code before any merge gave it another parent: G03.01 for G05.03-01."""
    if "-" not in code:
        return code
    return "G" + ".".join(re.findall(r"\d+", code)[-depth(code) :])


def group_numbers(codes: pd.Series, issued: Sequence[str]) -> pd.Series:
    """Number one level's groups in the order in which their codes were issued."""
    level = depth(codes.iloc[0])
    alike = [code for code in issued if depth(code) == level]
    numbers = {code: number for number, code in enumerate(alike)}
    return codes.map({code: numbers[as_fitted(code)] for code in codes.unique()}).rename("group")


def names_by_number(codes: pd.Series, issued: Sequence[str], code_names: pd.Series) -> pd.Series:
    """From each of one level's `group_numbers` to its name."""
    return codes.map(code_names).groupby(group_numbers(codes, issued)).first().rename("name")


def give_codes(
    labels: pd.DataFrame, earlier: Sequence[pd.Series | None], issued: Sequence[str]
) -> Coding:
    """Code nested `labels` (companies, levels), carrying on each level's `earlier` codes.

    A group keeps its code while it keeps its parent. New codes go to the largest groups first.
    """
    used = dict.fromkeys(issued)
    heirs: dict[str, str] = {}
    levels = {}
    parents = pd.Series("", labels.index)
    for (name, groups), before in zip(labels.items(), earlier, strict=True):
        carried = {} if before is None else match_groups(groups, before)
        parent_of = parents.groupby(groups).first()
        codes = {}
        for group in groups.value_counts().index:
            code = carried.get(group)
            if code is None or code.rpartition(".")[0] != parent_of[group]:
                code = _first_free(parent_of[group], used)
            used[code] = None
            codes[group] = code
        heirs |= {old: codes[group] for group, old in carried.items()}
        parents = groups.map(codes)
        levels[name] = parents
    return Coding(pd.DataFrame(levels), tuple(used), heirs)


def _first_free(parent: str, used: dict[str, None]) -> str:
    if parent:
        candidates = (f"{parent}.{number:02d}" for number in range(1, len(used) + 2))
    else:
        candidates = (top_code(number) for number in range(len(used) + 1))
    return next(code for code in candidates if code not in used)
