"""The sum over a shared configuration and the unseen statuses, when everyone is alike.

People whom a rule treats alike are summed out together, by how many of them are affected.
That leaves a small diagram in place of 2**n patterns. It is planned once, whatever the model,
and holds positive terms only, so nothing cancels when the disease is rare.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from ascertain._engine.arithmetic import LOGARITHMS, PLAIN, Arithmetic
from ascertain._engine.batch import Batch
from ascertain._support.parameters import Array, Value
from ascertain._support.values import as_key
from ascertain.family import Family
from ascertain.models import Model, Table
from ascertain.models.base import has_curves
from ascertain.rules.conditions import (
    Condition,
    Fact,
    Known,
    given,
    headcount,
    records,
    split,
    thresholds,
)

MAX_PLANNING_STEPS = 250_000

NEVER, ALWAYS = 0, 1


class Term(NamedTuple):
    """ways * risk**affected * (1 - risk)**unaffected * (the probability of node ``rest``)"""

    ways: int
    affected: int
    unaffected: int
    rest: int


class Diagram:
    """Events as numbered nodes, each a sum of terms. Equal sums share one node."""

    def __init__(self) -> None:
        self.terms: list[tuple[Term, ...]] = [(), ()]
        self.depths = [0, 0]
        self._node_of_terms: dict[tuple[Term, ...], int] = {(): NEVER}
        self._node_of_condition: dict[Condition, int] = {False: NEVER, True: ALWAYS}

    def event(self, condition: Condition) -> int:
        """Return the node for the probability that a condition is met."""
        known = self._node_of_condition
        if condition in known:
            return known[condition]
        remainders = self._explore(condition)
        for each in sorted(remainders, key=headcount):
            size = len(remainders[each]) - 1
            terms = (
                Term(ways, count, size - count, known[rest])
                for count, (ways, rest) in enumerate(
                    zip(_binomials(size), remainders[each], strict=True)
                )
            )
            known[each] = self._node(tuple(term for term in terms if term.rest != NEVER))
        return known[condition]

    def data_and_event(self, statuses: Known, condition: Condition) -> int:
        """Return the node for the probability of the recorded statuses and the condition."""
        rest = self.event(given(condition, {Fact.AFFECTED: statuses}))
        if rest == NEVER:
            return NEVER
        return self._node((Term(1, statuses.true.bit_count(), statuses.false.bit_count(), rest),))

    def _explore(self, condition: Condition) -> dict[Condition, list[Condition]]:
        remainders: dict[Condition, list[Condition]] = {}
        waiting = [condition]
        steps = 0
        while waiting:
            each = waiting.pop()
            if each in remainders or each in self._node_of_condition:
                continue
            remainders[each] = split(each)[1]
            waiting += remainders[each]
            steps += len(remainders[each]) * sum(1 for _ in thresholds(each))
            if steps > MAX_PLANNING_STEPS:
                raise ValueError(
                    "The rule has too many overlapping parts to sum exactly (over "
                    f"{MAX_PLANNING_STEPS:,} steps). Write it with fewer: one "
                    "AtLeast(m, among=...) can stand for a long list of alternatives."
                )
        return remainders

    def _node(self, terms: tuple[Term, ...]) -> int:
        node = self._node_of_terms.setdefault(terms, len(self.terms))
        if node == len(self.terms):
            self.terms.append(terms)
            self.depths.append(1 + max(self.depths[term.rest] for term in terms))
        return node


class Layer:
    """Nodes that do not depend on each other, with their terms laid out as arrays.

    Arrays here have one axis for terms or nodes, one for configurations, and one for points
    (sets of parameter values).
    """

    def __init__(self, diagram: Diagram, nodes: Sequence[int], arithmetic: Arithmetic) -> None:
        self.arithmetic = arithmetic
        self.nodes = np.array(nodes)
        self.starts = np.array([0, *accumulate(len(diagram.terms[node]) for node in nodes[:-1])])
        terms = [term for node in nodes for term in diagram.terms[node]]
        ways, affected, unaffected, rest = zip(*terms, strict=True)
        self.ways = arithmetic.integers(ways).reshape(-1, 1, 1)
        self.affected = np.reshape(affected, (-1, 1, 1))
        self.unaffected = np.reshape(unaffected, (-1, 1, 1))
        self.rest = np.array(rest)

    def terms(self, ill: Array, well: Array, node_values: Array) -> Array:
        times, power = self.arithmetic.times, self.arithmetic.power
        statuses = times(power(ill, self.affected), power(well, self.unaffected))
        return times(times(statuses, node_values[self.rest]), self.ways)


class Evaluator:
    """Puts numbers or symbols into a finished diagram.

    ``weights``, ``ill`` and ``well`` have a row for each configuration and a column for each point.
    """

    def __init__(self, diagram: Diagram, arithmetic: Arithmetic) -> None:
        self.arithmetic = arithmetic
        by_depth = defaultdict(list)
        for node, depth in enumerate(diagram.depths):
            by_depth[depth].append(node)
        self._layers = [Layer(diagram, by_depth[x], arithmetic) for x in sorted(by_depth)[1:]]
        self._n_nodes = len(diagram.terms)
        self._settled = arithmetic.integers([0, 1]).reshape(-1, 1, 1)

    def given_configuration(self, well: Array, ill: Array) -> Array:
        """Return the probability of each node, in each configuration, at each point."""
        values = np.empty((self._n_nodes, *ill.shape), dtype=ill.dtype)
        values[: ALWAYS + 1] = self._settled
        for layer in self._layers:
            terms = layer.terms(ill, well, values)
            values[layer.nodes] = self.arithmetic.add_runs(terms, layer.starts)
        return values

    def probabilities(self, nodes: list[int], weights: Array, well: Array, ill: Array) -> Array:
        """Return the probability of each of ``nodes`` at each point."""
        values = self.arithmetic.tidy(self.given_configuration(well, ill)[nodes])
        weighted = self.arithmetic.times(values, weights).swapaxes(0, 1)
        return np.asarray(self.arithmetic.add_runs(weighted, np.array([0]))[0])


def shared_by_all(model: Model, family: Family) -> tuple[Table, Sequence[Value]] | None:
    """If a family is one of a mixture's, with the same plain risks for all, return the two."""
    first = family.people[0]
    name = model.variable_of(first, family)
    if name == first.id or model.correlation_in(family) is not None:
        return None
    table, risks = model.variables(family)[name].table, model.risks_of(first, family)
    if not table.holds_shares or has_curves(risks):
        return None
    for person in family.people:
        own = model.risks_of(person, family)
        is_alike = own is risks or as_key(tuple(own)) == as_key(tuple(risks))
        if not is_alike or model.variable_of(person, family) != name:
            return None
    return table, risks


class ClosedForm(Batch):
    """Sums for interchangeable people under yes-or-no rules. Each is known by its node."""

    numbers: dict[int, int]  # type: ignore[assignment]

    def __init__(self, shares: Table, values: Sequence[Value], family: Family) -> None:
        super().__init__()
        inputs, anyone = self.inputs, family.people[0]
        self._diagram: Diagram = Diagram()
        start, risks = inputs.table(shares), inputs.risks(values, anyone)
        shares.require_risks(values, anyone.id)
        starts = start, *(inputs.chances(risks, x, anyone, family) for x in (False, True))
        self._rows = np.add.outer(starts, np.arange(len(values)))

    def plan(self, family: Family, condition: Condition, with_data: bool) -> int:
        if not with_data:
            return self._diagram.event(condition)
        return self._diagram.data_and_event(records(family)[Fact.AFFECTED], condition)

    @cached_property
    def width(self) -> int:
        return (2 + sum(map(len, self._diagram.terms))) * len(self._rows[0])

    def run(self, logs: Array, arithmetic: Arithmetic) -> Array:
        return self._in_logs.probabilities([*self.numbers], *logs[self._rows])

    def logarithms(self, points: Array) -> Array:
        """A diagram is small, so there is nothing to gain by trying floats first."""
        return self.in_pieces(self.inputs.logarithms(points), LOGARITHMS)

    def formulas(self, values: Sequence[Value]) -> list[Value]:
        inputs = self.inputs.formulas(values, lambda given: [each.value for each in given])
        evaluator = Evaluator(self._diagram, PLAIN)
        return list(evaluator.probabilities([*self.numbers], *inputs[self._rows])[:, 0])

    @cached_property
    def _in_logs(self) -> Evaluator:
        return Evaluator(self._diagram, LOGARITHMS)


def _binomials(size: int) -> Iterator[int]:
    """Yield a row of Pascal's triangle, far faster than math.comb on each entry of a long one."""
    ways = 1
    for count in range(size + 1):
        yield ways
        ways = ways * (size - count) // (count + 1)
