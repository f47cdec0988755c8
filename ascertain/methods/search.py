"""The search for the maximum of a log-likelihood. SciPy does the climbing."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache, cached_property
from typing import Any, NamedTuple

import numpy as np
from scipy.optimize import minimize

from ascertain._support.parameters import Array, Value
from ascertain.methods.objective import RIGHT_ANGLE, LogLikelihood, Placing, with_slopes

# Distances in the angles, which run from 0 to pi/2.
NEAR_BOUND, _FAR, _SHARP = 0.05, 0.3, 0.1
# A small study is searched thoroughly. A large one costs more, and has fewer false maxima.
_WORK_TO_SCAN, _WORK_TO_CLIMB = 3e7, 3e6

_NEWTON_STEPS, _NEWTON_STEP = 6, 1e-3
# From five evenly spaced values to the slope, and to the curvature downwards, at the middle one.
_FIVE_POINTS = np.array([[1, -8, 0, 8, -1], [1, -16, 30, -16, 1]]) / 12
_FIVE_POINTS /= [[_NEWTON_STEP], [_NEWTON_STEP**2]]


class Point(NamedTuple):
    angles: Array
    log_likelihood: float

    @property
    def level(self) -> float:
        """Any log-likelihood above this is as good as the point's, rounding error apart."""
        return self.log_likelihood - 1e-9 * max(10.0, abs(self.log_likelihood))

    def beats(self, other: Point) -> bool:
        """Say whether it is higher by more than noise, which must not displace a good point."""
        margin = 2e-11 * max(10.0, abs(self.log_likelihood))
        return self.log_likelihood - margin > other.log_likelihood


class Maximum:
    """A maximum, and what the curvature there says about the parameters.

    Attributes:
        information: Minus the second derivatives of the log-likelihood, in the angles.
        is_pinned: For each angle, whether the log-likelihood clearly falls when it changes,
            whatever the others do.
        is_determined: The same, for each parameter's value.
    """

    def __init__(self, function: LogLikelihood, point: Point) -> None:
        self.point, self.angles, self.margins = point, point.angles, margins(point.angles)
        self.on_bound = self.margins == 0
        scales = np.where(self.on_bound, 1, np.minimum(1, 10 * self.margins))
        steps = 1e-4 * scales

        def gradients(points: Array) -> Array:
            return np.array([function.with_gradient(np.array, x, steps)[1] for x in points.T]).T

        around = point.angles[:, None] + 3 * np.hstack([np.diag(steps), -np.diag(steps)])
        ahead, behind = np.hsplit(gradients(around), 2)
        curvature = (ahead - behind) / (6 * steps)
        self.information = -(curvature + curvature.T) / 2
        strengths, axes = np.linalg.eigh(self.information * np.outer(scales, scales))
        weak = axes[:, strengths < max(1, 1e-6 * strengths[-1])]
        _, self.jacobian = with_slopes(function.values, point.angles, steps)
        slopes = self.jacobian * scales
        is_inside = function.is_valid(around).all()
        self.is_pinned = is_inside & (np.linalg.norm(weak, axis=1) < 1e-3)
        drift = np.linalg.norm(slopes @ weak, axis=1)
        self.is_determined = is_inside & (drift <= 1e-3 * np.linalg.norm(slopes, axis=1))
        self.is_determined &= self.is_pinned | ~self.on_bound

        # Columns that each move one standard error, or half a radian if the data allow more.
        strengths, axes = np.linalg.eigh(
            (self.information + 4 * np.eye(function.size)) * np.outer(scales, scales)
        )
        self.axes = scales[:, None] * axes / np.sqrt(abs(strengths).clip(1e-300))
        self.errors = np.linalg.norm(self.axes, axis=1)
        self.is_sharp = bool(
            self.is_pinned.all() and (self.errors < np.minimum(_SHARP, self.margins / 4)).all()
        )


class Search:
    """Climbs from the best points of a scan. Both are the same every time."""

    def __init__(self, function: LogLikelihood, start: Array | None) -> None:
        self.function, self._everything = function, np.arange(function.size)
        self._work = function.study.work
        self.most_climbs = int(max(1, _WORK_TO_CLIMB // self._work))
        self.maxima: list[Point] = []
        self._start = start

    def run(self) -> Maximum | None:
        """Return the highest maximum, or None if no point has a likelihood above 0."""
        if self._start is not None and self.at(self._start).log_likelihood > -np.inf:
            best = self._climb_from([self._start])
            if best.is_pinned.all():
                return best
        if not np.isfinite(self.scanned).any():
            return self._climb_from([]) if self.maxima else None
        if self.function.size == 1:
            around = np.pad(self.scanned, 1, constant_values=-np.inf)
            lower, higher = np.sort([around[:-2], around[2:]], axis=0)
            is_peak = (self.scanned >= higher) & (self.scanned > lower + 1e-6)
            is_peak[self.scanned.argmax()] = True
            return self._climb_from(
                self.scan.T[best_of(np.where(is_peak, self.scanned, -np.inf), 4)]
            )
        if not self.function.has_curves:
            return self._climb_from(self.scan.T[self.unlike(self.scanned)[: self.most_climbs]])
        # Onset curves lack a mixture's long ridges and rival maxima.
        best = self._climb_from(self.scan.T[best_of(self.scanned, 1)])
        return self._climb_from(list(self._rivals(best)), best) if self.is_awkward(best) else best

    def is_awkward(self, best: Maximum) -> bool:
        """Say whether the log-likelihood may hold surprises away from a maximum.

        A table's bands may be only loosely pinned down, but they hardly affect each other.
        """
        return not (best.is_sharp or self.function.size == 1 or self.function.previous)

    @cached_property
    def scan(self) -> Array:
        size = self.function.size
        if size == 1:
            return _scan(size)
        most = 12 * size**2 if self.function.has_curves else 192 * size
        most = 4 if self.function.previous and size > 4 else most
        return _scan(size)[:, : int(np.clip(_WORK_TO_SCAN // self._work, 4, most))]

    @cached_property
    def scanned(self) -> Array:
        """The log-likelihood at each point of the scan."""
        return self.function.at(self.scan)

    def _climb_from(self, starts: Any, known: Maximum | None = None) -> Maximum:
        self.maxima += [self._climb(start, self._everything) for start in starts]
        self.maxima.sort(key=lambda point: -point.log_likelihood)
        if known and not self.maxima[0].beats(known.point):
            return known
        return Maximum(self.function, self._onto_bounds(self.maxima[0]))

    def unlike(self, scanned: Array) -> list[int]:
        """Choose a start in each stretch of each angle, since the very best tend to be alike."""
        stretches = np.digitize(self.scan, [0.005, NEAR_BOUND, 0.4, 0.8, 1.2])
        masks = [row == each for row in stretches for each in np.unique(row)]
        chosen = {i for mask in masks for i in best_of(np.where(mask, scanned, -np.inf), 1)}
        return sorted(chosen, key=lambda index: -self.scanned[index])

    def _rivals(self, best: Maximum) -> Iterator[Array]:
        """Yield the best starts that are far from a maximum, and the best near an upper bound.

        As a curve's risk nears 1 its onsets move ever earlier, so many curves lie there.
        """
        is_far = abs(self.scan - best.angles[:, None]).max(axis=0) > _FAR
        # A maximum on an edge is more often a false one.
        count = min(self.most_climbs, 3 if best.margins.min() < NEAR_BOUND else 1)
        yield from self.scan.T[best_of(np.where(is_far, self.scanned, -np.inf), count)]
        edge, columns = self.scan.copy(), np.arange(self.scan.shape[1])
        edge[columns % len(edge), columns] = RIGHT_ANGLE - np.geomspace(0.1, 1e-7, len(columns))
        yield from edge.T[best_of(self.function.at(edge), 1)]

    def _onto_bounds(self, point: Point) -> Point:
        """A climb only approaches a bound, so finish the move wherever that costs nothing."""
        level = point.level
        for index in np.flatnonzero(margins(point.angles) < NEAR_BOUND).tolist():
            moved = self.moved(point, index, nearest_bound(point.angles[index]))
            point = moved if moved.log_likelihood >= level else point
        return point

    def at(self, angles: Array) -> Point:
        return Point(angles, float(self.function.at(angles[:, None])[0]))

    def moved(self, point: Point, index: int, angle: float) -> Point:
        """Change one parameter, and leave the others alone."""
        return self.at(np.where(self._everything == index, angle, point.angles))

    def profile(self, near: Point, index: int, angle: float) -> Point:
        """Change one parameter, and let the others make the best of it."""
        start = self.moved(near, index, angle)
        if self.function.size == 1:
            return start
        starts = [start.angles]
        if not self.function.has_curves or start.log_likelihood == -np.inf:
            others = np.where(self._everything[:, None] == index, angle, self.scan)
            starts += list(others.T[best_of(self.function.at(others), 1)])
        free = np.delete(self._everything, index)
        return max((self._climb(x, free) for x in starts), key=lambda x: x.log_likelihood)

    def _climb(self, start: Array, free: Array) -> Point:
        if self.function.size == 1 and (top := newton(self.function, start[0])):
            return top
        first = self._refine(self.at(start), free)
        # On a bound the slope in an angle is always 0, so begin a little inside.
        inside = first.angles[free].clip(0.01, RIGHT_ANGLE - 0.01)
        second = self._minimize(first, free, inside, folded, 1e-6)
        return first if first.beats(second) else self._refine(second, free)

    def _refine(self, point: Point, free: Array) -> Point:
        """Near a bound, go on in logarithms: a rare risk and a rare weight can trade off over many
        powers of ten."""
        if margins(point.angles[free]).min() > NEAR_BOUND:
            return point
        logs = as_logs(point.angles[free])
        found = self._minimize(point, free, logs, from_logs, steps_in_logs(logs))
        return found if found.beats(point) else point

    def _minimize(
        self, point: Point, free: Array, start: Array, to_angles: Placing, step: Value
    ) -> Point:
        scale = max(1.0, min(abs(point.log_likelihood), 100.0 * len(self.function.study.families)))

        def placed(moved: Array) -> Array:
            angles = np.repeat(point.angles[:, None], moved.shape[1], axis=1)
            angles[free] = to_angles(moved)
            return angles

        def negative(x: Array) -> tuple[float, Array]:
            total, gradient = self.function.with_gradient(placed, x, step)
            return -total / scale, -gradient / scale

        options: Any = {"ftol": 1e-14, "maxiter": 100 + 10 * len(free)}
        limits = self.function.constraints(placed)
        result = minimize(
            negative, start, jac=True, method="SLSQP", constraints=limits, options=options
        )
        return self.at(placed(result.x[:, None])[:, 0])


def newton(function: LogLikelihood, angle: float, floor: float | None = None) -> Point | None:
    """With one parameter, find the maximum near an angle, or where the ``floor`` is crossed.

    A simulation makes thousands of such small fits, for which Newton's method is quicker than a
    general search. It returns None unless the curve is nearly a parabola, well inside the range.
    """
    for _ in range(_NEWTON_STEPS):
        if not NEAR_BOUND < angle < RIGHT_ANGLE - NEAR_BOUND:
            break
        totals = function.at(angle + _NEWTON_STEP * np.arange(-2, 3)[None])
        if not np.isfinite(totals).all():
            break
        slope, curvature = (_FIVE_POINTS @ (totals - totals[2])).tolist()
        if floor is None and curvature > 1:
            move = slope / curvature
        elif floor is not None and (room := slope**2 + 2 * curvature * (totals[2] - floor)) > 0:
            move = 2 * (floor - totals[2]) / (slope + np.copysign(room**0.5, slope))
        else:
            break
        angle += move
        if abs(move) < (1e-5 if floor is None else 2e-4):
            return Point(
                np.array([angle]), float(totals[2] + move * (slope - curvature * move / 2))
            )
    return None


def margins(angles: Array) -> Array:
    return np.asarray(np.minimum(angles, RIGHT_ANGLE - angles))


def nearest_bound(angles: Value) -> Value:
    return RIGHT_ANGLE * (angles >= RIGHT_ANGLE / 2)


def folded(angles: Array) -> Array:
    """Return the angles from 0 to pi/2 that stand for the same values."""
    return np.asarray(np.arctan(abs(np.tan(angles))))


def as_logs(angles: Array) -> Array:
    return np.asarray(np.log(np.tan(angles).clip(1e-100, 1e8)))


def from_logs(logs: Array) -> Array:
    return np.asarray(np.arctan(np.exp(logs.clip(-230, 40))))


def steps_in_logs(logs: Array) -> Array:
    """So near to 1, a risk has few digits left, and a small step would not change it."""
    return np.where(logs > 5, 1e-2, 1e-5)


def best_of(log_likelihoods: Array, count: int) -> list[int]:
    order = np.argsort(-log_likelihoods)[:count]
    return [int(index) for index in order if log_likelihoods[index] > -np.inf]


@cache
def _scan(size: int) -> Array:
    """Spread points over the angles, with some very near the bounds."""
    if size == 1:
        middle = np.linspace(0, RIGHT_ANGLE, 28)[1:-1]
        top = RIGHT_ANGLE - np.geomspace(0.01, 1e-7, 11)
        return np.hstack([np.geomspace(1e-15, 0.01, 14), middle, top])[None]
    rng = np.random.default_rng(0)
    even = rng.uniform(0, RIGHT_ANGLE, (size, 192 * size))
    spread = np.where(rng.random(even.shape) < 0.25, 10 ** rng.uniform(-4, -1, even.shape), even)
    return np.hstack([np.full((size, 2), [0.3, 0.55]), spread])
