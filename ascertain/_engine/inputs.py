"""The numbers that a sum starts from: each table's entries, and the chance of each status."""

from __future__ import annotations

import math
from collections.abc import Callable, Hashable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ascertain._engine.arithmetic import LOG_ZERO, LOGARITHMS
from ascertain._engine.readings import Reading, Source
from ascertain._support.parameters import Array, Value, as_exact, as_number
from ascertain._support.values import as_key
from ascertain.family import Family, Person
from ascertain.models import liability
from ascertain.models.base import Model, checked_risks, has_curves
from ascertain.models.table import Parameter, Role, Table
from ascertain.onset import YOUNGEST, OnsetCurve, Outcome

ONE, ZERO = 0, 1


@dataclass(frozen=True, eq=False)
class RiskSet:
    """A person's risks or curves, and where each one's parameters are among all the parameters."""

    values: tuple[Value, ...]
    has_curves: bool
    parameters: tuple[slice, ...]


class _Question(NamedTuple):
    """The chance of one outcome under some of a person's risks. Only the age is left to vary."""

    risks: RiskSet
    only: int | None
    outcome: Outcome
    sex: str | None
    correlation: int | None

    def parts(self) -> list[tuple[Value, slice]]:
        pairs = list(zip(self.risks.values, self.risks.parameters, strict=True))
        return pairs if self.only is None else [pairs[self.only]]


class Inputs:
    """The numbers that a batch of sums starts from.

    Each input has a row. Asking for one twice gives the same row, and no number is worked out until
    all have been asked for, so that a curve is read at every age at once.
    """

    def __init__(self) -> None:
        self.parameters: list[Parameter] = []
        self.ranges: dict[str, tuple[float, float]] = {}
        self.size, self.most_people = 2, 1
        self._known: dict[Hashable, Value] = {}
        # By id, which is quicker. Each tuple is kept, so that no other can take its id.
        self._seen: dict[int, tuple[object, RiskSet]] = {}
        self._tables: dict[Table, tuple[int, slice]] = {}
        self._weights: dict[int, int] = {}
        self._questions: dict[_Question, dict[float | None, int]] = {}
        self._correlations: list[int] = []
        self._correlation: int | None = None

    def turn_to(self, model: Model, family: Family) -> None:
        """Say whose people the next questions are about."""
        self._correlation = None
        if not self._seen and all(person.affected is None for person in family.people):
            # No risk is needed, but the result has their shape and type.
            with suppress(ValueError):
                self.risks(model.risks_of(family.people[0], family), family.people[0])
        if (value := model.correlation_in(family)) is not None:
            if (key := ("correlation", as_key(value))) not in self._known:
                rows = self._add([Parameter(value, Role.CORRELATION)])
                self._known[key] = rows.start
                self._correlations.append(rows.start)
            self._correlation = self._known[key]
            self.most_people = max(self.most_people, len(family.people))

    def table(self, table: Table) -> int:
        """Return the first row of a table's entries."""
        if (known := self._tables.get(table)) is None:
            known = self._new_rows(math.prod(table.shape)), self._add(table.parameters)
            self._tables[table] = known
        return known[0]

    def weight(self, value: Value) -> int:
        if type(value) is int and value in (0, 1):
            return ONE if value else ZERO
        weight = as_number(value, "A rule's weight", least=0)
        if np.ndim(weight) == 0 and weight == 0:
            return ZERO
        if (key := ("weight", as_key(weight))) not in self._known:
            row = self._known[key] = self._new_rows(1)
            self._weights[row] = self._add([Parameter(weight, Role.WEIGHT)]).start
        return int(self._known[key])

    def risks(self, values: Sequence[Value], person: Person) -> RiskSet:
        """Take in what a model says of a person, checking it the first time."""
        if (seen := self._seen.get(id(values))) is not None:
            return seen[1]
        listed = tuple(values)
        if (key := ("risks", as_key(listed))) not in self._known:
            checked = checked_risks(listed, f"A risk of {person.id!r}")
            self._known[key] = RiskSet(
                checked, has_curves(checked), tuple(map(self._risk, checked))
            )
        risks: RiskSet = self._known[key]
        if listed is values:
            self._seen[id(values)] = values, risks
        return risks

    def _risk(self, risk: Value) -> slice:
        if not isinstance(risk, OnsetCurve):
            # A liability gives no formulas, so a fraction may as well be a float.
            is_number = self._correlations and getattr(risk, "is_number", False)
            return self._add([Parameter(float(risk) if is_number else risk, Role.RISK)])
        if (key := as_key(risk)) not in self._known:
            self._known[key] = self._add([Parameter(x, Role.CURVE) for x in risk.parameters])
            self._add([Parameter(x, Role.LIMIT) for x in risk.limits])
            self.ranges |= risk.ranges
        rows: slice = self._known[key]
        return rows

    def chances(
        self,
        risks: RiskSet,
        is_ill: bool,
        person: Person,
        family: Family,
        *,
        with_onset: bool = True,
        only: int | None = None,
    ) -> int:
        """Return the first row of a status's chances, which has one for each risk or ``only`` one.

        Under curves, an onset gets the density at that age, and anything else the risk by ``age``.
        """
        outcome: Outcome = "ill" if is_ill else "well"
        age = sex = None
        if risks.has_curves:
            age, sex = person.age, person.sex
            if is_ill and with_onset and person.onset is not None:
                age, outcome = person.onset, "onset"
        key = risks, only, outcome, sex, self._correlation
        rows = self._questions.get(key)  # type: ignore[call-overload]
        if rows is None or (risks.has_curves and age is None):
            _require_readable(risks, age, person, family)
            rows = self._questions[_Question(*key)] = {}
        if (row := rows.get(age)) is None:
            row = rows[age] = self._new_rows(len(risks.values) if only is None else 1)
        return int(row)

    def _new_rows(self, count: int) -> int:
        self.size += count
        return self.size - count

    def _add(self, parameters: Sequence[Parameter]) -> slice:
        self.parameters += parameters
        return slice(len(self.parameters) - len(parameters), len(self.parameters))

    def close(self) -> None:
        """Forget what only the asking needed."""
        self._seen, self._known = {}, {}

    def always_zero(self) -> Array:
        """Say which rows are 0 whatever the parameters are."""
        flags = np.arange(self.size) == ZERO
        for table, (start, _) in self._tables.items():
            if not callable(table.chances):
                flags[start : start + table.chances.size] = table.chances.ravel() == 0
        return np.asarray(flags)

    def at_halves(self) -> Array:
        """Return the logarithms with every risk and every parameter of a table at one half."""
        return self._start(np.full((len(self.parameters), 1), 0.5), math.log(0.5))

    def grid(self, points: Array) -> liability.Grid | None:
        """Return the liabilities at which each point must be summed, if the model has one."""
        if not self._correlations:
            return None
        return liability.Grid.of(points[self._correlations].real.max(axis=0), self.most_people)

    def logarithms(self, points: Array, grid: liability.Grid | None = None) -> Array:
        """Return a column for each point, or with a grid for each of its liabilities."""
        logs = self._start(points if grid is None else points[:, grid.point], 0.0)
        with np.errstate(all="ignore"):
            for reading in self._readings:
                reading.fill(logs, points, grid)
        return logs

    @cached_property
    def _readings(self) -> list[Reading]:
        """Gather the questions by the risk that they ask about, so that each is read only once."""
        asked: dict[Hashable, tuple[Source, dict[Outcome, dict[int, float]]]] = {}
        for question, rows in self._questions.items():
            for offset, (risk, own) in enumerate(question.parts()):
                source, is_curve = Source(question.correlation), isinstance(risk, OnsetCurve)
                if is_curve:
                    source = Source(question.correlation, risk, own.start, question.sex)
                _, outcomes = asked.setdefault(as_key(source) if is_curve else source, (source, {}))
                found = outcomes.setdefault(question.outcome, {})
                for age, row in rows.items():
                    found[row + offset] = (age or 0.0) if is_curve else own.start
        return [Reading(*each) for each in asked.values()]

    def _start(self, points: Array, elsewhere: float) -> Array:
        """Fill in the tables and the weights."""
        logs = np.full((self.size, points.shape[1]), elsewhere, points.dtype)
        logs[ONE], logs[ZERO] = 0, LOG_ZERO
        for table, (start, rows) in self._tables.items():
            entries = table.numbers(points[rows])
            logs[start : start + len(entries)] = LOGARITHMS.probability(entries)
        if self._weights:
            logs[[*self._weights]] = LOGARITHMS.probability(points[[*self._weights.values()]])
        return logs

    def formulas(self, values: Sequence[Value], recast: Callable[..., list[Value]]) -> Array:
        """Return one column of exact inputs. ``recast`` may turn expressions into polynomials."""
        if self._correlations:
            raise ValueError(
                "Shared gives numbers, and not formulas. Put numbers in place of the symbols, or "
                "estimate them with fit."
            )
        given = {
            number: Parameter(as_exact(value), role)
            for number, (value, (_, role)) in enumerate(zip(values, self.parameters, strict=True))
            if role not in (Role.CURVE, Role.LIMIT)
        }
        readings, plain = {}, []
        for question, rows in self._questions.items():
            for offset, (risk, its_rows) in enumerate(question.parts()):
                for age, row in rows.items():
                    if isinstance(risk, OnsetCurve) and age is not None:
                        reading = risk.read(max(age, YOUNGEST), question.sex, question.outcome)
                        readings[row + offset] = Parameter(as_exact(reading), Role.RISK)
                    else:
                        plain.append((row + offset, its_rows.start, question.outcome == "well"))
        one, *rest = recast(
            [Parameter(as_exact(1), Role.WEIGHT), *given.values(), *readings.values()]
        )
        exact = dict(zip(given, rest, strict=False))
        column = np.full(self.size, None, object)
        column[ONE], column[ZERO] = one, 0 * one
        for row, reading in zip(readings, rest[len(given) :], strict=True):
            column[row] = reading
        for row, number, is_well in [*plain, *((*x, False) for x in self._weights.items())]:
            column[row] = one - exact[number] if is_well else exact[number]
        for table, (start, numbers) in self._tables.items():
            entries = table.entries([exact[x] for x in range(numbers.start, numbers.stop)])
            for row, entry in enumerate(entries, start):
                column[row] = one * as_exact(entry) if isinstance(entry, int | float) else entry
        return column[:, None]


def _require_readable(risks: RiskSet, age: float | None, person: Person, family: Family) -> None:
    try:
        for curve in (each for each in risks.values if isinstance(each, OnsetCurve)):
            if age is None:
                raise ValueError(
                    "the model has onset curves, so an age is needed. Give one, or use fill_ages"
                )
            curve.hazards([0.5] * len(curve.parameters), max(age, YOUNGEST), person.sex, np.log1p)
    except ValueError as error:
        raise ValueError(f"{family.label}, person {person.id!r}: {error}.") from None
