"""Simulating under onset curves or a shared liability: statuses first, and then ages at onset."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ascertain._support.parameters import Array, Value, as_plain
from ascertain._support.values import as_key
from ascertain.family import Family, Person
from ascertain.models import Model, Table, Variable, liability
from ascertain.models.base import Wrapper, has_curves
from ascertain.onset import YOUNGEST, OnsetCurve

_ONSET_STEPS = 1000
_LIABILITY = "\0liability"


class Onsets(NamedTuple):
    """A curve from which to draw ages at onset.

    In these simulated families, the person at this place has these risks by these ages.
    """

    place: int
    rows: Array
    ages: Array
    risks: Array


def for_drawing(model: Model, family: Family) -> AtAges:
    correlation = model.correlation_in(family)
    return AtAges(model) if correlation is None else WithLiability(model, family, correlation)


@dataclass(frozen=True)
class AtAges(Wrapper):
    """A model with each curve read at the person's age, so that a status is a plain risk."""

    model: Model

    def risks_of(self, person: Person, family: Family) -> Sequence[Value]:
        risks = self.model.risks_of(person, family)
        if person.age is None or not has_curves(risks):
            return risks
        try:
            age = max(person.age, YOUNGEST)
            return [x.risk(age, person.sex) if isinstance(x, OnsetCurve) else x for x in risks]
        except ValueError:
            return risks  # If this person's status matters, the sum will say what is missing.

    def onsets(
        self, family: Family, is_ill: Array, risk: Array, rng: np.random.Generator
    ) -> Iterator[Onsets]:
        """Yield the curves from which the patients' onsets are to be drawn.

        The arrays have a row for each family, and say who is ill and which risk each person has.
        """
        for place, person in enumerate(family.people):
            curves = self.model.risks_of(person, family)
            if person.affected is None or person.age is None or not has_curves(curves):
                continue
            ages = np.linspace(0, max(person.age, YOUNGEST), _ONSET_STEPS)
            for number, curve in enumerate(curves):
                if len(rows := np.flatnonzero(is_ill[:, place] & (risk[:, place] == number))):
                    values = list(map(float, curve.parameters))
                    yield Onsets(place, rows, ages, curve.numbers(values, ages, person.sex, "ill"))


@dataclass(frozen=True)
class WithLiability(AtAges):
    """The liability as one more hidden variable, so that it is drawn with the others.

    A risk may depend on only one variable, and here it depends on two. So each person gets another,
    their outcome, which depends on both and settles their status.
    """

    family: Family
    correlation: Value

    @cached_property
    def _grid(self) -> liability.Grid:
        return liability.Grid.of(np.array([self._rho]), len(self.family.people))

    @property
    def _rho(self) -> float:
        return as_plain(self.correlation, "To simulate, the correlation", 0, 1)

    def _chances(self, person: Person) -> Array:
        """Return the chances of a person's status, with axes for z, their risk and the status."""
        from scipy.special import ndtr, ndtri

        risks = super().risks_of(person, self.family)
        plain = [
            0.5 if has_curves(risks) else as_plain(x, "To simulate, a risk", 0, 1) for x in risks
        ]
        level = liability.given(ndtri(plain), self._grid.z[:, None], self._rho)
        return np.stack([ndtr(-level), ndtr(level)], axis=-1)

    def variables(self, family: Family) -> dict[str, Variable]:
        inner = self.model.variables(family)
        variables = {**inner, _LIABILITY: Variable(Table(np.exp(self._grid.log_weights).tolist()))}
        tables: dict[Hashable, Table] = {}
        for person in family.people:
            name, risks = (
                self.model.variable_of(person, family),
                self.model.risks_of(person, family),
            )
            own = inner[name].table
            ages = (person.sex, person.age, person.onset) if has_curves(risks) else ()
            # Which people share a table decides the order of the draws, and so what a seed gives.
            key = as_key(tuple(risks)), ages, own.risk_order, own.copies, own.alleles
            if key not in tables:
                tables[key] = self._outcomes(person, own)
            variables[self.variable_of(person, family)] = Variable(tables[key], (_LIABILITY, name))
        return variables

    def _outcomes(self, person: Person, own: Table) -> Table:
        """Return the chances of a person's own value and status, given z and that value."""
        chances = self._chances(person)[:, own.risk_order]
        spread = chances[:, :, None, :] * np.eye(own.shape[-1])[:, :, None]
        return Table(
            spread.reshape(*chances.shape[:2], -1).tolist,
            copies=own.copies and np.repeat(own.copies, 2).tolist(),
            alleles=own.alleles,
            risk_order=[2 * risk + is_ill for risk in own.risk_order for is_ill in (0, 1)],
        )

    def variable_of(self, person: Person, family: Family) -> str:
        return f"{person.id}\0outcome"

    def risks_of(self, person: Person, family: Family) -> Sequence[Value]:
        risks = super().risks_of(person, family)
        return [*risks] * 2 if has_curves(risks) else (0.0, 1.0) * len(risks)

    def onsets(
        self, family: Family, is_ill: Array, risk: Array, rng: np.random.Generator
    ) -> Iterator[Onsets]:
        """Draw each family's liability, given its outcomes, and use the curves that go with it."""
        from scipy.special import ndtr, ndtri

        if not any(self.model.needs_age(person, family) for person in family.people):
            return
        logs, z = self._grid.log_weights, self._grid.z
        for place, person in enumerate(family.people):
            with np.errstate(divide="ignore"):
                logs = logs + np.log(self._chances(person).reshape(len(z), -1).T[risk[:, place]])
        drawn = z[(logs + rng.gumbel(size=logs.shape)).argmax(axis=1)]
        for place, rows, ages, risks in super().onsets(family, is_ill, risk // 2, rng):
            for each in np.unique(drawn[rows]):
                given = ndtr(liability.given(ndtri(risks), each, self._rho))
                yield Onsets(place, rows[drawn[rows] == each], ages, given)
