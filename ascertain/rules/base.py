"""What every rule tells the engine: what to count in a family, and the weight of each count."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

from ascertain._support.html import render
from ascertain._support.parameters import Value
from ascertain.family import Family, require_family
from ascertain.models import Table
from ascertain.rules.conditions import (
    Condition,
    Threshold,
    combine,
    given,
    is_met,
    records,
    thresholds,
)


class Marks(NamedTuple):
    """A mark that falls by chance on affected people, as when they come to notice.

    Attributes:
        people: Those who can be marked.
        table: The weight of an affected person's not being marked, and then of their being marked.
        are_probands: The marks are recorded: the marked people are the family's probands.
    """

    people: int
    table: Table
    are_probands: bool = False


class Weighting(NamedTuple):
    """A rule, applied to one family.

    Attributes:
        counts: What to count. Each count stops at its threshold.
        weight: Takes a number for each count, and returns the weight of such a family.
        marks: Any marks that a count refers to.
        ceiling: A count at whose threshold the weight is 0, so that such terms can be dropped.
        condition: What must be met, if the weight is 1 then and 0 otherwise.
    """

    counts: tuple[Threshold, ...]
    weight: Callable[..., Value]
    marks: Marks | None = None
    ceiling: Threshold | None = None
    condition: Condition | None = None

    @classmethod
    def of(cls, condition: Condition) -> Weighting:
        """Give a weight of 1 where a condition is met, and of 0 elsewhere."""
        counts = tuple(dict.fromkeys(thresholds(condition)))

        def weight(*numbers: int) -> int:
            return int(is_met(condition, dict(zip(counts, numbers, strict=True))))

        return cls(counts, weight, condition=condition)

    @property
    def is_certain(self) -> bool:
        """Whether the weight is 1 whatever happens, so that the rule adds nothing to a sum."""
        return self.condition is True

    @property
    def people(self) -> int:
        """Everyone whose status the weight can depend on."""
        people = self.marks.people if self.marks else 0
        for count in self.counts:
            people |= count.people
        return people


_CERTAIN = Weighting((), lambda: 1, condition=True)

# Writes a letter with a subscript, as plain text or as HTML.
Subscript = Callable[[str, str], str]


class Rule(ABC):
    """An event that a family must show to be recruited. Combine rules with ``&`` and ``|``.

    Call that event A. The family's likelihood is then P(data and A) / P(A).

    Example:
        >>> import ascertain as asc
        >>> rule = asc.Affected("1") & asc.AtLeast(2)
        >>> rule.selects(asc.Family.from_statuses([1, 0, 1]))
        True
    """

    is_yes_or_no: ClassVar[bool] = True
    can_be_simulated: ClassVar[bool] = True

    @property
    @abstractmethod
    def words(self) -> str:
        """The rule as a clause of English."""

    @abstractmethod
    def notation(self, subscript: Subscript) -> str:
        """Write the rule in the book's notation."""

    @abstractmethod
    def condition(self, family: Family) -> Condition:
        """Say what the rule asks of this family's members."""

    @property
    def needs_genotypes(self) -> bool:
        return bool(getattr(self, "carriers", False))

    @property
    def ranges(self) -> dict[str, tuple[float, float]]:
        """Where ``fit`` should search for those symbols that are not probabilities."""
        return {}

    def weighting(self, family: Family, *, with_data: bool) -> Weighting:
        """Say what the engine must count, and what each result of counting weighs.

        With ``with_data``, the family's records are part of the sum, and may settle some counts.
        """
        condition = self.condition(family)
        if with_data and not isinstance(condition, bool):
            condition = given(condition, records(family))
        return _CERTAIN if condition is True else Weighting.of(condition)

    def conditioned_on(self, family: Family) -> Family | None:
        """Return the family with any records that the denominator uses. Most rules use none."""
        return None

    def selects(self, family: Family) -> bool | None:
        """Say whether the family meets the rule: None if its records do not settle that."""
        remainder = given(self.condition(require_family(family)), records(family))
        return remainder if isinstance(remainder, bool) else None

    def parts_of(self, needs_all: bool) -> tuple[Rule, ...]:
        """Return the rules that this one is made of, if all are needed or if any one will do."""
        return (self,)

    def __and__(self, other: Rule) -> Rule:
        return AllOf.of(self, other)

    def __or__(self, other: Rule) -> Rule:
        return AnyOf.of(self, other)

    def __invert__(self) -> Rule:
        raise ValueError(
            "A rule cannot be negated: rules say who must be affected, not who must not."
        )

    def __bool__(self) -> bool:
        # Python's own "a and b" would quietly keep one rule and drop the other.
        raise ValueError("Combine rules with & and |, not with 'and' and 'or'.")

    def __str__(self) -> str:
        return f"{self.words} ({self.notation(lambda letter, index: f'{letter}[{index}]')})"

    def _repr_pretty_(self, printer: object, cycle: bool) -> None:
        printer.text(str(self))  # type: ignore[attr-defined]

    def _repr_html_(self) -> str:
        # Each subscript is set off by null characters, so that the template can escape the rest.
        pieces = [
            *self.notation(lambda letter, index: f"\0{letter}\0{index}\0").split("\0"),
            "",
            "",
        ]
        notation = zip(pieces[::3], pieces[1::3], pieces[2::3], strict=False)
        return render("rule", words=self.words, notation=notation)


@dataclass(frozen=True, repr=False)
class _Combined(Rule):
    parts: tuple[Rule, ...]
    needs_all: ClassVar[bool]

    @classmethod
    def of(cls, *rules: Rule) -> Rule:
        parts = [part for rule in rules for part in require_rule(rule).parts_of(cls.needs_all)]
        for part in parts:
            if not part.is_yes_or_no:
                raise ValueError(
                    f"Only yes-or-no rules combine, and {type(part).__name__} is not one."
                )
        return cls(tuple(parts))

    def parts_of(self, needs_all: bool) -> tuple[Rule, ...]:
        return self.parts if needs_all == self.needs_all else (self,)

    @property
    def needs_genotypes(self) -> bool:
        return any(part.needs_genotypes for part in self.parts)

    def _joined(self, write: Callable[[Rule], str], every: str = "and", some: str = "or") -> str:
        return f" {every if self.needs_all else some} ".join(
            f"({write(part)})" if len(part.parts_of(not self.needs_all)) > 1 else write(part)
            for part in self.parts
        )

    @property
    def words(self) -> str:
        return self._joined(lambda part: part.words)

    def notation(self, subscript: Subscript) -> str:
        return self._joined(lambda part: part.notation(subscript))

    def condition(self, family: Family) -> Condition:
        # A list, so that a bad id is reported even in a part that cannot change the outcome.
        return combine(self.needs_all, [part.condition(family) for part in self.parts])

    def __repr__(self) -> str:
        return self._joined(repr, "&", "|")


class AllOf(_Combined):
    needs_all = True


class AnyOf(_Combined):
    needs_all = False


def require_rule(rule: object) -> Rule:
    if not isinstance(rule, Rule):
        raise ValueError(
            f"{rule!r} is not a rule. Say why the family is in the study, as in "
            'Affected("1") or AtLeast(2), or give RandomSample() if there was no selection.'
        )
    return rule
