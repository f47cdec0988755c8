"""The engine's one door: ask for sums, and then for their values."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from contextlib import suppress
from functools import cached_property
from typing import TypeVar

import numpy as np

from ascertain._engine.arithmetic import is_log_zero
from ascertain._engine.batch import Batch
from ascertain._engine.closed_form import ClosedForm, shared_by_all
from ascertain._engine.closed_form_draws import Sampler
from ascertain._engine.draws import Drawn, draw
from ascertain._engine.recorded import Recorded, Root
from ascertain._engine.single_pass import SinglePass, View
from ascertain._support.errors import TooHard
from ascertain._support.parameters import Array, Value
from ascertain._support.values import as_key
from ascertain.family import Family
from ascertain.models.base import Model, require_model
from ascertain.models.table import Parameter
from ascertain.rules.base import Rule, Weighting, require_rule

Way = TypeVar("Way", bound=Batch)
_EVERYTHING = View(statuses=True, genotypes="all")


class Sums:
    """Sums under one model. Each gets a number when it is asked for, and equal sums share one.

    Ask for all of them first. They are planned in batches, so that no more than one batch's
    working is in memory at a time. With ``once``, they will be wanted as numbers, and only once.
    """

    def __init__(self, model: Model, *, once: bool = False) -> None:
        self._model, self._once = require_model(model), once
        self._open: dict[Hashable, Batch] = {}
        self._batches: list[Batch] = []
        self._checked: Family | None = None
        self.count = 0

    def __getstate__(self) -> dict[str, Value]:
        """A finished sum does without its model, which may hold a function that cannot be saved."""
        return vars(self) | {"_layout": self._layout, "_model": None, "_open": {}}

    def weighting(self, family: Family, rule: Rule, *, with_data: bool) -> Weighting:
        """Apply a rule to a family, and check that the model can tell what the rule counts."""
        model, needs_genotypes = self._model, require_rule(rule).needs_genotypes
        if model.has_genotypes or not needs_genotypes:
            weighting = rule.weighting(family, with_data=with_data)
            if model.has_genotypes or not any(x.fact.needs_genotypes for x in weighting.counts):
                return weighting
        raise ValueError(
            f"The rule asks that {rule.words}, but {type(model).__name__} has no genotypes. "
            "Use Mendelian, or a rule that looks only at statuses."
        )

    def add(self, family: Family, weighting: Weighting, *, with_data: bool) -> int:
        """Ask for the mean of a rule's weight, P(A), or with the data for P(data and A)."""
        model = self._check(family)
        if weighting.condition is not None and (shared := shared_by_all(model, family)):
            closed = self._batch(as_key(shared), lambda: ClosedForm(*shared, family))
            return self._number(closed, closed.plan(family, weighting.condition, with_data))
        if self._once and with_data and weighting.is_certain:
            # A recorded sum leaves out whoever cannot matter, and so may still be possible.
            with suppress(TooHard):
                return self.views(family, (_EVERYTHING,))[0]
        batch = self._batch(Recorded, Recorded)
        plan = batch.plan(model, family, weighting, with_data=with_data)
        return self._number(batch, Root(plan.top.table, plan.inputs))

    def views(self, family: Family, views: tuple[View, ...]) -> list[int]:
        """Ask for the probability of each of several parts of a family's records."""
        batch = self._batch(views, lambda: SinglePass(views))
        place = batch.plan(self._check(family), family)
        return [self._number(batch, (place, view)) for view in range(len(views))]

    def carriers(self, family: Family, weighting: Weighting) -> list[int]:
        """Ask for P(data and A), and then for the same with each person in turn a carrier."""
        batch = self._batch(Recorded, Recorded)
        plan = batch.plan(self._check(family), family, weighting, with_data=True, everyone=True)
        return [self._number(batch, x) for x in (Root(plan.top.table), *batch.carriers(plan))]

    def draw(
        self,
        family: Family,
        weighting: Weighting,
        count: int,
        rng: np.random.Generator,
        *,
        with_data: bool = False,
    ) -> Drawn | None:
        """Draw families in proportion to their terms in a sum. Return None if the sum is 0."""
        model, condition = self._check(family), weighting.condition
        if condition is not None and not with_data and (shared := shared_by_all(model, family)):
            point = _one_point(ClosedForm(*shared, family).inputs.parameters)
            return Sampler(condition, *np.split(point, 2)).draw(count, len(family.people), rng)
        batch = Recorded()
        plan = batch.plan(model, family, weighting, with_data=with_data, everyone=True)
        return draw(batch, plan, _one_point(batch.inputs.parameters), count, rng)

    def _check(self, family: Family) -> Model:
        if family is not self._checked:
            self._model.check(family)
            self._checked = family
        return self._model

    def _batch(self, key: Hashable, make: Callable[[], Way]) -> Way:
        batch = self._open.get(key)
        if batch is None or batch.is_full:
            if batch is not None:
                batch.close()
            batch = self._open[key] = make()
            self._batches.append(batch)
        return batch  # type: ignore[return-value]

    def _number(self, batch: Batch, name: Hashable) -> int:
        number = batch.numbers.setdefault(name, self.count)
        self.count += number == self.count
        return number

    @cached_property
    def _layout(self) -> list[tuple[Batch, Array, slice]]:
        """Each batch, with its sums' numbers and its rows among the parameters."""
        layout, start = [], 0
        for batch in (each for each in self._batches if each.numbers):
            batch.close()
            rows = slice(start, start + len(batch.inputs.parameters))
            layout.append((batch, np.array([*batch.numbers.values()]), rows))
            start = rows.stop
        return layout

    @cached_property
    def parameters(self) -> list[Parameter]:
        """What the sums depend on. An array of points has a row for each, in this order."""
        return [each for batch, _, _ in self._layout for each in batch.inputs.parameters]

    @property
    def ranges(self) -> dict[str, tuple[float, float]]:
        """The range to search for each symbol of a curve that is not a probability."""
        return {name: x for batch in self._batches for name, x in batch.inputs.ranges.items()}

    @property
    def work(self) -> int:
        """Roughly how many numbers one point calls for."""
        return sum(batch.work for batch, _, _ in self._layout)

    def logarithms(self, points: Array) -> Array:
        """Return a row for each sum and a column for each point. A sum of 0 gives -inf."""
        logs = np.empty((self.count, points.shape[1]), points.dtype)
        for batch, numbers, rows in self._layout:
            logs[numbers] = batch.logarithms(points[rows])
        logs[is_log_zero(logs)] = -np.inf
        return logs

    def total_near(self, weights: Array, points: Array) -> Array:
        """Return a weighted total of the logarithms at the first point, and to first order at the
        others. However many those are, this takes about as long as three sums."""
        totals = (batch.total_near(weights[n], points[rows]) for batch, n, rows in self._layout)
        return sum(totals, np.zeros(points.shape[1]))

    def formulas(self, values: Sequence[Value]) -> list[Value]:
        """Return each sum exactly, with these values for the parameters."""
        found: dict[int, Value] = {}
        for batch, numbers, rows in self._layout:
            found |= zip(numbers.tolist(), batch.formulas(values[rows]), strict=True)
        return [found[number] for number in range(self.count)]

    def impossible(self) -> Array:
        """Say which sums are 0 whatever the parameters are."""
        flags = np.zeros(self.count, bool)
        for batch, numbers, _ in self._layout:
            flags[numbers] = batch.impossible()
        return flags


def _one_point(parameters: Sequence[Parameter]) -> Array:
    values = [each.value for each in parameters]
    if any(np.ndim(each) or getattr(each, "free_symbols", ()) for each in values):
        raise ValueError(
            "To simulate, each parameter must be one number, not an array or a symbol."
        )
    return np.array(list(map(float, values)))[:, None]
