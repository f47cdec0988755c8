"""The ways of taking a file as rows of cells: one for each sheet, or one for each separator."""

from __future__ import annotations

import csv
import io
import re
import warnings
import zipfile
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

MAX_BYTES = 50_000_000
MAX_UNPACKED_BYTES = 500_000_000

_OTHER_FORMATS = {
    b"##CanRisk": "a CanRisk file",
    b"BOADICEA": "a BOADICEA file",
    b"##fileformat=VCF": "a VCF file",
    b"0 HEAD": "a GEDCOM file",
    b"\x6c\x1b": "a binary PLINK file",
    b"\xd0\xcf\x11\xe0": "an old Excel file, or a workbook with a password",
    b"\x1f\x8b": "a gzip file, still packed",
    b"%PDF": "a PDF file",
    b"{\\rtf": "a rich text file",
}
_PIECES = re.compile(r"(?s:.{1,65536})[^\n]*\n?").finditer
_WORDS = re.compile(r'"([^"]*)"(?!\S)|(\S+)').findall

NumberedRows = Iterable[tuple[int, Sequence[object]]]


class Damage(ValueError):
    """What is wrong with the rows. It matters only if they turn out to be the table."""


class Grid(NamedTuple):
    """One way of taking a file as rows of cells.

    In rows that were split at spaces, an empty cell would shift the others.
    """

    rows: NumberedRows
    sheet: str = ""
    is_spaced: bool = False
    is_text: bool = False


def grids_of(path: Path) -> list[Grid]:
    if path.stat().st_size > MAX_BYTES:
        raise ValueError(f"{path.name} is over the limit of {MAX_BYTES // 10**6} MB.")
    content = path.read_bytes()
    for signature, kind in _OTHER_FORMATS.items():
        if content[:32].removeprefix(b"\xef\xbb\xbf").startswith(signature):
            raise ValueError(
                f"{path.name} is {kind}, which ascertain does not read. Save the table as CSV, "
                "as TSV, or as xlsx with no password."
            )
    if content.startswith(b"PK\x03\x04"):
        return _sheets(content, path.name)
    text = _decoded(content, path.name)
    separated = [Grid(_separated(text, separator), is_text=True) for separator in ",;\t|"]
    return [*separated, Grid(_spaced(text), is_spaced=True, is_text=True)]


def _decoded(content: bytes, name: str) -> str:
    from charset_normalizer import from_bytes

    match = from_bytes(content, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1).best()
    if match is None or "\0" in str(match):
        raise ValueError(
            f"{name} is damaged, or is not text in UTF-8, UTF-16 or Windows-1252. Open it in a "
            "spreadsheet program, and save it as CSV UTF-8."
        )
    return str(match)


def _separated(text: str, separator: str) -> NumberedRows:
    reader = csv.reader(_lines(text), delimiter=separator, skipinitialspace=True)
    line, widths, pads_rows = 1, deque([0], maxlen=5), False
    try:
        for row in reader:
            if "\n" in "".join(row) and _swallows_rows(row, separator, widths[-1]):
                raise csv.Error
            yield line, row
            if any(row):
                widths.append(len(row))
                pads_rows = pads_rows or not row[-1]
            line = reader.line_num + 1
    except csv.Error:
        raise Damage(
            f'line {line} opens a quotation mark (") that is not closed, and so hides the lines '
            "after it. Close it or remove it. If it opens a note of several lines, join them"
        ) from None
    # Whatever saved the file wrote out its empty cells, so a short last row is a broken one.
    is_short = len(set(list(widths)[:-1])) == 1 and widths[-1] < widths[-2]
    if pads_rows and is_short and separator in text.rpartition("\n")[2] and text[-1] != "\r":
        raise Damage(
            f"it ends in the middle of line {line - 1}, as if it had been cut short. If nothing "
            "is missing, end that line with Enter"
        )


def _swallows_rows(row: list[str], separator: str, width: int) -> bool:
    """Say whether a cell of several lines holds more rows of the table, and not a long note."""
    for place, cell in enumerate(row):
        least = max(place, (width - 1) // 2, 1)
        lines = [line.count(separator) >= least for line in cell.split("\n")[1:] if line.strip()]
        if lines and 2 * sum(lines) >= len(lines):
            return True
    return False


def _spaced(text: str) -> NumberedRows:
    def unquoted(line: str) -> list[str]:  # R puts quotation marks around text.
        return list(map("".join, _WORDS(line)))

    return enumerate(map(unquoted if '"' in text else str.split, _lines(text)), start=1)


def _lines(text: str) -> Iterator[str]:
    """Take a piece at a time, since most ways of reading a file are dropped after a few lines."""
    pieces = (found[0] for found in _PIECES(text))
    return chain.from_iterable(io.StringIO(piece, newline=None) for piece in pieces)


def _sheets(content: bytes, name: str) -> list[Grid]:
    import openpyxl

    def sheets(*, results: bool) -> list[Any]:
        workbook = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=results)
        for sheet in workbook.worksheets:
            # A sheet's stated size takes in cells that are only coloured, and may be wrong.
            sheet.reset_dimensions()
        return list(workbook.worksheets)

    try:
        parts = zipfile.ZipFile(io.BytesIO(content)).infolist()
        if sum(part.file_size for part in parts) > MAX_UNPACKED_BYTES:
            raise MemoryError
        with warnings.catch_warnings(action="ignore"):  # They are about styles and extensions.
            typed = [(sheet.title, _filled_rows(sheet)) for sheet in sheets(results=False)]
            formulas = [_formulas(rows) for _, rows in typed]
            results = sheets(results=True) if any(formulas) else [None] * len(typed)
            return [
                Grid(_with_results(sheet, wanted) if wanted else rows, title)
                for (title, rows), wanted, sheet in zip(typed, formulas, results, strict=True)
            ]
    except MemoryError:
        raise ValueError(
            f"{name} is over the limit of {MAX_UNPACKED_BYTES // 10**6} MB when unpacked."
        ) from None
    except Exception:  # A damaged workbook can make openpyxl raise nearly anything.
        raise ValueError(
            f"{name} is damaged, or is not an Excel workbook. Open it in a spreadsheet program, "
            "and save it as xlsx or CSV."
        ) from None


def _filled_rows(sheet: Any) -> NumberedRows:
    rows = []
    for number, row in enumerate(sheet.values, start=1):
        if row and (filled := len(row) - row.count(None)):
            # Cut off the empty cells at the end, without a look at each of thousands.
            width = filled
            while missing := filled - (width - row[:width].count(None)):
                width += missing
            rows.append((number, row[:width]))
    return rows


def _formulas(rows: NumberedRows) -> list[tuple[int, int]]:
    return [
        (number, place)
        for number, row in rows
        for place, cell in enumerate(row)
        if (isinstance(cell, str) and cell.startswith("=")) or hasattr(cell, "ref")
    ]


def _with_results(sheet: Any, formulas: list[tuple[int, int]]) -> Iterator[Any]:
    cells = dict(enumerate(sheet.iter_rows(max_row=formulas[-1][0]), start=1))
    for number, place in formulas:
        result = cells[number][place]
        if result.value is None and result.data_type == "n":
            damage = Damage(f"{result.coordinate} holds a formula with no result. Open and save it")
            return _ending_in(damage, _filled_rows(sheet))
    return iter(_filled_rows(sheet))


def _ending_in(damage: Damage, rows: NumberedRows) -> Iterator[Any]:
    yield from rows
    raise damage
