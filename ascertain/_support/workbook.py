"""A sheet that a program and a person both write in, edited in place.

No row or column is ever moved or removed, so the person's formulas, notes and layout need no care.
"""

from __future__ import annotations

import zipfile
from collections import defaultdict
from pathlib import Path
from typing import Any

import openpyxl
from openpyxl.cell import MergedCell
from openpyxl.styles import Alignment, Font, PatternFill
from openpyxl.utils import get_column_letter

_TALLEST_ROW = 409  # points, in Excel
_TOP, _WRAPPED = Alignment(vertical="top"), Alignment(wrap_text=True, vertical="top")
_YELLOW, _BLUE = PatternFill("solid", fgColor="FFF4C2"), PatternFill("solid", fgColor="DCECF7")


class Row:
    """One row of the sheet. Its cells are read and written by their headings."""

    def __init__(self, workbook: Workbook, number: int) -> None:
        self.number, self._widths = number, workbook.widths
        self._sheet, self._columns = workbook.sheet, workbook.columns

    def cell(self, name: str) -> Any:
        return self._sheet.cell(self.number, self._columns[name])

    def __getitem__(self, name: str) -> Any:
        cell = self._sheet._cells.get((self.number, self._columns[name]))
        if cell is None or cell.value is None or not str(cell.value).strip():
            return None
        is_percentage = cell.data_type == "n" and "%" in cell.number_format
        return f"{100 * cell.value:g}%" if is_percentage else cell.value  # -10% is kept as -0.1

    def write(self, values: dict[str, Any]) -> None:
        """Change the cells that differ, but never one in which there is a formula."""
        for name, value in values.items():
            if self[name] == (None if value == "" else value):
                continue
            cell = self.cell(name)
            if cell.data_type == "f" or isinstance(cell, MergedCell):
                continue
            cell.value = None if value == "" else value
            if value and isinstance(value, str):
                cell.data_type = "s"  # or an answer that starts with = would be a formula
                self._make_room(name, value)

    def highlight(self, name: str, is_wanted: bool) -> None:
        """Colour a cell, and show its row if a filter had hidden it. Or take the colour away."""
        self.cell(name).fill = _YELLOW if is_wanted else PatternFill()
        if is_wanted:
            self._sheet.row_dimensions[self.number].hidden = False

    def _make_room(self, name: str, text: str) -> None:
        """Not every program makes a row tall enough for wrapped text by itself."""
        width = self._widths[name]
        if width and (lines := sum(len(line) // width + 1 for line in text.split("\n"))) > 1:
            size = self._sheet.row_dimensions[self.number]
            for each in self._columns if size.height is None else [name]:
                self.cell(each).alignment = _WRAPPED if self._widths[each] else _TOP
            size.height = min(max(size.height or 0, 15 * lines + 5), _TALLEST_ROW)


class Workbook:
    """A sheet that is edited in place, so that its rows never move.

    ``rows`` are those below the headings that hold anything.

    ``widths`` has each heading, with a width of 0 for a column whose text is not to be wrapped.
    A heading that the sheet lacks is added on the right, and listed in ``added``.
    """

    def __init__(self, path: Path, name: str, widths: dict[str, int]) -> None:
        try:
            self.book = openpyxl.load_workbook(path) if path.exists() else _new_book(name, widths)
        except (KeyError, SyntaxError, zipfile.BadZipFile):
            raise ValueError(f"{path} is damaged. Restore it, or move it away.") from None
        self.sheet: Any = self.book[name] if name in self.book else self.book.worksheets[0]
        # Going by rows and columns would make every empty cell as far as the last coloured one.
        filled: dict[int, list[Any]] = defaultdict(list)
        for (number, _), cell in sorted(self.sheet._cells.items()):
            if cell.value is not None or cell.comment:
                filled[number].append(cell)
        self.columns = {x.value: x.column for x in reversed(filled[1]) if x.value in widths}
        self.widths, self.added = widths, [each for each in widths if each not in self.columns]
        self._last = max((row[-1].column for row in filled.values() if row), default=0)
        for each in self.added:
            self._last = self.columns[each] = self._last + 1
            heading = self.sheet.cell(1, self._last, each)
            heading.font, heading.fill = Font("Calibri", 11, bold=True), _BLUE
        self.rows = [Row(self, number) for number in filled if number > 1]

    @property
    def _foot(self) -> int:
        return self.rows[-1].number if self.rows else 1

    def add_row(self) -> Row:
        self.rows.append(Row(self, self._foot + 1))
        return self.rows[-1]

    def save(self, path: Path) -> None:
        if not self.sheet.tables:  # A table has its own filter, and Excel refuses two.
            self.sheet.auto_filter.ref = f"A1:{get_column_letter(self._last)}{self._foot}"
        self.book.save(path)


def _new_book(name: str, widths: dict[str, int]) -> openpyxl.Workbook:
    book = openpyxl.Workbook()
    sheet = book.worksheets[0]
    sheet.title, sheet.freeze_panes = name, "B2"
    for column, width in enumerate(widths.values(), start=1):
        sheet.column_dimensions[get_column_letter(column)].width = width or 14
    return book
