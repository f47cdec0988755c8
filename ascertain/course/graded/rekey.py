"""Mending a manifest's keys after the class has had its questions."""

from __future__ import annotations

import json
import warnings
from collections.abc import Iterator, Mapping, Sequence
from itertools import count
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ascertain._support.private import write_files
from ascertain.course.forms import Json, form_of
from ascertain.course.graded.assign import handout_digest
from ascertain.course.graded.choosing import chosen
from ascertain.course.graded.manifest import parts_of, points_of, read_manifest
from ascertain.course.graded.redrawing import Redrawing
from ascertain.course.graded.variants import keys_of, outline, text_of
from ascertain.course.problems import Givens, IllPosed
from ascertain.course.public import without_picture_data
from ascertain.course.sources import Exercise
from ascertain.course.verdicts import cases, matches
from ascertain.methods.fitting import FitWarning

_RULINGS = {
    "dropped": "dropped, and no longer counts for anyone",
    "credited": "credited in full to everyone who handed in",
    "": "marked as its source says again",
}


class Rulings(NamedTuple):
    """What the instructor decides about some parts, whatever their source says.

    Attributes:
        whole: "dropped" or "credited" for a part, or "" to undo every ruling on it.
        marks: A part's new maximum.
        partial: A part, some words from the name of one of its mistakes, and the marks for that.
    """

    whole: Mapping[str, str]
    marks: Mapping[str, float]
    partial: Sequence[tuple[str, str, float]]


def rekey(
    path: Path, sources: Sequence[Path], rulings: Rulings, seed: int | None = None
) -> tuple[list[str], Path | None]:
    """Return what changed, and where the old manifest is kept if anything did."""
    old, new = read_manifest(path), read_manifest(path)
    report = [*_mend(new, sources, seed if old["seed"] is None else old["seed"])] if sources else []
    report += _rule(new, rulings)
    if (now := points_of(new)) != points_of(old):
        report.append(f"It is now out of {now:g}. Change its maximum in Canvas or Moodle too.")
    if new["exercises"] == old["exercises"]:
        return report, None
    copies = (path.with_name(f"{path.stem}.{number}{path.suffix}") for number in count(1))
    kept = next(each for each in copies if not each.exists())
    write_files(
        path.parent, {kept.name: path.read_bytes(), path.name: json.dumps(new)}, replace=True
    )
    return report, kept


def _rule(manifest: Json, rulings: Rulings) -> Iterator[str]:
    owners = {id: each for each in manifest["exercises"].values() for id in each["parts"]}
    for id in {*rulings.whole, *rulings.marks, *(x[0] for x in rulings.partial)} - set(owners):
        raise ValueError(f"There is no part {id!r}. The parts are {', '.join(owners)}.")

    def rule(id: str, **changes: object) -> None:
        owners[id]["parts"][id].setdefault("ruled", {}).update(changes)

    for id, ruling in rulings.whole.items():
        rule(id, ruling=ruling) if ruling else owners[id]["parts"][id].pop("ruled", None)
        yield f"{id} is {_RULINGS[ruling]}."
    for id, points in rulings.marks.items():
        rule(id, points=points)
        yield f"{id} is now worth {points:g}."
    for id, words, points in rulings.partial:
        part, keys = parts_of(manifest)[id], (x["keys"][id] for x in owners[id]["variants"])
        names = sorted({verdict.mistake for key in keys for _, verdict in cases(key)} - {""})
        named = [x for x in names if words.casefold() == x.casefold()]
        named = named or [x for x in names if words.casefold() in x.casefold()]
        if len(named) != 1:
            raise ValueError(f"{words!r} must name one mistake of {id}. It has these: {names}.")
        if points > part["points"]:
            raise ValueError(f"{id} is worth only {part['points']:g}. Nothing has been changed.")
        rule(id, shares=part["shares"] | {named[0]: points and points / part["points"]})
        yield f"In {id}, {named[0]!r} now earns {points:g} out of {part['points']:g}."


def _mend(manifest: Json, sources: Sequence[Path], seed: int | None) -> Iterator[str]:
    as_typed = manifest["as_typed"]
    introduction, exercises = chosen(sources, manifest["questions"], as_typed=as_typed)
    if [each.number for each in exercises] != list(manifest["exercises"]):
        raise _differs("the questions are not numbered as they were")
    for exercise in exercises:
        now = outline(exercise) | ({"text": text_of(exercise)} if as_typed else {})
        before = _seen(manifest["exercises"][exercise.number])
        if changed := [name for name, seen in _seen(now).items() if seen != before[name]]:
            raise _differs(f"the {changed[0]} of question {exercise.number} would be different")
    if manifest["handout"] not in (None, handout_digest(introduction, exercises)):
        raise _differs("the introduction, a picture or a cell of given code has changed")

    rng = np.random.default_rng(seed)
    for exercise in exercises:
        frozen = manifest["exercises"][exercise.number]
        again = Redrawing(exercise, frozen["variants"], as_typed=as_typed)
        if givens := again.without_a_seed() if seed is None else again.replayed(rng):
            yield from _replace_keys(frozen, exercise, givens)
        elif seed is None:
            yield (
                f"NOT CHECKED: question {exercise.number} keeps its old keys, as its variants "
                "could not be drawn again. If you gave assign a --seed, give it here. If not, and "
                "one of its keys is wrong, use --drop or --credit, or enter the marks."
            )
        else:
            raise _differs(f"with this seed, question {exercise.number} draws other givens")


def _seen(question: Json) -> Json:
    return {
        "title": question["title"],
        "text": "".join(without_picture_data(question["text"]).split()),
        "parts": list(question["parts"]),
    }


def _differs(why: str) -> ValueError:
    return ValueError(
        f"Students would have seen something else: {why}. Nothing has been changed. Put that back "
        "as it was handed out. If the question itself was at fault, use --drop or --credit."
    )


def _replace_keys(frozen: Json, exercise: Exercise, givens: list[Givens]) -> Iterator[str]:
    keys = [_keys(exercise, each) for each in givens]
    for id, part in outline(exercise)["parts"].items():
        before = [variant["keys"][id] for variant in frozen["variants"]]
        if changes := list(_changes(id, before, [each[id] for each in keys])):
            for variant, mended in zip(frozen["variants"], keys, strict=True):
                variant["keys"][id] = mended[id]
        if part["look_for"] != frozen["parts"][id]["look_for"]:
            changes.append(f"{id}: the rubric has changed.")
        if part["points"] != frozen["parts"][id]["points"]:
            changes.append(f"{id} is now worth {part['points']:g}.")
            frozen["parts"][id].get("ruled", {}).pop("points", None)
        frozen["parts"][id] |= part
        yield from changes


def _keys(exercise: Exercise, givens: Givens) -> Json:
    try:
        with warnings.catch_warnings(action="error", category=FitWarning):
            return keys_of(exercise, givens, already_set=True)
    except (IllPosed, FitWarning) as error:
        raise ValueError(
            f"One variant of question {exercise.number} now has no clear answer. {error} Nothing "
            "has been changed. Use --drop or --credit for that part."
        ) from None


def _changes(id: str, before: list[Json], after: list[Json]) -> Iterator[str]:
    pairs = list(zip(before, after, strict=True))
    if any(form_of(old["form"]) != form_of(new["form"]) for old, new in pairs):
        raise _differs(f"part {id} would ask for another form of answer")
    moved = [(x, y) for x, y in pairs if not matches(x["answer"], y["answer"], y, slack=1e-4)]
    if moved:
        yield (
            f"{id}: the answer has changed in {len(moved)} of {len(pairs)} variants, in one from "
            f"{moved[0][0]['shown']:.70} to {moved[0][1]['shown']:.70}"
        )
    others = {
        "tolerance": ["relative", "absolute"],
        "list of mistakes": ["mistakes"],
        "follow-through": ["follows"],
    }
    for name, fields in others.items():
        if any(_rounded(x.get(each)) != _rounded(y.get(each)) for x, y in pairs for each in fields):
            yield f"{id}: the {name} has changed."


def _rounded(data: object) -> object:
    """Later digits differ from one machine to another, and how a value is shown is no change."""
    return json.loads(
        json.dumps(data),
        parse_float=lambda text: f"{float(text):.5g}",
        object_hook=lambda fields: fields | {"shown": "", "tex": ""},
    )
