"""The small steps that a recorded sum starts from: picking entries, and each person's status."""

from __future__ import annotations

from functools import cache
from itertools import product
from typing import NamedTuple

import numpy as np

from ascertain._engine.circuit import Step
from ascertain._engine.factors import Tallies
from ascertain._engine.inputs import ONE, ZERO
from ascertain._support.parameters import Array
from ascertain.rules.conditions import Fact

# Every table from a model or a rule starts with 1 and 0, and its own entries come after.
FIRST = 2
NOT_MARKED, MARKED = FIRST, FIRST + 1


@cache
def narrowing(shape: tuple[int, ...], values: tuple[tuple[int, ...], ...]) -> Step:
    """Keep only some values along each axis of a model's table."""
    places = np.arange(FIRST, FIRST + np.prod(shape)).reshape(shape)
    return _picking(tuple(places[np.ix_(*values)].ravel().tolist()))


@cache
def _picking(entries: tuple[int, ...]) -> Step:
    return Step.of(range(len(entries)), entries, [ONE] * len(entries))


@cache
def dot(size: int) -> Step:
    return Step.of([0] * size, range(size), range(size))


@cache
def entrywise(size: int) -> Step:
    return Step.of(range(size), range(size), range(size))


class Meaning(NamedTuple):
    """What one value of a hidden variable means for a person."""

    risk: int
    is_carrier: bool
    is_homozygote: bool


class Status(NamedTuple):
    """The step that weighs one person's status.

    ``is_ill`` and ``is_marked`` have an entry for each of the step's terms.
    """

    step: Step
    tallies: Tallies
    is_ill: Array
    is_marked: Array


@cache
def status(
    values: tuple[Meaning, ...],
    first_ill: int,
    statuses: tuple[bool, ...],
    marks: tuple[bool, ...] | None,
    counted: tuple[Fact | None, ...],
) -> Status:
    """Weigh what may have happened to one person, by hidden value and by what it adds to the tally.

    The left table has their chances of being well and then, from ``first_ill``, of being ill. The
    right one has the weights of the marks.

    Args:
        values: The values that their variable can take.
        first_ill: Where the chances of being ill begin.
        statuses: The statuses that they may have.
        marks: Whether they may be marked, or not. None if marks do not apply to them.
        counted: For each of the rule's counts, the fact that makes this person add to it, if any.
    """
    terms = []
    for (row, value), ill, marked in product(enumerate(values), statuses, marks or (False,)):
        if ill or not marked:
            is_true = {
                None: False,
                Fact.AFFECTED: ill,
                Fact.AFFECTED_CARRIER: ill and value.is_carrier,
                Fact.AFFECTED_HOMOZYGOTE: ill and value.is_homozygote,
                Fact.MARKED: marked,
            }
            left = value.risk + (first_ill if ill else 0)
            right = (MARKED if marked else NOT_MARKED) if ill and marks else ONE
            terms.append((row, tuple(int(is_true[x]) for x in counted), left, right, ill, marked))
    tallies = tuple(sorted({term[1] for term in terms})) or ((0,) * len(counted),)
    rows = [(row * len(tallies) + tallies.index(tally), *rest) for row, tally, *rest in terms]
    empty = set(range(len(values) * len(tallies))) - {row[0] for row in rows}
    rows += [(entry, 0, ZERO, False, False) for entry in empty]
    out, left, right, is_ill, is_marked = np.array(sorted(rows, key=lambda row: row[0])).T
    return Status(Step(out, left, right), tallies, is_ill, is_marked)
