"""Each part of a question, as the few kinds of box that a quiz can mark."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import permutations
from random import Random
from typing import Literal, NamedTuple

from ascertain.course.follow import followed
from ascertain.course.forms import Choice, Formula, Json, form_of
from ascertain.course.forms.numbers import Numeric
from ascertain.course.markup import as_line
from ascertain.course.verdicts import diagnosis

# Canvas rounds a typed number to this many places.
_DECIMALS = 4
_MOST_PATTERNS = 8
_OPTION = re.compile(r"<li>\s*(?:<\w+>)*([A-Z])[.)]")


class Answer(NamedTuple):
    """``value`` is a number, give or take ``margin``, or else some text.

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


def asks(id: str, keys: Json, part: Json, html: str, rng: Random) -> list[Ask]:
    """``keys`` are those of the part's own variant, and ``html`` is its wording."""
    key, points = keys[id], part["points"]
    form = form_of(key["form"])
    if form.is_written:
        guide = f"{key['shown']} A good answer will: {'; '.join(part['look_for'])}."
        return [Ask("essay", "", points, [Answer(as_line(guide))])]
    known = [(key | {"value": key["answer"]}, Answer(0, 1))]
    known += [(x, Answer(0, x.get("share", 0), as_line(diagnosis(x)))) for x in key["mistakes"]]
    if isinstance(form, Numeric):
        boxes = [_number(form, key, keys, known, place, points) for place in range(form.length)]
        if isinstance(form, Formula):
            # No quiz can compare formulas, so ask for the value that tells most mistakes apart.
            n = max(
                range(form.length), key=lambda n: (len(boxes[n].answers), -len(boxes[n].request))
            )
            request = f"Give the value of your formula at {form.at(form.points[n])}."
            return [boxes[n]._replace(request=f"{request} {boxes[n].request}")]
        which = "Give number {} of {}. " * (len(boxes) > 1)
        return [
            x._replace(request=which.format(n, len(boxes)) + x.request, points=points / len(boxes))
            for n, x in enumerate(boxes, start=1)
        ]
    if isinstance(form, Choice) and form.several:
        typed = [y._replace(value=text) for x, y in known for text in _spellings(x["value"])]
        request = "Type all the letters that apply, in alphabetical order, as in XY."
        return [Ask("typed", request, points, typed)]
    if isinstance(form, Choice):
        listed = form.letters if len(form.letters) < 26 else _OPTION.findall(html) or form.letters
        options = {x: Answer(x) for x in listed} | {x["value"][0]: y for x, y in known}
        answers = [answer._replace(value=letter) for letter, answer in options.items()]
        return [Ask("options", "Choose one.", points, answers)]
    return [_event(id, known, points, rng)]


def _event(id: str, known: list[tuple[Json, Answer]], points: float, rng: Random) -> Ask:
    form = form_of(known[0][0]["form"])
    lists = [form.describe(x["value"]) for x, _ in known]
    texts = [x.get("shown", listed) for (x, _), listed in zip(known, lists, strict=True)]
    request = "Choose when a family is recruited. Child 1 is the eldest."
    if len(known) < 2:
        raise ValueError(f"Part {id} needs a known mistake, to be the wrong option in a quiz.")
    if set(texts) & set(lists):  # If some were in words and some not, that would be a clue.
        if any(len(x["value"]) > _MOST_PATTERNS for x, _ in known):
            raise ValueError(
                f"A quiz offers the events of part {id} in words. Give its answer and its mistakes "
                "as rules, such as asc.AtLeast(2)."
            )
        texts, request = lists, "Choose the patterns that are recruited. 1 is affected."
    answers = [answer._replace(value=text) for (_, answer), text in zip(known, texts, strict=True)]
    return Ask("options", request, points, rng.sample(answers, len(answers)))


def _number(
    form: Numeric,
    key: Json,
    keys: Json,
    known: list[tuple[Json, Answer]],
    place: int,
    points: float,
) -> Ask:
    """A mistake is left out if, in this one number, it overlaps an earlier answer."""
    right, (low, high) = key["answer"][place], form.around(key["answer"], key).ranges[place]
    is_count = right.is_integer() and not (key["relative"] or key["absolute"])
    scale = 1
    while right and not is_count and (high - low) * scale < 0.999 * 10**-_DECIMALS:
        scale *= 10**6
    answers: list[Answer] = []
    for each, answer in known:
        targets = [each["value"], *([] if answers else _from_rounded_answers(key, keys))]
        value = round(scale * each["value"][place], _DECIMALS)
        ends = (end for target in targets for end in form.around(target, key).ranges[place])
        margin = round(max(abs(round(scale * end, _DECIMALS) - value) for end in ends), _DECIMALS)
        if all(abs(value - float(x.value)) > margin + x.margin for x in answers):
            answers.append(answer._replace(value=value, margin=margin))
    unit = "per million" if scale == 10**6 else "scaled up"
    request = f"It is small, so give it {unit}: multiply it by {scale:,}. " * (scale > 1)
    request += (
        "Type a whole number" if is_count else f"Type it to {form.figures(key)} significant figures"
    )
    return Ask(
        "number", f"{request}, with no % sign, fraction or thousands separator.", points, answers
    )


def _from_rounded_answers(key: Json, keys: Json) -> list[list[float]]:
    """A student may carry on from the three figures that they typed in the box before."""
    if "ratio" not in key.get("follows", {}):
        return []
    earlier = [keys[id] for id in key["follows"]["parts"]]
    typed = [[float(f"{x['answer'][0]:.3g}")] if x["relative"] else x["answer"] for x in earlier]
    return list(filter(None, [followed(key["follows"], typed, earlier)]))


def _spellings(letters: list[str]) -> Iterator[str]:
    orders = permutations(letters) if len(letters) < 4 else [tuple(letters)]
    yield from dict.fromkeys(gap.join(x) for x in orders for gap in ("", ",", ", ", " "))
