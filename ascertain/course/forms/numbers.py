"""Answers that are numbers."""

from __future__ import annotations

import math
from abc import abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from numbers import Integral

import numpy as np

from ascertain._support.parameters import Value
from ascertain.course.forms.base import Data, Form, Json, Slip, UnreadableAnswer
from ascertain.course.forms.regions import Region
from ascertain.course.forms.typed import calculation_of, pieces_of, value_of
from ascertain.methods.fitting import Fit

# The most that rounding to three significant figures can change a number.
THREE_FIGURES = 0.005
_NEARLY = 0.05
_ABOVE_ONE = "It is above 1. No probability can be, so if this is one, check your denominator."


@dataclass(frozen=True)
class Numeric(Form):
    is_numeric = True

    @property
    @abstractmethod
    def length(self) -> int: ...

    def is_data(self, data: object) -> bool:
        if not (isinstance(data, list) and len(data) == self.length):
            return False
        return all(type(each) is float and math.isfinite(each) for each in data)

    def matches(self, answer: Data, target: Data, key: Json, slack: float = 1) -> bool:
        return len(answer) == len(target) and self.around(target, key, slack).holds(answer)

    def around(self, target: Data, key: Json, slack: float = 1) -> Region:
        ranges = {}
        for place, wanted in enumerate(target):
            # Even an exact answer picks up rounding error when it is computed.
            rounding = min(1e-9 * (abs(wanted) or 1), 1e-3)
            allowed = slack * (key["relative"] * abs(wanted) + key["absolute"]) + rounding
            ranges[place] = wanted - allowed, wanted + allowed
        return Region(ranges)

    def figures(self, key: Json) -> int:
        """Return how many significant figures are sure to be within the tolerance."""
        shares = (key["relative"] + key["absolute"] / abs(x) for x in key["answer"] if x)
        return max([3, *(math.ceil(1 - math.log10(2 * x) - 1e-9) for x in shares if x)])


@dataclass(frozen=True)
class Numbers(Numeric):
    count: int = 1
    kind = "numbers"

    @property
    def length(self) -> int:
        return self.count

    def _read(self, value: Value) -> Data:
        if self.count == 1:
            if isinstance(value, tuple) and len(value) == 2 and value[0] == 0:
                raise UnreadableAnswer(
                    f"This is the pair {value}. Write decimals with a point: 0.25."
                )
            return [read_number(value)]
        if isinstance(value, str):
            value = pieces_of(value, self.count)
        # A SymPy matrix can be listed, though it does not say that it is iterable.
        is_listed = isinstance(value, Iterable) or getattr(value, "is_Matrix", False)
        values = list(value) if is_listed else []
        if len(values) != self.count:
            raise UnreadableAnswer(f"{self.count} numbers are wanted, in a list or a tuple.")
        return list(map(read_number, values))

    def request(self, key: Json) -> str:
        count = "a number" if self.count == 1 else f"{self.count} numbers"
        return ", ".join(filter(None, [count, self.request_on_paper(key)]))

    def request_on_paper(self, key: Json) -> str:
        return f"to {self.figures(key)} significant figures" * (self.figures(key) > 3)

    def is_exact(self, value: Value) -> bool:
        """Go by the type, since a probability that happens to be 1.0 is not a count."""
        return all(isinstance(each, Integral) for each in np.ravel(np.array(value, dtype=object)))

    def slips(self, key: Json) -> Iterator[Slip]:
        right = key["answer"]
        backwards = "These are the right numbers, the wrong way round."
        yield self.around(right[::-1], key), "Reversed", backwards
        if key["relative"]:
            rounded = self.around([float(f"{x:.2g}") for x in right], key, slack=0)
            yield rounded, "Too few figures", "Nearly. Give three significant figures."
        nearly = f"It is within {_NEARLY:.0%}. Check the method, and round only at the end."
        yield self.around(right, key | {"relative": _NEARLY}), "", nearly
        for place in (place for place, wanted in enumerate(right) if 0 < wanted < 1):
            yield Region({place: (math.nextafter(1, 2), math.inf)}), "", _ABOVE_ONE

    def doubt(self, answer: Data, keys: Sequence[Json], key: Json, *, is_right: bool) -> str:
        """A count that was frozen as a decimal has a tolerance, which lets 473 pass for 471."""
        if not is_right or key["relative"] != THREE_FIGURES:
            return ""
        for found, wanted in zip(answer, key["answer"], strict=True):
            roundings = {float(f"{wanted:.{figures}g}") for figures in range(3, 16)}
            is_another_count = found.is_integer() and found not in roundings
            if is_another_count and all(x.is_integer() for each in keys for x in each["answer"]):
                return "This is near the key, but the key looks like a count, which must be exact."
        return ""


def read_number(value: Value) -> float:
    if type(value) is float and math.isfinite(value):
        return value
    if isinstance(value, str):
        return value_of(calculation_of(value), {})
    try:
        number = float(np.asarray(value).item())
    except (TypeError, ValueError, ArithmeticError):
        advice = ' Pick one out with .estimates["p"].' if isinstance(value, Fit | dict) else ""
        if symbols := getattr(value, "free_symbols", None):
            advice = f" Put in a value for {', '.join(sorted(map(str, symbols)))} with subs."
        raise UnreadableAnswer(f"A number is wanted, and this is {value!r:.60}.{advice}") from None
    if not math.isfinite(number):
        raise UnreadableAnswer(f"A number is wanted, and this is {number}.")
    return number
