"""The LOD scores and Bayes factors of many data sets at once, from a table of the kinds."""

from __future__ import annotations

import math
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from ascertain._support.parameters import Array
from ascertain.methods.cosegregation import Score, mixed
from ascertain.mod_score import FREQUENCY, Maxima, Profile
from ascertain.models import Mendelian
from ascertain.sibships.kinds import STEPS, Kinds, dominant_table, log_ratios

_CELLS_AT_ONCE = 10_000
_ADMIXTURES = np.arange(1, 21) / 20


class _Distinct(NamedTuple):
    """The data sets that differ, each as the kinds ``present`` in it and their ``counts``.

    ``rows`` says which of them each data set is, and ``first`` where each of them first appears.
    """

    present: Array
    counts: Array
    rows: Array
    first: Array


class Scores:
    """The evidence scores of many simulated studies.

    ``counts`` has a row for each data set. ``risks`` are the non-carriers' and the carriers'.
    """

    def __init__(self, kinds: Kinds, counts: Array, risks: tuple[float, float]) -> None:
        self.kinds, self.counts, self._risks = kinds, counts, risks

    def ld_mod(self) -> Array:
        return np.where(self._maxima.is_flat, np.nan, self._maxima.penetrance)[self._distinct.rows]

    def ld_mod_score(self) -> Array:
        return np.asarray(self._maxima.score[self._distinct.rows] / math.log(10))

    def le_lod_max(self) -> Array:
        return self._at_maximum("lod")

    def log10_bayes_factor_at_ld_mod(self) -> Array:
        return self._at_maximum("bayes_factor")

    def log10_bayes_factor(self) -> Array:
        low, high = self._risks
        logs = log_ratios("bayes_factor", self.kinds, Mendelian(FREQUENCY, (low, high, high)))
        impossible = np.isinf(logs[:, 0])
        total = self.counts[:, ~impossible] @ logs[~impossible, 0] / math.log(10)
        return np.where(self.counts[:, impossible].any(axis=1), -np.inf, total)

    def bayes_factor_maximiser(self) -> Array:
        carriers_risks, table = _bayes_factor_grid(self.kinds)
        rows, first = self._distinct.rows, self._distinct.first
        estimates = []
        for counts in np.array_split(self.counts[first], 1 + len(first) // 100):
            scores = counts.astype(float) @ table
            level = scores.max(axis=1, keepdims=True) - 1e-9
            tied = scores >= level
            lowest = carriers_risks[tied.argmax(axis=1)]
            highest = carriers_risks[-1 - tied[:, ::-1].argmax(axis=1)]
            estimates.append(np.where(lowest == highest, lowest, np.nan))
        return np.asarray(np.concatenate(estimates)[rows])

    def ld_mod_interval(self, drop: float) -> tuple[Array, Array]:
        """Bisect for the furthest steps in f at which the profile is within a drop of its top."""
        ends = []
        for rows, profile in self._profiles:
            floor = self._maxima.score[rows, None] - drop
            inside = np.rint(STEPS * self._maxima.penetrance[rows, None]).repeat(2, axis=1)
            outside = np.broadcast_to([-1, STEPS + 1], inside.shape)
            for _ in range((STEPS + 1).bit_length()):
                middle = inside + np.trunc((outside - inside) / 2)
                above = profile.at(middle / STEPS)[0] >= floor
                inside, outside = np.where(above, middle, inside), np.where(above, outside, middle)
            ends.append(inside / STEPS)
        low, high = np.concatenate(ends)[self._distinct.rows].T
        undefined = 0 * self.ld_mod()
        return low + undefined, high + undefined

    @cached_property
    def _distinct(self) -> _Distinct:
        counts = np.ascontiguousarray(self.counts)
        as_bytes = counts.view(f"V{counts.shape[1] * counts.itemsize}")[:, 0]
        _, first, rows = np.unique(as_bytes, return_index=True, return_inverse=True)
        absent = counts[first] == 0
        present = absent.argsort(axis=1, kind="stable")[:, : (~absent).sum(axis=1).max()]
        return _Distinct(
            present, np.take_along_axis(counts[first], present, 1).astype(float), rows, first
        )

    @cached_property
    def _profiles(self) -> list[tuple[Array, Profile]]:
        present, counts = self._distinct.present, self._distinct.counts
        table = dominant_table("ld_lod", self.kinds)

        def profile(rows: Array) -> Profile:
            kinds = present[rows, :, None]
            return Profile(counts[rows], lambda f: table[kinds, _column(f)[:, None]])

        batches = min(len(counts), 1 + counts.size // _CELLS_AT_ONCE)
        return [(rows, profile(rows)) for rows in np.array_split(np.arange(len(counts)), batches)]

    @cached_property
    def _maxima(self) -> Maxima:
        parts = zip(*(profile.maxima(rounds=3) for _, profile in self._profiles), strict=True)
        return Maxima(*map(np.concatenate, parts))

    def _at_maximum(self, score: Score) -> Array:
        present, counts, rows, _ = self._distinct
        top = self._maxima
        logs = dominant_table(score, self.kinds)[present, _column(top.penetrance)[:, None]]
        terms = np.where(counts > 0, mixed(logs, top.admixture[:, None]), 0)
        return np.asarray((counts * terms).sum(axis=1)[rows] / math.log(10))


def _column(f: Array) -> Array:
    return np.asarray(np.rint(f * STEPS), dtype=int)


@lru_cache(maxsize=2)
def _bayes_factor_grid(kinds: Kinds) -> tuple[Array, Array]:
    """Return the carriers' risk at each point of a grid, in order, and each kind's score there."""
    high, low = np.array([(x / 100, y / 10) for x in range(1, 101) for y in range(x // 10 + 1)]).T
    high, low = high[low < 1], low[low < 1]
    logs = log_ratios("bayes_factor", kinds, Mendelian(FREQUENCY, (low, high, high)))
    table = mixed(logs[:, :, None], _ADMIXTURES).reshape(len(kinds), -1)
    # A finite log(0), since a kind that is absent must add nothing.
    return high.repeat(len(_ADMIXTURES)), table.clip(-1e200)
