"""Tables over a few hidden variables and a tally, and how to multiply them and sum them out.

A tally holds one count for each of a rule's thresholds, and stops counting at the threshold.
Multiplying two tables adds their tallies, as multiplying polynomials adds powers.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from operator import add
from typing import NamedTuple

import numpy as np

from ascertain._engine.circuit import Circuit, Step
from ascertain._engine.order import elimination_order
from ascertain._support.errors import MAX_TERMS, TooHard
from ascertain.rules.base import Weighting

MAX_TALLY_PAIRS = 250_000

Tallies = tuple[tuple[int, ...], ...]


class Factor(NamedTuple):
    """A table with an axis for each variable, and a last one for the tally."""

    table: int
    variables: tuple[int, ...]
    tallies: Tallies
    step: Step | None = None
    parts: tuple[Factor, ...] = ()
    # For a person's status: their position, and the two tables that ``step`` makes it from.
    person: int | None = None
    sources: tuple[int, ...] = ()


def eliminate(
    circuit: Circuit,
    factors: Sequence[Factor],
    sizes: Mapping[int, int],
    weighting: Weighting,
    one: Factor,
) -> Factor:
    """Multiply the factors together and sum out every variable, leaving only the tally."""
    caps = tuple(count.minimum for count in weighting.counts)
    ceiling = weighting.counts.index(weighting.ceiling) if weighting.ceiling else None
    order = elimination_order([factor.variables for factor in factors], sizes)
    place = {variable: index for index, variable in enumerate(order)}
    buckets: list[list[Factor]] = [[] for _ in range(len(order) + 1)]
    budget = circuit.n_terms + MAX_TERMS

    def shelve(factor: Factor) -> None:
        buckets[min(map(place.__getitem__, factor.variables), default=-1)].append(factor)

    def multiply(left: Factor, right: Factor, summed: int | None) -> Factor:
        union = left.variables + tuple(v for v in right.variables if v not in left.variables)
        step, tallies = _product(
            tuple(map(sizes.__getitem__, union)),
            len(left.variables),
            tuple(map(union.index, right.variables)),
            None if summed is None else union.index(summed),
            left.tallies,
            right.tallies,
            caps,
            ceiling,
        )
        table = circuit.apply(step, left.table, right.table)
        if circuit.n_terms > budget:
            raise TooHard
        kept = union if summed is None else tuple(v for v in union if v != summed)
        return Factor(table, kept, tallies, step, (left, right))

    def merge(bucket: list[Factor], summed: int | None) -> Factor:
        # Small tables first. Breaking ties the same way lets like branches share their work.
        bucket.sort(key=lambda factor: (len(factor.variables), factor.table))
        product, *rest = bucket if len(bucket) > 1 else [one, bucket[0] if bucket else one]
        for index, factor in enumerate(rest, start=1):
            product = multiply(product, factor, summed if index == len(rest) else None)
        return product

    for factor in factors:
        shelve(factor)
    for variable, bucket in zip(order, buckets, strict=False):
        shelve(merge(bucket, variable))
    return merge(buckets[-1], None)


@lru_cache(maxsize=1024)
def _product(
    sizes: tuple[int, ...],
    n_left: int,
    right_axes: tuple[int, ...],
    summed: int | None,
    left_tallies: Tallies,
    right_tallies: Tallies,
    caps: tuple[int, ...],
    ceiling: int | None,
) -> tuple[Step, Tallies]:
    pairs = len(left_tallies) * len(right_tallies)
    if pairs > MAX_TALLY_PAIRS or pairs * math.prod(sizes) > MAX_TERMS:
        raise TooHard
    # A term is dropped as soon as the count numbered ``ceiling`` reaches its cap.
    sums = [tuple(map(min, map(add, a, b), caps)) for a in left_tallies for b in right_tallies]
    tallies = tuple(sorted({x for x in sums if ceiling is None or x[ceiling] < caps[ceiling]}))
    place = {tally: index for index, tally in enumerate(tallies)}
    shape = (*sizes, len(left_tallies), len(right_tallies))
    *grids, left_tally, right_tally = np.indices(shape, sparse=True)

    def flat(axes: Iterable[int], tally: np.ndarray, n_tallies: int) -> np.ndarray:
        index = np.zeros((), dtype=int)
        for axis in axes:
            index = index * sizes[axis] + grids[axis]
        return np.broadcast_to(index * n_tallies + tally, shape).ravel()

    kept = [axis for axis in range(len(sizes)) if axis != summed]
    places = np.reshape([place.get(each, -1) for each in sums], shape[-2:])
    wanted = np.broadcast_to(places >= 0, shape).ravel()
    step = Step.of(
        flat(kept, places, len(tallies))[wanted],
        flat(range(n_left), left_tally, len(left_tallies))[wanted],
        flat(right_axes, right_tally, len(right_tallies))[wanted],
    )
    return step, tallies
