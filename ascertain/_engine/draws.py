"""Drawing families from a recorded sum, by going back down it and choosing one term at a time."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ascertain._engine.arithmetic import LOGARITHMS, is_log_zero
from ascertain._engine.recorded import Plan, Recorded
from ascertain._support.parameters import Array


class Drawn(NamedTuple):
    """What happened to the people in some simulated families.

    Each array has a row for each family and a column for each person.

    ``risk`` says which of the person's risks they have.
    """

    is_ill: Array
    copies: Array
    is_marked: Array
    risk: Array


def draw(
    batch: Recorded, plan: Plan, point: Array, count: int, rng: np.random.Generator
) -> Drawn | None:
    """Draw families in proportion to their terms in the sum. Return None if the sum is 0."""
    program, rows = batch.circuit.compiled(np.array([plan.top.table]), batch.inputs.always_zero())
    logs = program.evaluate(batch.inputs.logarithms(point), LOGARITHMS)[rows, 0]
    if is_log_zero(logs[plan.top.table]):
        return None
    drawn = Drawn(*np.zeros((4, count, len(plan.hidden)), dtype=np.int8))
    waiting = [(plan.top, np.zeros(count, dtype=int))]
    while waiting:
        factor, entries = waiting.pop()
        if (step := factor.step) is None:
            continue
        left, right = factor.sources or (part.table for part in factor.parts)
        terms = logs[left + step.left] + logs[right + step.right]
        chances = np.exp(terms - np.maximum.reduceat(terms, step.starts)[step.out])
        chances /= np.add.reduceat(chances, step.starts)[step.out]
        # Each entry's terms add up to 1, so entry e owns the stretch from e to e + 1.
        chosen = chances.cumsum().searchsorted(entries + rng.uniform(1e-9, 1 - 1e-9, count))
        waiting += zip(factor.parts, (step.left[chosen], step.right[chosen]), strict=False)
        if (person := factor.person) is not None:
            hidden, value = plan.hidden[person], entries // len(factor.tallies)
            drawn.is_ill[:, person] = plan.statuses[person].is_ill[chosen]
            drawn.is_marked[:, person] = plan.statuses[person].is_marked[chosen]
            drawn.copies[:, person] = hidden.copies()[value]
            drawn.risk[:, person] = np.take(hidden.table.risk_order, hidden.values)[value]
    return drawn
