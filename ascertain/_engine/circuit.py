"""Many small sums of products, gathered so that NumPy can do all that are ready in one step."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from ascertain._engine.arithmetic import Arithmetic
from ascertain._engine.inputs import ZERO
from ascertain._support.parameters import Array, Value


@dataclass(frozen=True, eq=False)
class Step:
    """Makes a table from two others: entry out[t] gains left[t] times right[t], for each term t.

    The terms are in order of ``out``, and every entry of all three tables has at least one.
    """

    out: Array
    left: Array
    right: Array

    @classmethod
    def of(cls, out: Sequence[int] | Array, left: Value, right: Value) -> Step:
        order = np.argsort(out, kind="stable")
        return cls(*(np.asarray(indices)[order] for indices in (out, left, right)))

    @cached_property
    def starts(self) -> Array:
        return np.flatnonzero(np.diff(self.out, prepend=-1))

    @cached_property
    def backwards(self) -> tuple[Step, Step]:
        """The steps that pass a weight on each entry of the result back to each of the inputs."""
        return Step.of(self.left, self.out, self.right), Step.of(self.right, self.out, self.left)


class Circuit:
    """The steps of many sums, as they are being planned.

    Tables lie end to end in one array, and each is known by where it starts.

    The same step on the same tables is done once, however many families need it.
    """

    def __init__(self) -> None:
        self.n_terms = self.size = 0
        self._tables: dict[Hashable, int] = {}
        self._depths: dict[int, int] = {}
        self._entries: list[int] = []
        self._rows: list[int] = []
        self._work: dict[tuple[int, Step], list[tuple[int, int, int]]] = defaultdict(list)

    def of_inputs(self, rows: tuple[int, ...]) -> int:
        """Return a table that holds these rows of the inputs."""
        table = self._tables.get(rows)
        if table is None:
            table = self._add(rows, len(rows), depth=0)
            self._entries += range(table, self.size)
            self._rows += rows
        return table

    def apply(self, step: Step, left: int, right: int) -> int:
        table = self._tables.get(key := (step, left, right))
        if table is None:
            depth = 1 + max(self._depths[left], self._depths[right])
            table = self._add(key, len(step.starts), depth)
            self._work[depth, step].append((table, left, right))
            self.n_terms += len(step.out)
        return table

    def _add(self, key: Hashable, size: int, depth: int) -> int:
        table = self._tables[key] = self.size
        self._depths[table] = depth
        self.size += size
        return table

    def compiled(self, wanted: Array, is_zero: Array) -> tuple[Program, Array]:
        """Drop every term that is always 0, or that no wanted entry depends on.

        ``is_zero`` has a flag for each input. Return what is left, and each entry's row in it.
        """
        by_depth = defaultdict(list)
        for (depth, step), jobs in self._work.items():
            out, left, right = np.array(jobs).T[:, :, None]
            by_depth[depth].append((out + step.out, left + step.left, right + step.right))
        is_positive, is_wanted = np.zeros((2, self.size), bool)
        is_positive[self._entries], is_wanted[wanted] = ~is_zero[self._rows], True
        terms = []
        for depth in sorted(by_depth):
            out, left, right = (np.concatenate(x, None) for x in zip(*by_depth[depth], strict=True))
            kept = is_positive[left] & is_positive[right]
            terms.append([out[kept], left[kept], right[kept]])
            is_positive[terms[-1][0]] = True
        for level in reversed(terms):
            kept = is_wanted[level[0]]
            level[:] = [each[kept] for each in level]
            is_wanted[level[1]] = is_wanted[level[2]] = True

        rows, size, levels = np.full(self.size, ZERO), len(is_zero), []
        rows[self._entries] = self._rows
        for out, left, right in (level for level in terms if len(level[0])):
            starts = np.flatnonzero(np.concatenate([[True], out[1:] != out[:-1]]))
            lengths = np.diff(starts, append=len(out))
            starts = starts[np.argsort(-lengths, kind="stable")]
            widths = np.bincount(lengths)[:0:-1].cumsum()[::-1]
            order = np.concatenate([starts[:width] + place for place, width in enumerate(widths)])
            rows[out[starts]] = np.arange(size, size + len(starts))
            ends = widths.cumsum().tolist()
            levels.append(
                _Level(slice(size, size + ends[0]), rows[left[order]], rows[right[order]], ends)
            )
            size += len(starts)
        return Program(len(is_zero), size, levels), rows


class _Level(NamedTuple):
    """Sums that do not depend on each other, the longest first.

    The first terms of all of them come first, then the second terms of those that have one, and so
    on. ``ends`` says where each of those slices ends. NumPy adds slices quicker than runs.
    """

    out: slice
    left: Array
    right: Array
    ends: list[int]


class Program:
    """A finished circuit. Its first rows are the inputs, and each level's sums come after."""

    def __init__(self, n_inputs: int, size: int, levels: list[_Level]) -> None:
        self.n_inputs, self.size, self._levels = n_inputs, size, levels
        self.n_terms = sum(len(level.left) for level in levels)

    def evaluate(self, inputs: Array, arithmetic: Arithmetic, terms: Array | None = None) -> Array:
        """Return every row, for each column of inputs. The products go in ``terms``, if given."""
        values = np.empty((self.size, inputs.shape[1]), inputs.dtype)
        values[: self.n_inputs] = inputs
        for level, place in zip(self._levels, self._places, strict=True):
            products = values.take(level.left, 0)
            products = arithmetic.times(
                products, values.take(level.right, 0), products if terms is None else terms[place]
            )
            sums = values[level.out]
            sums[:] = products[: len(sums)]
            for start, end in pairwise(level.ends):
                arithmetic.plus(sums[: end - start], products[start:end], sums[: end - start])
        return values

    def slopes(self, values: Array, terms: Array, weights: Array, arithmetic: Arithmetic) -> Array:
        """Return the slope of a weighted total of logarithms, in the logarithm of each input.

        ``values`` and ``terms`` are from ``evaluate``, and ``weights`` has a row for each row.
        Going backwards, each sum shares its weight among its terms in proportion to their size, and
        each term hands its share to both its factors.
        """
        *users, users_of_inputs = self._users
        for level, place, its_users in zip(
            self._levels[::-1], self._places[::-1], users[::-1], strict=True
        ):
            products, received = terms[place], weights[level.out] + its_users @ terms
            sums = values[level.out]
            for start, end in pairwise([0, *level.ends]):
                size = end - start
                arithmetic.share_out(received[:size], sums[:size], products[start:end])
        return np.asarray(weights[: self.n_inputs] + users_of_inputs @ terms)

    @cached_property
    def _places(self) -> list[slice]:
        ends = np.cumsum([0, *(len(level.left) for level in self._levels)]).tolist()
        return [slice(*each) for each in pairwise(ends)]

    @cached_property
    def _users(self) -> list[Any]:
        """For each level and then the inputs, a matrix of the terms that use each row."""
        from scipy.sparse import csc_matrix

        pairs = [np.c_[level.left, level.right] for level in self._levels]
        factors = np.concatenate([np.empty(0, int), *pairs], axis=None)
        parts = np.ones(len(factors)), factors, 2 * np.arange(self.n_terms + 1)
        matrix = csc_matrix(parts, shape=(self.size, self.n_terms)).tocsr()
        return [*(matrix[level.out] for level in self._levels), matrix[: self.n_inputs]]
