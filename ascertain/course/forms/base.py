"""What every form of answer can do."""

from __future__ import annotations

import inspect
import textwrap
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, TypeAlias

from ascertain._support.parameters import Value
from ascertain.course.forms.regions import Answers, Region

Json: TypeAlias = dict[str, Any]
Data: TypeAlias = list[Any]
# The answers that show it, its name if it has one, and what to say.
Slip: TypeAlias = tuple[Answers, str, str]

NO_KNOWN_MISTAKE = "It matches none of the usual mistakes."


class UnreadableAnswer(ValueError):
    """A value is not of the form that was asked for. The message is for the learner."""


@dataclass(frozen=True)
class Form(ABC):
    """A key, below, is plain data: see ``Problem.key``."""

    kind: ClassVar[str]
    asked_as: ClassVar[str] = ""
    is_numeric: ClassVar[bool] = False
    is_written: ClassVar[bool] = False

    def as_json(self) -> Json:
        return {"kind": self.kind, **vars(self)}

    def read(self, value: Value) -> Data | None:
        """Return an answer as plain data, or None if it has been left blank."""
        is_blank = value is None or value is ... or (isinstance(value, str) and not value.strip())
        return None if is_blank else self._read(value)

    @abstractmethod
    def _read(self, value: Value) -> Data | None: ...

    def is_data(self, data: object) -> bool:
        """Say whether something read from a file is what ``read`` could have made."""
        try:
            is_text = isinstance(data, list) and all(isinstance(each, str) for each in data)
            return is_text and self._read(data) == data
        except UnreadableAnswer:
            return False

    def matches(self, answer: Data, target: Data, key: Json, slack: float = 1) -> bool:
        return answer == target

    def as_numbers(self, data: Data) -> list[float]:
        """Return an answer as numbers. Where it is a set, each possible member has a 0 or a 1."""
        return data

    def around(self, target: Data, key: Json, slack: float = 1) -> Answers:
        """Return the answers that match a target."""
        return Region.at(self.as_numbers(target))

    def suited_to(self, answer: Data) -> Form:
        """Return the form in which to ask for this right answer."""
        return self

    def request(self, key: Json) -> str:
        """Say what to give in a notebook."""
        return self.asked_as

    def request_on_paper(self, key: Json) -> str:
        """Say what to write on the line, if the question's own words do not."""
        return ""

    @staticmethod
    def describe(data: Data) -> str:
        """Write an answer's data for a person to read."""
        return ", ".join(map(_as_text, data))

    def as_written(self, value: Value) -> str:
        """Write an answer as its author did, or return nothing if its data say it as well."""
        return ""

    def for_marker(self, value: Value, data: Data) -> dict[str, str]:
        """Write a key or a mistake as "shown" text, and as "tex", where its data would not do."""
        return {}

    def is_exact(self, value: Value) -> bool:
        """Say whether this right answer leaves no room for rounding."""
        return False

    def slips(self, key: Json) -> Iterator[Slip]:
        """Say where answers that match no known mistake go wrong, without giving the key away."""
        yield from ()

    def evidence(self, answer: Data, key: Json) -> str:
        """Show that an answer is wrong, whatever its mistake."""
        return ""

    def lost_symbol(self, value: Value, namespace: Mapping[str, Value]) -> str:
        """Explain if an answer lacks a symbol, because the notebook has given it a value."""
        return ""

    def doubt(self, answer: Data, keys: Sequence[Json], key: Json, *, is_right: bool) -> str:
        """Say why a person should give this mark. ``keys`` are the part's, in every variant."""
        return ""


def by_name(function: Callable[..., Value], names: Sequence[str]) -> Callable[..., Value]:
    """Let a function that uses the variables' own names take them in any order."""
    if inspect.isfunction(function) and set(inspect.signature(function).parameters) == set(names):
        return lambda *point: function(**dict(zip(names, point, strict=True)))
    return function


def source_of(function: Value) -> str:
    """Return a function's text, or nothing if it is not a function or its text is lost."""
    try:
        return (
            textwrap.dedent(inspect.getsource(function)).strip()
            if inspect.isfunction(function)
            else ""
        )
    except OSError:
        return ""


def _as_text(item: Value) -> str:
    if not isinstance(item, float):
        return str(item)
    return f"{item:.15g}" if item.is_integer() else f"{item:.4g}"
