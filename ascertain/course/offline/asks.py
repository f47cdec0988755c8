"""Each part of a question, as the few kinds of box that a quiz can mark."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import permutations
from random import Random
from typing import Literal, NamedTuple

from ascertain._support.markup import as_line
from ascertain.course.follow import followed
from ascertain.course.forms import Choice, Data, Formula, Json
from ascertain.course.forms.numbers import Numeric
from ascertain.course.offline.text import Question
from ascertain.course.verdicts import diagnosis
from ascertain.rules import Affected, AtLeast

# Canvas rounds a typed number to this many places.
_DECIMALS = 4
_FEWEST_OPTIONS, _MOST_PATTERNS = 4, 15
_OPTION = re.compile(r"<li>\s*(?:<\w+>)*([A-Z])[.)]")


class Answer(NamedTuple):
    """One answer that a quiz box recognises.

    ``value`` is a number, give or take ``margin``, or else some text.

    It earns a ``share`` of the marks. Its ``feedback`` is HTML, and the right answer has none.
    """

    value: float | str
    share: float = 0
    feedback: str = ""
    margin: float = 0


class Ask(NamedTuple):
    """One box, and what it takes."""

    kind: Literal["number", "options", "typed", "essay"]
    request: str
    points: float
    answers: list[Answer]


def asks(question: Question, id: str, rng: Random) -> list[Ask]:
    key, points, form = question.keys[id], question.parts[id]["points"], question.form(id)
    if form.is_written:
        guide = f"{key['shown']} A good answer will: {'; '.join(question.parts[id]['look_for'])}."
        return [Ask("essay", "", points, [Answer(as_line(guide))])]
    known = [key | {"value": key["answer"], "share": 1}, *key["mistakes"]]
    if isinstance(form, Numeric):
        also = _from_rounded_answers(key, question.keys)
        boxes = [_number(form, known, also, place) for place in range(form.length)]
        if isinstance(form, Formula):
            # No quiz can compare formulas, so ask for the value that tells most mistakes apart.
            n = max(range(form.length), key=lambda n: (len(boxes[n][1]), -len(boxes[n][0])))
            request = f"Give the value of your formula at {form.at(form.points[n])}. {boxes[n][0]}"
            return [Ask("number", request, points, boxes[n][1])]
        which = f"Give number {{}} of {len(boxes)}. " * (len(boxes) > 1)
        return [
            Ask("number", which.format(n) + request, points / len(boxes), answers)
            for n, (request, answers) in enumerate(boxes, start=1)
        ]
    if isinstance(form, Choice) and form.several:
        typed = [_answer(text, x) for x in known for text in _spellings(x["value"])]
        return [Ask("typed", "Type all the letters that apply, as in XY.", points, typed)]
    if isinstance(form, Choice):
        found = _OPTION.findall(question.texts[id] or question.opening)
        letters = found if found and len(form.letters) == 26 else form.letters
        options: Json = {x: {} for x in letters} | {x["value"][0]: x for x in known}
        return [Ask("options", "Choose one.", points, [*map(_answer, options, options.values())])]
    for rule in (AtLeast(1), Affected("1"), AtLeast(2)):  # Two options are too easy to guess from.
        data = form.read(rule) or []
        if len(known) < _FEWEST_OPTIONS and data not in ([], *(x["value"] for x in known)):
            known.append({"value": data} | form.for_marker(rule, data))
    lists = [form.describe(x["value"]) for x in known]
    texts = [x.get("shown", listed) for x, listed in zip(known, lists, strict=True)]
    is_listed = bool(set(texts) & set(lists))  # If only some were in words, that would be a clue.
    if is_listed and any(len(x["value"]) > _MOST_PATTERNS for x in known):
        raise ValueError(
            f"A quiz offers the event of part {id} in words. Give its answer and its mistakes as "
            "rules, such as asc.AtLeast(2)."
        )
    request = "Choose when a family is recruited. Child 1 is the eldest."
    answers = list(map(_answer, lists if is_listed else texts, known))
    return [Ask("options", request, points, rng.sample(answers, len(answers)))]


def _answer(value: float | str, known: Json, margin: float = 0) -> Answer:
    feedback = as_line(diagnosis(known)) if "diagnosis" in known else ""
    return Answer(value, known.get("share", 0), feedback, margin)


def _number(form: Numeric, known: list[Json], also: Data, place: int) -> tuple[str, list[Answer]]:
    """A mistake is left out if, in this one number, it overlaps an earlier answer."""
    key, scale = known[0], 1
    right, (low, high) = key["answer"][place], form.around(key["answer"], key).ranges[place]
    is_count = right.is_integer() and not (key["relative"] or key["absolute"])
    while right and not is_count and (high - low) * scale < 0.999 * 10**-_DECIMALS:
        scale *= 10**6
    answers: list[Answer] = []
    for each in known:
        targets = [each["value"], also] if each is key else [each["value"]]
        value = round(scale * each["value"][place], _DECIMALS)
        ends = (end for target in targets for end in form.around(target, key).ranges[place])
        margin = round(max(abs(round(scale * end, _DECIMALS) - value) for end in ends), _DECIMALS)
        if all(abs(value - float(x.value)) > margin + x.margin for x in answers):
            answers.append(_answer(value, each, margin))
    unit = "per million" if scale == 10**6 else "scaled up"
    scaling = f"It is small, so give it {unit}: multiply it by {scale:,}. " * (scale > 1)
    what = "a whole number" if is_count else f"it to {form.figures(key)} significant figures"
    return f"{scaling}Type {what}, with no % sign, fraction or thousands separator.", answers


def _from_rounded_answers(key: Json, keys: Json) -> Data:
    """A student may carry on from the three figures that they typed in the box before."""
    earlier = (
        [keys[id] for id in key["follows"]["parts"]] if "ratio" in key.get("follows", {}) else []
    )
    typed = [[float(f"{x['answer'][0]:.3g}")] if x["relative"] else x["answer"] for x in earlier]
    return (earlier and followed(key["follows"], typed, earlier)) or list(key["answer"])


def _spellings(letters: list[str]) -> Iterator[str]:
    orders = permutations(letters) if len(letters) < 4 else [tuple(letters)]
    yield from dict.fromkeys(gap.join(x) for x in orders for gap in ("", ",", ", ", " "))
