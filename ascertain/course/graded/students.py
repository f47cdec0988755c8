"""A student's files, and the flags about them on which a person must decide."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass, field

from ascertain.course.graded.records import SavedWork, normal_id
from ascertain.course.graded.roster import Enrolment
from ascertain.course.graded.submissions import Sender, Submission


@dataclass(eq=False)
class Student:
    """Someone to be graded, and the files that were traced to them.

    ``flags`` hold back the student's total. ``notes`` are things that were dealt with.

    With ``owner_in_doubt``, a file here may be someone else's, and "ok" cannot settle that.
    ``stated_id`` is the id that the instructor gave for a file of someone who is on no roster.
    """

    enrolment: Enrolment | None = None
    submissions: list[Submission] = field(default_factory=list)
    flags: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    stated_id: str = ""
    id_is_doubtful: bool = False
    owner_in_doubt: bool = False
    is_unlisted: bool = False

    def has_id(self, id: str) -> bool:
        own = self.enrolment.normal_ids if self.enrolment else {normal_id(self.stated_id)}
        return bool(id) and normal_id(id) in own

    @property
    def chosen(self) -> Submission | None:
        """The submission whose answers were recorded last, of those under the student's own id."""

        def rank(each: Submission) -> tuple[bool, bool, int]:
            is_own = each.is_placed or self.has_id(each.work.student)
            return bool(each.work.answers), is_own, each.work.time

        if len(self.submissions) == 1:
            return self.submissions[0]
        return max(self.submissions, key=rank, default=None)

    @property
    def work(self) -> SavedWork:
        return self.chosen.work if self.chosen else SavedWork()

    @property
    def pictures(self) -> dict[str, list[str]]:
        """Their names, by question. One that came as a file of its own is under no question."""
        loose = [each.picture for each in self.submissions if each.picture]
        own = self.work.pictures
        return own | {"": own.get("", []) + loose} if loose else own

    @property
    def sender(self) -> Sender | None:
        """A file that came later by another way does not take away the account to answer to."""
        senders = (each.sender for each in [self.chosen, *self.submissions] if each)
        return next(filter(None, senders), None)

    @property
    def id(self) -> str:
        """The id that the course knows the student by, if we can be sure of it."""
        listed = list(self.enrolment.ids.values()) if self.enrolment else []
        typed = "" if self.id_is_doubtful else self.work.student
        return listed[0] if listed else self.stated_id or typed

    @property
    def name(self) -> str:
        named = self.enrolment or self.sender
        return named.name if named else ""

    @property
    def lateness(self) -> str:
        """What Canvas or Moodle says, in its own words."""
        sender = self.chosen.sender if self.chosen else None
        if sender and sender.is_late:
            return "LATE"
        return self.enrolment.status if self.enrolment and self.chosen else ""

    def system_id(self, system: str) -> str:
        if listed := getattr(self.enrolment, system, ""):
            return str(listed)
        return self.sender.id if self.sender and self.sender.system == system else ""

    @property
    def keys(self) -> list[str]:
        """Everything that the sheet of marks may have called this student, the best first."""
        ids = [self.id, *(self.enrolment.ids.values() if self.enrolment else [])]
        ids += [] if self.id_is_doubtful else [self.work.student]
        ids += [f"{s}-{self.system_id(s)}" for s in ("canvas", "moodle") if self.system_id(s)]
        ids += [self.sender.key] if self.sender else []
        fallback = self.chosen.file if self.chosen else self.name
        return [each for each in ids if each] or [fallback]

    @property
    def label(self) -> str:
        return f"{self.name} ({self.keys[0]})" if self.name else self.keys[0]


def check_files(student: Student, assignment: str, *, anyone_missing: bool) -> None:
    """Flag anything about a student's files that a person must look at.

    ``anyone_missing`` says that there may be a student whom no file has been traced to.
    """
    chosen = student.chosen
    if not chosen:
        student.flags.append("No submission.")
        return
    for submission in student.submissions:
        work, file = submission.work, submission.file
        is_extra = not work.is_notebook and not file.lower().endswith(".ipynb")
        is_other_id = normal_id(work.student) != normal_id(chosen.work.student)
        if is_extra and student.work.answers:
            fate = "is shown with their answers" if submission.picture else "was ignored"
            student.notes.append(f"{file} is not a notebook, and {fate}.")
        elif is_extra:
            student.flags.append(f"{file} is not a notebook. Ask for the .ipynb file, unzipped.")
        elif work.fault:
            student.flags.append(f"{file} {work.fault}.")
        elif work.assignment != assignment:
            student.flags.append(
                f"{file} is for another assignment, or another hand-out of this one."
            )
        elif submission is chosen:
            continue
        elif submission.is_placed and chosen.is_placed:
            student.notes.append(f"{file} is theirs too. {chosen.file} is later, and is marked.")
        elif is_other_id:
            student.flags.append(
                f"{file} has another id, {work.student}. {chosen.file} is marked here."
            )
            student.owner_in_doubt |= not (chosen.is_placed or student.has_id(chosen.work.student))
        elif _content(work) != _content(chosen.work):
            student.flags.append(
                f"Two submissions differ: {file}, and the later {chosen.file}, marked here."
            )
        else:
            student.notes.append(f"{file} is a second submission with the same answers.")
    worked = [each for each in student.submissions if each.work.student]
    sources = {each.sender.key if each.sender else each.ref for each in worked}
    if len(sources) > 1 and not all(each.is_placed or each.is_signed for each in worked):
        differ = any(_content(each.work) != _content(chosen.work) for each in worked)
        senders = {each.sender.key for each in worked if each.sender}
        student.owner_in_doubt |= len(senders) > 1 or (differ and anyone_missing)
    if retyped := student.work.retyped_id:
        student.flags.append(
            f"The id was changed to {retyped} after the questions for {student.work.student} had "
            "been answered. Those are marked here."
        )
    student.notes += student.work.notes


def _content(work: SavedWork) -> object:
    values = {id: record.get("value") for id, record in work.answers.items()}
    return values, work.unrecorded, work.remarks, work.pictures


def check_ids(students: list[Student], *, roster_has_them: bool) -> None:
    """Flag an id that is not the student's own. ``roster_has_them`` is about the typed ids."""
    users, owners = defaultdict(list), defaultdict(list)
    for student in students:
        users[normal_id(student.work.student)].append(student)
        for id in student.enrolment.normal_ids if student.enrolment else [student.stated_id]:
            owners[normal_id(id)].append(student)
    for student in students:
        typed, chosen = student.work.student, student.chosen
        if not (chosen and typed) or student.has_id(typed):
            continue
        # Once the instructor has placed a file, the id in it casts no doubt on anyone else's.
        sharing = [x for x in users[normal_id(typed)] if chosen.is_placed or not _is_placed(x)]
        others = [each for each in owners[normal_id(typed)] or sharing if each is not student]
        if others:
            rivals = ", ".join(each.name or "another student" for each in others)
            student.flags.append(
                f"Somebody else's variant? The id {typed} is also that of {rivals}."
            )
        elif roster_has_them and student.enrolment and not chosen.is_placed:
            student.flags.append(f"The id typed, {typed}, is not this student's id on the roster.")
        elif not chosen.is_placed:
            continue
        student.id_is_doubtful = True


def _is_placed(student: Student) -> bool:
    return bool(student.chosen and student.chosen.is_placed)
