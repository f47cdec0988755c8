"""Rules that give a family a chance of being recruited, or a weight in proportion to it."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

import numpy as np

from ascertain._support.parameters import (
    Value,
    as_count,
    as_number,
    as_probability,
    common_shape,
    ranges_for,
)
from ascertain._support.values import ByValue
from ascertain.family import MAX_PEOPLE, Family, Ids, as_ids, require_family
from ascertain.models.table import Role, Table
from ascertain.rules.base import Marks, Rule, Subscript, Weighting
from ascertain.rules.conditions import Condition, Fact, Threshold, as_bits, at_least, given, records
from ascertain.rules.people import carrier_word, check_carriers, counting, fact_for, find, named

MAX_K = 20


class Count(NamedTuple):
    """A number of affected people, on which a weight depends.

    Attributes:
        among: The ids of those who count. They count even if their status is not recorded. With
            None, it is everyone whose status is recorded.
        carriers: Count only affected carriers.
        copies: With 2, a carrier is someone with two copies, or a male with one on the X.
        up_to: Stop counting here, if more would make no difference. That saves time.

    Example:
        >>> import ascertain as asc
        >>> asc.Count(carriers=True, up_to=2)  # Affected carriers: 0, 1, or 2 and more.
        Count(among=None, carriers=True, copies=1, up_to=2)
    """

    among: Sequence[str] | None = None
    carriers: bool = False
    copies: int = 1
    up_to: int | None = None

    def in_family(self, family: Family) -> Threshold:
        check_carriers(self.carriers, self.copies)
        people = counting(None, family) if self.among is None else find(as_ids(self.among), family)
        most = (
            people.bit_count() if self.up_to is None else as_count(self.up_to, "up_to", MAX_PEOPLE)
        )
        return Threshold(people, most, fact_for(self.carriers, self.copies))


class WeightedRule(Rule):
    """A family's chance of being recruited is in proportion to a weight, which depends on counts.

    A new one supplies ``words``, ``counts`` and ``weight``. See the contributor's page.

    The likelihood is P(data) times the family's weight, over the mean weight of all such families.

    Example:
        >>> import ascertain as asc
        >>> class PerCase(asc.WeightedRule):
        ...     words = "each case is as likely to be found"
        ...     def counts(self, family):
        ...         return [asc.Count()]
        ...     def weight(self, cases):
        ...         return cases
        >>> asc.likelihood(asc.Independent(0.5), asc.Family.from_statuses([1, 1]), PerCase())
        0.5
    """

    is_yes_or_no = False

    @abstractmethod
    def counts(self, family: Family) -> Sequence[Count]:
        """Say what to count in this family."""

    @abstractmethod
    def weight(self, *counts: Value, **named: Value) -> Value:
        """Return the weight, 0 or more, given a number for each count.

        It may be an array or a formula. A weight of 0 means that such a family is never recruited.
        """

    def notation(self, subscript: Subscript) -> str:
        return "the weight is above 0"

    def condition(self, family: Family) -> Condition:
        return True

    def selects(self, family: Family) -> bool | None:
        """Say whether the weight is above 0: None if the family's records do not settle that."""
        weighting = WeightedRule.weighting(self, require_family(family), with_data=True)
        known = records(family)
        possible = []
        for people, most, fact in weighting.counts:
            true, false = known[fact]
            least, greatest = (min(x.bit_count(), most) for x in (people & true, people & ~false))
            possible.append(range(least, greatest + 1))
        verdicts = (bool(np.any(weighting.weight(*counts) != 0)) for counts in product(*possible))
        first = next(verdicts)
        return first if all(each == first for each in verdicts) else None

    def weighting(self, family: Family, *, with_data: bool) -> Weighting:
        counts = self.counts(family)
        if not all(isinstance(each, Count) for each in counts):
            raise ValueError(f"counts must return a list of Counts, and returned {counts!r}.")
        return Weighting(tuple(each.in_family(family) for each in counts), self.weight)


@dataclass(frozen=True, init=False, eq=False)
class ProbandSampling(ByValue, Rule):
    """Each affected person comes to notice by chance, and one is enough to bring the family in.

    ``pi=1`` is complete ascertainment, and ``pi`` near 0 is single. This rule cannot be combined.

    With a risk of p for each of n people, P(A) is 1 - (1 - pi p)^n.

    Args:
        pi: The chance of coming to notice. It may be a symbol, to be estimated.
        among: The ids of those who could. By default, everyone whose status is recorded.
        marked: Exactly those who did are marked as probands, and that is data too.

    Example:
        >>> import ascertain as asc
        >>> family = asc.Family.from_statuses([1, 1, 0])
        >>> asc.selection_probability(asc.Independent(0.5), family, asc.ProbandSampling(0.2))
        0.271
    """

    pi: Value
    among: tuple[str, ...] | None
    marked: bool
    is_yes_or_no = False

    def __init__(self, pi: Value, among: Ids | None = None, marked: bool = False) -> None:
        ids = None if among is None else as_ids(among)
        if ids == () or not isinstance(marked, bool):
            raise ValueError("among must name somebody, and marked must be True or False.")
        vars(self).update(pi=as_probability(pi, "pi"), among=ids, marked=marked)

    @property
    def words(self) -> str:
        who = f"one of {named(self.among)}" if self.among else "someone"
        marks = ", and all who do are marked as probands" if self.marked else ""
        return f"{who} is affected and comes to notice, each with chance {self.pi}{marks}"

    def notation(self, subscript: Subscript) -> str:
        return f"∑ {subscript('B', 'i')} ≥ 1"

    def condition(self, family: Family) -> Condition:
        people = counting(self.among, family)
        if self.marked and as_bits(person.proband for person in family.people) & ~people:
            raise ValueError(
                f"{family.label} has a proband who does not count: add them to among=."
            )
        return at_least(1, people, Fact.MARKED)

    def weighting(self, family: Family, *, with_data: bool) -> Weighting:
        condition = self.condition(family)
        if with_data:
            condition = given(condition, records(family, probands_are_marked=self.marked))
        marks = Marks(counting(self.among, family), Table(_not_or_noticed, self.pi), self.marked)
        return Weighting.of(condition)._replace(marks=marks, condition=None)


_ANY_MARK = Table([1, 1], role=Role.WEIGHT)


def _not_or_noticed(pi: Value) -> list[Value]:
    return [1 - pi, pi]


def k_weight(carriers: Value, affected: Value, k: Value, affected_weight: Value) -> Value:
    return carriers**k + affected_weight * affected


@dataclass(frozen=True, init=False, eq=False)
class KModel(ByValue, WeightedRule):
    """A family with r affected carriers, and t affected in all, has weight r^k + t if r >= 1.

    Its chance of recruitment is proportional to that weight, and is 0 if r is 0. So what
    ``selection_probability`` returns is the expected weight, which may be above 1.

    Args:
        k: How strongly families with several affected carriers are favoured.
        among: The ids of those who count. By default, everyone whose status is recorded.
        affected_weight: What to multiply t by. With 0, the weight is r^k alone.
        copies: With 2, a carrier is someone with two copies, or a male with one on the X.

    Example:
        >>> import ascertain as asc
        >>> asc.KModel(2).weight(carriers=3, affected=4)
        13.0
    """

    k: Value
    among: tuple[str, ...] | None
    affected_weight: Value
    copies: int

    def __init__(
        self, k: Value, among: Ids | None = None, affected_weight: Value = 1, copies: int = 1
    ) -> None:
        check_carriers(True, copies)
        ids = None if among is None else as_ids(among)
        if ids == ():
            raise ValueError("among must name somebody.")
        extra = as_number(affected_weight, "affected_weight", least=0)
        k = as_number(k, "k", -MAX_K, MAX_K)
        vars(self).update(k=k, among=ids, affected_weight=extra, copies=copies)
        common_shape([self.k, extra])

    @property
    def words(self) -> str:
        who = f"one of {named(self.among)}" if self.among else "someone"
        k, extra = (f"{x:g}" if isinstance(x, float) else x for x in (self.k, self.affected_weight))
        weight = f"r^{k}" + {"0": "", "1": " + t"}.get(str(extra), f" + {extra} t")
        word = carrier_word(self.copies)
        return (
            f"{who} is an affected {word}, with weight {weight} for r affected {word}s "
            "among t affected"
        )

    def notation(self, subscript: Subscript) -> str:
        return f"∑ {subscript('Y', 'i')}{subscript('C', 'i')} ≥ 1"

    @property
    def ranges(self) -> dict[str, tuple[float, float]]:
        return ranges_for(self.k, -5, 10) | ranges_for(self.affected_weight, 0, 100)

    def counts(self, family: Family) -> list[Count]:
        return [Count(self.among, carriers=True, copies=self.copies), Count(self.among)]

    def weight(self, carriers: Value, affected: Value) -> Value:
        """Return the weight of a family with this many affected carriers, and affected in all."""
        return k_weight(carriers, affected, self.k, self.affected_weight) if carriers else 0

    def weighting(self, family: Family, *, with_data: bool) -> Weighting:
        """Avoid counting t in full, which would square the number of tallies.

        There is one way to mark no affected person and t ways to mark one. So the weight can be
        split into the part without t, for no marks, and the factor of t, for one mark.
        """
        full = super().weighting(family, with_data=with_data)
        # The split rests on this weight, and on a second count that takes in every case.
        if type(self).weight is not KModel.weight:
            return full
        carriers, affected = full.counts
        if affected.fact is not Fact.AFFECTED or affected.minimum < affected.people.bit_count():
            return full
        needs_t = not (isinstance(self.affected_weight, float) and self.affected_weight == 0)
        marked = Threshold(affected.people if needs_t else 0, 2, Fact.MARKED)

        def weight(r: int, marks: int) -> Value:
            return self.affected_weight if r and marks else self.weight(r, 0)

        marks = Marks(marked.people, _ANY_MARK)
        return Weighting((carriers, marked), weight, marks, ceiling=marked)
