"""A workbook whose formulas give one company's value from its comparable companies.

The formulas are the steps of `valuation.arithmetic`. Each is saved with its result, for viewers
that do not calculate.
"""

from dataclasses import dataclass
from pathlib import Path

import pandas as pd
from xlsxwriter import Workbook
from xlsxwriter.utility import xl_range_abs, xl_rowcol_to_cell

from peermap.objectives.valuation import MIN_PEERS
from peermap.valuation.adjustments import ADJUSTMENTS
from peermap.valuation.arithmetic import LEAST_EQUITY
from peermap.valuation.explanation import QUARTILES, Explanation

MULTIPLE = '0.00"x"'
FACTOR = "0.00"
PERCENT = "0.0%"
# Whole units for large amounts, and decimals where the figures are in millions.
AMOUNT = "[>=1000]#,##0;[<=-1000]-#,##0;0.00"
# Empty rows of the table, for the analyst's own peers.
SPARE_ROWS = 3
FIRST_PEER_ROW = 4
GUIDE = "Blue cells are inputs. Black cells are formulas."


class Sheet:
    """A worksheet. Text is only ever written as text, so a name cannot become a formula."""

    def __init__(self, book: Workbook, name: str, title: str, guide: str) -> None:
        self.book = book
        self.name = name
        self.cells = book.add_worksheet(name)
        self.cells.hide_gridlines(2)
        self.cells.set_landscape()
        self.cells.fit_to_pages(1, 1)
        self.text(0, 0, title, bold=True, font_size=14)
        self.text(1, 0, guide, font_color="#595959")

    def text(self, row: int, column: int, words: str, **style: object) -> None:
        self.cells.write_string(row, column, words, self.book.add_format(style))

    def headings(self, row: int, names: list[str], n_left: int = 1) -> None:
        self.cells.set_row(row, 32)
        for column, name in enumerate(names):
            align = "left" if column < n_left else "right"
            style = {"bold": True, "bottom": 1, "text_wrap": True, "bg_color": "#EEF2F7"}
            self.text(row, column, name, align=align, **style)

    def input(self, row: int, column: int, number: float | None, shown: str) -> str:
        """Write a number, or leave room for one. Returns the cell's address."""
        style = self.book.add_format(
            {"num_format": shown, "font_color": "#0000FF", "bg_color": "#FFFBEB"}
        )
        if pd.isna(number):
            self.cells.write_blank(row, column, None, style)
        else:
            self.cells.write_number(row, column, number, style)
        return str(xl_rowcol_to_cell(row, column))

    def formula(
        self, row: int, column: int, text: str, result: float | None, shown: str, bold: bool = False
    ) -> str:
        """Write a formula with its result. Returns the cell's address."""
        style = self.book.add_format({"num_format": shown, "bold": bold, "align": "right"})
        self.cells.write_formula(row, column, f"={text}", style, "" if pd.isna(result) else result)
        return str(xl_rowcol_to_cell(row, column))

    def address(self, row: int, column: int) -> str:
        """A cell as another sheet names it."""
        return f"{self.name}!{xl_rowcol_to_cell(row, column)}"


@dataclass(frozen=True)
class Layout:
    """Where things are on the sheet of comparables."""

    n_rows: int
    n_drivers: int

    peer = 0
    weight = 3

    def multiple(self, driver: int) -> int:
        return self.weight + 1 + driver

    @property
    def market_cap(self) -> int:
        return self.multiple(self.n_drivers)

    @property
    def net_debt(self) -> int:
        return self.market_cap + 1

    def figure(self, driver: int) -> int:
        return self.net_debt + 1 + driver

    def span(self, column: int, first_row: int = FIRST_PEER_ROW) -> str:
        return str(xl_range_abs(first_row, column, first_row + self.n_rows - 1, column))


def write_workbook(explanation: Explanation, path: Path) -> None:
    """Write the sheets Value, Comparables and Adjustments."""
    layout = Layout(len(explanation.comparables) + SPARE_ROWS, len(explanation.drivers))
    title = f"{explanation.company} as of {explanation.as_of:%Y-%m-%d}"
    with Workbook(path) as book:
        value = Sheet(book, "Value", f"Value of {title}", GUIDE)
        comparables = Sheet(
            book,
            "Comparables",
            f"Comparable companies of {title}",
            f"{GUIDE} A weight of 0 drops a peer. An empty row takes a new one.",
        )
        adjustments = Sheet(
            book,
            "Adjustments",
            "From the multiples as traded to the multiples used",
            f"{GUIDE} A factor allows for how the company differs from a peer: 1 or empty is none.",
        )
        _write_comparables(comparables, explanation, layout)
        multiples = [
            _write_adjustments(adjustments, comparables, explanation, layout, position)
            for position in range(layout.n_drivers)
        ]
        _write_value(value, explanation, multiples)


def multiple_names(explanation: Explanation) -> list[str]:
    """Such as ``EV / ebitda`` and ``equity / earnings``."""
    tops = explanation.drivers["basis"].replace("enterprise", "EV")
    return list(tops + " / " + explanation.drivers["driver"])


def _blank_unless(condition: str, formula: str) -> str:
    return f'IF({condition},{formula},"")'


def _write_comparables(sheet: Sheet, explanation: Explanation, layout: Layout) -> None:
    drivers = explanation.drivers
    names = [*multiple_names(explanation), "Market cap", "Net debt", *drivers["driver"]]
    sheet.headings(FIRST_PEER_ROW - 1, ["Peer", "Name", "Why", "Weight", *names], n_left=3)
    sheet.cells.set_column(0, 0, 14)
    sheet.cells.set_column(1, 1, 36)
    sheet.cells.set_column(2, 2, 56)
    sheet.cells.set_column(layout.weight, layout.market_cap - 1, 11)
    sheet.cells.set_column(layout.market_cap, layout.figure(layout.n_drivers), 18)
    sheet.cells.freeze_panes(FIRST_PEER_ROW, 1)
    table = explanation.comparables.reindex(range(layout.n_rows))
    accounts = explanation.accounts.reset_index(drop=True).reindex(table.index)
    for place, peer in table.iterrows():
        row = FIRST_PEER_ROW + place
        sheet.cells.set_row(row, 32)
        for column, words in enumerate(peer[["peer", "name", "why"]].dropna()):
            sheet.text(row, column, words, text_wrap=True)
        weight = sheet.input(row, layout.weight, peer["weight"], PERCENT)
        cap = sheet.input(row, layout.market_cap, accounts["market_cap"][place], AMOUNT)
        debt = sheet.input(row, layout.net_debt, accounts["net_debt"][place], AMOUNT)
        for position, driver in enumerate(drivers.itertuples()):
            figure = sheet.input(
                row, layout.figure(position), accounts[driver.driver][place], AMOUNT
            )
            top = cap
            needs = f"{weight}>0,{cap}>0,{figure}>0"
            if driver.basis == "enterprise":
                top = f"({cap}+{debt})"
                needs += f",ISNUMBER({debt}),{top}>0"
            text = _blank_unless(f"AND({needs})", f"{top}/{figure}")
            sheet.formula(row, layout.multiple(position), text, peer[driver.driver], MULTIPLE)
    for quarter, name in enumerate(QUARTILES, start=1):
        row = FIRST_PEER_ROW + layout.n_rows + quarter - 1
        sheet.text(row, 0, name.capitalize(), bold=True)
        for position, result in enumerate(explanation.quartiles.loc[name]):
            column = layout.multiple(position)
            text = f'IFERROR(QUARTILE({layout.span(column)},{quarter}),"")'
            sheet.formula(row, column, text, result, MULTIPLE, bold=True)


def _write_adjustments(
    sheet: Sheet, comparables: Sheet, explanation: Explanation, layout: Layout, position: int
) -> str:
    """One driver's block. Returns the address of the multiple that it comes to."""
    driver = explanation.drivers.iloc[position]
    names = explanation.comparables["peer"].reindex(range(layout.n_rows))
    weights = explanation.comparables["weight"].reindex(names.index)
    peers = explanation.peers[explanation.peers["driver"] == driver["driver"]]
    peers = peers.set_index("peer").reindex(names).reset_index(drop=True)
    adjusted = peers["traded_multiple"] * peers[list(ADJUSTMENTS)].prod(axis=1)

    first = FIRST_PEER_ROW + position * (layout.n_rows + 6)
    below = first + layout.n_rows
    factors = [f"\N{MULTIPLICATION SIGN} {name}" for name in ADJUSTMENTS]
    steps = ["Adjusted", "Within the limits", "Weight", "Weight / multiple"]
    sheet.headings(
        first - 1, [multiple_names(explanation)[position], "As traded", *factors, *steps]
    )
    sheet.cells.set_column(0, 0, 24)
    sheet.cells.set_column(1, len(factors) + len(steps) + 1, 14)
    adjusted_at = 2 + len(factors)
    limited_at = adjusted_at + 1
    weight_at = adjusted_at + 2
    yield_at = adjusted_at + 3

    lower, upper = adjusted.quantile([0.25, 0.75])
    low = f"QUARTILE({layout.span(adjusted_at, first)},1)"
    high = f"QUARTILE({layout.span(adjusted_at, first)},3)"
    sheet.text(below, 0, "Lower limit: Q1 \N{MULTIPLICATION SIGN} Q1 / Q3")
    least = sheet.formula(
        below, adjusted_at, f'IFERROR({low}^2/{high},"")', lower**2 / upper, MULTIPLE
    )
    sheet.text(below + 1, 0, "Upper limit: Q3 \N{MULTIPLICATION SIGN} Q3 / Q1")
    most = sheet.formula(
        below + 1, adjusted_at, f'IFERROR({high}^2/{low},"")', upper**2 / lower, MULTIPLE
    )

    for place, peer in peers.iterrows():
        row = first + place
        source = FIRST_PEER_ROW + place
        name = names.fillna("")[place]
        sheet.cells.write_formula(row, 0, f'={comparables.address(source, 0)}&""', None, name)
        text = comparables.address(source, layout.multiple(position))
        traded = sheet.formula(row, 1, text, peer["traded_multiple"], MULTIPLE)
        cells = [sheet.input(row, 2 + n, peer[each], FACTOR) for n, each in enumerate(ADJUSTMENTS)]
        is_known = f"ISNUMBER({traded})"
        text = _blank_unless(is_known, f"PRODUCT({traded}:{cells[-1]})")
        own = sheet.formula(row, adjusted_at, text, adjusted[place], MULTIPLE)
        text = _blank_unless(is_known, f"MEDIAN({least},{own},{most})")
        used = sheet.formula(row, limited_at, text, peer["multiple"], MULTIPLE)
        share = weights.where(adjusted.notna())[place]
        text = _blank_unless(is_known, comparables.address(source, layout.weight))
        weight = sheet.formula(row, weight_at, text, share, PERCENT)
        text = _blank_unless(is_known, f"{weight}/{used}")
        sheet.formula(row, yield_at, text, share / peer["multiple"], "0.0000")

    n_peers = f'COUNTIF({comparables.name}!{layout.span(layout.weight)},">0")'
    is_enough = f"COUNT({layout.span(adjusted_at, first)})>=MAX(1,MIN({MIN_PEERS},{n_peers}))"
    mean = f"SUM({layout.span(weight_at, first)})/SUM({layout.span(yield_at, first)})"
    sheet.text(below + 2, 0, "Weighted harmonic mean", bold=True)
    text = _blank_unless(is_enough, mean)
    sheet.formula(below + 2, limited_at, text, driver["multiple"], MULTIPLE, bold=True)
    return sheet.address(below + 2, limited_at)


def _write_value(sheet: Sheet, explanation: Explanation, multiples: list[str]) -> None:
    sheet.cells.set_column(0, 0, 46)
    sheet.cells.set_column(1, max(3, len(multiples)), 20)
    first = 8
    labels = [
        "The company's figure",
        "\N{MULTIPLICATION SIGN} multiple used",
        "= enterprise or equity value",
        "\N{MINUS SIGN} net debt",
        f"= equity value (at least {LEAST_EQUITY:.0%} of enterprise value)",
        "Usual error on similar companies",
        "Counts (1 or 0)",
        "Precision: 1 / (error, magnified by debt)\N{SUPERSCRIPT TWO}",
        "Weight",
    ]
    sheet.headings(first - 1, ["From multiples to equity", *multiple_names(explanation)])
    for place, label in enumerate(labels):
        sheet.text(first + place, 0, label)

    below = first + len(labels) + 1
    on_enterprise = explanation.drivers["basis"] == "enterprise"
    inputs = {
        "Net debt": (explanation.drivers["net_debt"].where(on_enterprise).max(), AMOUNT),
        "Shares": (explanation.shares, AMOUNT),
        "Low end of the range, times the value": (explanation.low / explanation.value, MULTIPLE),
        "High end of the range, times the value": (explanation.high / explanation.value, MULTIPLE),
    }
    cells = []
    for place, (label, (number, shown)) in enumerate(inputs.items()):
        sheet.text(below + place, 0, label)
        cells.append(sheet.input(below + place, 1, number, shown))
    net_debt, shares, low, high = cells

    def across(place: int) -> str:
        return str(xl_range_abs(first + place, 1, first + place, len(multiples)))

    for column, driver in enumerate(explanation.drivers.itertuples(), start=1):
        figure = sheet.input(first, column, driver.figure, AMOUNT)
        multiple = sheet.formula(
            first + 1, column, multiples[column - 1], driver.multiple, MULTIPLE
        )
        is_known = f"AND(ISNUMBER({multiple}),{figure}>0)"
        total = driver.figure * driver.multiple
        text = _blank_unless(is_known, f"{figure}*{multiple}")
        gross = sheet.formula(first + 2, column, text, total, AMOUNT)
        bridge = net_debt if driver.basis == "enterprise" else "0"
        debt = sheet.formula(first + 3, column, bridge, driver.net_debt, AMOUNT)
        text = _blank_unless(is_known, f"MAX({gross}-{debt},{LEAST_EQUITY}*{gross})")
        equity = sheet.formula(first + 4, column, text, driver.value, AMOUNT, bold=True)
        error = sheet.input(first + 5, column, driver.usual_error, PERCENT)
        flag = int(driver.weight > 0)
        counts = sheet.input(first + 6, column, flag, "0")
        text = _blank_unless(is_known, f"{counts}/({error}*MAX({gross}/{equity},1))^2")
        result = flag / (driver.usual_error * max(total / driver.value, 1)) ** 2
        precision = sheet.formula(first + 7, column, text, result, FACTOR)
        text = _blank_unless(is_known, f"{precision}/SUM({across(7)})")
        sheet.formula(first + 8, column, text, driver.weight, PERCENT, bold=True)

    sheet.headings(3, ["", "Value", "Low (80% range)", "High (80% range)"])
    sheet.text(4, 0, "Equity", bold=True)
    sheet.text(5, 0, "Per share", bold=True)
    value = xl_rowcol_to_cell(4, 1)
    answers = {
        f"IF(SUM({across(8)})>0,SUMPRODUCT({across(4)},{across(8)}),NA())": explanation.value,
        _blank_unless(f"{low}>0", f"{value}*{low}"): explanation.low,
        _blank_unless(f"{high}>0", f"{value}*{high}"): explanation.high,
    }
    for column, (text, result) in enumerate(answers.items(), start=1):
        answer = sheet.formula(4, column, text, result, AMOUNT, bold=True)
        text = _blank_unless(f"AND({shares}>0,ISNUMBER({answer}))", f"{answer}/{shares}")
        sheet.formula(5, column, text, result / explanation.shares, AMOUNT, bold=True)

    sheet.text(below + len(inputs) + 1, 0, "Notes, as of the run", bold=True)
    for place, note in enumerate([*explanation.headlines(), *explanation.notes]):
        row = below + len(inputs) + 2 + place
        style = sheet.book.add_format({"text_wrap": True, "valign": "top"})
        sheet.cells.merge_range(row, 0, row, 3, "", style)
        sheet.cells.write_string(row, 0, note, style)
        sheet.cells.set_row(row, 15 * (1 + len(note) // 110))
