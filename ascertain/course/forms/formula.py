"""Answers that are formulas, which are compared by their values at a few points."""

from __future__ import annotations

import copy
import inspect
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from ascertain._support.parameters import Value
from ascertain.course.forms.base import Data, Form, Json, Slip, UnreadableAnswer, by_name, source_of
from ascertain.course.forms.numbers import Numeric, read_number
from ascertain.course.forms.regions import Region
from ascertain.course.forms.typed import calculation_of, value_of


@dataclass(frozen=True)
class Formula(Numeric):
    """An answer that is a formula, compared by its values at some points.

    ``points`` has a value for each of the ``names``, at each point.
    """

    names: list[str]
    points: list[list[Any]]
    kind = "formula"
    asked_as = "a SymPy formula or a function"

    @property
    def length(self) -> int:
        return len(self.points)

    def _read(self, value: Value) -> Data | None:
        value = _unwrapped(value)
        if hasattr(value, "free_symbols") and not hasattr(value, "variables"):
            function = _as_function(value, self.names)
        elif callable(value):
            function = by_name(value, self.names)
        elif isinstance(value, str):
            typed = calculation_of(value, self.names)
            return [value_of(typed, self._values(x), f" at {self.at(x)}") for x in self.points]
        else:
            return [read_number(value)] * self.length
        results = []
        for point in self.points:
            try:
                result = function(*map(copy.copy, point))
                if result is ...:
                    return None
                results.append(read_number(result))
            except Exception as error:
                raise UnreadableAnswer(f"It gives no number at {self.at(point)}: {error}") from None
        return results

    def _values(self, point: Sequence[Any]) -> dict[str, Any]:
        return dict(zip(self.names, point, strict=True))

    def at(self, point: Sequence[Any]) -> str:
        return ", ".join(f"{name} = {value}" for name, value in self._values(point).items())

    @staticmethod
    def describe(data: Data) -> str:
        return f"a formula whose values at the test points are {Form.describe(data)}"

    def as_written(self, value: Value) -> str:
        return source_of(value) if inspect.isfunction(value) else str(value)

    def request_on_paper(self, key: Json) -> str:
        return "as a formula"

    def for_marker(self, value: Value, data: Data) -> dict[str, str]:
        import sympy as sp

        if inspect.isfunction(value):
            # Most functions are plain arithmetic, and give their formula when passed symbols.
            with suppress(Exception):
                formula = value(*sp.symbols(self.names))
                if self.matches(self.read(formula) or [], data, {"relative": 1e-6, "absolute": 0}):
                    return self.for_marker(formula, data)
            return {}
        return _printed(value) if isinstance(value, sp.Expr) else {"shown": str(value)}

    def slips(self, key: Json) -> Iterator[Slip]:
        right = self.around(key["answer"], key)
        misses = [
            ({place: beyond}, f"At {self.at(point)}, yours gives {{yours {place}}}: too {side}.")
            for place, point in enumerate(self.points)
            for side, beyond in right.beyond(place).items()
        ]
        if len(set(key["answer"])) > 1:
            advice = f"It is one number, and should change with {' or '.join(self.names)}."
            yield from ((Region(x, is_constant=True), "", f"{y} {advice}") for x, y in misses)
        for miss, words in misses:
            yield Region(right.ranges | miss), "", f"{words} It is right at the other points tried."
        yield from ((Region(miss), "", words) for miss, words in misses)

    def lost_symbol(self, value: Value, namespace: Mapping[str, Value]) -> str:
        value = _unwrapped(value)
        is_function = callable(value) and not hasattr(value, "free_symbols")
        if is_function or isinstance(value, str) or value is None or value is ...:
            return ""
        present = [*getattr(value, "free_symbols", ()), *getattr(value, "variables", ())]
        for name in self.names:
            if name not in map(str, present) and (now := str(namespace.get(name, name))) != name:
                return (
                    f"{name} is no longer a symbol: it was set to {now:.30}, so your formula has "
                    f'no {name} in it. Run {name} = sp.Symbol("{name}"), and then your working '
                    "again."
                )
        return ""

    def doubt(self, answer: Data, keys: Sequence[Json], key: Json, *, is_right: bool) -> str:
        if is_right or not len(set(answer)) == 1 < len(set(key["answer"])):
            return ""
        return "This is one number and not a formula. A symbol may have been given a value."


@lru_cache(maxsize=4096)
def _printed(expression: Value) -> dict[str, str]:
    import sympy as sp

    return {"shown": str(expression), "tex": sp.latex(expression)}


def _unwrapped(value: Value) -> Value:
    """SymPy's solve returns a list."""
    return value[0] if isinstance(value, list) and len(value) == 1 else value


def _as_function(expression: Value, names: Sequence[str]) -> Callable[..., Value]:
    """Match symbols by name, so that whatever assumptions they carry make no difference."""
    import sympy as sp

    symbols = expression.free_symbols
    if "pi" in names and expression.has(sp.pi):
        raise UnreadableAnswer('sp.pi is the number 3.14... Use the symbol, sp.Symbol("pi").')
    if strays := sorted({str(symbol) for symbol in symbols} - set(names)):
        raise UnreadableAnswer(
            f"The formula has {', '.join(strays)} in it. Write it with {', '.join(names)} alone."
        )

    evaluate = _value_at if isinstance(expression, Hashable) else _value_at.__wrapped__
    return lambda *point: evaluate(expression, tuple(zip(names, map(str, point), strict=True)))


@lru_cache(maxsize=16_384)
def _value_at(expression: Value, point: tuple[tuple[str, str], ...]) -> Value:
    import sympy as sp

    exact = {name: sp.Rational(value) for name, value in point}
    return expression.subs({x: exact[str(x)] for x in expression.free_symbols}).doit()
