"""One gene in a pedigree."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from ascertain._support.parameters import Value, as_probability
from ascertain._support.values import ByValue
from ascertain.family import Family, Person
from ascertain.models import mendel
from ascertain.models.base import Model, Variable, Wrapper, checked_risks
from ascertain.models.kinship import has_loops, require_linked


@dataclass(frozen=True, init=False, eq=False, repr=False)
class Mendelian(ByValue, Model):
    """One gene, passed down a pedigree by Mendel's laws. Given genotypes, people are independent.

    Founders are unrelated and in Hardy-Weinberg proportions, and there is no new mutation.

    P(data) adds up, over all the genotypes that fit the tests, the product of each founder's
    genotype frequency, each child's chance given their parents, and each person's chance of their
    status.

    Args:
        frequency: The variant's share of the alleles in the population.
        penetrance: The total risks with 0, 1 and 2 copies, or a function from a ``Person`` to them.
            A male with the variant on his X takes the last. If they are onset curves (or 0), an
            age at onset is data too, and a rule asks who is affected by their ``age``.
        chromosome: ``"autosomal"`` or ``"X"``.

    Example:
        >>> import ascertain as asc
        >>> family = asc.Family.sibship([1, 1], probands="1")
        >>> cystic_fibrosis = asc.Mendelian(0.02, (0, 0, 1))
        >>> round(asc.likelihood(cystic_fibrosis, family, asc.Probands()), 3)
        0.26
    """

    frequency: Value
    penetrance: tuple[Value, ...] | Callable[[Person], Iterable[Value]]
    chromosome: str
    has_genotypes = True

    def __init__(
        self,
        frequency: Value,
        penetrance: Iterable[Value] | Callable[[Person], Iterable[Value]],
        chromosome: str = "autosomal",
    ) -> None:
        if chromosome not in ("autosomal", "X"):
            raise ValueError(f'The chromosome is {chromosome!r}, but must be "autosomal" or "X".')
        vars(self).update(
            frequency=as_probability(frequency, "The frequency"),
            penetrance=penetrance if callable(penetrance) else _three_risks(penetrance),
            chromosome=chromosome,
        )

    def variables(self, family: Family) -> dict[str, Variable]:
        """Each person has a genotype, which depends on their parents'."""
        return self._variables(family, loci=1)

    def _variables(self, family: Family, loci: int) -> dict[str, Variable]:
        variables = self._genotypes(family, loci)
        if not any(person.twin for person in family.people):
            return variables
        owner = {person.id: self.variable_of(person, family) for person in family.people}
        return {
            name: Variable(table, tuple(map(owner.__getitem__, given)))
            for name, (table, given) in variables.items()
            if owner[name] == name
        }

    def variable_of(self, person: Person, family: Family) -> str:
        """Identical twins come from one fertilised egg, so all have the first one's genotype."""
        if person.twin is None:
            return person.id
        return family.twins_by_mark[person.father, person.mother, person.twin][0].id

    def _genotypes(self, family: Family, loci: int) -> dict[str, Variable]:
        founder = Variable(mendel.founder(self.frequency, loci, 2))
        if self.chromosome != "X":
            child = mendel.transmission(loci, 2, 2)
            return {
                p.id: Variable(child, (p.father, p.mother)) if p.father and p.mother else founder
                for p in family.people
            }
        males, male_founder = _males(family), Variable(mendel.founder(self.frequency, loci, 1))

        def on_the_x(person: Person) -> Variable:
            if not (person.father and person.mother):
                return male_founder if person.id in males else founder
            table = mendel.to_a_son(loci) if person.id in males else mendel.transmission(loci, 1, 2)
            return Variable(table, (person.father, person.mother))

        return {person.id: on_the_x(person) for person in family.people}

    def risks_of(self, person: Person, family: Family) -> tuple[Value, ...]:
        if not callable(self.penetrance):
            return self.penetrance
        try:
            risks = self.penetrance(person)
            if self.chromosome == "X" and person.sex == "male" and isinstance(risks, Iterable):
                risks = list(risks)
                risks = [risks[0], *risks] if len(risks) == 2 else risks
            return _three_risks(risks)
        except (ValueError, LookupError, TypeError) as error:
            raise ValueError(
                f"{family.label}: the penetrance function fails for {person!r}: {error!r}"
            ) from error

    def require_fit(self, family: Family) -> None:
        people = family.people
        if len(people) > 1 and not any(person.father for person in people):
            raise ValueError(
                f"{family.label} does not say how its members are related, which Mendelian needs. "
                "Use Family.sibship, or give people their parents."
            )
        if family.source:
            require_linked(family)  # In a family made by code, a stranger is there on purpose.
        family.require_settled("relatives")
        family.require_settled("sex" if self.chromosome == "X" else "autosome")

    def advice_on_genotypes(self, family: Family) -> str:
        """Some files write a male's one copy on the X as two."""
        has_two = any(person.sex == "male" and person.copies == 2 for person in family.people)
        return " Is the variant on the X?" if has_two and self.chromosome != "X" else ""

    def beside_a_marker(self) -> Model:
        """Return the model in which the variant only lies beside the disease allele."""
        if type(self).variables is not Mendelian.variables:
            return super().beside_a_marker()  # Another way of inheriting needs its own marker.
        return _Linked(self)

    def __repr__(self) -> str:
        chromosome = ", chromosome='X'" if self.chromosome == "X" else ""
        return f"Mendelian({self.frequency}, {self.penetrance}{chromosome})"


@dataclass(frozen=True)
class _Linked(Wrapper):
    """A gene with a marker beside it. Its risks are whatever the gene's own model says."""

    model: Mendelian

    def variables(self, family: Family) -> dict[str, Variable]:
        """A gamete has 4 values where a genotype has 10, so loops are far cheaper to cut there."""
        variables = self.model._variables(family, loci=2)
        for name in list(variables) if has_loops(family.people) else []:
            own, given = variables[name]
            if parents := given[-own.alleles :]:  # A son's X is from his mother alone.
                gametes = tuple(f"{parent}\0{name}" for parent in parents)
                for gamete, parent in zip(gametes, parents, strict=True):
                    table = mendel.meiosis(2, variables[parent].table.alleles)
                    variables[gamete] = Variable(table, (parent,))
                variables[name] = Variable(mendel.union(2, len(parents)), gametes)
        return variables


def _males(family: Family) -> set[str]:
    people = family.people
    males = {p.father for p in people if p.father} | {p.id for p in people if p.sex == "male"}
    mothers = {person.mother for person in people}
    for twins in family.twins_by_mark.values():
        ids = {twin.id for twin in twins}
        males |= ids if ids & males else set()
    if unsexed := [p.id for p in people if not (p.sex or p.id in males or p.id in mothers)]:
        raise ValueError(f"{family.label}: on the X, {unsexed[0]!r} needs a sex.")
    return males


def _three_risks(penetrance: Iterable[Value]) -> tuple[Value, ...]:
    risks = tuple(penetrance) if isinstance(penetrance, Iterable) else ()
    if len(risks) != 3:
        raise ValueError(
            f"The penetrance is {penetrance!r}, but must be three risks, for 0, 1 and 2 copies: "
            "(0, f, f) if dominant, or (0, 0, f) if recessive."
        )
    return checked_risks(risks, "A genotype's risk")
