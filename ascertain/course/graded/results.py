"""A student's marks: what was found, what the instructor entered, and the total that follows."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from ascertain.course.forms import Data, Form, Json, form_of
from ascertain.course.graded.students import Student
from ascertain.course.verdicts import Verdict

OK, EXCUSED = "ok", "excused"


@dataclass
class Part:
    """One student's answer to one part, and its mark.

    Attributes:
        ruling: "dropped" or "credited", which outranks everything.
        value: The answer that was recorded, if it can be marked.
        also: What the student typed for this part outside its record.
        identity: What makes this the same answer from one grading to the next.
        led_to: The answer that their own earlier answers lead to.
        has_slip_behind: Whether any of those is wrong.
        share: The share of the marks that the key gives the answer.
        flag: Why a person must give the mark all the same.
        entered: The instructor's mark, which outranks the automatic one.
        queried: One that they entered before the key changed, and have not yet confirmed.
    """

    id: str
    points: float
    key: Json
    record: Json
    ruling: str = ""
    value: Data | None = None
    answer: str = ""
    also: str = ""
    identity: object = None
    pictures: list[str] = field(default_factory=list)
    verdict: Verdict = field(default_factory=lambda: Verdict("blank"))
    led_to: Data | None = None
    has_slip_behind: bool = False
    follows_through: bool = False
    share: float | None = None
    flag: str = ""
    entered: float | None = None
    queried: float | None = None
    comment: str = ""

    @cached_property
    def form(self) -> Form:
        return form_of(self.key["form"])

    @property
    def is_wrong(self) -> bool:
        return self.verdict.outcome == "wrong"

    @property
    def expected(self) -> str:
        return str(self.key["shown"])

    @property
    def by_key(self) -> float | None:
        return None if self.share is None else round(self.share * self.points, 6)

    @property
    def automatic(self) -> float | None:
        return None if self.flag else self.by_key

    @property
    def query(self) -> str:
        if self.queried is None:
            return ""
        other = "" if self.by_key is None else f", or {OK} for the key's {self.by_key:g}"
        return (
            f"Its key or its picture has changed since {self.queried:g} was entered. Enter the "
            f"mark again{other}."
        )

    @property
    def mark(self) -> float | None:
        if self.ruling:
            return self.points if self.ruling == "credited" else 0
        return self.automatic if self.entered is None and self.queried is None else self.entered


class Adjustment(NamedTuple):
    """So many marks to add, or so many per cent of those earned. A penalty is negative."""

    amount: float
    is_percentage: bool

    def __str__(self) -> str:
        return f"{self.amount:+g}%" if self.is_percentage else f"{self.amount:+g}"


@dataclass
class Result:
    """One student's marks, with the instructor's entries applied.

    ``decision`` is what the instructor entered for the total: a mark, "ok" or "excused".

    ``queried`` is a total that they entered before a part changed, and have not yet confirmed.
    """

    student: Student
    out_of: float
    variants: dict[str, Json] = field(default_factory=dict)
    parts: dict[str, Part] = field(default_factory=dict)
    decision: float | str | None = None
    queried: float | None = None
    adjustment: Adjustment | None = None
    comments: list[str] = field(default_factory=list)

    @property
    def is_excused(self) -> bool:
        return self.decision == EXCUSED

    @property
    def is_held(self) -> bool:
        """Say whether the answers may be somebody else's, or not the ones to mark."""
        return self.student.owner_in_doubt or (bool(self.student.flags) and self.decision is None)

    @property
    def flags(self) -> list[str]:
        """What the instructor has yet to decide."""
        if isinstance(self.decision, float) or self.is_excused:
            return []
        flags = [*self.student.flags] if self.is_held or not self.parts else []
        if self.student.owner_in_doubt:
            flags.append("In each file's row, enter whose it is: ok is not enough.")
        elif self.decision and not self.parts:
            flags.append("Enter a number: ok is not enough.")
        if self.queried is not None:
            flags.append(
                f"A part or the maximum has changed since the total {self.queried:g} was entered. "
                "Enter the total again, or ok to add up the parts."
            )
        for part in (each for each in self.parts.values() if each.mark is None):
            if reason := part.query or (part.flag and f"{part.flag} Enter a mark for {part.id}."):
                flags.append(f"{part.id}: {reason}")
        return flags

    @property
    def advice(self) -> str:
        """How to settle those flags that do not say so themselves."""
        if not (self.flags and self.student.flags) or self.decision or self.student.owner_in_doubt:
            return ""
        if self.parts:
            return "As their total, enter ok to accept these marks, or a number."
        return "Add their notebook, or enter a number or excused as their total."

    @property
    def earned(self) -> float | None:
        """The sum of the parts, once they all have marks."""
        marks = [part.mark for part in self.parts.values() if part.mark is not None]
        return round(sum(marks), 6) if marks and len(marks) == len(self.parts) else None

    @property
    def total(self) -> float | None:
        base = self.decision if isinstance(self.decision, float) else self.earned
        if base is None or self.flags or self.is_excused:
            return None
        amount, is_percentage = self.adjustment or (0, False)
        change = amount * base / 100 if is_percentage else amount
        return round(min(max(base + change, 0), self.out_of), 4)
