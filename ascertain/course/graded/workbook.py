"""The workbook of marks, edited in place.

No row or column is ever moved or removed, so the instructor's formulas, notes and layout need no
care from us.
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

TO_DO, NOT_IN_USE = "To do", "Not in use"
_WIDTHS = {
    "Part": 9,
    "Student": 14,
    "Name": 18,
    "Answer": 70,
    "Mark": 9,
    "Out of": 9,
    "Status": 11,
    "Comment": 36,
    "Automatic": 13,
    "Expected": 60,
    "Diagnosis": 40,
    "File": 30,
    "Ref": 14,
}
_SHEET = "Marks"
_TALLEST_ROW = 409  # points, in Excel
_TOP, _WRAPPED = Alignment(vertical="top"), Alignment(wrap_text=True, vertical="top")
_YELLOW, _BLUE = PatternFill("solid", fgColor="FFF4C2"), PatternFill("solid", fgColor="DCECF7")


class Row:
    """One row of the sheet. Its cells are read and written by their headings."""

    def __init__(self, sheet: Any, number: int, columns: dict[str, int]) -> None:
        self.number, self._sheet, self._columns = number, sheet, columns

    def cell(self, name: str) -> Any:
        return self._sheet.cell(self.number, self._columns[name])

    def __getitem__(self, name: str) -> Any:
        cell = self._sheet._cells.get((self.number, self._columns[name]))
        if cell is None or cell.value is None or not str(cell.value).strip():
            return None
        is_percentage = name == "Mark" and cell.data_type == "n" and "%" in cell.number_format
        return f"{100 * cell.value:g}%" if is_percentage else cell.value  # -10% is kept as -0.1

    def write(self, values: dict[str, Any]) -> None:
        """Change the cells that differ, but never one in which the instructor has a formula."""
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
            if name == "Status":
                self.cell("Mark").fill = _YELLOW if value == TO_DO else PatternFill()
                if value == TO_DO:  # A filter may have hidden the row while it was settled.
                    self._sheet.row_dimensions[self.number].hidden = False

    def _make_room(self, name: str, text: str) -> None:
        """Not every program makes a row tall enough for wrapped text by itself."""
        lines = sum(len(line) // _WIDTHS[name] + 1 for line in text.split("\n"))
        if lines > 1 and name != "Ref":
            size = self._sheet.row_dimensions[self.number]
            for each in self._columns if size.height is None else [name]:
                self.cell(each).alignment = _TOP if each == "Ref" else _WRAPPED
            size.height = min(max(size.height or 0, 15 * lines + 5), _TALLEST_ROW)


class Workbook:
    """``rows`` are those below the headings that hold anything."""

    def __init__(self, path: Path, assignment: str) -> None:
        try:
            self._book = openpyxl.load_workbook(path) if path.exists() else _new_book()
        except (KeyError, SyntaxError, zipfile.BadZipFile):
            raise ValueError(f"{path} is damaged. Restore it, or move it away.") from None
        if self._book.properties.title not in (None, "", assignment):
            raise ValueError(f"{path} holds another assignment's marks. Choose another --out.")
        self._book.properties.title, names = assignment, self._book.sheetnames
        self._sheet: Any = self._book[_SHEET if _SHEET in names else names[0]]
        # Going by rows and columns would make every empty cell as far as the last coloured one.
        filled: dict[int, list[Any]] = defaultdict(list)
        for (number, _), cell in sorted(self._sheet._cells.items()):
            if cell.value is not None or cell.comment:
                filled[number].append(cell)
        self._columns = {x.value: x.column for x in reversed(filled[1]) if x.value in _WIDTHS}
        if path.exists() and (lost := {"Part", "Student", "Mark"} - set(self._columns)):
            raise ValueError(f"{path} has lost the heading {min(lost)!r} from its first row.")
        self._width = max((row[-1].column for row in filled.values() if row), default=0)
        for name in [name for name in _WIDTHS if name not in self._columns]:
            self._width = self._columns[name] = self._width + 1
            heading = self._sheet.cell(1, self._width, name)
            heading.font, heading.fill = Font("Calibri", 11, bold=True), _BLUE
        self.rows = [Row(self._sheet, number, self._columns) for number in filled if number > 1]

    @property
    def _foot(self) -> int:
        return self.rows[-1].number if self.rows else 1

    def add_row(self) -> Row:
        self.rows.append(Row(self._sheet, self._foot + 1, self._columns))
        return self.rows[-1]

    def save(self, path: Path) -> None:
        if not self._sheet.tables:  # A table has its own filter, and Excel refuses two.
            self._sheet.auto_filter.ref = f"A1:{get_column_letter(self._width)}{self._foot}"
        self._book.save(path)


def _new_book() -> openpyxl.Workbook:
    book = openpyxl.Workbook()
    sheet = book.worksheets[0]
    sheet.title, sheet.freeze_panes = _SHEET, "B2"
    for column, width in enumerate(_WIDTHS.values(), start=1):
        sheet.column_dimensions[get_column_letter(column)].width = width
    return book
