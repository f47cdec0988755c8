"""Answers that are selection events, which are compared as sets of patterns."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache

from ascertain._support.parameters import Value
from ascertain._support.values import is_hashable
from ascertain.course.forms.base import Data, Form, Json, Slip, UnreadableAnswer, source_of
from ascertain.course.forms.regions import Region
from ascertain.family import Family
from ascertain.methods.simulation import patterns
from ascertain.rules import Probands, RandomSample, Rule

_DIGITS = {"0": "0", "0.0": "0", "False": "0", "1": "1", "1.0": "1", "True": "1"}


@dataclass(frozen=True)
class Event(Form):
    size: int
    kind = "event"
    asked_as = "a rule, or a list of patterns"

    def _read(self, value: Value) -> Data:
        size = self.size
        if isinstance(value, type):
            raise UnreadableAnswer(f"Make the rule by calling it, as in {value.__name__}(...).")
        if isinstance(value, Probands):
            raise UnreadableAnswer('Name the children, as in Affected("2"), or give a threshold.')
        try:
            if isinstance(value, Rule):
                return list(_selected(size, value))
            if callable(value):
                value = [each for each in patterns(size, RandomSample()) if value(each.statuses)]
        except Exception as error:
            raise UnreadableAnswer(
                f'It does not apply to children "1" to "{size}": {error}'
            ) from None
        if isinstance(value, str) or not isinstance(value, Iterable):
            raise UnreadableAnswer(
                "A rule is wanted, or a list of patterns such as [(1, 0), (1, 1)]."
            )
        return sorted({_pattern(each, size) for each in value})

    @staticmethod
    def describe(data: Data) -> str:
        return f"the patterns {' '.join(map(str, reversed(data)))}" if data else "no patterns"

    def as_written(self, value: Value) -> str:
        return f"{value!r}: {value.words}" if isinstance(value, Rule) else source_of(value)

    def request_on_paper(self, key: Json) -> str:
        return "in words, or as a list of patterns"

    def for_marker(self, value: Value, data: Data) -> dict[str, str]:
        if not isinstance(value, Rule):
            return {}
        return {
            "shown": re.sub("persons|people", "children", value.words).replace("person", "child")
        }

    @property
    def patterns(self) -> list[str]:
        return [f"{number:0{self.size}b}" for number in range(2**self.size)]

    def as_numbers(self, data: Data) -> list[float]:
        chosen = set(data)
        return [int(pattern in chosen) for pattern in self.patterns]

    def slips(self, key: Json) -> Iterator[Slip]:
        pairs = zip(self.patterns, self.as_numbers(key["answer"]), strict=True)
        for place, (pattern, is_in) in enumerate(pairs):
            verb = "leaves out" if is_in else "includes"
            words = f"Your event {verb} ({', '.join(pattern)}). Would that family be recruited?"
            yield Region({place: (1 - is_in, 1 - is_in)}), "", words


def _selected(size: int, rule: Rule) -> tuple[str, ...]:
    return (_listed if is_hashable(rule) else _listed.__wrapped__)(size, rule)


@lru_cache(maxsize=4096)
def _listed(size: int, rule: Rule) -> tuple[str, ...]:
    return tuple(sorted(_pattern(each, size) for each in patterns(size, rule)))


def _pattern(value: Value, size: int) -> str:
    statuses = value.statuses if isinstance(value, Family) else value
    if isinstance(statuses, str):
        digits = re.sub(r"[\s,()\[\]]", "", statuses)
    elif isinstance(statuses, Iterable):
        digits = "".join(_DIGITS.get(str(each), "?") for each in statuses)
    else:
        digits = "?"
    if not re.fullmatch(f"[01]{{{size}}}", digits):
        example = (1,) + (0,) * (size - 1)
        raise UnreadableAnswer(
            f"{value!r:.40} is not a pattern. List patterns of {size} statuses, like [{example}]."
        )
    return digits
