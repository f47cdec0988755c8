"""The one sheet in which the instructor enters marks: its rows, and what each entry does."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path

from ascertain._support.text import digest
from ascertain._support.workbook import Row, Workbook
from ascertain.course.forms import Json
from ascertain.course.graded import migration
from ascertain.course.graded.entries import (
    ADJUST,
    FILE,
    TOTAL,
    Entry,
    Ref,
    as_adjustment,
    part_of,
    read_entry,
)
from ascertain.course.graded.manifest import parts_of
from ascertain.course.graded.pictures import page_of
from ascertain.course.graded.records import normal_id
from ascertain.course.graded.results import EXCUSED, OK, Part, Result
from ascertain.course.graded.students import Student
from ascertain.course.graded.submissions import Submission

TO_DO, NOT_IN_USE = "To do", "Not in use"
_WIDTHS = {
    "Part": 9,
    "Student": 14,
    "Name": 18,
    "Answer": 70,
    "Mark": 9,
    "Out of": 9,
    "Status": 11,
    "Automatic": 13,
    "Comment": 36,
    "Expected": 60,
    "Diagnosis": 40,
    "File": 30,
    "Ref": 0,
}
_WHAT_TO_ENTER = {
    TOTAL: "Enter ok to accept flagged marks, a total, or excused.",
    ADJUST: "Enter a penalty such as -2 or -10%, or a bonus such as +1.",
    FILE: "Enter the id of the file's owner, or ignore.",
}


class Sheet:
    """Applies what was entered to the results, and brings each row up to date where it stands."""

    def __init__(self, path: Path, manifest: Json) -> None:
        self._name, self._parts = path.name, parts_of(manifest)
        self.workbook = Workbook(path, "Marks", _WIDTHS)
        if self.workbook.book.properties.title not in (None, "", manifest["id"]):
            raise ValueError(f"{path} holds another assignment's marks. Choose another --out.")
        if path.exists() and (lost := {"Part", "Student", "Mark"} & set(self.workbook.added)):
            raise ValueError(f"{path} has lost the heading {min(lost)!r} from its first row.")
        self.workbook.book.properties.title = manifest["id"]
        migration.upgrade_rows(self.workbook.rows, self._parts)
        most = {id: part["points"] for id, part in self._parts.items()}
        most[TOTAL] = sum(most.values())
        self._entries = [read_entry(row, path.name, most) for row in self.workbook.rows]
        self._unclaimed = {x: None for x in self._entries if x.row["Student"] is not None}
        self._index: dict[tuple[str, ...], list[Entry]] = defaultdict(list)
        self._changed: dict[str, list[str]] = defaultdict(list)
        self._rescaled: set[str] = set()

    @property
    def owners(self) -> dict[str, str]:
        """The id that was entered for each file, by the file's ref."""
        files = (entry for entry in self._entries if part_of(entry.row) == FILE)
        return {entry.ref.file: str(entry.mark) for entry in files if entry.mark}

    @property
    def files(self) -> set[str]:
        return {str(row["File"]) for row in self.workbook.rows if row["File"]}

    def update(self, results: list[Result], files: list[Submission], has_roster: bool) -> None:
        migration.adopt_answers(self._entries, results, has_roster)
        self._ids = {x.student: set(map(normal_id, x.student.keys)) for x in results}
        self._everyone = {id for ids in self._ids.values() for id in ids}
        self._holders = {x.ref: (y.student, x) for y in results for x in y.student.submissions}
        for entry in self._unclaimed:
            self._index[part_of(entry.row), "id", _id_in(entry)].append(entry)
            self._index[part_of(entry.row), "file", entry.ref.file].append(entry)
        for id in sorted(self._parts, key=lambda id: not self._parts[id]["look_for"]):
            marked = [result for result in results if result.parts]
            if self._parts[id]["look_for"]:  # The order of the rows gives no name away.
                marked.sort(key=lambda result: digest([id, result.student.keys[0]]))
            for result in marked:
                self._update_part(result.student, result.parts[id])
        for update in (self._update_total, self._update_adjustment):
            for result in results:
                update(result)
        for file in {each.ref: each for each in files}.values():
            self._update_file(file)
        for entry in (entry for entry in self._unclaimed if entry.ref.answer):
            ref = str(entry.ref._replace(automatic=None))
            entry.row.write({"Automatic": None, "Ref": ref})
            _set_status(entry.row, NOT_IN_USE)

    def notices(self) -> Iterator[str]:
        for id, students in self._changed.items():
            yield f"{id}: the automatic mark has changed for {', '.join(students)}."
        for id in sorted(self._rescaled):
            yield f"{id} has a new maximum. The marks that you entered have been scaled to it."
        if names := sorted({str(x.row["Student"]) for x in self._unclaimed if not x.is_empty}):
            yield (
                f"Entries for {', '.join(names[:10])}{' and others' * (len(names) > 10)} are not "
                "in use: the answer or the flag has changed, or is not in this batch. They stay "
                f"in {self._name}, and will apply again if it returns."
            )

    def _update_part(self, student: Student, part: Part) -> None:
        answer = "m" + digest(part.identity)
        entry = self._claim(student, part.id, lambda x: x.ref.answer in ("", answer))
        was = entry.ref
        if was.answer == answer and entry.row["Status"] != NOT_IN_USE:
            change = ["flagged" if x is None else f"{x:g}" for x in (was.automatic, part.automatic)]
            if change[0] != change[1]:
                self._changed[part.id].append(f"{student.keys[0]} ({' to '.join(change)})")
        if isinstance(entry.mark, float) and was.out_of not in (None, 0, part.points):
            entry.mark = min(round(entry.mark * part.points / (was.out_of or 1), 2), part.points)
            entry.row.write({"Mark": entry.mark})
            self._rescaled.add(part.id)
        # A model answer may be reworded without casting doubt on the marks given beside it.
        key = None if part.form.is_written else digest(part.expected)
        basis = [part.share, key, digest(part.pictures)]
        ref = entry.reviewed(Ref(answer, "", part.automatic, part.points, basis))
        part.entered = part.by_key if entry.mark == OK else entry.mark  # type: ignore[assignment]
        part.queried, part.comment = ref.queried, entry.comment
        also = part.also and f"Not recorded, but in the notebook:\n{part.also}"
        link = "There is a picture. Click to see it." * bool(part.pictures)
        rubric = "".join(f"\n- {point}" for point in self._parts[part.id]["look_for"])
        ruling = part.ruling and f"This part is {part.ruling}, so a mark here has no effect."
        follows = "Follow-through" * part.follows_through
        values = {
            "Answer": "\n\n".join(filter(None, [part.answer, also, link])),
            "Expected": part.expected + (rubric and f"\nA good answer will:{rubric}"),
            "Diagnosis": ruling or part.query or part.flag or follows or part.verdict.mistake,
        }
        _write(entry.row, part.id, student, ref, values)
        _set_status(entry.row, TO_DO * (part.mark is None))
        if link or entry.row.cell("Answer").hyperlink:
            entry.row.cell("Answer").hyperlink = page_of(student) if link else None

    def _update_total(self, result: Result) -> None:
        student, flags = result.student, " ".join(result.student.flags)
        answers = "m" + digest([part.identity for part in result.parts.values()])

        def applies(entry: Entry) -> bool:
            is_same = entry.ref.answer in ("", answers) or entry.mark == EXCUSED
            accepts_flags = entry.mark != OK or flags in ("", entry.row["Answer"])
            return is_same and accepts_flags and not self._is_anothers(entry, student)

        entry = self._claim(student, TOTAL, applies)
        basis = [*(part.mark for part in result.parts.values()), result.out_of]
        ref = entry.reviewed(Ref(answers, "", result.earned, result.out_of, basis))
        result.decision, result.queried = entry.mark, ref.queried
        if isinstance(entry.mark, float) and result.earned not in (None, entry.mark):
            student.notes.append(
                f"The total entered is {entry.mark:g}. The parts come to {result.earned:g}."
            )
        result.comments.append(entry.comment)
        to_do = [x for x in result.flags if x not in student.flags and x[0].isalpha()]
        values = {"Answer": flags, "Diagnosis": " ".join([*to_do, *student.notes])}
        is_open = not student.owner_in_doubt and any(x[0].isalpha() for x in result.flags)
        _write(entry.row, TOTAL, student, ref, values)
        _set_status(entry.row, TO_DO * is_open)

    def _update_adjustment(self, result: Result) -> None:
        student = result.student
        entry = self._claim(student, ADJUST, lambda _: True)
        if self._is_anothers(entry, student):
            student.notes.append(
                f"The adjustment entered under {entry.row['Student']} has come with their file."
            )
        result.adjustment = as_adjustment(entry.mark)
        result.comments.append(entry.comment)
        _write(entry.row, ADJUST, student, Ref("any"), {"Answer": student.lateness})
        _set_status(entry.row, "")

    def _update_file(self, file: Submission) -> None:
        student, held = self._holders.get(file.ref, (None, file))
        entry = self._take(self._index[FILE, "file", file.ref])
        entry.row.write(
            {
                "Part": FILE,
                "Student": student.keys[0] if student else "nobody",
                "Name": student.name if student else "",
                "Answer": f"{file.file}\nThe id typed in it: {file.work.student or 'none'}",
                "Mark": entry.mark or (student.keys[0] if student and held.is_placed else None),
                "Expected": _WHAT_TO_ENTER[FILE],
                "File": file.file,
                "Ref": str(Ref("any", file.ref)),
            }
        )
        _set_status(
            entry.row, TO_DO * bool(student and student.owner_in_doubt and not held.is_placed)
        )

    def _claim(self, student: Student, part: str, applies: Callable[[Entry], bool]) -> Entry:
        """Find the student's row. It goes with the file that it was written for, or else the id.

        A row whose entry does not apply is left as it is. One with no entry can be used again.
        """
        named = [x for id in self._ids[student] for x in self._index[part, "id", id]]
        rows = [x for x in named if self._holders.get(x.ref.file, [student])[0] is student]
        rows += [x for file in student.submissions for x in self._index[part, "file", file.ref]]
        usable = [
            x for x in rows if (not self._is_anothers(x, student) if x.is_empty else applies(x))
        ]
        return self._take(sorted(usable, key=lambda x: (x.is_empty, not applies(x), x.row.number)))

    def _take(self, entries: list[Entry]) -> Entry:
        for entry in (each for each in entries if each in self._unclaimed):
            del self._unclaimed[entry]
            return entry
        return Entry(self.workbook.add_row(), Ref())

    def _is_anothers(self, entry: Entry, student: Student) -> bool:
        return _id_in(entry) in self._everyone and _id_in(entry) not in self._ids[student]


def _write(row: Row, part: str, student: Student, ref: Ref, values: Json) -> None:
    file, ref_of_file = (student.chosen.file, student.chosen.ref) if student.chosen else ("", "")
    whose = {"Part": part, "Student": student.keys[0], "Name": student.name, "File": file}
    marks = {"Out of": ref.out_of, "Automatic": ref.automatic, "Expected": _WHAT_TO_ENTER.get(part)}
    row.write({**whose, **marks, "Ref": str(ref._replace(file=ref_of_file)), **values})


def _set_status(row: Row, status: str) -> None:
    if status != (row["Status"] or ""):
        row.write({"Status": status})
        row.highlight("Mark", status == TO_DO)


def _id_in(entry: Entry) -> str:
    return normal_id(str(entry.row["Student"]))
