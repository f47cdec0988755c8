"""Marks as CSV: one full table, and the layouts that Canvas and Moodle import."""

from __future__ import annotations

import csv
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from ascertain._support.tables import read_table
from ascertain._support.text import guarded, unguarded
from ascertain.course.forms import Json
from ascertain.course.graded.manifest import parts_of, points_of
from ascertain.course.graded.results import Result
from ascertain.course.graded.students import Student

GRADEBOOKS = ["gradebook.csv", "canvas.csv", "moodle.csv", "moodle-worksheet.csv"]
_NEVER = "-"  # Moodle's mark for a grade that has not been modified.
_EXCUSED = "EX"  # Canvas's word for it.
_ON_LATENESS = ["Late", "Adjustment"]

Cell = str | float | None


def earlier_totals(folder: Path) -> dict[str, float]:
    """Return the totals that the last grading settled, as far as its gradebook still shows them."""
    totals = {}
    with suppress(OSError, ValueError):
        table = read_table(folder / "gradebook.csv", {"student", "total"}, at_least=2)
        for _, cells in table.rows:
            row = dict(zip(table.headings, cells, strict=False))
            if row.get("total") not in (None, "", _EXCUSED):
                totals[unguarded(row["student"])] = float(row["total"].replace(",", "."))
    return totals


def write_gradebooks(
    folder: Path, results: list[Result], manifest: Json, worksheet_headings: Sequence[str]
) -> list[str]:
    """Write the files, and return a notice for each mark that one of them cannot carry."""
    title, ids = manifest["title"], list(parts_of(manifest))
    _write(
        folder / "gradebook.csv",
        ["Student", "Name", "Total", "Out of", *ids, "Flags", "Notes", "File", *_ON_LATENESS],
        (_full_row(result, ids) for result in results),
    )

    # Canvas reads its identity columns by position, and tries each id in turn.
    canvas = [(result, _canvas_ids(result.student)) for result in results]
    _write(
        folder / "canvas.csv",
        ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", title],
        [
            ["Points Possible", "", "", "", "", points_of(manifest)],
            *([r.student.name, *known, "", _total(r)] for r, known in canvas if any(known)),
        ],
    )

    # Moodle's import stops at a student it does not know, and misplaces a row with no id.
    # A blank would override the grade, so that a later one from the assignment could not show.
    heading, column = _moodle_column(results)
    known = [(_listed(r.student, column) or _sure_id(r.student), r.total) for r in results]
    _write(folder / "moodle.csv", [heading, title], [x for x in known if x[0] and x[1] is not None])
    notices = [
        f"{r.student.label} has a mark but no sure id, and is left out of moodle.csv."
        for r in results
        if r.total is not None and not _sure_id(r.student)
    ]
    if in_moodle := [result for result in results if result.student.system_id("moodle")]:
        listed = (r.student.enrolment for r in in_moodle if r.student.enrolment)
        label = next((x.participant.removesuffix(x.moodle) for x in listed if x.moodle), None)
        rows: list[list[Cell]] = [
            [
                f"{label or 'Participant '}{r.student.system_id('moodle')}",
                r.student.name,
                r.total,
                _NEVER,
            ]
            for r in in_moodle
        ]
        _write(folder / "moodle-worksheet.csv", worksheet_headings, rows)
    if excused := [result.student.label for result in results if result.is_excused]:
        notices.append(
            f"Excused: {', '.join(excused)}. Canvas is told so. In Moodle, edit each one's grade "
            "and tick Excluded."
        )
    if zeros := [result.student.label for result in in_moodle if result.total == 0]:
        notices.append(
            "Some versions of Moodle skip a grade of 0 in moodle-worksheet.csv. After uploading "
            f"it, enter 0 by hand for any of these who have no grade: {', '.join(zeros)}."
        )
    return notices


def _total(result: Result) -> Cell:
    return _EXCUSED if result.is_excused else result.total


def _full_row(result: Result, ids: list[str]) -> list[Cell]:
    student = result.student
    counted = {id: part for id, part in result.parts.items() if part.ruling != "dropped"}
    shown = {} if result.is_held else counted
    return [
        student.keys[0],
        student.name,
        _total(result),
        result.out_of,
        *(shown[id].mark if id in shown else None for id in ids),
        " ".join(result.flags),
        " ".join(student.notes),
        student.chosen.file if student.chosen else "",
        student.lateness,
        _adjustment(result),
    ]


def _adjustment(result: Result) -> Cell:
    amount, is_percentage = result.adjustment or (0, False)
    if is_percentage:  # A cell that starts with a sign could be taken for a formula.
        return f"{abs(amount):g}% {'off' if amount < 0 else 'more'}"
    return amount or None


def _sure_id(student: Student) -> str:
    """An id that is not on the roster may be nobody's, and stops Moodle's import."""
    return "" if student.is_unlisted else student.id


def _listed(student: Student, column: str) -> str:
    return student.enrolment.ids.get(column, "") if student.enrolment else ""


def _canvas_ids(student: Student) -> list[str]:
    number, listed = (
        student.system_id("canvas"),
        [_listed(student, c) for c in ("sisuserid", "sisloginid")],
    )
    return [number, *(listed if number or any(listed) else [_sure_id(student)] * 2)]


def _moodle_column(results: list[Result]) -> tuple[str, str]:
    """Choose a column that every enrolled student has, since Moodle maps just one."""
    enrolled = [result.student for result in results if result.student.enrolment]
    headings = {"idnumber": "ID number", "username": "Username", "emailaddress": "Email address"}
    for column, heading in (headings | {"email": "Email address"}).items():
        if enrolled and all(_listed(student, column) for student in enrolled):
            return heading, column
    return "ID number", ""


def _write(path: Path, headings: Sequence[str], rows: Iterable[Sequence[Cell]]) -> None:
    # The byte-order mark lets Excel read accents. Both systems strip it.
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file).writerows(map(_as_text, row) for row in [headings, *rows])


def _as_text(cell: Cell) -> str:
    if isinstance(cell, str):
        return cell if cell == _NEVER else guarded(cell)
    return "" if cell is None else f"{cell:g}"
