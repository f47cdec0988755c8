"""Drawing a question's variants, and freezing their keys as plain data."""

from __future__ import annotations

import warnings
from collections.abc import Iterator
from contextlib import suppress
from functools import partial

import numpy as np

from ascertain._support.values import as_plain
from ascertain.course.follow import followed
from ascertain.course.forms import Json, form_of
from ascertain.course.graded.wording import Wording, data_given
from ascertain.course.problems import Givens, IllPosed, apply
from ascertain.course.sources import Exercise
from ascertain.course.verdicts import matches
from ascertain.methods.fitting import FitWarning

MOST_DRAWS = 200
_PROBES = 4


def text_of(exercise: Exercise) -> str:
    return "\n\n".join(x["source"] for x in exercise.question if x["cell_type"] == "markdown")


def wording_of(exercise: Exercise) -> Wording:
    return Wording(exercise.number, text_of(exercise))


def outline(exercise: Exercise) -> Json:
    """Return what all of a question's variants share."""
    if exercise.answer_cells:
        raise ValueError(
            f"Question {exercise.number} has a cell with check(). Assignments have none."
        )
    first, *later = exercise.problems
    for problem in later:
        if problem.givens and problem.givens is not first.givens:
            raise ValueError(f"Part {problem.id} has givens, but only the first part's are drawn.")
    parts = {
        problem.id: {"points": problem.points, "look_for": list(problem.look_for)}
        for problem in exercise.problems
    }
    return {
        "title": exercise.title,
        "text": wording_of(exercise).template,
        "parts": as_plain(parts),
        "level": exercise.level,
        "code": [cell for cell in exercise.question if cell["cell_type"] == "code"],
        "needs_python": [problem.id for problem in exercise.problems if problem.needs_python],
    }


def new_variants(exercise: Exercise, count: int, rng: np.random.Generator) -> list[Json]:
    wording = wording_of(exercise)
    variants = [_variant(exercise, wording, rng) for _ in range(count)]
    for id in variants[0]["keys"]:
        # All are asked alike, or the asking would tell a student how many letters to give.
        forms = [variant["keys"][id]["form"] for variant in variants]
        for form in forms if any(each.get("several") for each in forms) else []:
            form["several"] = True
    return variants


def _variant(exercise: Exercise, wording: Wording, rng: np.random.Generator) -> Json:
    """Draw until every part has one clear answer, well apart from each of its mistakes."""
    for _ in range(MOST_DRAWS):
        try:
            with warnings.catch_warnings(action="error", category=FitWarning):
                givens = exercise.problems[0].draw(rng)
                wording.require_sound(givens)
                variant = student_version(wording, givens)
                return variant | {"keys": keys_of(exercise, wording.as_seen(givens))}
        except (IllPosed, FitWarning) as error:
            reason = error
    raise ValueError(
        f"No draw of question {exercise.number} in {MOST_DRAWS} was well posed. {reason}"
    )


def can_be_replayed(exercise: Exercise) -> bool:
    """Say whether the givens depend on the generator alone, and not on some other chance."""
    wording = wording_of(exercise)

    def some_variants() -> Iterator[Json]:
        rng = np.random.default_rng(0)
        for _ in range(_PROBES):
            with suppress(IllPosed), warnings.catch_warnings(action="ignore"):
                yield student_version(wording, exercise.problems[0].draw(rng))

    return list(some_variants()) == list(some_variants())


def student_version(wording: Wording, givens: Givens) -> Json:
    """Return all that a student is given in one variant."""
    return {"values": wording.values(givens), "data": data_given(wording.number, givens)}


def keys_of(exercise: Exercise, givens: Givens, *, already_set: bool = False) -> Json:
    keys: Json = {}
    problems = {problem.id: problem for problem in exercise.problems}
    for id, problem in problems.items():
        key = problem.key(givens, already_set=already_set)
        if problem.follows:
            if not set(problem.follows.parts) <= set(keys):
                raise ValueError(f"Part {id} can follow only earlier parts of its own question.")
            key["follows"] = problem.follows.freeze(
                partial(apply, problem.follows.function, givens),
                form_of(key["form"]),
                [form_of(keys[part]["form"]) for part in problem.follows.parts],
                [problems[part].known_answers(givens) for part in problem.follows.parts],
            )
            earlier = [keys[part] for part in problem.follows.parts]
            led_to = followed(key["follows"], [each["answer"] for each in earlier], earlier)
            if led_to is None or not matches(led_to, key["answer"], key):
                raise ValueError(
                    f"Part {id}'s Follows does not lead from right answers to its own."
                )
        keys[id] = key
    plain: Json = as_plain(keys)
    return plain
