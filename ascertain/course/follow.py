"""Follow-through: what a later part should be, given the student's own earlier answers.

An author says how with a function. It is frozen into numbers, so that grading runs no code.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import product

from ascertain._support.parameters import Value
from ascertain.course.forms import Data, Event, Form, Json, Numbers
from ascertain.course.verdicts import matches


@dataclass(frozen=True, init=False)
class Follows:
    """Say how a part depends on earlier parts of the same exercise.

    The function takes the earlier answers first, and then any givens. What it may do depends on
    what they are:

    - Numbers: it may add, subtract, multiply and divide them. Any wrong number is followed.
    - One event, with ``for_each_pattern``: it takes a pattern, and the answer is its sum over the
      event. Any wrong event is followed.
    - Anything else: it may do anything, and only the listed mistakes are followed.
    """

    parts: tuple[str, ...]
    function: Callable[..., Value]
    for_each_pattern: bool

    def __init__(
        self, *parts: str, by: Callable[..., Value], for_each_pattern: bool = False
    ) -> None:
        vars(self).update(parts=parts, function=by, for_each_pattern=for_each_pattern)

    def freeze(
        self, call: Callable[..., Value], form: Form, forms: list[Form], known: list[list[Value]]
    ) -> Json:
        """Store, as plain data, how this part's answer follows from earlier ones.

        ``call`` has its givens bound. ``forms`` and ``known`` are of the earlier parts.
        """
        if self.for_each_pattern:
            if not isinstance(forms[0], Event):
                raise ValueError("for_each_pattern follows a part whose form is event().")
            patterns = product((0, 1), repeat=forms[0].size)
            terms = {"".join(map(str, each)): form.read(call(each)) for each in patterns}
            return {"parts": self.parts, "sum": terms}
        if all(each == Numbers(1) for each in [form, *forms]):
            return {"parts": self.parts, "ratio": _as_ratio(call, len(forms))}
        cases = [
            [list(map(Form.read, forms, values)), form.read(call(*values))]
            for values in product(*known)
        ]
        return {"parts": self.parts, "cases": cases}


def _as_ratio(call: Callable[..., Value], count: int) -> list[list[Value]]:
    """Return the terms of two polynomials in the earlier answers, each as powers and a factor."""
    import sympy as sp

    symbols = sp.symbols(f"earlier:{count}")
    try:
        halves = sp.fraction(sp.together(call(*symbols)))
        terms = [sp.Poly(half, *symbols).terms() for half in halves]
    except (sp.PolynomialError, TypeError):
        raise ValueError("Following a number allows only +, -, *, / and whole powers.") from None
    return [[[powers, float(factor)] for powers, factor in half] for half in terms]


def followed(frozen: Json, earlier: Sequence[Data], keys: Sequence[Json]) -> Data | None:
    """Return the answer that the earlier ones lead to, if there is one."""
    if "sum" in frozen:
        terms = [frozen["sum"][pattern] for pattern in earlier[0]]
        return [sum(column) for column in zip(*terms, strict=True)] or None
    if "cases" in frozen:
        for values, result in frozen["cases"]:
            if all(map(matches, earlier, values, keys)):
                return list(result)
        return None
    numbers = [answer[0] for answer in earlier]
    try:
        top, bottom = (
            sum(factor * math.prod(map(pow, numbers, powers)) for powers, factor in half)
            for half in frozen["ratio"]
        )
        ratio = top / bottom
    except ArithmeticError:
        return None
    return [ratio] if math.isfinite(ratio) else None


def carried(right: float, earlier: float, slip: float) -> list[float]:
    """Return what an answer becomes if a slip was added, subtracted, multiplied or divided in."""
    scaled = [right * slip / earlier, right * earlier / slip] if earlier and slip else []
    return [right + slip - earlier, right - slip + earlier, *scaled]
