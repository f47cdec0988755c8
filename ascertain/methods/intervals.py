"""Profile-likelihood intervals: how far a quantity can go before the fit drops too far.

An end of the interval is the highest or the lowest value that the quantity takes, over all the
points whose log-likelihood is above a floor. That is one constrained search, whether the quantity
is a parameter or any function of them.
"""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from scipy.optimize import LinearConstraint, minimize

from ascertain._support.parameters import Array, Value
from ascertain.methods.objective import RIGHT_ANGLE, Placing, with_slopes
from ascertain.methods.search import (
    NEAR_BOUND,
    Maximum,
    Search,
    as_logs,
    folded,
    from_logs,
    margins,
    nearest_bound,
    newton,
    steps_in_logs,
)

_NEARLY_ABOVE, _SEARCHES_IN_LOGS, _STRIDE = 1e-5, 12, 10
_JUST_INSIDE = 1e-14, RIGHT_ANGLE - 1e-7
# A quantity that gets this near to an end of its range, as a share of the range, has reached it.
_AT_THE_BOTTOM, _AT_THE_TOP = 1e-25, 1e-13
# A search that widens a band by less than this share of its width has found nothing new.
_SMALL_GAIN = 0.001


class Quantity(NamedTuple):
    """A function from angles to a number for each point, and the range that it cannot leave.

    ``parameter`` says which parameter it is, if it is one.
    """

    at: Callable[[Array], Array]
    low: float = -np.inf
    high: float = np.inf
    parameter: int | None = None


class Region:
    """The points whose log-likelihood is within ``drop`` of the maximum."""

    def __init__(self, search: Search, best: Maximum, drop: float) -> None:
        self._search, self._best, self._function = search, best, search.function
        self._floor, self._reach = best.point.log_likelihood - drop, np.sqrt(2 * drop)
        known = [best.angles, *(x.angles for x in search.maxima if x.log_likelihood >= self._floor)]
        self._is_awkward = search.is_awkward(best)
        if self._is_awkward or search.function.size == 1:
            known += list(search.scan.T[search.scanned >= self._floor])
        self._known = np.column_stack(known)

    def interval(self, quantity: Quantity) -> tuple[float, float]:
        return self._end(quantity, -1)[0], self._end(quantity, 1)[0]

    def band(self, risks: Callable[[Array], Array]) -> tuple[Array, Array]:
        """Return the ends of the interval for the risk at each of some rising ages.

        The point that is furthest out at one age is nearly so at the next. So the ends are searched
        for at the first and last ages, and then halfway between while that gains anything.
        """
        points = [self._best.angles]

        def widen(row: int, sign: int) -> bool:
            before = sign * risks(np.column_stack(points))[row]
            value, angles = self._end(Quantity(lambda x: risks(x)[row], 0, 1), sign)
            points.append(angles)
            return bool(sign * value > before.max() + _SMALL_GAIN * np.ptp(before))

        last = len(risks(self._known)) - 1
        for sign in (-1, 1):
            for row in {0, last}:
                widen(row, sign)
            spans = [(0, last)]
            for first, final in spans:
                middle = (first + final) // 2
                if middle > first and (widen(middle, sign) or final - first > last / 4):
                    spans += [(first, middle), (middle, final)]
        found = risks(np.column_stack(points))
        return found.min(axis=1), found.max(axis=1)

    def points(self) -> Array:
        """Return angles along rays from the maximum out to the floor, for one parameter or two."""
        best, turns = self._best, np.linspace(0, 2 * np.pi, 96, endpoint=False)
        rays = best.axes @ ([[1, -1]] if len(best.angles) == 1 else [np.cos(turns), np.sin(turns)])
        rays *= RIGHT_ANGLE * np.sqrt(2) / np.linalg.norm(rays, axis=0)
        ends = self._to_floor(
            best.angles, best.angles[:, None] + rays, lambda x: x.clip(0, RIGHT_ANGLE)
        )
        for index in range(len(best.angles)):
            own = self.parameter(index)
            ends = np.column_stack([ends, self._end(own, -1)[1], self._end(own, 1)[1]])
        return np.hstack([(1 - x) * best.angles[:, None] + x * ends for x in np.linspace(0, 1, 9)])

    def parameter(self, index: int) -> Quantity:
        function = self._function
        low, high = function.low[index, 0], function.high[index, 0]
        ends = low, low + (high - low) * function.tops[index, 0]
        return Quantity(lambda angles: function.values(angles)[index], *ends, index)

    def _end(self, quantity: Quantity, sign: int) -> tuple[float, Array]:
        """Return the highest value of a quantity, or with a sign of -1 the lowest, and where."""
        edge, bound = (quantity.high, RIGHT_ANGLE) if sign > 0 else (quantity.low, 0.0)

        def goal(angles: Array) -> Array:
            # On a bound, a function such as a ratio may be infinite, or 0/0.
            is_parameter = quantity.parameter is not None
            return sign * quantity.at(angles if is_parameter else angles.clip(*_JUST_INSIDE))

        def furthest(*points: Array) -> Array:
            every = np.column_stack(points)
            return np.asarray(every[:, goal(every).argmax()])

        def is_at_the_edge(angles: Array) -> bool:
            room = sign * edge - goal(angles[:, None])[0]
            nothing = _AT_THE_TOP if edge else _AT_THE_BOTTOM
            return bool(np.isfinite(edge) and room <= nothing * (quantity.high - quantity.low))

        found, index = furthest(self._known), quantity.parameter
        if index is not None and len(found) == 1:
            guess = self._best.angles[0] + sign * self._reach * self._best.errors[0]
            crossing = newton(self._function, guess, self._floor)
            if crossing and sign * (crossing.angles[0] - found[0]) > 0:
                return float(quantity.at(crossing.angles[:, None])[0]), crossing.angles
        if index is not None and not self._best.is_sharp:
            moved = np.where(np.arange(len(found)) == index, bound, found)
            if is_at_the_edge(moved) and self._is_inside(moved):
                found = moved
        if not is_at_the_edge(found):
            found = furthest(found, self._from(found, found, goal, sign * edge))
        starts = self._rivals(goal, found) if self._is_awkward else []
        for start in starts + (self._other_sides(goal, found) if index is None else []):
            if not is_at_the_edge(found):
                found = furthest(found, self._from(start, found, goal, sign * edge))
        value = edge if is_at_the_edge(found) else sign * goal(found[:, None])[0]
        on_bounds = np.where(margins(found) < 1e-3, nearest_bound(found), found)
        if index is None and margins(found).min() < 1e-3 and self._is_inside(on_bounds):
            with np.errstate(all="ignore"), suppress(ValueError):
                value = sign * np.fmax(sign * value, sign * quantity.at(on_bounds[:, None])[0])
        return float(value), found

    def _rivals(self, goal: Placing, found: Array) -> list[Array]:
        """Return starts on other ridges, which may reach further than the one that was followed."""
        search = self._search
        starts = [self._best.angles]
        for each in search.maxima:
            is_new = all(abs(each.angles - other).max() > NEAR_BOUND for other in starts)
            starts += [each.angles] * bool(is_new and each.log_likelihood >= self._floor)
        starts = starts if len(starts) > 1 else []
        beyond = np.where(goal(search.scan) > goal(found[:, None]), search.scanned, -np.inf)
        starts += list(
            search.scan.T[search.unlike(beyond)[: 1 if self._function.has_curves else 4]]
        )
        return starts[: search.most_climbs]

    def _other_sides(self, goal: Placing, found: Array) -> list[Array]:
        """A function such as (a - b)**2 may be level at the maximum, or rise on both sides."""
        best = self._best.angles[:, None]
        moves = np.column_stack([self._reach * self._best.axes, found[:, None] - best])
        sides = (best + np.hstack([moves, -moves])).clip(0, RIGHT_ANGLE)
        is_elsewhere = moves[:, -1] @ self._best.information @ (sides - best) <= 0
        gains = np.where(is_elsewhere, goal(sides) - goal(best), -np.inf)
        is_promising = gains.max() > (goal(found[:, None]) - goal(best))[0] / 2
        return [sides[:, gains.argmax()]] if is_promising else []

    def _from(self, start: Array, inside: Array, goal: Placing, edge: float) -> Array:
        """Search from one start, for a goal that cannot pass ``edge``."""
        end = start
        if is_from_best := (start == self._best.angles).all() or not self._is_awkward:
            end = inside = self._in_angles(goal, start, inside, self._best.axes)
        if self._is_awkward and not (
            is_from_best and self._best.is_pinned.all() and self._best.errors.min() > 0.005
        ):
            # The curvature at the maximum is no guide to the shape of the region out here.
            end = self._in_angles(goal, end, inside, 0.1 * np.eye(len(start)))
        if not np.isfinite(edge):  # Such a goal may have quite another slope out here.
            end = self._in_angles(goal, end, end, self._best.axes)
        at_best, at_end = goal(np.column_stack([self._best.angles, end]))
        is_near_edge = edge - at_end < max(1e-6, 1e-3 * (at_end - at_best))
        if is_near_edge or (self._is_awkward and margins(end).min() < NEAR_BOUND):
            return self._in_logs(goal, edge, end)
        return end

    def _in_angles(self, goal: Placing, start: Array, inside: Array, axes: Array) -> Array:
        """Search along axes that each span a standard error, where the region is nearly a ball."""
        best = self._best
        # On a bound the slope in an angle is always 0, so begin a little inside.
        inset = np.minimum(np.linalg.norm(axes, axis=1), 0.3) / 4
        origin = start.clip(inset, RIGHT_ANGLE - inset)

        def placed(moves: Array) -> Array:
            return folded(origin[:, None] + axes @ moves)

        zero = np.zeros(len(start))
        _, slopes = with_slopes(lambda moves: goal(placed(moves)), zero, 1e-4)
        if not (steepness := np.linalg.norm(slopes)):
            return inside
        guess = zero
        if (start == best.angles).all():
            aim = origin + axes @ slopes * self._reach / steepness
            guess = np.linalg.solve(axes, aim.clip(inset / 4, RIGHT_ANGLE - inset / 4) - origin)
        gain = np.diff(goal(np.column_stack([best.angles, placed(guess[:, None])])))[0]
        _, slopes = with_slopes(lambda moves: goal(placed(moves)), guess, 1e-4)
        # The mean slope since the maximum is the best guide, unless the goal is far from straight.
        most = 10 * np.linalg.norm(slopes) or steepness
        scale = min(max(gain / self._reach, steepness / 4), most) / self._reach
        return self._maximize(lambda angles: goal(angles) / scale, placed, guess, 1e-4, inside)

    def _in_logs(self, goal: Placing, edge: float, start: Array) -> Array:
        """Search in logarithms, to follow a quantity over many powers of ten towards its edge."""

        def closeness(angles: Array) -> Array:
            room = edge - goal(angles)
            return np.asarray(-np.log(room.clip(1e-40 + 1e-15 * abs(edge))))

        aim = closeness if np.isfinite(edge) else goal
        # Along a straight ridge a search would overshoot, so each may go only so far.
        for _ in range(_SEARCHES_IN_LOGS):
            logs, before = as_logs(start), start
            box = LinearConstraint(np.eye(len(logs)), logs - _STRIDE, logs + _STRIDE)
            start = self._maximize(aim, from_logs, logs, steps_in_logs(logs), start, box)
            if np.ptp(aim(np.column_stack([before, start]))) < 1:
                break
        return start

    def _maximize(
        self, goal: Placing, placed: Placing, x: Array, step: Value, inside: Array, *more: Any
    ) -> Array:
        """Return the best angles found above the floor. ``inside`` is known to be above it."""
        function, passed = self._function, []

        @lru_cache(maxsize=1)
        def headroom(*x: float) -> tuple[float, Array]:
            total, gradient = function.with_gradient(placed, np.array(x), step)
            if total > self._floor - _NEARLY_ABOVE:
                passed.append(np.array(x))
            return total - self._floor, gradient

        def negative(x: Array) -> tuple[float, Array]:
            return with_slopes(lambda points: -goal(placed(points)), x, step)

        above = {"type": "ineq", "fun": lambda x: headroom(*x)[0], "jac": lambda x: headroom(*x)[1]}
        limits: Any = [above, *function.constraints(placed), *more]
        options: Any = {"ftol": 2e-6, "maxiter": 50 + 2 * len(x)}
        result = minimize(
            negative, x, jac=True, method="SLSQP", constraints=limits, options=options
        )
        excess, gradient = headroom(*result.x)
        if result.success and abs(excess) < _NEARLY_ABOVE and gradient.any():
            # One step of Newton's method puts the point on the floor itself.
            passed[:] = [result.x - excess * gradient / (gradient @ gradient)]
        points = placed(np.array(passed).reshape(-1, len(x)).T)
        if not result.success:
            # It overshot or gave up, so go as far towards its last point as the floor allows.
            last = passed[goal(points).argmax()] if passed else x
            reached = self._to_floor(last, result.x[:, None], placed)
            points = np.hstack([points, reached]) if self._is_inside(reached[:, 0]) else points
        points = np.column_stack([inside, points[:, function.is_valid(points)]])
        return np.asarray(points[:, goal(points).argmax()])

    def _is_inside(self, angles: Array) -> bool:
        return self._search.at(angles).log_likelihood > self._floor - _NEARLY_ABOVE

    def _to_floor(self, inside: Array, targets: Array, placed: Placing) -> Array:
        """Go from a point towards each target until the floor is met, and return the angles."""

        def along(shares: Array) -> Array:
            return placed(inside[:, None] + shares * (targets - inside[:, None]))

        shares = np.zeros(targets.shape[1])
        for step in 0.5 ** np.arange(1, 17):
            shares += step * (self._function.at(along(shares + step)) >= self._floor)
        return along(shares)
