"""People and families: what a study saw."""

from __future__ import annotations

import math
from collections import Counter, deque
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from graphlib import CycleError, TopologicalSorter
from itertools import product, repeat
from numbers import Integral, Real
from typing import Any, Literal, NamedTuple

from ascertain._support.unsettled import Unsettled

MAX_PEOPLE = 10_000
# In a file or a report, a higher age is a code or a slip.
OLDEST = 125
_USUAL_GENERATIONS = 12

Status = bool | int | None
TwinMark = tuple[str | None, str | None, str | None]
Ids = str | int | Iterable[str | int]


def as_id(value: object) -> str:
    """Return a person's id as text. A whole number stands for its digits."""
    if isinstance(value, str):
        if value.strip():
            return str(value)
    elif isinstance(value, Integral) and not isinstance(value, bool):
        return str(value)
    raise ValueError(f'{value!r} is not an id: give some text, such as "1" or "mother".')


def as_ids(values: Ids) -> tuple[str, ...]:
    """Return one id or several as a tuple, refusing repeats."""
    several = values if isinstance(values, Iterable) and not isinstance(values, str) else [values]
    ids = tuple(as_id(value) for value in several)
    if repeated := _repeated(ids):
        raise ValueError(f"Person {repeated[0]!r} is named twice: name each person once.")
    return ids


def _repeated(ids: Iterable[str]) -> list[str]:
    return [name for name, count in Counter(ids).items() if count > 1]


@dataclass(frozen=True, init=False, repr=False)
class Person:
    """One member of a family. ``None`` always means unknown, never "no".

    Args:
        id: Text that is unique within the family.
        father: The father's id, if he is in the family.
        mother: The mother's id, if she is in the family.
        sex: ``"male"`` or ``"female"``.
        affected: The person's status: true (or 1) if they have the disease.
        copies: How many copies of the variant they carry: 0, 1 or 2.
        proband: Whether the family was found through this person.
        age: Age when the status was recorded. For a rule's sake, both should be as they were
            when the family was recruited.
        onset: Age at diagnosis.
        liability: A label for the person's risk class.
        dead: Whether the person is known to have died. Drawings show it, and no sum uses it.
        twin: A mark, such as "a", that identical twins share. They have one genotype, so a
            family gives one twin's test to the other. Fraternal twins have no mark.

    Example:
        >>> import ascertain as asc
        >>> asc.Person("Ann", sex="female", affected=True, age=52, onset=48).copies is None
        True
    """

    id: str
    father: str | None = None
    mother: str | None = None
    sex: Literal["male", "female"] | None = None
    affected: bool | None = None
    copies: int | None = None
    proband: bool = False
    age: float | None = None
    onset: float | None = None
    liability: str | int | None = None
    dead: bool = False
    twin: str | None = None

    def __init__(
        self,
        id: str,
        father: str | None = None,
        mother: str | None = None,
        sex: Literal["male", "female"] | None = None,
        affected: bool | None = None,
        copies: int | None = None,
        proband: bool = False,
        age: float | None = None,
        onset: float | None = None,
        liability: str | int | None = None,
        dead: bool = False,
        twin: str | None = None,
    ) -> None:
        values = vars(self)
        values["id"] = as_id(id)
        if father is not None or mother is not None:
            values["father"] = None if father is None else as_id(father)
            values["mother"] = None if mother is None else as_id(mother)
        if twin:
            values["twin"] = as_id(twin)
        coded = sex, affected, copies, proband, dead
        try:
            values.update(_CODED[coded])
            faults = []
        except (KeyError, TypeError):
            faults = list(_coding_faults(*coded))
        if not (age is None and onset is None and liability is None):
            values.update(age=age, onset=onset, liability=liability)
            faults += _other_faults(age, onset, liability, affected)
        if faults:
            raise InvalidPerson(self.id, "; ".join(faults))

    @classmethod
    def _from_columns(cls, columns: Mapping[str, Sequence[Any]]) -> list[Person]:
        """Make many people at once, from values that need no checking."""
        # Once it has seen one object's attributes, Python stores others in a third of the memory.
        example = object.__new__(cls)
        for name in columns:
            object.__setattr__(example, name, None)
        people = [object.__new__(cls) for _ in columns["id"]]
        for name, values in columns.items():
            deque(map(object.__setattr__, people, repeat(name), values), maxlen=0)
        return people

    def _with(self, **changes: Any) -> Person:
        """Like ``dataclasses.replace``, for changes that need no checking."""
        person = object.__new__(Person)
        vars(person).update(vars(self), **changes)
        return person

    def __repr__(self) -> str:
        known = [
            f"{each.name}={getattr(self, each.name)!r}"
            for each in fields(self)[1:]
            if getattr(self, each.name) is not each.default
        ]
        return f"Person({', '.join([repr(self.id), *known])})"


class InvalidPerson(ValueError):
    def __init__(self, id: str, fault: str) -> None:
        super().__init__(id, fault)
        self.id, self.fault = id, fault

    def __str__(self) -> str:
        return f"Person {self.id!r}: {self.fault}."


# Each coded field's values, and how to say what is allowed.
_CODES: dict[str, tuple[tuple[Any, ...], str]] = {
    "sex": (("male", "female", None), '"male", "female" or None'),
    "affected": ((True, False, None), "1, 0 or None (not recorded)"),
    "copies": ((0, 1, 2, None), "0, 1, 2 or None"),
    "proband": ((True, False), "True or False"),
    "dead": ((True, False), "True or False"),
}
# Every valid combination. Looking one up also turns 1 into True, and NumPy's types into Python's.
_CODED = {
    values: dict(zip(_CODES, values, strict=True))
    for values in product(*(allowed for allowed, _ in _CODES.values()))
}


def _coding_faults(*values: Any) -> Iterator[str]:
    for (name, (allowed, words)), value in zip(_CODES.items(), values, strict=True):
        if not (isinstance(value, Hashable) and value in set(allowed)):
            yield f"{'status' if name == 'affected' else name} is {value!r}, but must be {words}"


def _other_faults(age: Any, onset: Any, liability: Any, affected: Any) -> Iterator[str]:
    if liability is not None and not isinstance(liability, str | Integral):
        yield f"liability is {liability!r}, but must be text, a whole number or None"
    valid = {}
    for name, years in (("age", age), ("onset", onset)):
        if isinstance(years, float | int | Real) and 0 <= float(years) < math.inf:
            valid[name] = float(years)
        elif years is not None:
            yield f"{name} is {years!r}, but must be a number from 0 up, or None"
    if valid.get("onset", 0) > valid.get("age", math.inf):
        yield f"onset ({onset}) is after the age at last follow-up ({age})"
    if "onset" in valid and isinstance(affected, Hashable) and affected in {False}:
        yield f"onset is {onset}, but the status is unaffected"


class Source(NamedTuple):
    """The file that a family came from, and how it was read.

    Attributes:
        file: Its name.
        used: The heading of each column that was read, under the name that it was read as.
        ignored: The other columns' headings.
        codes: What the reader was told about the file's codes.
        notes: Who was added or left out.
        doubts: The error to raise if an analysis needs something that the file leaves open.
    """

    file: str
    used: dict[str, str]
    ignored: list[str]
    codes: list[str]
    notes: list[str]
    doubts: dict[str, Unsettled]


@dataclass(frozen=True, init=False, repr=False)
class Family:
    """Related people, in any order. A family draws itself in a notebook.

    Args:
        people: Each member once. Give both of a person's parents or neither.
        name: What error messages call the family.

    Example:
        >>> import ascertain as asc
        >>> parents = [asc.Person("Tom", sex="male"), asc.Person("Ann", sex="female")]
        >>> asc.Family([*parents, asc.Person("Jo", "Tom", "Ann", affected=True)]).statuses
        (None, None, 1)
    """

    people: tuple[Person, ...]
    name: str
    source: Source | None = field(default=None, compare=False)

    def __init__(self, people: Iterable[Person], name: str = "") -> None:
        vars(self).update(people=tuple(people), name=str(name))
        if strays := [person for person in self.people if not isinstance(person, Person)]:
            raise ValueError(
                f"{self.label} lists {strays[0]!r}, which is not a Person. "
                "To make a family from 0s and 1s, use Family.from_statuses."
            )
        if not 1 <= len(self.people) <= MAX_PEOPLE:
            raise ValueError(
                f"{self.label} has {len(self.people):,} people, but must have 1 to {MAX_PEOPLE:,}."
            )
        if faults := [fault.words for fault in pedigree_faults(self.people)]:
            raise ValueError(f"{self.label}: {'; '.join(faults)}.")
        vars(self).update(people=with_twins_typed(self.people))

    @classmethod
    def from_statuses(
        cls, statuses: Iterable[Status], *, probands: Ids = (), name: str = ""
    ) -> Family:
        """Make a family of people "1", "2", ... from 1 (affected), 0 and None (not recorded)."""
        return cls(_numbered(statuses, probands), name)

    @classmethod
    def sibship(
        cls,
        statuses: Iterable[Status],
        *,
        copies: Iterable[int | None] | None = None,
        parents: tuple[int | None, int | None] = (None, None),
        probands: Ids = (),
        name: str = "",
    ) -> Family:
        """Like ``from_statuses``, and add a "father" and a "mother" with no recorded status.

        ``copies`` gives each child's copies of the variant, and ``parents`` the father's and the
        mother's.
        """
        children = _numbered(statuses, probands, father="father", mother="mother")
        listed = [None] * len(children) if copies is None else list(copies)
        if len(listed) != len(children) or len(parents) != 2:
            raise ValueError("copies needs an entry for each child, and parents needs two.")
        if copies is not None:
            children = [replace(x, copies=n) for x, n in zip(children, listed, strict=True)]
        father = Person("father", sex="male", copies=parents[0])
        return cls([father, Person("mother", sex="female", copies=parents[1]), *children], name)

    @classmethod
    def twins(
        cls, statuses: Iterable[Status], *, identical: bool, probands: Ids = (), name: str = ""
    ) -> Family:
        """Like ``from_statuses``, for a pair of twins."""
        people = _numbered(statuses, probands, twin="a" if identical else None)
        if len(people) != 2:
            raise ValueError(f"A pair of twins needs two statuses, and not {len(people)}.")
        return cls(people, name)

    @classmethod
    def _unchecked(
        cls, people: tuple[Person, ...], name: str, source: Source | None = None
    ) -> Family:
        """Skip validation, for people who differ from a valid family's in status alone."""
        family = object.__new__(cls)
        vars(family).update(people=people, name=name, source=source)
        return family

    def _with(self, people: Iterable[Person]) -> Family:
        """Return the same family, with other records for the same people."""
        return Family._unchecked(tuple(people), self.name, self.source)

    def children(self) -> Family:
        """Return the family with only the children's statuses recorded.

        If there are several sibships, the children are the probands and their full siblings.
        """
        children = [person for person in self.people if person.father]
        if not children:
            return self
        couples = {(person.father, person.mother) for person in children}
        if len(couples) > 1:
            couples = {(person.father, person.mother) for person in children if person.proband}
        if len(couples) != 1:
            raise ValueError(
                f"{self.label} has several sibships. Mark a proband in the one that you mean, "
                "and in no other."
            )
        return self._with(
            p if (p.father, p.mother) in couples else p._with(affected=None, onset=None)
            for p in self.people
        )

    def require_settled(self, topic: str) -> None:
        """Stop if the family's file left open something that is now needed, such as "age"."""
        if self.source and topic in self.source.doubts:
            raise Unsettled(*self.source.doubts[topic].args)

    @cached_property
    def twins_by_mark(self) -> dict[TwinMark, list[Person]]:
        """Each set of identical twins, under their parents' ids and their mark."""
        return _twins_by_mark(self.people)

    @property
    def statuses(self) -> tuple[int | None, ...]:
        """Each person's status in order, as 1, 0 or None."""
        return tuple(None if each.affected is None else int(each.affected) for each in self.people)

    @property
    def n_affected(self) -> int:
        """How many people are recorded as affected."""
        return [person.affected for person in self.people].count(True)

    @property
    def label(self) -> str:
        return f"Family {self.name!r}" if self.name else "The family"

    def __repr__(self) -> str:
        marks = {True: "affected", False: "unaffected", None: "not recorded"}
        people = ", ".join(
            f"{person.id}: {marks[person.affected]}{' (proband)' if person.proband else ''}"
            for person in self.people
        )
        return f"<Family{f' {self.name!r}' if self.name else ''} | {people}>"

    def _repr_html_(self) -> str | None:
        # The one upward import: Matplotlib loads only when a notebook asks for the picture.
        from ascertain.plots.pedigree import picture

        return picture(self)


def _numbered(statuses: Iterable[Any], probands: Ids, **parents: Any) -> list[Person]:
    if not isinstance(statuses, Iterable):
        raise ValueError(f"Statuses must be a list such as [1, 0, None], not {statuses!r}.")
    people = {
        str(number): Person(str(number), affected=status, **parents)
        for number, status in enumerate(statuses, start=1)
    }
    for proband in as_ids(probands):
        if proband not in people:
            raise ValueError(f"There is no proband {proband!r}: ids run from 1 to {len(people)}.")
        people[proband] = replace(people[proband], proband=True)
    return list(people.values())


class Fault(NamedTuple):
    """Something that is wrong with a pedigree.

    ``id`` is whom it concerns. With ``as_parent``, it is about their being named as one.
    """

    id: str
    words: str
    as_parent: bool = False


def is_plainly_sound(people: Sequence[Person]) -> bool:
    """Pass the usual pedigree quickly: parents have their sexes, and there are no twins."""
    sexes: dict[str | None, str | None] = {}
    waiting = people
    # In any order, each pass over the people places at least one more generation.
    for _ in range(_USUAL_GENERATIONS):
        later = []
        for x in waiting:
            if x.twin:
                return False
            if not (x.father or x.mother) or (
                sexes.get(x.father) == "male" and sexes.get(x.mother) == "female"
            ):
                sexes[x.id] = x.sex
            else:
                later.append(x)
        if len(later) in (0, len(waiting)):
            break
        waiting = later
    return len(sexes) == len(people)


def pedigree_faults(people: Sequence[Person]) -> Iterator[Fault]:
    if is_plainly_sound(people):
        return
    for repeated in _repeated(person.id for person in people):
        yield Fault(repeated, f"the id {repeated!r} is used more than once")
    by_id = {person.id: person for person in people}
    fathers = dict.fromkeys(person.father for person in people if person.father)
    mothers = dict.fromkeys(person.mother for person in people if person.mother)
    for role, parents, wrong_sex in (("father", fathers, "female"), ("mother", mothers, "male")):
        for parent in parents:
            if parent not in by_id:
                yield Fault(
                    parent, f"{parent!r} is named as a {role} but is not in the family", True
                )
            elif by_id[parent].sex == wrong_sex:
                yield Fault(parent, f"{parent!r} is named as a {role} but is {wrong_sex}", True)
    for parent in fathers:
        if parent in mothers:
            yield Fault(parent, f"{parent!r} is named as both a father and a mother", True)
    for person in people:
        if (person.father is None) != (person.mother is None):
            yield Fault(person.id, f"{person.id!r} has one parent: give both or neither")
    yield from _twin_faults(people)
    descent = {each.id: (each.father, each.mother) for each in people if each.father or each.mother}
    try:
        TopologicalSorter(descent).prepare()
    except CycleError as error:
        yield Fault(error.args[1][0], f"{error.args[1][0]!r} is their own ancestor")


def _twins_by_mark(people: Iterable[Person]) -> dict[TwinMark, list[Person]]:
    twins: dict[TwinMark, list[Person]] = {}
    for person in people:
        if person.twin:
            twins.setdefault((person.father, person.mother, person.twin), []).append(person)
    return twins


def with_twins_typed(people: Sequence[Person]) -> tuple[Person, ...]:
    tests = {
        twin.id: tested.copies
        for twins in _twins_by_mark(people).values()
        for twin, tested in product(twins, twins)
        if twin.copies is None and tested.copies is not None
    }
    return tuple(x._with(copies=tests[x.id]) if x.id in tests else x for x in people)


def _twin_faults(people: Sequence[Person]) -> Iterator[Fault]:
    fathers, mothers = {each.father for each in people}, {each.mother for each in people}
    for first, *others in _twins_by_mark(people).values():
        twins, ids = [first, *others], {first.id, *(each.id for each in others)}
        sexes: set[str | None] = {each.sex for each in twins}
        sexes |= {sex for sex, x in (("male", fathers), ("female", mothers)) if ids & x}
        marked = f"{first.id!r} is marked as an identical twin"
        if not others:
            yield Fault(first.id, f"{marked}, but nobody with the same parents has the same mark")
        elif len(twins) > 3:
            yield Fault(first.id, f"{marked} of {len(others)} others: give each pair its own mark")
        elif {"male", "female"} <= sexes:
            yield Fault(first.id, f"{marked} of {others[0].id!r}, but their sexes differ")
        elif len({each.copies for each in twins} - {None}) > 1:
            yield Fault(first.id, f"{marked} of {others[0].id!r}, but their genotypes differ")


def require_family(family: object) -> Family:
    if not isinstance(family, Family):
        raise ValueError(
            f"Expected one Family, such as Family.from_statuses([1, 0]), not {family!r:.80}."
        )
    return family


def require_families(families: Family | Iterable[Family]) -> list[Family]:
    return list(map(require_family, families if isinstance(families, Iterable) else [families]))
