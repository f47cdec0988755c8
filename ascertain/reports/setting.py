"""The model that both reports share: inheritance, chromosome, frequency, ages and given risks."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from os import PathLike
from typing import Any

from ascertain._support.parameters import Value, as_plain
from ascertain.family import Family, Person
from ascertain.files.risks import Risks, read_risks
from ascertain.models import Mendelian
from ascertain.reports.document import Facts

INHERITANCES = ("dominant", "recessive")

# A non-carrier's risk, and a carrier's.
Pair = tuple[Value, Value]


@dataclass(frozen=True)
class Setting:
    """What a report is told about the variant and the disease.

    ``by`` is the age to which risks refer, or None if onset curves are not used.
    """

    inheritance: str
    is_inheritance_stated: bool
    chromosome: str
    frequency: float
    by: float | None
    table: Risks | None

    @classmethod
    def checked(
        cls,
        inheritance: str | None,
        chromosome: str,
        frequency: float,
        by: float | None,
        risks: str | PathLike[str] | None,
    ) -> Setting:
        if inheritance not in (None, *INHERITANCES):
            raise ValueError(f"The inheritance is {inheritance!r}: give dominant or recessive.")
        return cls(
            inheritance or "dominant",
            inheritance is not None,
            chromosome,
            as_plain(frequency, "The frequency", 1e-12, 0.5),
            None if by is None else as_plain(by, "The age 'by'", 1, 150),
            None if risks is None else read_risks(risks),
        )

    @property
    def copies(self) -> int:
        """How many copies make someone a carrier, in the sense of being at risk."""
        return 2 if self.inheritance == "recessive" else 1

    def table_has(self, name: str) -> bool:
        return self.table is not None and name in self.table.names

    def without_ages(self) -> Setting:
        return replace(self, by=None)

    def past_the_table(self, age: float) -> str:
        """Say so if the table of risks has to be carried on to reach this age."""
        if not (self.table and self.table_has("age")):
            return ""
        last = min(rows[-1]["age"] for rows in self.table.rows.values())
        return f" Past the age of {last:g}, its last hazard goes on." if age > last else ""

    def model(
        self, pairs: Mapping[Any, Pair], group_of: Callable[[Person], Any] | None = None
    ) -> Mendelian:
        """Give each group its pair of risks. With one group, everyone is in it."""
        risks = {
            group: (other, other if self.copies == 2 else carrier, carrier)
            for group, (other, carrier) in pairs.items()
        }
        first = next(iter(risks.values()))
        if group_of is None or len(risks) == 1:
            return Mendelian(self.frequency, first, self.chromosome)
        return Mendelian(
            self.frequency,
            lambda person: first if person.affected is None else risks[group_of(person)],
            self.chromosome,
        )

    def is_carrier(self, person: Person) -> bool:
        has_one_allele = self.chromosome == "X" and person.sex == "male"
        return (person.copies or 0) >= (1 if has_one_allele else self.copies)

    def has_affected_carrier(self, family: Family) -> bool:
        return any(person.affected and self.is_carrier(person) for person in family.people)

    @property
    def facts(self) -> Facts:
        place = "on the X" if self.chromosome == "X" else "autosomal"
        words = f"{self.inheritance.capitalize()}, {place}"
        words += "." if self.is_inheritance_stated else " (assumed, since none was stated)."
        if self.copies == 2:
            words += " A carrier here is someone with two copies"
            words += ", or a male with one." if self.chromosome == "X" else "."
        return {"Inheritance": f"{words} The variant's frequency is {self.frequency:g}."}
