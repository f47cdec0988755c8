"""A family's probability as a product of small factors, with every step of the sum recorded."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from ascertain._engine import steps
from ascertain._engine.arithmetic import PLAIN, Arithmetic, as_logarithms
from ascertain._engine.batch import Batch, averaged
from ascertain._engine.circuit import Circuit, Program
from ascertain._engine.factors import Factor, eliminate
from ascertain._engine.inputs import ONE, ZERO, RiskSet
from ascertain._support.errors import TooHard
from ascertain._support.parameters import Array, Value
from ascertain.family import Family, Person
from ascertain.models import Model, Table, Variable
from ascertain.rules.base import Weighting

_TERMS_IN_A_BATCH = 300_000


class Hidden(NamedTuple):
    """A variable's number and table, and those of its values that the records allow."""

    number: int
    table: Table
    values: tuple[int, ...]

    def copies(self) -> Array:
        return np.take(self.table.copies or (0,) * self.table.shape[-1], self.values)


class Root(NamedTuple):
    """A sum is an entry of the circuit, times some inputs that depend on nothing hidden."""

    entry: int
    inputs: tuple[int, ...] = (ONE,)


class Plan(NamedTuple):
    """One family's sum, as recorded in the circuit.

    ``top`` has a single entry. The dictionaries are keyed by position in the family.
    """

    top: Factor
    inputs: tuple[int, ...]
    hidden: dict[int, Hidden]
    statuses: dict[int, steps.Status]


class _Compiled(NamedTuple):
    """A finished batch.

    It has each sum's row in the program, and its plain inputs, end to end from ``starts``.
    """

    program: Program
    rows: Array
    inputs: Array
    starts: Array


class Recorded(Batch):
    """Plans sums for any model and any rule. Each is known by its ``Root``."""

    numbers: dict[Root, int]  # type: ignore[assignment]

    def __init__(self) -> None:
        super().__init__()
        self.circuit = Circuit()
        self._tables: dict[Table, int] = {}
        self._constants = self.circuit.of_inputs((ONE, ZERO))

    @property
    def is_full(self) -> bool:
        return self.circuit.n_terms + self.inputs.size > _TERMS_IN_A_BATCH

    def plan(
        self,
        model: Model,
        family: Family,
        weighting: Weighting,
        *,
        with_data: bool,
        everyone: bool = False,
    ) -> Plan:
        """Plan P(A), or P(data and A), leaving out those who cannot matter unless ``everyone``."""
        inputs, counted = self.inputs, weighting.people
        inputs.turn_to(model, family)
        seen = {
            position: (person, model.variable_of(person, family))
            for position, person in enumerate(family.people)
            if everyone
            or counted >> position & 1
            or (with_data and (person.affected is not None or person.copies is not None))
        }
        variables = model.variables(family)
        by_name = _needed(variables, list(seen.values()), with_data)
        for variable in variables.values() if not by_name else []:
            inputs.table(variable.table)  # The result still has its shape and type.
        nothing = ((0,) * len(weighting.counts),)
        factors, plain, founders = [], [ONE], 0
        for name in by_name:
            table, given = variables[name]
            axes = [by_name[each] for each in (*given, name)]
            step = steps.narrowing(table.shape, tuple([each.values for each in axes]))
            founders += bool(table.parameters)
            if len(step.out) == 1 and not everyone:
                plain.append(inputs.table(table) + int(step.left[0]) - steps.FIRST)
            else:
                whole = self._table(table)
                factors.append(
                    Factor(self.circuit.apply(step, whole, whole), _scope(axes), nothing)
                )
        self.largest = max(self.largest, (len(seen), founders))

        hidden, statuses = {}, {}
        marks = self._table(weighting.marks.table) if weighting.marks else self._constants
        for position, (person, name) in seen.items():
            own = hidden[position] = by_name[name]
            status = person.affected if with_data else None
            is_counted = counted >> position & 1
            if status is None and not (is_counted or everyone):
                continue
            risks = inputs.risks(model.risks_of(person, family), person)
            own.table.require_risks(risks.values, person.id)
            if status is not None and len(own.values) == 1 and not (is_counted or everyone):
                only = own.table.risk_order[own.values[0]]
                plain.append(inputs.chances(risks, status, person, family, only=only))
                continue
            if person.affected is None and not is_counted and risks.has_curves:
                # Nothing depends on this status, so it needs no age.
                risks = inputs.risks([0.5] * len(risks.values), person)
            statuses[position] = found = steps.status(
                _meanings(own.table, own.values),
                len(risks.values) if status is None else 0,
                (False, True) if status is None else (status,),
                _possible_marks(weighting, position, person, with_data),
                tuple([x.fact if x.people >> position & 1 else None for x in weighting.counts]),
            )
            chances = self._chances(risks, status, person, family)
            made = self.circuit.apply(found.step, chances, marks)
            factors.append(
                Factor(
                    made, _scope([own]), found.tallies, found.step, (), position, (chances, marks)
                )
            )

        total = one = Factor(self.circuit.of_inputs((ONE,)), (), nothing)
        if factors:
            sizes = {each.number: len(each.values) for each in by_name.values()}
            try:
                total = eliminate(self.circuit, factors, sizes, weighting, one)
            except TooHard:
                raise TooHard(family.label) from None
        weights = self.circuit.of_inputs(
            tuple([inputs.weight(weighting.weight(*x)) for x in total.tallies])
        )
        step = steps.dot(len(total.tallies))
        parts = total, Factor(weights, (), ())
        top = Factor(self.circuit.apply(step, total.table, weights), (), (), step, parts)
        return Plan(top, tuple(sorted(plain)), hidden, statuses)

    def _table(self, table: Table) -> int:
        """Return a table that holds 1, 0, and then the entries of a model's or a rule's."""
        if (known := self._tables.get(table)) is None:
            start = self.inputs.table(table)
            rows = ONE, ZERO, *range(start, start + math.prod(table.shape))
            known = self._tables[table] = self.circuit.of_inputs(rows)
        return known

    def _chances(self, risks: RiskSet, status: bool | None, person: Person, family: Family) -> int:
        """Return a table for a status. With None it is for being well, and then for being ill."""
        rows: list[int] = []
        for is_ill in (False, True) if status is None else (status,):
            start = self.inputs.chances(risks, is_ill, person, family, with_onset=bool(status))
            rows += range(start, start + len(risks.values))
        return self.circuit.of_inputs(tuple(rows))

    def carriers(self, plan: Plan) -> list[Root]:
        """Return, for each person, the planned sum with that person a carrier."""
        roots, apply = {}, self.circuit.apply
        for factor, outside in self._outsides(plan.top):
            if factor.person is not None:
                carries = np.repeat(plan.hidden[factor.person].copies(), len(factor.tallies))
                mask = self.circuit.of_inputs(tuple(ONE if x else ZERO for x in carries))
                masked = apply(steps.entrywise(len(carries)), factor.table, mask)
                roots[factor.person] = Root(apply(steps.dot(len(carries)), masked, outside))
        return [roots[index] for index in range(len(plan.hidden))]

    def _outsides(self, top: Factor) -> Iterator[tuple[Factor, int]]:
        """Pair each factor with the product of all the others, in one pass from the top."""
        waiting = [(top, self.circuit.of_inputs((ONE,)))]
        while waiting:
            factor, outside = waiting.pop()
            yield factor, outside
            if factor.parts and factor.step:
                for part, other, step in zip(
                    factor.parts, factor.parts[::-1], factor.step.backwards, strict=True
                ):
                    waiting.append((part, self.circuit.apply(step, outside, other.table)))

    def close(self) -> None:
        super().close()
        if self._compiled and "circuit" in vars(self):
            del self.circuit, self._tables

    @cached_property
    def _compiled(self) -> _Compiled:
        entries, inputs = zip(*self.numbers, strict=True)
        program, rows = self.circuit.compiled(np.array(entries), self.inputs.always_zero())
        starts = np.cumsum([0, *map(len, inputs[:-1])])
        flat = np.array([row for each in inputs for row in each])
        return _Compiled(program, rows[list(entries)], flat, starts)

    @property
    def width(self) -> int:
        program = self._compiled.program
        return (program.size + program.n_terms) // 8 + 1

    def run(self, logs: Array, arithmetic: Arithmetic) -> Array:
        return self._sums(logs, self._values(logs, arithmetic), arithmetic)

    def _values(self, logs: Array, arithmetic: Arithmetic, terms: Array | None = None) -> Array:
        return self._compiled.program.evaluate(arithmetic.exponential(logs), arithmetic, terms)

    def _sums(self, logs: Array, values: Array, arithmetic: Arithmetic) -> Array:
        _, rows, inputs, starts = self._compiled
        return np.asarray(
            arithmetic.logarithm(values[rows]) + np.add.reduceat(logs[inputs], starts)
        )

    def formulas(self, values: Sequence[Value]) -> list[Value]:
        from ascertain._support.formulas import tidy

        program, rows, _, _ = self._compiled
        inputs = self.polynomials(values)
        sums = program.evaluate(inputs, PLAIN)[rows, 0]
        return [
            tidy(math.prod(inputs[list(root.inputs), 0], start=total).as_expr())
            for root, total in zip(self.numbers, sums, strict=True)
        ]

    def total_near(self, weights: Array, points: Array) -> Array:
        """Run the sum forwards and backwards at the first point. At the others only the inputs
        are worked out, and the total follows from its slope in each."""
        program, rows, plain, starts = self._compiled
        grid = self.inputs.grid(points[:, :1])
        if points.shape[1] <= 3 and not grid:  # With one parameter, that would save nothing.
            return super().total_near(weights, points)
        near = self.inputs.logarithms(points, grid and grid.repeated(points.shape[1]))
        near = near.reshape(len(near), points.shape[1], -1)
        logs, slopes = near[:, 0], np.zeros_like(near[:, 0])

        def run(arithmetic: Arithmetic, _: Array) -> Array:
            shares = np.ones((len(weights), 1))
            if grid:
                given = self.in_pieces(logs, arithmetic)
                sums = averaged(given, grid)
                shares = np.exp(given + grid.log_weights - sums)
            # A liability at which no family is likely to be adds nothing to the slope.
            columns = np.flatnonzero(shares.max(axis=0) > 1e-10)
            slopes[:] = 0
            for some in (columns[piece] for piece in self.pieces(len(columns))):
                terms = np.empty((program.n_terms, len(some)))
                values = self._values(logs[:, some], arithmetic, terms)
                sums = sums if grid else self._sums(logs, values, arithmetic)
                of_sums, of_rows = weights[:, None] * shares[:, some], np.zeros_like(values)
                np.add.at(of_rows, rows, of_sums)
                np.add.at(of_rows, plain, of_sums.repeat(np.diff(starts, append=len(plain)), 0))
                slopes[:, some] = program.slopes(values, terms, of_rows, arithmetic)
            return sums

        total = weights @ as_logarithms(run, points[:, :1], batch=1)
        return np.asarray(total + np.einsum("ig,ipg->p", slopes, near - logs[:, None]))


def _needed(
    variables: Mapping[str, Variable], people: list[tuple[Person, str]], with_data: bool
) -> dict[str, Hidden]:
    """Return these people's variables, and all that those depend on. The rest sum to 1."""
    numbers = {name: number for number, name in enumerate(variables)}
    waiting = [name for _, name in people]
    copies = {name: x.copies for x, name in people if with_data and x.copies is not None}
    needed: dict[str, Hidden] = {}
    while waiting:
        if (name := waiting.pop()) not in needed:
            table, given = variables[name]
            needed[name] = Hidden(numbers[name], table, table.allowed(copies.get(name)))
            waiting += given
    return needed


def _scope(axes: list[Hidden]) -> tuple[int, ...]:
    """A variable with only one possible value needs no axis."""
    return tuple([each.number for each in axes if len(each.values) > 1])


@lru_cache(maxsize=1024)
def _meanings(table: Table, values: tuple[int, ...]) -> tuple[steps.Meaning, ...]:
    copies = table.copies or (0,) * table.shape[-1]
    return tuple(
        steps.Meaning(table.risk_order[x], copies[x] > 0, copies[x] == table.alleles)
        for x in values
    )


def _possible_marks(
    weighting: Weighting, position: int, person: Person, with_data: bool
) -> tuple[bool, ...] | None:
    marks = weighting.marks
    if not (marks and marks.people >> position & 1):
        return None
    return (person.proband,) if with_data and marks.are_probands else (False, True)
