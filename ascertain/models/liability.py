"""One normally distributed liability for a whole family, and the sum over it.

The liability z is a standard normal. Someone whose risk in the population is R has, given z, the
risk Phi((Phi^-1(R) + sqrt(rho) z) / sqrt(1 - rho)). The integral over z is a sum over an even grid,
which is very accurate for smooth functions that die away at both ends.
"""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from ascertain._support.parameters import Array, Value
from ascertain.onset import Outcome

MOST_CORRELATION = 0.95
# The grid's step, and how far it reaches, in standard deviations of z given the data.
_STEP, _REACH = 1.15, 5.0
# The threshold for a risk of 1 in 2,000. The grid reaches the liability that such a risk calls for.
_RAREST = 3.3


class Grid(NamedTuple):
    """The liabilities for several points, end to end. ``point`` says whose each of them is."""

    z: Array
    log_weights: Array
    point: Array
    starts: Array

    @classmethod
    def of(cls, correlations: Array, n_people: int) -> Grid:
        """The step is finer than the data can pin z down. The ends take in a family in which
        everyone has a rare disease, at the correlation that puts such a family furthest out."""
        size = 6 * math.ceil(n_people / 6)

        def spread(rho: Array) -> Array:
            return np.asarray(1 / np.sqrt(1 + size * rho / (1 - rho)))

        rho = np.minimum(correlations, 1 / (size - 1))
        furthest = _RAREST * size * np.sqrt(rho) / (1 + (size - 1) * rho) + _REACH * spread(rho)
        steps = _STEP * spread(correlations)
        halves = np.ceil(np.maximum(furthest, _REACH + 0.5) / steps).astype(int)
        halves *= correlations > 0
        point = np.repeat(np.arange(len(steps)), 2 * halves + 1)
        starts = point.searchsorted(np.arange(len(steps)))
        z = steps[point] * (np.arange(len(point)) - (starts + halves)[point])
        totals = np.add.reduceat(np.exp(-(z**2) / 2), starts)
        return cls(z, -(z**2) / 2 - np.log(totals)[point], point, starts)

    def repeated(self, count: int) -> Grid:
        """Give this one point's liabilities to each of several."""
        size = len(self.z)
        point, starts = np.arange(count).repeat(size), size * np.arange(count)
        return Grid(np.tile(self.z, count), np.tile(self.log_weights, count), point, starts)


def log_chance(
    outcome: Outcome, well: Array, ill: Array, chance: Array, correlation: Value, grid: Grid
) -> Array:
    """Turn the logarithm of an outcome's ``chance`` in the population into that given each z.

    ``well`` and ``ill`` are the logarithms of those two chances at the same age.
    """
    level = threshold(well, ill)[:, grid.point]
    moved = given(level, grid.z, correlation)
    if outcome != "onset":
        return _log_normal(moved if outcome == "ill" else -moved)
    return np.asarray(chance[:, grid.point] + (level**2 - moved**2 - np.log1p(-correlation)) / 2)


def given(level: Array, z: Value, correlation: Value) -> Array:
    """Return where a threshold stands among those whose family has the liability z."""
    return np.asarray((level + np.sqrt(correlation) * z) / np.sqrt(1 - correlation))


def threshold(log_well: Array, log_ill: Array) -> Array:
    """Return Phi^-1(ill), from whichever of the two chances is smaller and so has its digits."""
    from scipy.special import ndtri_exp

    sign = np.where(log_ill.real < log_well.real, 1, -1)
    smaller = np.where(sign > 0, log_ill, log_well)
    log = smaller.real.clip(-1e6)
    value = ndtri_exp(log)
    if np.iscomplexobj(smaller):
        value = value + 1j * smaller.imag * np.exp(log - _log_density(value))
    return np.asarray(sign * value)


def _log_normal(x: Array) -> Array:
    from scipy.special import log_ndtr

    log = log_ndtr(x.real)
    # ``score`` carries a slope as a tiny imaginary part, which SciPy's functions do not keep.
    slope = 1j * x.imag * np.exp(_log_density(x.real) - log) if np.iscomplexobj(x) else 0
    return np.asarray(log + slope)


def _log_density(x: Array) -> Array:
    return np.asarray(-(x**2 + math.log(2 * math.pi)) / 2)
