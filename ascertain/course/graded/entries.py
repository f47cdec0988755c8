"""What the instructor has entered in the sheet of marks, and which answer each entry is for."""

from __future__ import annotations

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from ascertain._support.workbook import Row
from ascertain.course.graded.owners import IGNORE
from ascertain.course.graded.results import EXCUSED, OK, Adjustment

TOTAL, ADJUST, FILE = "total", "adjust", "file"
_NUMBER = r"(\d+\.?\d*|\.\d+)"


class Ref(NamedTuple):
    """What a row was last written for, which it keeps in its Ref cell.

    Attributes:
        answer: A digest of the answer. In a row that the instructor added, it is empty.
        file: The ref of the submission.
        automatic: The automatic mark.
        out_of: The maximum, which a mark that is entered in the row is taken to be out of.
        basis: What such a mark rests on. If that changes, the mark is queried.
        typed: The mark that had been entered.
        queried: A mark that was queried, and has not yet been entered again.
    """

    answer: str = ""
    file: str = ""
    automatic: float | None = None
    out_of: float | None = None
    basis: Sequence[Any] = ()
    typed: float | None = None
    queried: float | None = None

    @classmethod
    def of(cls, row: Row) -> Ref:
        try:
            return cls(*json.loads(row["Ref"]))
        except (ValueError, TypeError):
            return cls()

    def __str__(self) -> str:
        return json.dumps(self, separators=(",", ":"))


@dataclass(eq=False)
class Entry:
    """A row of the sheet, with the mark and the comment in it."""

    row: Row
    ref: Ref
    mark: float | str | None = None
    comment: str = ""

    @property
    def is_empty(self) -> bool:
        return self.mark is None and not self.comment

    def reviewed(self, now: Ref) -> Ref:
        """Query the mark if what it rested on has changed, unless the automatic mark agrees."""
        if (
            self.mark is None
            and self.ref.queried != now.automatic
            and self.ref.answer == now.answer
        ):
            return now._replace(queried=self.ref.queried)
        if not isinstance(self.mark, float):
            return now
        # To mark a part for the first time while typing a total does not outdate that total.
        is_new, pairs = self.mark != self.ref.typed, zip(self.ref.basis, now.basis, strict=False)
        has_changed = any(x != y and not (is_new and x is None) for x, y in pairs)
        if (has_changed and self.mark != now.automatic) or self.mark > (now.out_of or 0):
            queried, self.mark = self.mark, None
            self.row.write({"Mark": None})
            return now._replace(queried=queried)
        return now._replace(typed=self.mark)


def read_entry(row: Row, file: str, most: dict[str, float]) -> Entry:
    """Read what the instructor entered in one row of the sheet.

    ``most`` has the maximum for each part, and for the total.
    """
    entry, part = Entry(row, Ref.of(row), row["Mark"], str(row["Comment"] or "")), part_of(row)
    where, shown = f"{file}, row {row.number}", row["Automatic"]
    is_ours = isinstance(shown, int | float) and abs(shown - (entry.ref.automatic or 0)) < 1e-3
    if entry.ref.answer and shown is not None and not (is_ours and entry.ref.automatic is not None):
        raise ValueError(
            f"{where}: the Automatic column has been changed. Clear that cell, and enter your mark "
            "in the Mark column."
        )
    if part not in (*most, ADJUST, FILE) or row["Student"] is None:
        if any(row[x] is not None and row.cell(x).data_type != "f" for x in ("Mark", "Comment")):
            raise ValueError(f"{where} has an entry, but is not a student's row. Move or clear it.")
        return Entry(row, entry.ref)
    if entry.comment and row.cell("Comment").data_type == "f":
        raise ValueError(f"{where}: students see the Comment, so it cannot be a formula.")
    if entry.mark is None:
        return entry
    text, limit = _plain(entry.mark), entry.ref.out_of or most.get(part, 0)
    if part == FILE:
        entry.mark = IGNORE if text == IGNORE else str(entry.mark).strip().removesuffix(".0")
    elif part == ADJUST and as_adjustment(text):
        entry.mark = text
    elif part == TOTAL and text in (EXCUSED, "excuse", "ex"):
        entry.mark = EXCUSED
    elif text == OK and (part == TOTAL or entry.ref.basis[:1] not in ((), [], [None])):
        entry.mark = OK
    elif part != ADJUST and re.fullmatch(_NUMBER, text) and float(text) <= limit:
        entry.mark = float(text)
    else:
        wanted = "such as -2, or a percentage such as -10%" * (part == ADJUST)
        wanted = wanted or f"from 0 to {limit:g}" + f", {OK} or {EXCUSED}" * (part == TOTAL)
        raise ValueError(
            f"{where}: the mark for {row['Student']}, {part} is {entry.mark!r}, but must be a "
            f"number {wanted}. Nothing has been changed."
        )
    return entry


def part_of(row: Row) -> str:
    return str(row["Part"] or "").strip()


def as_adjustment(text: object) -> Adjustment | None:
    found = re.fullmatch(rf"([-+]?{_NUMBER}) *(%?)", _plain(text))
    return Adjustment(float(found[1]), bool(found[3])) if found else None


def _plain(mark: object) -> str:
    return str(mark).strip().lower().replace(",", ".").replace("\N{MINUS SIGN}", "-")
