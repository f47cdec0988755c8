"""Arithmetic and formulas as a learner types them. The text is parsed, and never run as code.

The book's pages read the same language, in book/_static/typed.js. They take ``LANGUAGE`` from here.
"""

from __future__ import annotations

import math
import operator
import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from ascertain.course.forms.base import UnreadableAnswer

Calculation = Callable[[Mapping[str, float]], float]

_FUNCTIONS: dict[str, Callable[[float], float]] = {
    "sqrt": math.sqrt,
    "exp": math.exp,
    "log10": math.log10,
    "log": math.log,
    "ln": math.log,
}
_OPERATORS: dict[str, Callable[[float, float], float]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "in": operator.truediv,
    "^": math.pow,
}
_CLOSING = {"(": ")", "[": "]", "{": "}"}

LANGUAGE: dict[str, Any] = {
    "longest": 200,
    # Patterns, and what each is replaced with, in order.
    "spellings": [
        [r"^[A-Za-z()|_ ]*=|= *$", ""],
        [r"(?<=[0-9]) +(?=[eE][-+]?[0-9])", ""],
        ["(?<=[0-9])\u00b7(?=[0-9]+(?![0-9.]))", ","],
        [r"\*\*", "^"],
        ["[\u2212\u2013]", "-"],
        ["[\u00d7\u00b7\u22c5]", "*"],
        ["\u00f7", "/"],
        ["\u00b2", "^2 "],
        ["\u00b3", "^3 "],
        ["\u221a", " sqrt"],
        ["\u03c0", " pi "],
        ["\u03b2", " beta "],
        ["\u03b3", " gamma "],
        [r"\b(sp|np|math)\.(?=sqrt|exp|log)", ""],
    ],
    "number": r"(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?",
    "symbol": r"[-+*/^%()\[\]{}]",
    "separator": r"[,;]|\b(?:to|and)\b",
    "times": "(?<![A-Za-z])x(?![A-Za-z])",
    "faults": {
        "long": "It is too long.",
        "comma": "Write decimals as in 0.25, thousands with no comma, and times as *.",
        "equals": "Give the working or its result, and not both.",
        "stray": "A number is wanted, and this has '{0}' in it.",
        "stranger": "It has '{0}' in it. Write it with {1} alone, and mind the capitals.",
        "misplaced": "Something is missing or extra before '{0}'.",
        "unfinished": "It stops too soon. Check that each bracket is closed.",
        "function": "After {0}, put brackets: {0}(...).",
        "divisor": "It is not clear how much of this is under the line. Add brackets, or a *.",
        "undefined": "It gives no number{0}. Is there a division by 0, or a root of less than 0?",
        "count": "{0} numbers are wanted, with a comma between one and the next.",
    },
}


def fault(name: str, *details: object) -> UnreadableAnswer:
    return UnreadableAnswer(LANGUAGE["faults"][name].format(*details))


def calculation_of(text: str, names: Sequence[str] = ()) -> Calculation:
    """Return a function from the variables' values to the value of the text."""
    parser = _Parser(_tokens(text, names), names)
    whole = parser.odds()
    parser.take("")
    return whole


def value_of(calculation: Calculation, values: Mapping[str, float], place: str = "") -> float:
    try:
        return _finite(calculation(values))
    except (ArithmeticError, ValueError):
        raise fault("undefined", place) from None


def pieces_of(text: str, count: int) -> list[str]:
    """Split a list such as "(0.1, 0.3)" or "0.1 to 0.3"."""
    first = re.split(LANGUAGE["separator"], text := text.strip())[0]
    # A bracket that is still open at the first comma is the list's own.
    if len(re.findall(r"[(\[]", first)) > len(re.findall(r"[)\]]", first)):
        text = re.sub(r"^[(\[]|[)\]]$", "", text)
    pieces = re.split(LANGUAGE["separator"], text)
    if len(pieces) != count:
        raise fault("count", count)
    return pieces


def _finite(value: float) -> float:
    if not math.isfinite(value):
        raise OverflowError
    return value


def _tokens(text: str, names: Sequence[str]) -> list[str]:
    if len(text) > LANGUAGE["longest"]:
        raise fault("long")
    for pattern, replacement in LANGUAGE["spellings"]:
        text = re.sub(pattern, replacement, text)
    if "," in text:
        raise fault("comma")
    if "=" in text:
        raise fault("equals")
    if "x" not in names:
        text = re.sub(LANGUAGE["times"], "*", text)
    # "ps" is p times s. The longest names come first, so that "pi" is not p times i.
    words = "|".join(sorted([*names, *_FUNCTIONS, "e"], key=len, reverse=True))
    plain = f"{LANGUAGE['number']}|{LANGUAGE['symbol']}|in(?![A-Za-z])"
    tokens = []
    for token, letters in re.findall(rf"({plain})|([A-Za-z]+(?:(?<=log)10)?|\S)", text):
        found = [token] if token else re.findall(words, letters)
        if "".join(found) != token + letters:
            unknown = re.sub("|".join(names), "", letters) if len(letters) < 4 else letters
            raise fault("stranger" if names else "stray", unknown, ", ".join(names))
        tokens += found
    return [*tokens, ""]


class _Parser:
    """A reader of typed arithmetic.

    Each method reads one level of the grammar, from the loosest binding to the tightest.
    """

    def __init__(self, tokens: list[str], names: Sequence[str]) -> None:
        self._tokens, self._names = tokens, names

    @property
    def _next(self) -> str:
        return self._tokens[0]

    def take(self, wanted: str | None = None) -> str:
        if wanted is not None and self._next != wanted:
            raise self._unexpected()
        return self._tokens.pop(0)

    def _unexpected(self) -> UnreadableAnswer:
        return fault("misplaced", self._next) if self._next else fault("unfinished")

    def odds(self) -> Calculation:
        left = self._sum()
        return _joined(self.take(), left, self._sum()) if self._next == "in" else left

    def _sum(self) -> Calculation:
        left = self._product()
        while self._next in ("+", "-"):
            left = _joined(self.take(), left, self._product())
        return left

    def _product(self) -> Calculation:
        left, sign = self._signed(), ""
        while True:
            if self._next in ("*", "/"):
                sign = self.take()
            elif self._next in (*_CLOSING, *_FUNCTIONS, *self._names, "e"):
                if sign == "/":
                    raise fault("divisor")
                sign = "*"
            else:
                return left
            left = _joined(sign, left, self._signed())

    def _signed(self) -> Calculation:
        if self._next in ("+", "-"):
            return _joined(self.take(), lambda _: 0.0, self._signed())
        base = self._atom()
        if self._next == "%":
            self.take()
            base = _joined("/", base, lambda _: 100.0)
        return _joined(self.take(), base, self._signed()) if self._next == "^" else base

    def _atom(self) -> Calculation:
        if self._next in self._names:
            return operator.itemgetter(self.take())
        if self._next == "e":
            self.take()
            return lambda _: math.e
        if self._next in _CLOSING:
            closing, inside = _CLOSING[self.take()], self._sum()
            self.take(closing)
            return inside
        if self._next in _FUNCTIONS:
            name = self.take()
            if self._next not in _CLOSING:
                raise fault("function", name)
            argument = self._atom()
            return lambda values: _finite(_FUNCTIONS[name](argument(values)))
        if not re.fullmatch(LANGUAGE["number"], self._next):
            raise self._unexpected()
        number = float(self.take())
        return lambda _: _finite(number)


def _joined(sign: str, left: Calculation, right: Calculation) -> Calculation:
    return lambda values: _finite(_OPERATORS[sign](left(values), right(values)))
