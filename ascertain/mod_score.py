"""The LD-MOD: the LD-LOD at its best over penetrances (0, f, f) and the admixture.

The non-carriers' risk is held at 0 on purpose. Recruitment guarantees an affected carrier, which
conditioning on statuses does not allow for, and a free risk would pull the estimate of f down.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ascertain._support.parameters import Array, Value, as_plain
from ascertain.family import require_families
from ascertain.methods.cosegregation import Ratios, lod, mixed
from ascertain.methods.study import Families, distinct_families
from ascertain.models import Mendelian

FREQUENCY = 0.001
# At f = 0 or 1 a family's statuses can be impossible, so the score there is taken as its limit.
_INSIDE = (1e-9, 1 - 1e-9)
_COARSE, _ZOOM = 40, 5
_TIE = 1e-11
_NEWTON_STEPS = 60


@dataclass(frozen=True, repr=False)
class LdMod:
    """The result of ``ld_mod``.

    Attributes:
        attributable: The best f. It is 0 if the score is highest as f tends to 0, and None if
            every f does equally well.
        admixture: The best share of families in which the model holds.
        score: The LD-MOD itself. Its size is no measure of evidence.
        le_lod_max: The LE-LOD at that admixture and the smallest best f. This measures evidence.
    """

    attributable: float | None
    admixture: float
    score: float
    le_lod_max: float

    def __repr__(self) -> str:
        value = "no estimate" if self.attributable is None else f"{self.attributable:.3f}"
        return (
            f"Attributable penetrance: {value} (admixture {self.admixture:.3f})\n"
            f"LD-MOD: {self.score:.2f}, which is no measure of evidence\n"
            f"LE-LOD(max): {self.le_lod_max:.2f}"
        )


def ld_mod(
    families: Families, *, frequency: float = FREQUENCY, chromosome: str = "autosomal"
) -> LdMod:
    """Estimate a dominant variant's penetrance, and weigh the evidence, with no rule.

    This is the method of Paterson, Seok and Vieland (2023), as we reconstruct it. It is meant for
    typed sibships. With phenocopies and untyped relatives its estimate drifts upwards.

    Example:
        >>> import ascertain as asc
        >>> family = asc.Family.sibship([1, 1, 0, 0, 0], copies=[1, 1, 1, 0, 0], parents=(1, 0))
        >>> round(asc.ld_mod([family] * 10).attributable, 2)
        0.5
    """
    listed = require_families(families)
    distinct, counts = distinct_families(listed)
    frequency = as_plain(frequency, "The frequency", 0, 1)

    def log_ratios(f: Array) -> Array:
        logs = Ratios("ld_lod", dominant(f[0], frequency, chromosome), distinct).logarithms()
        return np.broadcast_to(logs.reshape(len(counts), -1), (1, len(counts), f.size))

    profile = Profile(np.array([counts]), log_ratios)
    top = Maxima(*(each[0] for each in profile.maxima(rounds=6)))
    share = float(top.admixture)
    return LdMod(
        attributable=None if top.is_flat else float(top.penetrance),
        admixture=share,
        score=float(top.score / math.log(10)),
        le_lod_max=lod(dominant(top.penetrance, frequency, chromosome), listed, admixture=share),
    )


def dominant(f: Value, frequency: float = FREQUENCY, chromosome: str = "autosomal") -> Mendelian:
    f = np.clip(f, *_INSIDE)
    return Mendelian(frequency, (0, f, f), chromosome)


class Maxima(NamedTuple):
    penetrance: Array
    admixture: Array
    score: Array
    is_flat: Array


class Profile:
    """The LD-LOD of many data sets at once, in natural logarithms, with the admixture at its best.

    Args:
        counts: How many families of each kind, with a row for each data set.
        log_ratios: Takes a row of values of f for each data set. Its result has axes for the
            data set, the kind of family and the value.
    """

    def __init__(self, counts: Array, log_ratios: Callable[[Array], Array]) -> None:
        self._counts, self._log_ratios = counts, log_ratios

    def at(self, f: Array) -> tuple[Array, Array]:
        """Return the scores, and the admixtures that give them."""
        logs, counts = self._log_ratios(f), self._counts[:, :, None]
        shares = best_admixture(logs, counts)
        terms = np.where(counts > 0, mixed(logs, shares[:, None]), 0)
        return (counts * terms).sum(axis=1), shares

    def maxima(self, rounds: int) -> Maxima:
        """Search a grid, then ever finer grids around the best point. Three rounds reach 0.001."""
        rows = np.arange(len(self._counts))
        f, step = np.tile(np.arange(_COARSE + 1) / _COARSE, (len(rows), 1)), 1 / _COARSE
        for turn in range(rounds):
            scores, shares = self.at(f)
            highest = scores.max(axis=1, keepdims=True)
            tied = scores >= highest - _TIE * np.maximum(1, abs(highest))
            if turn == 0:
                is_flat = tied.all(axis=1)
            best = rows, tied.argmax(axis=1)
            found = Maxima(f[best], shares[best], scores[best], is_flat)
            step /= _ZOOM
            f = (f[best][:, None] + step * np.arange(1 - _ZOOM, _ZOOM)).round(12).clip(0, 1)
        return found


def best_admixture(logs: Array, counts: Array) -> Array:
    """Maximise over the admixture, in which the score is concave. Kinds are on the middle axis."""
    excess = np.expm1(logs.clip(-30, 300)) * (counts > 0)
    excess[np.isinf(logs) & (counts > 0)] = -1
    with np.errstate(divide="ignore"):
        rises_at_one = (counts * excess / (1 + excess)).sum(axis=1) >= 0
    shares = rises_at_one.astype(float)
    inside = np.nonzero(~rises_at_one & ((counts * excess).sum(axis=1) > 0))
    excess, counts = excess[inside[0], :, inside[1]], counts[inside[0], :, 0]
    # Where each ratio is large or else 0, as it is for a rare variant, this start is nearly exact.
    share = (counts * (excess > 0)).sum(axis=1) / counts.sum(axis=1)
    low, high = np.zeros_like(share), np.ones_like(share)
    for _ in range(_NEWTON_STEPS):
        terms = excess / (1 + share[:, None] * excess)
        slope = np.einsum("ij,ij->i", counts, terms)
        move = slope / np.einsum("ij,ij,ij->i", counts, terms, terms)
        low, high = np.where(slope > 0, share, low), np.where(slope > 0, high, share)
        settled = abs(move) < 1e-7 * np.minimum(share, 1 - share)
        share = share + move
        share = np.where(settled | ((low < share) & (share < high)), share, (low + high) / 2)
        if settled.all():
            break
    shares[inside] = share
    return np.asarray(shares)
