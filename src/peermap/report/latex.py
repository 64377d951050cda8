"""Tables of text in LaTeX."""

from collections.abc import Callable
from pathlib import Path

import pandas as pd

# A float cannot run over a page.
ROWS_ON_A_PAGE = 50
LATEX_ESCAPES = str.maketrans(
    {character: "\\" + character for character in "&%$#_{}"}
    | {character: f"{{{character}}}" for character in "[]*"}  # special after a row's end
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
    }
    | dict.fromkeys(map(chr, range(32)), " ")
)


def latex_attachment(
    table: pd.DataFrame, caption: str, text_columns: int = 1
) -> Callable[[Path], object]:
    """What writes a `latex_float` to a file."""
    return lambda path: path.write_text(latex_float(table, caption, text_columns), encoding="utf-8")


def latex_float(table: pd.DataFrame, caption: str, text_columns: int) -> str:
    """A table with its caption. The columns after the first `text_columns` hold numbers."""
    columns = "{@{}" + "l" * text_columns + "r" * (table.shape[1] - text_columns) + "@{}}"
    caption = rf"\caption{{{caption.translate(LATEX_ESCAPES)}}}"
    spacing = r"\setlength{\tabcolsep}{2.5pt}"
    size = r"\footnotesize" if table.shape[1] <= 8 else r"\scriptsize"
    head = [r"\toprule", " & ".join(map(_latex_heading, table.columns)) + r" \\", r"\midrule"]
    body = []
    for row in table.to_numpy():
        cells = [cell.translate(LATEX_ESCAPES) for cell in row]
        numbers = [cell.replace("-", "$-$") for cell in cells[text_columns:]]
        body.append(" & ".join([*cells[:text_columns], *numbers]) + r" \\")
    if len(table) > ROWS_ON_A_PAGE:
        lines = [
            r"% Needs \usepackage{booktabs,longtable}.",
            r"\begingroup" + spacing + size,
            r"\begin{longtable}" + columns,
            caption + r" \\",
            *head,
            r"\endfirsthead",
            *head,
            r"\endhead",
            *body,
            r"\bottomrule",
            r"\end{longtable}\endgroup",
        ]
    else:
        lines = [
            r"% Needs \usepackage{booktabs}.",
            r"\begin{table}",
            caption + r"\smallskip",
            r"\centering" + spacing,
            size,
            r"\begin{tabular}" + columns,
            *head,
            *body,
            r"\bottomrule",
            r"\end{tabular}",
            r"\end{table}",
        ]
    return "\n".join([*lines, ""])


def _latex_heading(title: str) -> str:
    """Two lines keep the table within a page's width."""
    if " (" in title:
        first, *bracketed = title.split(" (")
        lines = [first, *(f"({rest}" for rest in bracketed)]
    else:
        lines = title.split(" ")
    escaped = [line.translate(LATEX_ESCAPES) for line in lines]
    return r"\shortstack[r]{" + r"\\".join(rf"\strut {line}" for line in escaped) + "}"
