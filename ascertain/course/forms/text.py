"""Answers that are letters or words."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from ascertain._support.parameters import Value
from ascertain.course.forms.base import Data, Form, Json, Slip, UnreadableAnswer
from ascertain.course.forms.regions import Region

MAX_CHARACTERS = 10_000


@dataclass(frozen=True)
class Choice(Form):
    """An answer that is chosen by letter.

    With ``several``, the student is asked for all the letters that apply.
    """

    letters: str = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
    several: bool = field(default=False, compare=False)
    kind = "choice"

    def suited_to(self, answer: Data) -> Form:
        return Choice(self.letters, self.several or len(answer) > 1)

    def request(self, key: Json) -> str:
        return f"{self.request_on_paper(key)}, in quotation marks"

    def request_on_paper(self, key: Json) -> str:
        return "all the letters that apply" if self.several else "a letter"

    def _read(self, value: Value) -> Data:
        parts = [value] if isinstance(value, str) or not isinstance(value, Iterable) else value
        letters = set(re.sub(r"\bAND\b|[\s,.()]", "", " ".join(map(str, parts)).upper()))
        if not letters or not letters <= set(self.letters):
            raise UnreadableAnswer(
                f'Choose from {", ".join(self.letters)}, in quotation marks: "{self.letters[0]}".'
            )
        return sorted(letters)

    def as_numbers(self, data: Data) -> list[float]:
        return [int(letter in data) for letter in self.letters]

    def slips(self, key: Json) -> Iterator[Slip]:
        for place, is_in in enumerate(self.as_numbers(key["answer"]) if self.several else []):
            words = f"Think again about option {self.letters[place]}."
            yield Region({place: (1 - is_in, 1 - is_in)}), "", words


@dataclass(frozen=True)
class Words(Form):
    kind = "words"
    is_written = True

    def _read(self, value: Value) -> Data:
        if not isinstance(value, str):
            raise UnreadableAnswer("Write your answer as text, between the triple quotation marks.")
        if len(value) > MAX_CHARACTERS:
            raise UnreadableAnswer(f"This is too long: the limit is {MAX_CHARACTERS:,} characters.")
        return [value.strip()]

    def is_data(self, data: object) -> bool:
        text = data[0] if isinstance(data, list) and len(data) == 1 else None
        return isinstance(text, str) and 0 < len(text.strip()) == len(text) <= MAX_CHARACTERS
