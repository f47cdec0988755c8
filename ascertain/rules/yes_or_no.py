"""Rules that a family either meets or does not."""

from __future__ import annotations

from dataclasses import dataclass
from numbers import Integral

from ascertain.family import Family, Ids, as_ids
from ascertain.rules.base import Rule, Subscript
from ascertain.rules.conditions import Condition, as_bits, at_least
from ascertain.rules.people import carrier_word, check_carriers, counting, fact_for, find, named


@dataclass(frozen=True)
class RandomSample(Rule):
    """No selection: a family's statuses have no bearing on its being in the study.

    P(A) is 1, so the likelihood is just P(data).

    Example:
        >>> import ascertain as asc
        >>> family = asc.Family.from_statuses([1, 1, 0])
        >>> asc.likelihood(asc.Independent(0.5), family, asc.RandomSample())
        0.125
    """

    @property
    def words(self) -> str:
        return "drawn at random, whoever is affected"

    def notation(self, subscript: Subscript) -> str:
        return "every pattern"

    def condition(self, family: Family) -> Condition:
        return True


@dataclass(frozen=True, init=False, repr=False)
class Affected(Rule):
    """These named people are all affected.

    With a risk of p each, and m people named, P(A) is p^m.

    Args:
        *ids: One id or more.

    Example:
        >>> import ascertain as asc
        >>> family = asc.Family.from_statuses([1, 1, 0])
        >>> asc.selection_probability(asc.Independent(0.5), family, asc.Affected("1", "2"))
        0.25
    """

    ids: tuple[str, ...]

    def __init__(self, *ids: Ids) -> None:
        listed = as_ids(each for group in ids for each in as_ids(group))
        if not listed:
            raise ValueError('Affected needs at least one id, as in Affected("1").')
        vars(self).update(ids=listed)

    @property
    def words(self) -> str:
        verb = {1: "is", 2: "are both"}.get(len(self.ids), "are all")
        return f"{named(self.ids)} {verb} affected"

    def notation(self, subscript: Subscript) -> str:
        return " = ".join([*(subscript("Y", each) for each in self.ids), "1"])

    def condition(self, family: Family) -> Condition:
        return at_least(len(self.ids), find(self.ids, family))

    def __repr__(self) -> str:
        return f"Affected({', '.join(map(repr, self.ids))})"


@dataclass(frozen=True)
class Probands(Rule):
    """The people whom each family marks as its probands are all affected.

    With a risk of p each, and m probands, P(A) is p^m.

    Args:
        carriers: They must carry the variant too. This needs a model with genotypes.
        copies: With 2, a carrier is someone with two copies, or a male with one on the X.

    Example:
        >>> import ascertain as asc
        >>> family = asc.Family.from_statuses([1, 1, 0], probands="1")
        >>> asc.selection_probability(asc.Independent(0.5), family, asc.Probands())
        0.5
    """

    carriers: bool = False
    copies: int = 1

    def __post_init__(self) -> None:
        check_carriers(self.carriers, self.copies)

    @property
    def words(self) -> str:
        state = f"an affected {carrier_word(self.copies)}" if self.carriers else "affected"
        return f"every proband is {state}"

    def notation(self, subscript: Subscript) -> str:
        return f"{_counted('i', self.carriers, subscript)} = 1 for each proband i"

    def condition(self, family: Family) -> Condition:
        probands = as_bits(person.proband for person in family.people)
        if not probands:
            raise ValueError(
                f"{family.label} has nobody marked as a proband, which Probands() needs. "
                "Mark one in the file's proband column, "
                'or as in Family.from_statuses([1, 0], probands="1").'
            )
        return at_least(probands.bit_count(), probands, fact_for(self.carriers, self.copies))


@dataclass(frozen=True, init=False)
class AtLeast(Rule):
    """At least ``m`` people are affected, no matter which.

    With a risk of p each, P(A) is the binomial chance of m or more among the n who count. For m = 1
    that is 1 - (1 - p)^n.

    Args:
        m: The threshold, a whole number.
        among: The ids of those who count. By default, everyone whose status is recorded.
        carriers: Count only affected carriers. This needs a model with genotypes.
        copies: With 2, a carrier is someone with two copies, or a male with one on the X.

    Example:
        >>> import ascertain as asc
        >>> family = asc.Family.from_statuses([1, 1, 0])
        >>> asc.selection_probability(asc.Independent(0.5), family, asc.AtLeast(1))
        0.875
    """

    m: int
    among: tuple[str, ...] | None
    carriers: bool
    copies: int

    def __init__(
        self, m: int, among: Ids | None = None, carriers: bool = False, copies: int = 1
    ) -> None:
        if isinstance(m, bool) or not isinstance(m, Integral) or m < 0:
            raise ValueError(f"The threshold is {m!r}, but must be a whole number from 0 up.")
        ids = None if among is None else as_ids(among)
        if ids is not None and len(ids) < max(m, 1):
            raise ValueError(
                f"'among' names {len(ids)} people, too few for a threshold of {m}: "
                'no family could be recruited. List the ids, as in among=["1", "2", "3"].'
            )
        check_carriers(carriers, copies)
        vars(self).update(m=int(m), among=ids, carriers=carriers, copies=copies)

    @property
    def words(self) -> str:
        one = self.m == 1
        who = f"of {named(self.among)}" if self.among else "person" if one else "people"
        word = carrier_word(self.copies)
        carrier = f"an affected {word}" if one else f"affected {word}s"
        state = carrier if self.carriers else "affected"
        return f"at least {self.m} {who} {'is' if one else 'are'} {state}"

    def notation(self, subscript: Subscript) -> str:
        terms = [_counted(each, self.carriers, subscript) for each in self.among or ["i"]]
        return f"{'' if self.among else '∑ '}{' + '.join(terms)} ≥ {self.m}"

    def condition(self, family: Family) -> Condition:
        people = counting(self.among, family)
        return at_least(self.m, people, fact_for(self.carriers, self.copies))


def _counted(index: str, carriers: bool, subscript: Subscript) -> str:
    return subscript("Y", index) + (subscript("C", index) if carriers else "")
