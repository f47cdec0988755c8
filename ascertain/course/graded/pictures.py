"""Pictures that students hand in, such as a photograph of their working, for the marker to see."""

from __future__ import annotations

import binascii
from base64 import b64decode
from contextlib import suppress
from pathlib import Path

from ascertain._support.html import render
from ascertain.course.graded.records import MAX_BYTES, pictures_in
from ascertain.course.graded.students import Student


def page_of(student: Student) -> str:
    """The page's name says nothing of whose it is, so that marking can be blind."""
    return f"pictures/{student.chosen.ref if student.chosen else ''}.html"


def write_pictures(folder: Path, students: list[Student]) -> None:
    """Each file is read again, since a class's photographs may not fit in memory together."""
    for student in (each for each in students if each.chosen and each.work.answers):
        if not (by_question := student.pictures):
            continue
        (pictures := folder / "pictures").mkdir(exist_ok=True)
        for each in student.submissions:
            if each.picture or each is student.chosen:
                with each.open() as file:
                    content = file.read(MAX_BYTES)
                if each.picture:
                    (pictures / each.picture).write_bytes(content)
                for name, text in pictures_in(content).items() if not each.picture else []:
                    with suppress(binascii.Error):
                        (pictures / name).write_bytes(b64decode(text))
        page = render("pictures", title="Pictures", by_question=by_question)
        (folder / page_of(student)).write_text(page, encoding="utf-8")
