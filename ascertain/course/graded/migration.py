"""Bringing what earlier releases stored up to date, as it is loaded.

No other module knows of an old format.
"""

from __future__ import annotations

import json
import re
from collections import defaultdict
from dataclasses import replace

from ascertain._support.text import digest
from ascertain._support.workbook import Row
from ascertain.course.forms import Json, Numbers, form_of
from ascertain.course.graded.entries import FILE, TOTAL, Entry, Ref, part_of
from ascertain.course.graded.records import normal_id
from ascertain.course.graded.results import OK, Part, Result

# A row's Ref was once answer@file/automatic/history. Format 1 had no file or history.
_OLD_REF = re.compile(r"(\w+)(?:@(\w*))?(?:/([\d.e+-]*))?(?:/(\[\[.*\]))?").fullmatch


def upgraded_manifest(manifest: Json) -> Json:
    """Return a manifest from an earlier release in today's format.

    ``as_typed`` says that the questions were handed out with nothing tidied or hidden.
    """
    if "handout" not in manifest:
        manifest |= {"seed": None, "handout": None, "as_typed": True}
        variants = (x for exercise in manifest["exercises"].values() for x in exercise["variants"])
        for key in (key for variant in variants for key in variant["keys"].values()):
            if key["form"]["kind"] == Numbers.kind:  # Even a count was shown to four figures.
                key["shown"] = form_of(key["form"]).describe(key["answer"])
    for part in (x for each in manifest["exercises"].values() for x in each["parts"].values()):
        if "ruling" in part:
            part["ruled"] = {"ruling": part.pop("ruling")}
    return {"questions": "", "as_typed": False} | manifest


def upgrade_rows(rows: list[Row], parts: Json) -> None:
    for row in rows:
        part, found = part_of(row), _OLD_REF(str(row["Ref"] or ""))
        if found and part == FILE:
            row.write({"Ref": str(Ref("any", found[1]))})
        elif found and found[3] is not None:
            automatic = float(found[3]) if found[3] else None
            out_of = row["Out of"] if isinstance(row["Out of"], int | float) else None
            history = json.loads(found[4] or "[[]]")
            if part in parts and not parts[part]["look_for"]:
                share = automatic and automatic / out_of if out_of else None
                history = [[share, found[2] and digest(row["Expected"])]]
            ref = Ref(found[1], found[2] or "", automatic, out_of, *history)
            row.write({"Ref": str(ref)})
            row.highlight("Mark", False)
        elif not row["Student"] and str(row.cell("Answer").fill.fgColor.rgb).endswith("DCECF7"):
            row.write({"Answer": None})  # It headed a block, and new rows are in no block.


def adopt_answers(entries: list[Entry], results: list[Result], has_roster: bool) -> None:
    """Format 1 knew an answer by its text, and a file by its name, so this needs the batch."""
    old = defaultdict(list)
    for entry in (each for each in entries if each.ref.answer.startswith("r")):
        old[part_of(entry.row), entry.ref.answer[1:]].append(entry)
    owners = {normal_id(id): x.student for x in results for id in x.student.keys}
    for result in results if old else []:
        student, parts = result.student, list(result.parts.values())
        pairs = {x.id: (_as_it_was_shown(x), x.identity) for x in parts}
        pairs[TOTAL] = repr(list(map(_as_it_was_shown, parts))), [x.identity for x in parts]
        for id, (then, now) in pairs.items():
            for entry in old[id, digest(then)]:
                has_file = student.chosen and student.chosen.file == entry.row["File"]
                if (
                    owners.get(normal_id(str(entry.row["Student"])), has_file and student)
                    is student
                ):
                    file = student.chosen.ref if student.chosen else ""
                    entry.ref = entry.ref._replace(answer="m" + digest(now), file=file)
                    if entry.mark == OK and student.owner_in_doubt and not has_roster:
                        # There was no other way to say that two files are one student's.
                        placed = [replace(x, is_placed=True) for x in student.submissions]
                        student.submissions, student.owner_in_doubt = placed, False
                        student.notes.append(
                            "Your ok is taken to mean that all these files are theirs. If one is "
                            "not, correct its id in that file's row."
                        )


def _as_it_was_shown(part: Part) -> str:
    value = part.record.get("value")
    is_numbers = isinstance(value, list) and value and all(isinstance(x, float) for x in value)
    if "typed" in part.record or not part.answer or not is_numbers:
        return part.answer
    return part.form.describe([f"{each:.4g}" for each in part.record["value"]])
