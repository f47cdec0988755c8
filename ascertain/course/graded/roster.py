"""The class list, as Canvas, Moodle or a person saves it."""

from __future__ import annotations

import re
import unicodedata
from dataclasses import dataclass, field
from pathlib import Path

from ascertain._support.tables import Records, as_heading, read_table
from ascertain._support.text import printable
from ascertain.course.graded.records import normal_id

# In order of preference as a student's main id.
_IDS = [
    *["studentid", "studentnumber", "studentno", "idnumber", "sisuserid", "id", "sisloginid"],
    *["username", "userid", "login", "loginid", "netid", "emailaddress", "email"],
]
_FULL_NAME = ["fullname", "studentname", "name", "student"]
_FIRST_NAME = ["firstname", "givenname", "forename", "first"]
_LAST_NAME = ["lastname", "surname", "familyname", "last"]
_KNOWN = {*_IDS, *_FULL_NAME, *_FIRST_NAME, *_LAST_NAME, "identifier", "section"}
_GERMAN = {
    "matrikelnummer": "studentnumber",
    "matrikelnr": "studentnumber",
    "idnummer": "idnumber",
    "anmeldename": "username",
    "emailadresse": "emailaddress",
    "vollständigername": "fullname",
    "vorname": "firstname",
    "nachname": "lastname",
}
_ENGLISH_WORKSHEET = ("Identifier", "Full name", "Grade", "Last modified (grade)")
_LABEL = re.compile(r"\D+\d+").fullmatch
_NOT_STUDENTS = {"points possible", "student, test", "test student"}


@dataclass(frozen=True)
class Enrolment:
    """One student on the roster.

    ``ids`` are those that the student might type, by column. The others are the systems' own.

    ``moodle`` is the number in ``participant``, which is Moodle's label in its own language.
    ``status`` is what Moodle says of the submission, if that has a date or a delay in it.
    """

    name: str
    ids: dict[str, str] = field(hash=False)
    canvas: str = ""
    moodle: str = ""
    participant: str = ""
    status: str = ""

    @property
    def normal_ids(self) -> set[str]:
        return set(map(normal_id, self.ids.values()))


class Roster(list[Enrolment]):
    """Moodle reads a grading worksheet back only under the headings of its own language."""

    worksheet_headings: tuple[str, ...] = _ENGLISH_WORKSHEET


def read_roster(path: Path) -> Roster:
    table, roster = read_table(path, {*_KNOWN, *_GERMAN}), Roster()
    if not table.titles and table.cells and _grade_columns(table.cells[0]):
        table = Records(table.cells[0], table.lines[1:], table.cells[1:], table.sheet)
    headings = [_GERMAN.get(heading, heading) for heading in table.headings]
    label = next((n for n, each in enumerate(headings) if each in ("identifier", "id")), 0)
    labels = [_LABEL("".join(row[label : label + 1])) for row in table.cells]
    if (grade := _grade_columns(table.titles)) and 2 * sum(map(bool, labels)) > len(labels):
        headings = _worksheet_headings(table, headings, label, table.titles.index(grade[0]))
        roster.worksheet_headings = (table.titles[label], _ENGLISH_WORKSHEET[1], *grade)
    if not {*_IDS, "identifier"} & set(headings):
        raise ValueError(
            f"{path.name} has no column of ids. Head one of its columns Student ID, ID number, "
            "Username or Email, in a CSV or xlsx file."
        )
    # Canvas's ID is its own number for the student, which students do not know.
    is_canvas = {"id", "section"} <= set(headings) and bool(
        {"sisloginid", "sisuserid"} & {*headings}
    )
    is_canvas = is_canvas or headings[:3] == ["student", "id", "section"]
    line_of_id: dict[tuple[str, str], int] = {}
    for line, row in table.rows:
        if not table.sheet and any(row[len(headings) :]):
            raise ValueError(
                f"{path.name}, line {line}, has more cells than there are headings. If a name "
                "holds a comma, put it in quotation marks."
            )
        # Of two columns with one heading the first counts: later ones are assignments.
        pairs = list(zip(headings, row, strict=False))[::-1]
        cells = {heading: printable(cell) for heading, cell in dict(pairs).items() if cell}
        enrolment = _enrolment(cells, is_canvas)
        is_heading = any(as_heading(cells[key]) == key for key in enrolment.ids)
        is_empty = not (enrolment.name or enrolment.ids or enrolment.moodle)
        if is_heading or is_empty or enrolment.name.lower() in _NOT_STUDENTS or enrolment in roster:
            continue
        for column, id in enrolment.ids.items():
            where = f"{path.name}, line {line}: the id {id!r}"
            if re.fullmatch(r"\d[.,]\d+E\+\d+", id):
                raise ValueError(
                    f"{where} was rounded by a spreadsheet. Format the column as text."
                )
            first = line_of_id.setdefault((column, normal_id(id)), line)
            if first != line:
                raise ValueError(f"{where} is on line {first} too, with other details.")
        roster.append(enrolment)
    if not roster:
        raise ValueError(f"{path.name} lists no students.")
    return roster


def _enrolment(cells: dict[str, str], is_canvas: bool) -> Enrolment:
    def first(headings: list[str]) -> str:
        return next((cells[heading] for heading in headings if heading in cells), "")

    canvas = cells.pop("id", "") if is_canvas else ""
    participant = re.search(r"\d+$", cells.get("identifier", ""))
    ids = {key: cells[key] for key in _IDS if key in cells}
    name = f"{first(_FIRST_NAME) or first(_FULL_NAME)} {first(_LAST_NAME)}".strip()
    status = cells.get("status", "") if re.search(r"\d", cells.get("status", "")) else ""
    in_moodle = [participant[0], cells["identifier"], status] if participant else []
    return Enrolment(name, ids, canvas, *in_moodle)


def _grade_columns(titles: tuple[str, ...]) -> tuple[str, str] | None:
    """Find Moodle's pair in any language, as "Bewertung" and "Zuletzt geändert (Bewertung)"."""
    plain = {title: unicodedata.normalize("NFKC", title).lower() for title in titles}
    pairs = ((x, y) for y in titles for x in titles if plain[y].endswith(f"({plain[x]})"))
    return next(pairs, None)


def _worksheet_headings(table: Records, headings: list[str], label: int, grade: int) -> list[str]:
    """A worksheet has the participant, the name unless marking is blind, any ids, and a status."""
    headings = [*headings[:label], "identifier", *headings[label + 1 :]]
    for place in range(len(headings)):
        if all("@" in "".join(row[place : place + 1]) for row in table.cells):
            headings[place] = "emailaddress"
    if "status" not in headings and label == 0:
        if grade > 2 and headings[1] not in _KNOWN:
            headings[1] = "fullname"
        headings[max(x for x in range(grade) if headings[x] in _KNOWN) + 1] = "status"
    return headings
