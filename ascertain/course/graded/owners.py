"""Deciding whose each submission is."""

from __future__ import annotations

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import PurePosixPath

from ascertain.course.graded.records import normal_id
from ascertain.course.graded.roster import Enrolment
from ascertain.course.graded.students import Student, check_files, check_ids
from ascertain.course.graded.submissions import Sender, Submission

IGNORE = "ignore"
_LOOKALIKES = str.maketrans("oil", "011")
_SHORTEST_TELLING_ID = 5


def match_students(
    submissions: list[Submission],
    roster: list[Enrolment],
    assignment: str,
    stated: Mapping[str, str],
) -> tuple[list[Student], list[str]]:
    """Return everyone who is enrolled or who handed in, and any notices about the whole class.

    ``stated`` has the id that the instructor gave for some files, by their ``ref``, or "ignore".
    """
    enrolled = _Enrolled(roster)
    wanted = [each for each in submissions if stated.get(each.ref) != IGNORE]
    others = defaultdict[str, Student](Student)
    for group in _by_sender(wanted):
        if group := [each for each in group if each.ref not in stated]:
            latest = max(group, key=lambda each: each.work.time)
            signer, typed = enrolled.signer_of(latest), normal_id(latest.work.student)
            key = latest.sender.key if latest.sender else typed or f"file {latest.file}"
            student = signer or enrolled.with_id(typed, latest.sender) or others[key]
            student.submissions += [replace(each, is_signed=bool(signer)) for each in group]
    _join_added_files(others)
    for submission in wanted:
        if submission.ref in stated:
            _place(submission, stated[submission.ref], enrolled, others, wanted)

    roster_has_ids = any(enrolled.with_id(each.work.student, None) for each in wanted)
    for key, student in list(others.items()):
        if not student.stated_id and (meant := enrolled.meant_by(student)):
            meant.submissions += others.pop(key).submissions
            roster_has_ids = True
    missing = enrolled.missing()
    students = [*enrolled.students, *others.values()]
    for student in students:
        check_files(student, assignment, anyone_missing=bool(missing) or not roster)
        if roster and not (student.enrolment or student.stated_id):
            student.flags.append("Not on the roster.")
            student.is_unlisted = True
            student.owner_in_doubt |= any(_could_be(each, student.sender) for each in missing)
    check_ids(students, roster_has_them=roster_has_ids)
    notice = "None of the typed ids is on the roster, so they could not be checked against it."
    return students, [notice] if roster and not roster_has_ids else []


class _Enrolled:
    def __init__(self, roster: list[Enrolment]) -> None:
        self.students = [Student(enrolment) for enrolment in roster]
        self._by_id, self._by_account, self._by_name = (
            defaultdict[str, list[Student]](list) for _ in range(3)
        )
        self._words: list[tuple[set[str], Student]] = []
        for student, enrolment in zip(self.students, roster, strict=True):
            for id in enrolment.normal_ids:
                self._by_id[id].append(student)
            self._by_account[f"canvas-{enrolment.canvas}"].append(student)
            self._by_account[f"moodle-{enrolment.moodle}"].append(student)
            self._by_name[_letters(enrolment.name)].append(student)
            self._words.append((_words(enrolment.name), student))

    def missing(self) -> list[Student]:
        return [student for student in self.students if not student.submissions]

    def with_id(self, id: str, sender: Sender | None) -> Student | None:
        student = _only(self._by_id[normal_id(id)] or self._by_account[id])
        return student if student and _could_be(student, sender) else None

    def signer_of(self, submission: Submission) -> Student | None:
        """Canvas and Moodle know who logged in, and a file's name is the next best thing."""
        if sender := submission.sender:
            named = _only(self._by_name[_letters(sender.name) or "-"])
            is_namesake = named and named.system_id(sender.system) not in ("", sender.id)
            return _only(self._by_account[sender.key]) or (None if is_namesake else named)
        file = submission.file
        pieces = [each for each in re.split(r"[\W_]+", file) if len(each) >= _SHORTEST_TELLING_ID]
        ids = map(normal_id, [PurePosixPath(file).stem, *pieces])
        words = _words(file)
        by_id = {student for id in ids for student in self._by_id[id]}
        return _only(by_id or [x for name, x in self._words if len(name) > 1 and name <= words])

    def meant_by(self, stranger: Student) -> Student | None:
        """Find the one student with no file whose id is a slip away from the one typed."""
        typed = normal_id(stranger.work.student)
        ids = [
            (id, student)
            for student in self.missing()
            if student.enrolment and _could_be(student, stranger.sender)
            for id in student.enrolment.normal_ids
        ]
        alike = {x for id, x in ids if id.translate(_LOOKALIKES) == typed.translate(_LOOKALIKES)}
        return _only(alike or {student for id, student in ids if _is_a_slip(typed, id)})


def _only(students: Iterable[Student]) -> Student | None:
    listed = list(students)
    return listed[0] if len(listed) == 1 else None


def _is_a_slip(typed: str, id: str) -> bool:
    """One character is missing, extra, wrong or out of place."""
    one, other = ({x, *(x[:n] + x[n + 1 :] for n in range(len(x)))} for x in (typed, id))
    return len(id) >= _SHORTEST_TELLING_ID and bool(one & other)


def _join_added_files(others: dict[str, Student]) -> None:
    """With no roster, a file that came by another way joins the one sender who typed its id."""
    senders = defaultdict(list)
    for student in others.values():
        if student.sender and student.work.student:
            senders[normal_id(student.work.student)].append(student)
    for id, students in senders.items():
        if id in others and len(students) == 1:
            students[0].submissions += others.pop(id).submissions


def _place(
    submission: Submission,
    id: str,
    enrolled: _Enrolled,
    others: dict[str, Student],
    batch: list[Submission],
) -> None:
    """Give a file to the student whom the instructor has named."""
    sender = submission.sender
    known = (
        student
        for student in others.values()
        if normal_id(id)
        in map(normal_id, [student.stated_id] if student.stated_id else student.keys)
    )
    owner = enrolled.with_id(id, None) or _only(known)
    if owner is None:
        if enrolled.students and normal_id(id) != normal_id(submission.work.student):
            raise ValueError(
                f"The sheet of marks says that {submission.file} is from {id!r}, who is not on the "
                "roster. Correct one or the other. Nothing has been changed."
            )
        owner = others[f"stated {normal_id(id)}"]
    if not owner.enrolment:
        owner.stated_id = id
    if sender and owner.system_id(sender.system) != sender.id:
        # Marks and feedback go to the account that sent a file, which may be a friend's.
        ids = {normal_id(x.work.student) for x in batch if x.sender and x.sender.key == sender.key}
        is_shared = len(ids - {""}) > 1 and owner is not enrolled.signer_of(submission)
        if is_shared or owner.system_id(sender.system):
            sender = None
    owner.submissions.append(replace(submission, sender=sender, is_placed=True))


def _by_sender(submissions: list[Submission]) -> Iterable[list[Submission]]:
    groups = defaultdict(list)
    for index, submission in enumerate(submissions):
        groups[submission.sender.key if submission.sender else index].append(submission)
    return groups.values()


def _could_be(student: Student, sender: Sender | None) -> bool:
    """Say whether a file that bears this student's id can have come from them."""
    if sender is None:
        return True
    if getattr(student.enrolment, sender.system, "") not in ("", sender.id):
        return False
    listed = re.findall(r"\w\w+", _plain(student.name))
    return not (listed and sender.name) or any(word in _plain(sender.name) for word in listed)


def _plain(name: str) -> str:
    return re.sub(r"[^\w\s,]|_", "", unicodedata.normalize("NFKD", name.casefold()))


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", _plain(re.sub(r"[-_./]", " ", text))))


def _letters(name: str) -> str:
    """Canvas runs "Smith, Jane" together as smithjane, so compare names in any order."""
    return "".join(sorted(re.sub(r"\W", "", _plain(name))))
