"""The log-likelihood as a function of a model's symbols, in the form that a search needs.

Each parameter is held as an angle a, which stands for low + (high - low) * sin(a)**2. No angle is
then out of range, and a maximum on a bound is an ordinary smooth one. Where one risk may not be
below another, as in a table by age, the earlier risk is the later one's ``low``.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from graphlib import CycleError, TopologicalSorter
from typing import Any

import numpy as np

from ascertain._support.parameters import Array, Value
from ascertain._support.progress import Progress
from ascertain.methods.points import NumericForm, limits_of, symbols_of
from ascertain.methods.study import Study
from ascertain.models.table import Role

RIGHT_ANGLE = np.pi / 2
# At 0 the likelihood is often 0/0 with a finite limit. A share may offset a power of a risk.
_LEAST, _LEAST_SHARE = 1e-30, 1e-300
# A weight such as 1 - (1 - a)**n has no digits left when a is tiny, so a stops short of 0.
_LEAST_IN_A_WEIGHT = 1e-7
# If a risk rounded to 1, the hazards in that band and the later ones would be lost.
_MOST_IN_A_BAND = 1 - 1e-6
_ROUNDING, _FAR_BELOW = 1e-12, -1e12

# From the coordinates of a search to angles. Both have a column for each point.
Placing = Callable[[Array], Array]


class LogLikelihood:
    """A study's log-likelihood, as a function of the parameters' angles.

    Arrays of angles have a row for each parameter and a column for each point.
    """

    def __init__(
        self, study: Study, ranges: Mapping[str, tuple[float, float]], progress: Progress
    ) -> None:
        self.study, self.progress = study, progress
        self.names, self.size = list(ranges), len(ranges)
        self.low, self.high = np.array(list(ranges.values()), float).T[:, :, None]
        self._form = NumericForm(study.values, self.names)
        roles = np.array([[parameter.role] for parameter in study.parameters])
        varies = np.array([[bool(getattr(x, "free_symbols", ()))] for x in study.values])
        self.has_curves = bool((varies & (roles == Role.CURVE)).any())
        self._least, self._most = limits_of(study.parameters)
        inset = np.where(roles == Role.SHARE, _LEAST_SHARE, _LEAST)
        self._inside = self._least + varies * inset, np.where(varies, self._most - 1e-16, np.inf)
        weights = [x.value for x in study.parameters if x.role is Role.WEIGHT]
        stops_short = np.isin(self.names, list(symbols_of(weights)))[:, None] & (self.low == 0)
        self._lowest = np.where(stops_short, _LEAST_IN_A_WEIGHT, -np.inf)
        self.previous = _previous(
            [x.value for x in study.parameters if x.role is Role.LIMIT], ranges
        )
        self.tops = np.ones_like(self.high)
        for index, earlier in reversed(self.previous.items()):
            self.high[earlier] = min(self.high[earlier], self.high[index])
            self.tops[[index, earlier]] = _MOST_IN_A_BAND
        # A risk such as 2*p, or a weight such as 1 - a - b, can leave [0, 1] within the bounds.
        trials = np.random.default_rng(0).uniform(-1, RIGHT_ANGLE + 1, (self.size, 200))
        self._at_risk = (self._slack(trials.clip(0, RIGHT_ANGLE)) < -_ROUNDING).any(axis=1)

    def values(self, angles: Array) -> Array:
        shares = self.tops * np.sin(angles) ** 2
        values = self.low * (1 - shares) + self.high * shares
        for index, earlier in self.previous.items():
            low = np.maximum(values[earlier], self.low[index])
            values[index] = low + (self.high[index] - low) * shares[index]
        return np.asarray(values)

    def angles(self, values: Array) -> Array:
        low, later = self.low.repeat(values.shape[1], axis=1), [*self.previous]
        low[later] = np.maximum(low[later], values[[*self.previous.values()]])
        shares = (values - low) / (self.high - low).clip(1e-300)
        return np.asarray(np.arcsin(np.sqrt(shares.clip(0, 1))))

    def is_valid(self, angles: Array) -> Array:
        """Say at which points every probability is between 0 and 1, and no curve falls."""
        return np.asarray((self._slack(angles) > -_ROUNDING).all(axis=0))

    def at(self, angles: Array) -> Array:
        """Return the log-likelihood at each point, which is -inf where the model is invalid."""
        self.progress.tick()
        totals, is_valid = np.full(angles.shape[1], -np.inf), self.is_valid(angles)
        if is_valid.any():
            with np.errstate(all="ignore"):
                fractions = self.study.fractions(
                    self._table(angles[:, is_valid]).clip(*self._inside)
                )
            totals[is_valid] = self.study.total(*fractions)
        return totals

    def by_family(self, angles: Array) -> Array:
        """Return each family's own log-likelihood, at one point."""
        with np.errstate(all="ignore"):
            tops, bottoms = self.study.fractions(self._table(angles[:, None]).clip(*self._inside))
            return np.asarray((tops - bottoms)[self.study.kinds, 0])

    def with_gradient(self, placed: Placing, x: Array, step: Value) -> tuple[float, Array]:
        """Return the log-likelihood at a point, and its slope in each coordinate.

        It is finite even where the model is invalid, since a search may stray there.
        """
        self.progress.tick()

        def near(points: Array) -> Array:
            return self.study.total_near(self._table(placed(points)).clip(*self._inside))

        total, gradient = with_slopes(near, x, step)
        if not (abs(total) < -_FAR_BELOW and (abs(gradient) < 1e150).all()):
            return _FAR_BELOW, np.zeros(len(x))
        return float(total), gradient

    def constraints(self, placed: Placing) -> list[Any]:
        """Return what SciPy needs to keep the model valid."""

        def slack(x: Array) -> Array:
            return self._slack(placed(x[:, None]))[self._at_risk, 0]

        return [{"type": "ineq", "fun": slack}] if self._at_risk.any() else []

    def _table(self, angles: Array) -> Array:
        """Return the study's parameters, with -1 for any that is not a number."""
        values = np.maximum(self.values(angles), self._lowest)
        table = self._form(np.where(values == 0, _LEAST, values) if self.has_curves else values)
        return np.where(np.isfinite(table), table, -1)

    def _slack(self, angles: Array) -> Array:
        table = self._table(angles)
        return np.concatenate([table - self._least, self._most - table])


def with_slopes(function: Callable[[Array], Array], x: Array, step: Value) -> tuple[Value, Array]:
    """Return a function's value and its central differences, from one call with many points."""
    steps = np.diag(step * np.ones(len(x)))
    found = function(x[:, None] + np.hstack([np.zeros((len(x), 1)), steps, -steps]))
    return found[..., 0], (found[..., 1 : len(x) + 1] - found[..., len(x) + 1 :]) / (2 * step)


def _previous(limits: list[Value], ranges: Mapping[str, tuple[float, float]]) -> dict[int, int]:
    """Find each limit of the form b - a. Return a's place under b's, with the earliest first."""
    names, earlier = list(ranges), {}
    for limit in (each for each in limits if getattr(each, "is_Add", False)):
        by_sign = {sign: str(x) for x, sign in limit.as_coefficients_dict().items()}
        a, b = by_sign.get(-1, ""), by_sign.get(1, "")
        if len(limit.args) == 2 and a in ranges and b in ranges:
            earlier[names.index(b)] = [names.index(a)]
    try:
        return {x: earlier[x][0] for x in TopologicalSorter(earlier).static_order() if x in earlier}
    except CycleError:
        return {}
