"""The files of a source, each of which may be one company that goes by the file's name."""

import re
from dataclasses import replace

import pandas as pd

from peermap.core.errors import InputError
from peermap.core.types import TableSource
from peermap.data.notes import Note, flag
from peermap.data.readers import vendors
from peermap.data.readers.cells import pick_sheet
from peermap.data.readers.columns import Choices
from peermap.data.readers.files import list_files, read_sheets, stem
from peermap.data.readers.headers import has_dates
from peermap.data.readers.layouts import Quotes, read_layout
from peermap.data.readers.refusals import NoRowsError, naming
from peermap.data.readers.values import key

_BLOOMBERG_ID = re.compile(r".+ [A-Z]{2} Equity")


def read_files(source: TableSource, choices: Choices) -> tuple[list[Quotes], list[Note]]:
    """The quotes in a file, or in each file of a folder or archive."""
    files = list_files(source)
    if not files:
        raise InputError("There are no data files in it.")
    # A folder that keeps prices beside other tables is not a folder of companies.
    main = [name for name in files if key(stem(name)) in ("prices", "returns")]
    notes = []
    if len(files) > 1 and len(main) == 1:
        files = {main[0]: files[main[0]]}
        notes.append(Note(f"Read only {main[0]}"))
    several = len(files) > 1
    ids = dict(zip(files, _ids_of_files([stem(name) for name in files]), strict=True))
    parts = {}
    empty = []
    for name, get_bytes in files.items():
        try:
            with naming(name if several else ""):
                sheet_name, cells = pick_sheet(read_sheets(get_bytes), choices.sheet, has_dates)
                parts[name], file_notes = read_layout(cells, ids[name], choices)
        except NoRowsError:
            if not several:
                raise
            empty.append(name)
            continue
        for note in file_notes:
            if several and note.items:  # rows and columns mean little without their file
                notes.append(replace(note, text=f"{name}: {note.text}"))
            else:
                notes.append(note)
        if sheet_name:
            notes.append(Note(f"Read the table named {sheet_name}"))
    if not parts:
        raise InputError("None of its files has data rows.")
    if several:
        notes.insert(0, Note(f"Joined {len(parts):,} files by date"))
    notes += flag("Skipped files without data rows", empty)
    return _named_by_file(parts, ids), list(dict.fromkeys(notes))


def _named_by_file(parts: dict[str, list[Quotes]], ids: dict[str, str]) -> list[Quotes]:
    """If every file has one column, under one name, then that name is no company's."""
    every = [quotes for in_file in parts.values() for quotes in in_file]
    if len(parts) == 1 or any(quotes.long for quotes in every):
        return every
    if len({company for quotes in every for company in quotes.ids}) != 1:
        return every
    return [
        replace(quotes, ids=pd.Series([ids[name]]))
        for name, in_file in parts.items()
        for quotes in in_file
    ]


def _ids_of_files(stems: list[str]) -> list[str]:
    """File names as ids, less the words that all share: ``KO Historical Data`` gives ``KO``."""
    stooq = {name: re.fullmatch(vendors.STOOQ_FILE_NAME, name) for name in stems}
    tickers = {name: match[1].upper() for name, match in stooq.items() if match}
    if tickers:
        return [tickers.get(name, name) for name in stems]
    if len(set(stems)) < 2 or all(map(_BLOOMBERG_ID.fullmatch, stems)):
        return stems
    pieces = [re.split(r"([ _]+)", name) for name in stems]  # words, and the gaps between them
    for end in (0, -1):
        while all(len(each) > 1 and each[end] == pieces[0][end] for each in pieces):
            if pieces[0][end].isupper():  # part of an id, such as an exchange
                break
            for each in pieces:
                each.pop(end)  # the word
                each.pop(end)  # and the gap beside it
    ids = ["".join(each) for each in pieces]
    # What is left of stock_1 and stock_a is no id.
    if all(re.search(r"[A-Z]|\d{4}", company) for company in ids):
        return ids
    return stems
