"""What a student calls in an assignment. Nothing here knows what is right."""

from __future__ import annotations

import base64
import json
import os
import sys
import textwrap
import time
import zlib
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from ascertain._support.parameters import Value
from ascertain._support.text import digest
from ascertain.course.forms import Form, Json, UnreadableAnswer, form_of, kind_of
from ascertain.course.graded.cells import cells_behind, crossed
from ascertain.course.graded.records import (
    FORMAT,
    SavedWork,
    as_line,
    normal_id,
    read_work,
    variant_of,
)
from ascertain.course.graded.wording import filled
from ascertain.course.selfstudy import Markdown, say


class NotReady(ValueError):
    def _render_traceback_(self) -> list[str]:
        """Have Jupyter show the message alone."""
        return [str(self)]


@dataclass
class _Sitting:
    """What a student has done in this run of their notebook.

    ``first_given`` has the id and the variant under which each answer was first recorded.

    It is kept in the file ``memory`` too, so that a change of id is noticed after a restart.
    """

    student: str = ""
    assignment: str = ""
    exercises: dict[str, Json] = field(default_factory=dict)
    records: dict[str, Json] = field(default_factory=dict)
    first_given: dict[str, tuple[str, int]] = field(default_factory=dict)
    memory: Path | None = None

    @property
    def asked(self) -> dict[str, Json]:
        """Each problem's id, with the student's variant of its exercise."""
        if not self.student:
            raise NotReady("First type your id in the cell with STUDENT_ID, and run that cell.")
        return {id: variant for variant in self.exercises.values() for id in variant["forms"]}

    def variant(self, exercise: str) -> Json:
        parts = ", ".join(self.asked)
        if exercise not in self.exercises:
            raise NotReady(f"There is no question {exercise!r} among {parts}.")
        return self.exercises[exercise]


_sitting = _Sitting()


def pack(questions: Json) -> str:
    return base64.b64encode(zlib.compress(json.dumps(questions).encode(), 9)).decode()


def begin(student_id: str | int, questions: str) -> None:
    """Choose a student's own variant of each question.

    Example:
        >>> begin("s1005", QUESTIONS)  # doctest: +ELLIPSIS
        These are the questions for s1005. Is that exactly your id?
        ascertain-record ...
    """
    global _sitting
    student = str(student_id).strip() if isinstance(student_id, str | int) else ""
    if not 0 < len(student) <= 100:
        _sitting.student = ""
        raise NotReady("Type your student id between the quotation marks, and run this cell again.")
    try:
        content = json.loads(zlib.decompress(base64.b64decode(questions)))
    except (ValueError, zlib.error):
        raise NotReady(
            "The cell with QUESTIONS has been changed. Copy it from a fresh notebook."
        ) from None
    if content["format"] > FORMAT:
        raise NotReady("This assignment needs a newer ascertain. Upgrade the package.")
    if (content["id"], normal_id(student)) != (_sitting.assignment, normal_id(_sitting.student)):
        known = _sitting.first_given if content["id"] == _sitting.assignment else {}
        _sitting = _Sitting(student, content["id"], first_given=known)
    if "get_ipython" in sys._getframe(1).f_globals:
        # JupyterLab names the notebook, which keeps two in one folder apart.
        notebook = Path(os.environ.get("JPY_SESSION_NAME", "")).stem
        _sitting.memory = Path(f".ascertain-{content['id']}{notebook}.json").resolve()
        with suppress(OSError, ValueError):
            _sitting.first_given |= json.loads(_sitting.memory.read_bytes())
    for number, exercise in content["exercises"].items():
        index = variant_of(content["id"], student, number, len(exercise["variants"]))
        _sitting.exercises[number] = exercise["variants"][index] | {
            "index": index,
            "text": exercise["text"],
        }
    say(f"These are the questions for {student}. Is that exactly your id?")
    ids = (id for id, _ in _sitting.first_given.values())
    if earlier := next((id for id in ids if normal_id(id) != normal_id(student)), None):
        say(
            f"Answers were given here under the id {earlier}. If that was you, YOUR QUESTIONS HAVE "
            "CHANGED, since each id has its own. Run all the cells, and read and work each "
            "question again. Or put that id back, keep your answers, and tell your instructor. If "
            "it was someone else, ignore this."
        )
    _print_header()


def question(number: str) -> Markdown:
    """Show the student's own variant of a question.

    Example:
        >>> question("1")
        Double 21.
    """
    variant = _sitting.variant(number)
    return Markdown(filled(variant["text"], variant["values"]))


def question_data(number: str) -> Json:
    """Return a fresh copy of a question's data.

    Example:
        >>> question_data("1")
        {'counts': [1, 2]}
    """
    copy: Json = json.loads(json.dumps(_sitting.variant(number)["data"]))
    return copy


def record(id: str, value: Value) -> None:
    """Write an answer into the cell's output, where it is kept when the notebook is saved.

    Example:
        >>> record("1", 42)  # doctest: +ELLIPSIS
        1: Recorded 42
        ascertain-record ...
    """
    if id not in _sitting.asked:
        raise NotReady(f"There is no part {id!r}. The parts are {', '.join(_sitting.asked)}.")
    variant, namespace = _sitting.asked[id], sys._getframe(1).f_globals
    form = form_of(variant["forms"][id])
    # Some clocks tick too slowly to tell two cells apart.
    latest = max((each["time"] for each in _sitting.records.values()), default=0)
    entry: Json = {
        "assignment": _sitting.assignment,
        "student": _sitting.student,
        "problem": id,
        "variant": variant["index"],
        "kind": form.kind,
        "time": max(time.time_ns() // 10**6, latest + 1),
        "value": None,
        "cells": cells_behind(namespace),
    }
    try:
        entry["value"] = form.read(value)
    except UnreadableAnswer as error:
        entry["unreadable"] = form.lost_symbol(value, namespace) or str(error)
    # For people to read. The marking uses the value alone.
    if "unreadable" in entry:
        entry["typed"] = (form.as_written(value) or repr(value))[:300]
    elif entry["value"] is not None and (typed := form.as_written(value)):
        entry["typed"] = typed[:300]
    if entry["value"] is not None:
        entry |= _doubt(entry, value, form, namespace)
    say(_status(id, entry))
    is_blank = entry["value"] is None and "unreadable" not in entry
    if is_blank and _sitting.records.get(id, entry)["value"] is not None:
        say("Your earlier answer still stands.")
    else:
        _sitting.records[id] = entry
    print(as_line(**_sitting.records[id]))


def _doubt(entry: Json, value: Value, form: Form, namespace: Mapping[str, Value]) -> Json:
    """Say why an answer may not be what the student meant. If it is wrong, a person marks it."""
    # The file may be on a shared computer, so it does not hold the answers themselves.
    answer = digest([entry["problem"], entry["value"]], 16)
    _, index = _sitting.first_given.setdefault(answer, (entry["student"], entry["variant"]))
    if _sitting.memory:
        with suppress(OSError):
            _sitting.memory.write_text(json.dumps(_sitting.first_given), encoding="utf-8")
    mixed_up = crossed("".join(namespace.get("_ih", [])[-1:])).get(entry["problem"])
    if doubt := form.lost_symbol(value, namespace) or mixed_up:
        return {"doubt": doubt}
    if index != entry["variant"]:
        doubt = "This answer was first given under another id, which has another question."
        return {"doubt": doubt, "first_variant": index}
    return {}


def receipt() -> None:
    """List the answers recorded, and say which are missing or malformed.

    Example:
        >>> receipt()  # doctest: +ELLIPSIS
        Answers for s1005. This does not say whether they are right.
        1: MISSING. Its cell has not been run.
        ...
    """
    _report(SavedWork(student=_sitting.student, answers=_sitting.records), list(_sitting.asked))
    if sys.platform == "emscripten" or "google.colab" in sys.modules:
        say("Now save the notebook, download it from the File menu, and hand in that .ipynb file.")
    else:
        say("Now save the notebook. To check the file, type in a terminal: ascertain verify FILE")
    print("\nA spare copy for the marker, in case a cell is lost:")
    _print_header()
    for entry in _sitting.records.values():
        print(as_line(**entry))


def verify(path: Path) -> bool:
    """Say what a saved notebook holds, and return whether that is every answer."""
    with path.open("rb") as file:
        work = read_work(file)
    if work.fault:
        say(f"{path.name} {work.fault}.")
        return False
    complete = _report(work, work.asked or sorted(work.answers))
    for note in work.notes:
        say(note)
    if work.remarks:
        say("Text in a Markdown cell is not recorded. Put every answer in its own answer cell.")
    if work.retyped_id:
        say(
            f"The id now reads {work.retyped_id}, which has other questions than those you "
            f"answered. Put {work.student} back and tell your instructor, or work them again."
        )
    if not work.asked:
        say("The list of questions is missing from the file, so more may be wanted. Run all cells.")
    return complete and bool(work.asked) and not work.retyped_id


def _print_header() -> None:
    print(as_line(assignment=_sitting.assignment, asked=list(_sitting.asked)))


def _report(work: SavedWork, asked: list[str]) -> bool:
    say(f"Answers for {work.student}. This does not say whether they are right.")
    wanted, doubtful = [], []
    for id in asked:
        entry = work.answers.get(id, {})
        if id in work.unrecorded:
            say(f"{id}: NOT RECORDED. What its cell now holds has not been run. Run it, and save.")
        else:
            say(_status(id, entry))
        if id in work.unrecorded or entry.get("value") is None:
            wanted.append(id)
        elif "doubt" in entry:
            doubtful.append(id)
    say(f"Still wanted: {', '.join(wanted)}." if wanted else f"All {len(asked)} are recorded.")
    if doubtful:
        say(f"Check {', '.join(doubtful)}. If they are still your answers, hand them in.")
    return not (wanted or doubtful)


def _status(id: str, entry: Json) -> str:
    if not entry:
        return f"{id}: MISSING. Its cell has not been run."
    if "unreadable" in entry:
        return f"{id}: MALFORMED. {entry['unreadable']}"
    if not isinstance(entry.get("value"), list):
        return f"{id}: BLANK."
    answer = str(entry.get("typed") or kind_of(entry).describe(entry["value"]))
    doubt = f"  CHECK: {entry['doubt']}" if "doubt" in entry else ""
    return f"{id}: Recorded {textwrap.shorten(answer, 300)}{doubt}"
