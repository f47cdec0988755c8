"""Answers as lines of text in a notebook's outputs: writing them, and reading them back.

A submission is only ever parsed as JSON. Nothing in it is run.
"""

from __future__ import annotations

import hashlib
import json
import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import IO, Any

from ascertain._support.text import digest, printable
from ascertain.course.forms import Json, kind_of
from ascertain.course.graded import cells

# The version of the record lines, the packed questions and the choice of variant.
FORMAT = 1
MAX_BYTES = 25_000_000
NOT_A_NOTEBOOK = "is damaged, or is not a notebook"

_PREFIX = "ascertain-record "
_TYPED_ID = re.compile(r"""^STUDENT_ID *= *["']([^"'\n]{1,100})""", re.MULTILINE)
_LOST_WORKING = "A cell that this was worked out in has been changed, removed or redone since."
# SVG is not among them, since it can hold a script.
_PICTURE = re.compile("image/(png|jpe?g|gif|webp|heic)").fullmatch
_FIELDS = {"assignment": str, "student": str, "problem": str, "variant": int, "time": int}


def normal_id(text: str) -> str:
    """Ignore case and spaces, and the leading zeros that a spreadsheet would drop."""
    normal = "".join(unicodedata.normalize("NFKC", text).casefold().split())
    return normal.lstrip("0") or "0" if normal.isdecimal() else normal


def variant_of(assignment: str, student: str, exercise: str, count: int) -> int:
    """Choose for each exercise separately, so that hardly any two students share them all."""
    hashed = hashlib.sha256(f"{assignment}\n{normal_id(student)}\n{exercise}".encode()).digest()
    return int.from_bytes(hashed[:8], "big") % count


def as_line(**fields: Any) -> str:
    return _PREFIX + json.dumps({"format": FORMAT, **fields}, separators=(",", ":"))


@dataclass
class SavedWork:
    """What one file holds. If it has a ``fault``, it holds no answers.

    ``unrecorded`` and ``remarks`` are what the student typed outside the records, by part and by
    question. ``pictures`` has the names of those that they added, by question. ``retyped_id`` is
    the id in the first cell, if the answers were given under another.
    """

    fault: str = ""
    is_notebook: bool = True
    student: str = ""
    assignment: str = ""
    asked: list[str] = field(default_factory=list)
    answers: dict[str, Json] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    unrecorded: dict[str, str] = field(default_factory=dict)
    remarks: dict[str, str] = field(default_factory=dict)
    pictures: dict[str, list[str]] = field(default_factory=dict)
    retyped_id: str = ""

    def remarks_on(self, part: str, *, is_written: bool) -> str:
        """Text under no question goes with the written parts, and with any part that it names."""
        stray = self.remarks.get("", "")
        texts = [self.remarks.get(cells.question_of(part), "")]
        if is_written or part in stray:
            texts.append(stray)
        return "\n\n".join(filter(None, texts))

    @property
    def time(self) -> int:
        return max((record["time"] for record in self.answers.values()), default=0)


def read_work(file: IO[bytes]) -> SavedWork:
    content = file.read(MAX_BYTES + 1)
    if len(content) > MAX_BYTES:
        return SavedWork(f"is over the limit of {MAX_BYTES // 10**6} MB", is_notebook=False)
    try:
        stored = json.loads(content)["cells"]
        printed = [list(_parsed(_printed(cell).split("\n"))) for cell in stored]
        saved = list(map(_saved, stored))
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return SavedWork(NOT_A_NOTEBOOK, is_notebook=False)
    records = [record for each in printed for record in each]
    if any(record["format"] > FORMAT for record in records):
        return SavedWork("was written by a newer ascertain: upgrade the package to read it")
    answers = list(filter(_is_an_answer, records))
    typed = _TYPED_ID.findall("\n".join(cell.source for cell in saved))
    if not answers:
        fault = "holds no answers: its outputs were cleared, or it was not run and then saved"
        return SavedWork(fault, student=typed[0] if typed else "")
    work = _latest(answers, records)
    if typed and normal_id(work.student) not in map(normal_id, typed):
        work.retyped_id = typed[0]
    work.unrecorded = cells.unrecorded(saved, answers)
    work.remarks, work.pictures = cells.additions(saved)
    for id in cells.with_changed_working(saved, work.answers):
        if work.answers[id].get("value") is not None:
            work.answers[id].setdefault("doubt", _LOST_WORKING)
    for cell, its_records in zip(saved, printed, strict=True):
        doubts = cells.crossed(cell.source)
        # The receipt's spare copies may be out of date, but an answer cell means what it says.
        for rival in filter(_is_an_answer, its_records if "record(" in cell.source else []):
            doubts |= _rivalry(rival, work)
        for id in doubts.keys() & work.answers.keys():
            work.answers[id].setdefault("doubt", doubts[id])
    return work


def _is_an_answer(record: Json) -> bool:
    return all(type(record.get(name)) is kind for name, kind in _FIELDS.items())


def _rivalry(rival: Json, work: SavedWork) -> dict[str, str]:
    id, value = rival["problem"], rival.get("value")
    latest = work.answers.get(id, {})
    if not isinstance(value, list) or value == latest.get("value") or not _is_own(rival, work):
        return {}
    other = rival.get("typed") or kind_of(rival).describe(value)
    return {id: f"Two cells record this part, and the later counts. The earlier has: {other}"}


def _is_own(record: Json, work: SavedWork) -> bool:
    is_theirs = normal_id(printable(record["student"])[:100]) == normal_id(work.student)
    return is_theirs and record["assignment"] == work.assignment


def _saved(cell: Json) -> cells.SavedCell:
    source, is_ours = "".join(cell.get("source", "")), str(cell.get("id")).startswith("cell-")
    is_code = cell.get("cell_type") == "code"
    return cells.SavedCell(is_code, printable(source), is_ours, tuple(_pictures(cell)))


def pictures_in(notebook: bytes) -> dict[str, str]:
    """Return each picture in base 64, under the name that its cell knows it by."""
    return {x: y for cell in json.loads(notebook)["cells"] for x, y in _pictures(cell).items()}


def _pictures(cell: Json) -> dict[str, str]:
    """Jupyter attaches a picture, Colab puts it in the text, and code may display one."""
    source = "".join(cell.get("source", ""))
    shown = cell.get("outputs") or [] if re.search("Image|imread", source) else []
    bundles = [*(cell.get("attachments") or {}).values(), *(x.get("data", {}) for x in shown)]
    found = [(kind, "".join(x[kind])) for x in bundles for kind in x if _PICTURE(kind)]
    found += re.findall(r"data:(image/\w+);base64,([\w+/=]+)", source)
    return {f"{digest(text, 16)}.{kind[6:]}": text for kind, text in found if _PICTURE(kind)}


def _printed(cell: Json) -> str:
    # Editors save text as a string or as a list, and may split one line between two outputs.
    outputs = [each for each in cell.get("outputs") or [] if each.get("name") == "stdout"]
    return "".join("".join(output.get("text", "")) for output in outputs)


def _parsed(lines: list[str]) -> Iterator[Json]:
    for line in lines:
        if line.startswith(_PREFIX):
            try:
                record = json.loads(line.removeprefix(_PREFIX))
            except (ValueError, RecursionError):
                continue  # It will be reported as an answer that is missing.
            if isinstance(record, dict) and isinstance(record.get("format"), int):
                yield record


def _latest(answers: list[Json], records: list[Json]) -> SavedWork:
    """Go by when each answer was recorded, since cells can be copied and moved."""
    answers.sort(key=lambda record: record["time"])
    last = answers[-1]
    work = SavedWork(student=printable(last["student"])[:100], assignment=last["assignment"])
    own = [record for record in answers if _is_own(record, work)]
    if len(own) < len(answers):
        work.notes.append("Answers recorded earlier under another id or assignment were ignored.")
    for record in own:
        earlier = work.answers.get(record["problem"], {}).get("value")
        if record.get("value") is not None or "unreadable" in record or earlier is None:
            work.answers[record["problem"]] = record
    for record in records:
        if isinstance(record.get("asked"), list) and record.get("assignment") == work.assignment:
            work.asked = list(map(str, record["asked"]))
    return work
