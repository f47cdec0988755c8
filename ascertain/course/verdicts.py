"""The one comparison of an answer with a key: in notebooks, in grading and on the book's pages."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

from ascertain.course.forms import Data, Json, form_of
from ascertain.course.forms.base import NO_KNOWN_MISTAKE
from ascertain.course.forms.numbers import Numeric
from ascertain.course.forms.regions import EVERYWHERE, Answers

Outcome = Literal["right", "wrong", "blank", "unreadable", "written"]

OPENINGS: dict[Outcome, str] = {
    "right": "Right.",
    "wrong": "Not yet.",
    "blank": "Not answered yet.",
    "unreadable": "This cannot be checked.",
    "written": "Compare your answer with this one.",
}
_AS_A_SHARE = "Give a chance or a share on the scale from 0 to 1, not as a percentage with no %."


@dataclass(frozen=True)
class Verdict:
    """What became of an answer. It is true if the answer is right."""

    outcome: Outcome
    message: str = ""
    mistake: str = ""

    def __bool__(self) -> bool:
        return self.outcome == "right"

    def _ipython_display_(self) -> None:
        """Show nothing, since ``check`` has already printed the verdict."""


def compare(answer: Data | None, key: Json) -> Verdict:
    form = form_of(key["form"])
    if answer is None:
        return Verdict("blank")
    if form.is_written:
        return Verdict("written")
    numbers = form.as_numbers(answer)
    verdict = next(verdict for region, verdict in cases(key) if region.holds(numbers))

    def yours(place: re.Match[str]) -> str:
        # The nudge rounds an exact half upwards, as a page's script does.
        return f"{numbers[int(place[1])] * (1 + 1e-12):.4g}"

    message = re.sub(r"\{yours (\d+)\}", yours, verdict.message)
    if not verdict and (evidence := form.evidence(answer, key)):
        message = f"{evidence} {message}"
    return replace(verdict, message=message)


def cases(key: Json) -> Iterator[tuple[Answers, Verdict]]:
    """Yield every verdict that an answer can get. It gets the first whose region holds it.

    In a message, ``{yours 0}`` stands for the answer's first number.
    """
    form = form_of(key["form"])
    yield form.around(key["answer"], key), Verdict("right")
    known = []
    for mistake in key["mistakes"]:
        verdict = Verdict("wrong", diagnosis(mistake), mistake["name"])
        known.append((mistake["value"], verdict))
        yield form.around(mistake["value"], key), verdict
    if isinstance(form, Numeric) and all(0 <= wanted <= 1 for wanted in key["answer"]):
        verdict = Verdict("wrong", f"This is 100 times too large. {_AS_A_SHARE}", "A percentage")
        yield form.around(key["answer"], key).as_percentages(), verdict
        for value, verdict in known:
            twice = replace(verdict, message=f"{verdict.message} Also: {_AS_A_SHARE}")
            yield form.around(value, key).as_percentages(least=math.nextafter(1, 2)), twice
    for region, name, message in form.slips(key):
        yield region, Verdict("wrong", message, name)
    yield EVERYWHERE, Verdict("wrong", NO_KNOWN_MISTAKE)


def diagnosis(mistake: Json) -> str:
    return f"{mistake['diagnosis']}" + f" Reread {mistake['section']}." * bool(mistake["section"])


def matches(answer: Data, target: Data, key: Json, slack: float = 1) -> bool:
    return form_of(key["form"]).matches(answer, target, key, slack)
