"""Answers that are programs, which are tried on cases that the learner has not seen."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from ascertain._support.parameters import Value
from ascertain.course.forms.base import Data, Form, Json, Slip, UnreadableAnswer, by_name, source_of

_MOST_NUMBERS = 10_000
_FROM_A_GAP = "Any arithmetic on a missing value gives nan. Only np.isnan can detect one."
_FROM_0 = (
    "Look for a division by 0, or a logarithm of 0 or less. A very small chance can be rounded to "
    "0, so if you divide inside a sum, ask whether the division should come last."
)


class _Results(NamedTuple):
    """The answers that agree with these results, in every case."""

    wanted: Data
    relative: float
    absolute: float

    def misses(self, results: Sequence[Any]) -> Iterator[int]:
        for case, (found, wanted) in enumerate(zip(results, self.wanted, strict=True)):
            # Where 0 is wanted, rounding error is allowed.
            slack = self.absolute + 1e-12 * np.equal(wanted, 0)
            if np.shape(found) != np.shape(wanted) or np.any(
                abs(np.subtract(found, wanted)) > self.relative * np.abs(wanted) + slack
            ):
                yield case

    def holds(self, results: Sequence[Any], /) -> bool:
        return next(self.misses(results), None) is None


class _Passing(NamedTuple):
    """The answers that pass a test."""

    holds: Callable[[Sequence[Any]], bool]


@dataclass(frozen=True)
class Program(Form):
    """An answer that is a function, compared by its results on some cases.

    Each of the ``cases`` has a value for each of the ``names``. Its data are its results.
    """

    names: list[str]
    cases: list[list[Any]]
    any_order: bool = False
    kind = "program"
    asked_as = "a function"

    def _read(self, value: Value) -> Data | None:
        if not callable(value):
            raise UnreadableAnswer("Give the function itself: its name, with no brackets after it.")
        results, function = [], by_name(value, self.names)
        for case in self.cases:
            try:
                with np.errstate(all="ignore"):  # An inf or a nan is explained below.
                    result = function(*map(_as_argument, case))
                    result = list(result) if isinstance(result, Iterator | set) else result
            except Exception as error:
                raise UnreadableAnswer(
                    f"{self._given(case)}, it stops with {type(error).__name__}: {error}"
                ) from None
            if result is ...:
                return None
            results.append(self._as_data(result, case))
        return results

    def _as_data(self, result: Value, case: list[Any]) -> Any:
        if result is None:
            raise UnreadableAnswer(f"{self._given(case)}, it returns nothing. End it with return.")
        try:
            numbers = np.array(result, dtype=float)
        except (TypeError, ValueError):
            numbers = None
        if numbers is None or numbers.size > _MOST_NUMBERS:
            raise UnreadableAnswer(
                f"{self._given(case)}, it returns {result!r:.60}. Plain numbers are wanted, and a "
                "list of them needs no inner brackets."
            )
        if not np.isfinite(numbers).all():
            cause = _FROM_A_GAP if np.isnan(numbers).any() and "nan" in _as_text(case) else _FROM_0
            raise UnreadableAnswer(
                f"{self._given(case)}, it returns {_as_text(numbers.tolist()):.60}. {cause}"
            )
        if self.any_order and numbers.ndim:
            return sorted(numbers.tolist())
        return numbers.item() if numbers.size == 1 else numbers.tolist()

    def _given(self, case: list[Any]) -> str:
        pairs = zip(self.names, case, strict=True)
        return "With " + ", ".join(f"{name} = {_as_text(value)}" for name, value in pairs)

    def is_data(self, data: object) -> bool:
        if not (isinstance(data, list) and len(data) == len(self.cases)):
            return False
        try:
            return list(map(self._as_data, data, self.cases)) == data
        except (UnreadableAnswer, OverflowError):
            return False

    def around(self, target: Data, key: Json, slack: float = 1) -> _Results:
        return _Results(target, slack * key["relative"], slack * key["absolute"])

    def matches(self, answer: Data, target: Data, key: Json, slack: float = 1) -> bool:
        return self.around(target, key, slack).holds(answer)

    def slips(self, key: Json) -> Iterator[Slip]:
        right = key["answer"]
        in_order = self.around([np.sort(x, axis=None) for x in right], key)
        is_shuffled = _Passing(lambda found: in_order.holds([np.sort(x, axis=None) for x in found]))
        yield is_shuffled, "", "These are the right numbers, in another order."
        for places in (2, 3, 4, 5, 6):
            yield self.around([np.round(x, places) for x in right], key), "", "Do not round."

    def evidence(self, answer: Data, key: Json) -> str:
        """Show the smallest case that fails, or else one whose result is impossible."""
        misses = list(self.around(key["answer"], key).misses(answer))
        wanted = np.concatenate([np.ravel(x) for x in key["answer"]])
        are_chances = np.all((wanted >= 0) & (wanted <= 1)) and np.any(wanted % 1)
        too_high = [n for n in misses if are_chances and np.any(np.greater(answer[n], 1 + 1e-9))]
        case = (too_high or misses)[0]
        return (
            f"{self._given(self.cases[case])}, it returns {_as_text(answer[case])}, and should "
            f"return {_as_text(key['answer'][case])}."
        ) + " No probability can be above 1." * bool(too_high)

    @staticmethod
    def describe(data: Data) -> str:
        return f"a function whose results are {_as_text(data):.300}"

    def as_written(self, value: Value) -> str:
        return source_of(value)


def _as_argument(value: Any) -> Value:
    """A list is passed as a fresh NumPy array, with NaN for None."""
    if not isinstance(value, list):
        return value
    return np.array(value, dtype=float if None in value else None)


def _as_text(value: Any) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(_as_text, value))}]"
    if isinstance(value, float):
        return f"{value:.6g}"
    return "nan" if value is None else str(value)
