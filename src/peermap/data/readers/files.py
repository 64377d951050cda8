"""Files, folders and archives to grids of cells. A format's library loads only for its files."""

import bz2
import gzip
import io
import lzma
import os
import re
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path, PurePath

import pandas as pd
import pyarrow as pa

from peermap.core.errors import InputError
from peermap.data.readers.cells import Cells, frame_cells
from peermap.data.readers.limits import MAX_BYTES, MAX_CELLS, check_size

_SUFFIXES = r"\.(csv|tsv|txt|dat|xls[xmb]?|ods|parquet|pq|feather|dta|rda|rdata|rds)"
_PACKED = r"\.(gz|bz2|xz|zip)"
_OPENERS: dict[bytes, Callable[[io.BytesIO], io.BufferedIOBase]] = {
    b"\x1f\x8b": gzip.open,
    b"BZh": bz2.open,
    b"\xfd7zXZ": lzma.open,
}


@contextmanager
def _library_errors() -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except Exception as error:  # each library has its own errors for a damaged file
        raise InputError(f"The file is damaged or cannot be opened ({error}).") from None


def stem(name: str) -> str:
    """A file's name without its format: ``BRK.B.csv.gz`` gives ``BRK.B``."""
    return re.sub(f"(?i)({_SUFFIXES})?({_PACKED})?$", "", PurePath(name).name)


def _is_data_file(name: PurePath) -> bool:
    aside = (".", "~$", "__macosx", "readme", "license", "licence")
    is_aside = any(part.lower().startswith(aside) for part in name.parts)
    return not is_aside and stem(name.name) != name.name


def list_files(source: object) -> dict[str, Callable[[], bytes]]:
    """The file, or the files of a folder or zip archive, each with a way to get its bytes."""
    if not isinstance(source, str | os.PathLike):
        raise InputError("Expected the path of a file or folder, or a pandas table.")
    with _library_errors():
        path = Path(source).expanduser()
        if not str(source) or not path.exists():
            raise InputError("There is no such file or folder.")
        if path.is_dir():
            paths = {str(file.relative_to(path)): file for file in sorted(path.rglob("*"))}
            paths = {n: p for n, p in paths.items() if p.is_file() and _is_data_file(PurePath(n))}
        elif path.suffix.lower() == ".zip":
            check_size(path.stat().st_size)
            archive = zipfile.ZipFile(io.BytesIO(path.read_bytes()))
            members = [m for m in archive.infolist() if _is_data_file(PurePath(m.filename))]
            check_size(sum(member.file_size for member in members))
            return {member.filename: partial(archive.read, member) for member in members}
        else:
            paths = {path.name: path}
        check_size(sum(file.stat().st_size for file in paths.values()))
    return {name: file.read_bytes for name, file in paths.items()}


def read_sheets(get_bytes: Callable[[], bytes]) -> dict[str, Cells]:
    """The sheets or objects of one file, by name. Its first bytes tell the format."""
    with _library_errors():
        data = get_bytes()
        for magic, opener in _OPENERS.items():
            if data.startswith(magic):
                data = opener(io.BytesIO(data)).read(MAX_BYTES + 1)
                check_size(len(data))
        if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
            return _workbook(data)
        if data.startswith((b"RDX", b"RDA2", b"RDA3", b"X\n\0", b"A\n2\n", b"A\n3\n")):
            from peermap.data.readers.r_files import read_r_tables

            return {name: frame_cells(table) for name, table in read_r_tables(data).items()}
        if data.startswith(b"PAR1"):
            return {"": frame_cells(_parquet(data))}
        if data.startswith(b"ARROW1"):
            return {"": frame_cells(_feather(data))}
        if data.startswith(b"<stata_dta>"):
            return {"": frame_cells(pd.read_stata(io.BytesIO(data)))}
        from peermap.data.readers.delimited import split_text

        return {"": split_text(data)}


def _parquet(data: bytes) -> pd.DataFrame:
    import pyarrow.parquet

    file = pyarrow.parquet.ParquetFile(pa.BufferReader(data))
    check_size(file.metadata.num_rows * file.metadata.num_columns, MAX_CELLS, "cells")
    return file.read().to_pandas()


def _feather(data: bytes) -> pd.DataFrame:
    import pyarrow.dataset

    # The file's own records give its size before any column is unpacked.
    file = pyarrow.dataset.IpcFileFormat().make_fragment(pa.py_buffer(data))
    check_size(file.count_rows() * len(file.physical_schema), MAX_CELLS, "cells")
    return pd.read_feather(io.BytesIO(data))


def _workbook(data: bytes) -> dict[str, Cells]:
    from python_calamine import CalamineWorkbook, SheetTypeEnum

    is_excel = True
    if data.startswith(b"PK"):  # a zip archive, as all but the old .xls are
        parts = zipfile.ZipFile(io.BytesIO(data)).infolist()
        check_size(sum(part.file_size for part in parts))
        is_excel = all(part.filename != "content.xml" for part in parts)  # and not OpenDocument
    book = CalamineWorkbook.from_filelike(io.BytesIO(data))
    sheets = {}
    for entry in book.sheets_metadata:
        if entry.typ != SheetTypeEnum.WorkSheet:
            continue
        sheet = book.get_sheet_by_name(entry.name, load_merged_cells=is_excel)
        grid = pd.DataFrame(sheet.to_python(skip_empty_area=False), dtype=object)
        if is_excel:
            # pandas saves a repeated date or id of an index as one cell, merged down its rows.
            for (top, left), (bottom, right) in sheet.merged_cell_ranges or ():
                if left == right and left < grid.shape[1] and top < len(grid):
                    grid.iloc[top : bottom + 1, left] = grid.iat[top, left]
        sheets[entry.name] = Cells(grid.set_axis(grid.index + 1))
    return sheets
