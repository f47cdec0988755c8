"""Sums with no tally, done as they are planned. This is the quick way to get one answer.

The evidence scores need three or four sums over one pedigree, which differ only in the records that
they use. Each is a view. The views and the points ride along the last axis of every table.
"""

from __future__ import annotations

import math
from collections.abc import Hashable, Mapping, Sequence
from functools import lru_cache, reduce
from itertools import repeat
from typing import Literal, NamedTuple

import numpy as np

from ascertain._engine.arithmetic import PLAIN, Arithmetic
from ascertain._engine.batch import Batch
from ascertain._engine.inputs import ONE, ZERO
from ascertain._engine.order import elimination_order
from ascertain._support.errors import TooHard
from ascertain._support.parameters import Array, Value
from ascertain.family import Family, Person
from ascertain.models import Model, Table, Variable

_INPUTS_IN_A_BATCH = 5_000
_FACTORS_BETWEEN_RESCALINGS = 40


class View(NamedTuple):
    """The records whose probability is wanted."""

    statuses: bool
    genotypes: Literal["all", "probands", "none"]


class _Known(NamedTuple):
    """What is known of a person. ``status`` is the first row of its chances, if it is recorded."""

    status: int | None
    copies: int | None
    proband: bool


class _Kind(NamedTuple):
    """A kind of hidden variable.

    Variables of one kind have the same table, and the same records about them.
    """

    table: Table
    values: tuple[int, ...]
    people: tuple[_Known, ...]


# A variable's factor, or the product of those of a couple's childless children. It has the kinds of
# the parents, the kinds of the variables, whether their own axes are summed out at once, and the
# order that puts the other axes in order of elimination. There are too many to be named tuples.
_Group = tuple[tuple[int, ...], Sequence[int], bool, Sequence[int]]
# Tables to multiply, each in a shape that lines up their axes, and whether to rescale afterwards.
_Step = tuple[list[tuple[int, list[int]]], bool]


class _Plan(NamedTuple):
    """The steps of one family's sum.

    Tables are numbered as they are made: one for each group, and then one for each step.
    """

    groups: list[_Group]
    steps: list[_Step]
    results: list[int]
    widest: int


class SinglePass(Batch):
    """Sums that need no tally, run one family at a time.

    Each sum is known by its plan's place and its view's.
    """

    def __init__(self, views: tuple[View, ...]) -> None:
        super().__init__()
        self._views = views
        self._uses_every_genotype = all(view.genotypes == "all" for view in views)
        self._kinds: list[_Kind] = []
        self._kind_numbers: dict[Hashable, int] = {}
        # What settles most people's kinds, by ids. The objects are kept, so that the ids are too.
        self._usual: dict[Hashable, tuple[int, object]] = {}
        self._starts: dict[Table, int] = {}
        self._plans: list[_Plan] = []

    @property
    def is_full(self) -> bool:
        return self.inputs.size > _INPUTS_IN_A_BATCH

    @property
    def width(self) -> int:
        return 5 * max(plan.widest for plan in self._plans) * len(self._views)

    def run(self, logs: Array, arithmetic: Arithmetic) -> Array:
        sums = _Sums(
            self._starts, self._kinds, self._views, arithmetic.exponential(logs), arithmetic
        )
        totals, scales = zip(*map(sums.total, self._plans), strict=True)
        found = arithmetic.logarithm(np.array(totals)) + scales
        return np.asarray(found.reshape(len(self.numbers), -1))

    def formulas(self, values: Sequence[Value]) -> list[Value]:
        sums = _Sums(self._starts, self._kinds, self._views, self.polynomials(values), PLAIN)
        return [x.as_expr() for plan in self._plans for x in sums.total(plan)[0]]

    def _kind(self, model: Model, table: Table, people: Sequence[Person], family: Family) -> int:
        inputs, records = self.inputs, []
        if table not in self._starts:
            self._starts[table] = inputs.table(table)
        for person in people:
            row = None
            if person.affected is not None:
                risks = inputs.risks(model.risks_of(person, family), person)
                table.require_risks(risks.values, person.id)
                row = inputs.chances(risks, person.affected, person, family)
            records.append(_Known(row, person.copies, person.proband))
        typed = [each.copies for each in records if each.copies is not None]
        # Dropping the values that a test rules out is worth the trouble only in a large table.
        narrows = typed and self._uses_every_genotype and table.shape[-1] > 3
        kind = _Kind(table, table.allowed(typed[0] if narrows else None), tuple(records))
        number = self._kind_numbers.setdefault(kind, len(self._kinds))
        if number == len(self._kinds):
            self._kinds.append(kind)
        return number

    def _kinds_in(
        self, model: Model, family: Family, variables: Mapping[str, Variable]
    ) -> dict[str, int]:
        names = list(map(model.variable_of, family.people, repeat(family)))
        if names != list(variables):
            people: dict[str, list[Person]] = {name: [] for name in variables}
            for name, person in zip(names, family.people, strict=True):
                people[name].append(person)
            return {x: self._kind(model, y.table, people[x], family) for x, y in variables.items()}
        # Everyone has a variable of their own, and many are alike in all that settles its kind.
        kinds, usual = {}, self._usual if model.correlation_in(family) is None else {}
        risks_of = model.risks_of
        for name, (table, _), x in zip(names, variables.values(), family.people, strict=True):
            risks = () if x.affected is None else risks_of(x, family)
            ages = None if x.age is None and x.onset is None else (x.sex, x.age, x.onset)
            key = id(table), id(risks), x.affected, x.copies, x.proband, ages
            if (known := usual.get(key)) is None or type(risks) is not tuple:
                known = usual[key] = self._kind(model, table, [x], family), (table, risks)
            kinds[name] = known[0]
        return kinds

    def plan(self, model: Model, family: Family) -> int:
        self.inputs.turn_to(model, family)
        variables = model.variables(family)
        kind_of = self._kinds_in(model, family, variables)
        parents = {name for _, given in variables.values() for name in given}
        leaves: dict[tuple[str, ...], list[int]] = {}
        sizes, scopes, founders = {}, [], 0
        for name, (_, given) in variables.items():
            if given and name not in parents:
                leaves.setdefault(given, []).append(kind_of[name])
            else:
                sizes[name] = len(self._kinds[kind_of[name]].values)
                scopes.append((*given, name))
                founders += not given
        try:
            order = elimination_order([*scopes, *leaves], sizes)
        except TooHard:
            raise TooHard(family.label) from None
        self._plans.append(_planned(order, sizes, kind_of, scopes, leaves))
        self.largest = max(self.largest, (len(family.people), founders))
        return len(self._plans) - 1


def _planned(
    order: dict[str, set[str]],
    sizes: dict[str, int],
    kind_of: dict[str, int],
    scopes: list[tuple[str, ...]],
    leaves: dict[tuple[str, ...], list[int]],
) -> _Plan:
    """Every table's axes are in order of elimination, so lining tables up moves nothing."""
    rank = {name: place for place, name in enumerate(order)}.__getitem__
    # For each variable, the tables that wait for it: their numbers, axes and counts of factors.
    waiting: dict[str, list[tuple[int, Sequence[str], int]]] = {name: [] for name in order}
    groups: list[_Group] = []

    def add(
        scope: Sequence[str], given: Sequence[str], kinds: Sequence[int], are_leaves: bool
    ) -> None:
        ordered = sorted(scope, key=rank)
        waiting[ordered[0]].append((len(groups), scope, len(kinds)))
        axes = [*map(scope.index, ordered), -1]
        groups.append((tuple(map(kind_of.__getitem__, given)), kinds, are_leaves, axes))

    for scope in scopes:
        if len(scope) == 1:
            waiting[scope[0]].append((len(groups), scope, 1))
            groups.append(((), (kind_of[scope[0]],), False, ()))
        else:
            add(scope, scope[:-1], (kind_of[scope[-1]],), are_leaves=False)
    for couple, kinds in leaves.items():
        add(couple, couple, kinds, are_leaves=True)

    steps, results, widest = [], [], 27
    for number, (name, near) in enumerate(order.items(), start=len(groups)):
        kept, size = sorted(near, key=rank), sizes[name]
        inputs, load = [], 0
        for table, its_axes, factors in waiting[name]:
            shape = [size]
            for other in kept:
                shape.append(sizes[other] if other in its_axes else 1)
            shape.append(-1)
            inputs.append((table, shape))
            load += factors
        rescale = load > _FACTORS_BETWEEN_RESCALINGS
        steps.append((inputs, rescale))
        if kept:
            waiting[kept[0]].append((number, kept, 0 if rescale else load))
            if len(kept) > 2 or size > 3:
                widest = max(widest, size * math.prod(map(sizes.__getitem__, kept)))
        else:
            results.append(number)
    return _Plan(groups, steps, results, widest)


class _Sums:
    """Carries out plans at some points. What families have in common is worked out once."""

    def __init__(
        self,
        starts: dict[Table, int],
        kinds: list[_Kind],
        views: tuple[View, ...],
        inputs: Array,
        arithmetic: Arithmetic,
    ) -> None:
        self._kinds, self._arithmetic, self._width = kinds, arithmetic, len(views) * inputs.shape[1]
        self._rescales = arithmetic is PLAIN and inputs.dtype != object
        self._views, self._inputs = views, inputs
        self._chances = {}
        for table, start in starts.items():
            rows = inputs[start : start + math.prod(table.shape)]
            rows = np.concatenate([rows] * len(views), 1) if table.parameters else rows[:, :1]
            self._chances[table] = rows.reshape(*table.shape, -1)
        # Parents matter to a factor only through the values that their records allow.
        domains: dict[tuple[int, ...], int] = {}
        self._domain = [domains.setdefault(kind.values, len(domains)) for kind in kinds]
        self._factors: dict[Hashable, Array] = {}
        self._statuses: dict[Hashable, Array] = {}

    def total(self, plan: _Plan) -> tuple[Array, Array]:
        """Floats are rescaled as they go. Return the sum, and the logarithm of what came off it."""
        times, total = self._arithmetic.times, self._arithmetic.total
        tables: list[Value] = []
        factors, domain_of = self._factors, self._domain.__getitem__
        for parents, kinds, are_leaves, axes in plan.groups:
            table: Value = None
            domains = parents and tuple(map(domain_of, parents))
            for kind in kinds:
                if (factor := factors.get(key := (kind, are_leaves, domains))) is None:
                    factor = factors[key] = self._factor(parents, kind, are_leaves)
                table = factor if table is None else times(table, factor)
            tables.append(table.transpose(axes) if parents else table)
        log_scale = np.zeros(self._width)
        for inputs, rescale in plan.steps:
            product: Value = None
            for number, shape in inputs:
                table, tables[number] = tables[number].reshape(shape), None
                product = table if product is None else times(product, table)
            table = total(product)
            if rescale and self._rescales:
                largest = table.reshape(-1, self._width).max(axis=0)
                largest[largest == 0] = 1
                table /= largest
                log_scale += np.log(largest)
            tables.append(table)
        return reduce(times, [tables[number] for number in plan.results]), log_scale

    def _factor(self, parents: tuple[int, ...], kind: int, is_leaf: bool) -> Array:
        """Return a variable's chances given its parents', times the chance of its records."""
        arithmetic, own = self._arithmetic, self._kinds[kind]
        table = self._chances[own.table]
        for axis, each in enumerate([*parents, kind]):
            if len(allowed := self._kinds[each].values) < table.shape[axis]:
                table = table.take(allowed, axis)
        table = arithmetic.times(table, self._evidence(own))
        return arithmetic.total(table, -2) if is_leaf else table

    def _evidence(self, kind: _Kind) -> Array:
        """Return the records' chance: a row for each value, a column for each view and point."""
        inputs, typed = self._inputs, tuple([person[1:] for person in kind.people])
        risks, uses_statuses, agreement = _masks(kind.table, kind.values, typed, self._views)
        evidence = inputs[agreement]
        for row, _, _ in kind.people:
            if row is not None:
                if (key := (row, risks)) not in self._statuses:
                    chances = inputs[row:].take(risks, 0)[:, None]
                    self._statuses[key] = np.where(uses_statuses, chances, inputs[ONE])
                evidence = self._arithmetic.times(evidence, self._statuses[key])
        return np.asarray(evidence.reshape(len(risks), -1))


@lru_cache(maxsize=1024)
def _masks(
    table: Table,
    values: tuple[int, ...],
    typed: tuple[tuple[int | None, bool], ...],
    views: tuple[View, ...],
) -> tuple[tuple[int, ...], Array, Array]:
    """Return each value's risk, which views use statuses, and ONE where a value fits a view."""
    agrees = np.ones((len(values), len(views)), dtype=bool)
    for place, view in enumerate(views):
        for copies, proband in typed:
            if view.genotypes == "all" or (view.genotypes == "probands" and proband):
                agrees[:, place] &= np.isin(values, table.allowed(copies))
    return (
        tuple(table.risk_order[x] for x in values),
        np.array([[x.statuses] for x in views]),
        np.where(agrees, ONE, ZERO),
    )
