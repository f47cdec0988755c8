"""Marking each student's records against the manifest."""

from __future__ import annotations

import re

from ascertain._support.text import printable
from ascertain.course.follow import carried, followed
from ascertain.course.forms import Data, Json, Numbers, form_of
from ascertain.course.graded.manifest import parts_of, points_of
from ascertain.course.graded.records import variant_of
from ascertain.course.graded.results import Part, Result
from ascertain.course.graded.students import Student
from ascertain.course.verdicts import Verdict, compare, matches

_LONGEST_TEXT = 10_000


def mark(student: Student, manifest: Json) -> Result:
    result, work = Result(student, points_of(manifest)), student.work
    if work.assignment != manifest["id"]:
        return result
    asked, pictures = parts_of(manifest), student.pictures
    for number, exercise in manifest["exercises"].items():
        index = variant_of(manifest["id"], work.student, number, len(exercise["variants"]))
        variant = result.variants[number] = exercise["variants"][index]
        earlier: dict[str, Part] = {}
        for id, key in variant["keys"].items():
            record, is_written = work.answers.get(id, {}), bool(asked[id]["look_for"])
            part = Part(id, asked[id]["points"], key, record, asked[id]["ruling"])
            part.answer, part.flag = _text(record.get("typed", "")), _fault(record, index, key)
            part.value = None if part.flag else record.get("value")
            _follow(part, earlier)
            if part.value is not None:
                _mark_answer(part, part.value, asked[id]["shares"])
                keys = [each["keys"][id] for each in exercise["variants"]]
                part.flag = _doubt(part, keys) or _doubt_about_a_slip(part, earlier)
            elif not part.flag:
                part.share = 0
            texts = [work.unrecorded.get(id, "")]
            if part.value is None or is_written:
                texts.append(work.remarks_on(id, is_written=is_written))
                part.pictures = [*pictures.get(number, []), *pictures.get("", [])]
            also, value = "\n\n".join(filter(None, texts)), record.get("value")
            part.also = re.sub(r"data:image/[^\s)]+", "", also)[:_LONGEST_TEXT]
            answer = part.answer if value is None else value
            part.identity = answer, also[:_LONGEST_TEXT], record.get("variant")
            if id in work.unrecorded:
                part.flag = "The cell was filled in or changed, but not run again."
            elif part.value is None and not part.flag and (part.also or part.pictures):
                there = "a picture" if part.pictures else "text in another cell"
                part.flag = f"Nothing was recorded, but there is {there}."
            elif part.value is None and not part.flag:
                part.flag = _text(record.get("doubt", ""))
            result.parts[id] = earlier[id] = part
    if _fits_other_variants(result, manifest):
        student.flags.append(
            "Most answers are right for other variants than this id's. The id may have been "
            "changed after answering, or the answers copied."
        )
    return result


def _text(value: object) -> str:
    return printable(str(value))[:300]


def _fault(record: Json, variant: int, key: Json) -> str:
    if not record:
        return "No record. The cell was deleted or cleared, failed, or was never run."
    if record["variant"] != variant:
        return "Recorded for somebody else's variant."
    if "unreadable" in record:
        return f"Malformed. {_text(record['unreadable'])}"
    if record.get("value") is not None and not form_of(key["form"]).is_data(record["value"]):
        return "The record has been damaged or edited."
    return ""


def _follow(part: Part, earlier: dict[str, Part]) -> None:
    """Work out what the student's own earlier answers lead to. A blank one is passed through."""
    if follows := part.key.get("follows"):
        used = [earlier[id] for id in follows["parts"]]
        given = [each.led_to if each.value is None else each.value for each in used]
        if None not in given:
            part.led_to = followed(follows, given, [each.key for each in used])  # type: ignore[arg-type]
        part.has_slip_behind = any(each.is_wrong or each.has_slip_behind for each in used)


def _mark_answer(part: Part, answer: Data, shares: dict[str, float]) -> None:
    """Mark one answer against its key.

    ``shares`` has the credit that the instructor has ruled for some mistakes, by name.
    """
    part.answer = part.answer or printable(part.form.describe(answer))
    part.verdict, slipped = compare(answer, part.key), part.has_slip_behind
    if part.verdict.outcome == "written":
        return
    # The student may have carried more digits forward than they recorded.
    if not part.verdict and part.led_to and matches(answer, part.led_to, part.key, 1 + slipped):
        part.follows_through = slipped
        part.verdict = part.verdict if slipped else Verdict("right")
    shares = {x["name"]: x.get("share", 0) for x in part.key["mistakes"]} | shares
    part.share = 1 if part.verdict or part.follows_through else shares.get(part.verdict.mistake, 0)


def _doubt_about_a_slip(part: Part, earlier: dict[str, Part]) -> str:
    """Catch a slip that may have been carried forward in a way that the key does not follow."""
    if not part.is_wrong or part.follows_through or part.verdict.mistake:
        return ""
    follows = part.key.get("follows", {"parts": []})
    for slip in (each for each in earlier.values() if each.is_wrong):
        if slip.id in follows["parts"]:
            may_follow = "cases" in follows and part.led_to is None
        else:
            may_follow = part.form == slip.form == Numbers(1) and any(
                matches(part.record["value"], [each], part.key, slack=2)
                for each in carried(*part.key["answer"], *slip.key["answer"], *slip.record["value"])
            )
        if may_follow:
            return f"This may follow from the wrong answer to {slip.id}."
    return ""


def _doubt(part: Part, keys: list[Json]) -> str:
    """Say why a person should give this mark. ``keys`` are the part's, in every variant."""
    answer, key, record = part.record["value"], part.key, part.record
    if part.follows_through:
        return ""
    if "doubt" in record and not part.verdict:
        first = record.get("first_variant")
        if type(first) is not int or first not in range(len(keys)) or part.form.is_written:
            return printable(str(record["doubt"]))[:_LONGEST_TEXT]
        is_right = part.form == form_of(keys[first]["form"]) and compare(answer, keys[first])
        return f"{_text(record['doubt'])} For that one it is {'right' if is_right else 'wrong'}."
    if part.verdict.mistake:
        return ""
    return part.form.doubt(answer, keys, key, is_right=bool(part.verdict))


def _fits_other_variants(result: Result, manifest: Json) -> bool:
    """One number will fit some variant by chance. Several, in each of most questions, will not."""
    telling = {}
    for number, variant in result.variants.items():
        parts = [result.parts[id] for id in variant["keys"] if result.parts[id].form.is_numeric]
        parts = [part for part in parts if part.verdict.outcome in ("right", "wrong")]
        if sum(len(part.record["value"]) for part in parts) > 1:
            telling[number] = parts
    wrong = {
        number: parts
        for number, parts in telling.items()
        if any(part.automatic == 0 and not part.verdict.mistake for part in parts)
    }
    enough = max(2, len(telling) / 2)
    if len(wrong) < enough:
        return False

    def fits(parts: list[Part], keys: Json) -> bool:
        pairs = [(part.record["value"], keys[part.id]) for part in parts]
        return all(len(x) == len(y["answer"]) and matches(x, y["answer"], y) for x, y in pairs)

    fitting = (
        any(fits(parts, each["keys"]) for each in manifest["exercises"][number]["variants"])
        for number, parts in wrong.items()
    )
    return sum(fitting) >= enough
