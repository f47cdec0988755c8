"""What every model tells the engine: what is hidden, and what that means for health."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from graphlib import CycleError, TopologicalSorter
from itertools import chain
from typing import ClassVar, NamedTuple, final

import numpy as np

from ascertain._support.parameters import Value, as_probability
from ascertain.family import Family, Person
from ascertain.models.table import Table
from ascertain.onset import OnsetCurve


class Variable(NamedTuple):
    """Something hidden, such as one person's genotype.

    Attributes:
        table: The chances of its values.
        given: The names of the variables that those depend on, in the table's order.

    Example:
        >>> import ascertain as asc
        >>> like_mother = asc.Table([[0.8, 0.2], [0.3, 0.7]])
        >>> asc.Variable(like_mother, given=("mother",)).table.shape
        (2, 2)
    """

    table: Table
    given: tuple[str, ...] = ()


class Model(ABC):
    """A model has hidden variables. Given them, people fall ill independently.

    A new one supplies ``variables`` and ``risks_of``. See the contributor's page for an example.

    P(data) adds up, over all the variables' values, the product of each value's chance and each
    person's chance of their status.

    Example:
        >>> import ascertain as asc
        >>> class Coin(asc.Model):
        ...     def variables(self, family):
        ...         return {x.id: asc.Variable(asc.Table([0.5, 0.5])) for x in family.people}
        ...     def risks_of(self, person, family):
        ...         return 0.1, 0.3
        >>> asc.likelihood(Coin(), asc.Family.from_statuses([1]), asc.RandomSample())
        0.2
    """

    has_genotypes: ClassVar[bool] = False

    @abstractmethod
    def variables(self, family: Family) -> Mapping[str, Variable]:
        """Return the family's hidden variables by name."""

    @abstractmethod
    def risks_of(self, person: Person, family: Family) -> Sequence[Value]:
        """Return a risk, or an onset curve, for each value of the person's variable."""

    def variable_of(self, person: Person, family: Family) -> str:
        """Name the variable that sets a person's risk. By default it has their own id."""
        return person.id

    def correlation_in(self, family: Family) -> Value | None:
        """Return the correlation between a family's liabilities, if they share one."""
        return None

    @property
    def ranges(self) -> dict[str, tuple[float, float]]:
        """The range to search for any of its symbols that is not 0 to 1."""
        return {}

    def needs_age(self, person: Person, family: Family) -> bool:
        return has_curves(self.risks_of(person, family))

    @final
    def check(self, family: Family) -> None:
        """Stop, before any sum, if this model cannot be used on a family as it was recorded."""
        self.require_fit(family)
        recorded = (person for person in family.people if person.affected is not None)
        if family.source and any(self.needs_age(person, family) for person in recorded):
            family.require_settled("age")

    def require_fit(self, family: Family) -> None:
        """Refuse a family that the model cannot describe, or a description that makes no sense."""
        variables = self.variables(family)
        for fault in chain(_faults_in(variables), self._faults_for(family, variables)):
            raise ValueError(f"In {type(self).__name__}, {fault}.")

    def _faults_for(self, family: Family, variables: Mapping[str, Variable]) -> Iterator[str]:
        typed: dict[str, Person] = {}
        for person in family.people:
            name = self.variable_of(person, family)
            if name not in variables:
                yield f"{person.id!r} has no variable {name!r}. Add it, or supply variable_of"
            table = variables[name].table
            if self.has_genotypes != (table.copies is not None):
                yield "has_genotypes must be True if the tables have copies, and only then"
            if self.has_genotypes and person.copies is not None:
                other = typed.setdefault(name, person)
                if other.copies != person.copies:
                    yield f"{other.id!r} and {person.id!r} share a genotype, but their tests differ"

    def beside_a_marker(self) -> Model:
        """Return the model in which the variant only lies beside the disease allele."""
        raise ValueError(f"{type(self).__name__} does not supply beside_a_marker, which lod needs.")

    def advice_on_genotypes(self, family: Family) -> str:
        """Suggest why a family's genotypes may be impossible under this model."""
        return ""


class Wrapper(Model):
    """A model that says what another one does, except where it says otherwise."""

    model: Model

    @property
    def has_genotypes(self) -> bool:  # type: ignore[override]
        return self.model.has_genotypes

    @property
    def ranges(self) -> dict[str, tuple[float, float]]:
        return self.model.ranges

    def variables(self, family: Family) -> Mapping[str, Variable]:
        return self.model.variables(family)

    def risks_of(self, person: Person, family: Family) -> Sequence[Value]:
        return self.model.risks_of(person, family)

    def variable_of(self, person: Person, family: Family) -> str:
        return self.model.variable_of(person, family)

    def require_fit(self, family: Family) -> None:
        self.model.require_fit(family)

    def advice_on_genotypes(self, family: Family) -> str:
        return self.model.advice_on_genotypes(family)


def _faults_in(variables: Mapping[str, Variable]) -> Iterator[str]:
    for name, variable in variables.items():
        if not (isinstance(variable, Variable) and isinstance(variable.table, Table)):
            yield f"{name!r} must be a Variable that holds a Table"
    for name, (table, given) in variables.items():
        if isinstance(given, str) or not set(given) <= set(variables):
            yield f"{name!r} is given {given!r}, which must be a tuple of other variables' names"
        sizes = tuple(variables[other].table.shape[-1] for other in given)
        if table.shape[:-1] != sizes:
            yield f"the table of {name!r} needs a level for each variable given, of sizes {sizes}"
    try:
        TopologicalSorter({name: each.given for name, each in variables.items()}).prepare()
    except CycleError as error:
        yield f"{error.args[1][0]!r} depends on itself"


def has_curves(risks: Sequence[Value]) -> bool:
    return any(isinstance(risk, OnsetCurve) for risk in risks)


def checked_risks(risks: Sequence[Value], name: str) -> tuple[Value, ...]:
    """Return a person's risks or curves, or say what is wrong with them."""
    checked = tuple(x if isinstance(x, OnsetCurve) else as_probability(x, name) for x in risks)
    if has_curves(checked) and any(
        not isinstance(x, OnsetCurve) and np.any(x != 0) for x in checked
    ):
        raise ValueError(
            f"The penetrance {tuple(risks)} mixes onset curves with a risk that has no age. "
            "Make that a curve too, as in Weibull(0.01, shape=4), or make it 0."
        )
    return checked


def require_model(model: object) -> Model:
    if not isinstance(model, Model):
        raise ValueError(f"The first argument must be a model, like Independent(p), not {model!r}.")
    return model


def require_genotypes(model: object) -> None:
    if not (isinstance(model, Model) and model.has_genotypes):
        raise ValueError(
            "This needs a model with genotypes, such as Mendelian(0.001, (0.01, 0.5, 0.5)), and "
            f"the model is {model!r:.80}."
        )
